"""A model's reply as a pydantic class: the schema that is sent for it, and reading it out of what comes back.

Pydantic is slow to import, so only code that is about to call a model, or to check a reply, imports this.
"""

import json
import re
from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.models.model import BadReply
from workbench.models.thoughts import without_thoughts

Shape = TypeVar("Shape", bound=BaseModel)
PROBLEMS_TOLD = 10
# Providers refuse a schema with bounds or defaults in it. The bounds are still checked when the reply is read.
_KEYWORDS = ("type", "enum", "description", "required")
_OBJECT_START = re.compile(r'\{\s*"')


class ModelReply(BaseModel):
    """A reply, or an object within one. Unknown keys are ignored, null is a key left out, and text is trimmed."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    """The part of its JSON schema that every provider takes: closed objects, written out in place."""
    whole = shape.model_json_schema()

    def plain(node: dict[str, Any], required: bool = False) -> dict[str, Any]:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            # Where a key may be left out, null is not offered as a second way to say so.
            choices = [plain(choice) for choice in node["anyOf"] if required or choice.get("type") != "null"]
            return choices[0] if len(choices) == 1 else {"anyOf": choices}
        kept = {key: node[key] for key in _KEYWORDS if key in node}
        if "enum" in node:  # The empty string stands for a key that is left out.
            kept["enum"] = [choice for choice in node["enum"] if choice != ""]
        if "const" in node:
            kept["enum"] = [node["const"]]
        if "items" in node:
            kept["items"] = plain(node["items"])
        if "properties" in node:
            kept.pop("description", None)  # The class's docstring, which is written for programmers.
            kept["properties"] = {
                name: plain(child, name in node.get("required", ())) for name, child in node["properties"].items()
            }
            kept["additionalProperties"] = False
        return kept

    return plain(whole)


def read_reply(reply: Any, shape: type[Shape]) -> Shape:
    """`reply` is a model's text, or JSON that is parsed already. Raises BadReply with every problem at once."""
    keys = [field.alias or name for name, field in shape.model_fields.items()]
    data = find_json(reply, keys) if isinstance(reply, str) else reply
    if not isinstance(data, dict) or not any(key in data for key in keys):
        raise BadReply(f"it must be an object with the keys {', '.join(map(json.dumps, keys))}")
    try:
        # Half of a surrogate pair is valid JSON, but no file could hold it.
        return shape.model_validate(json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace")))
    except ValidationError as error:
        problems = [f"{_where(problem['loc'])}: {problem['msg']}" for problem in error.errors()[:PROBLEMS_TOLD]]
        raise BadReply("; ".join(problems)) from None


def _where(path: tuple[int | str, ...]) -> str:
    return " ".join(str(step + 1) if isinstance(step, int) else f'"{step}"' for step in path) or "the reply"


def find_json(text: str, keys: Collection[str]) -> Any:
    """The text as JSON; or else, past any thinking aloud, prose and code fences, its last object with one of `keys`.

    If that last object is broken, an earlier one does not stand in for it: it may be a draft that was thought over.
    """
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        found: Any = error
    text, position, decoder = without_thoughts(text), 0, json.JSONDecoder(strict=False)
    while start := _OBJECT_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
            if any(key in value for key in keys):
                found = value
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            if any(f'"{key}"' in text[start.start() : position] for key in keys):
                found = error
        except (ValueError, RecursionError) as error:
            found = error
            break
    if isinstance(found, Exception):
        raise BadReply(f"it is not JSON ({found}); it begins {clip(redact(text), 60)!r}")
    return found
