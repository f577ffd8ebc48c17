"""The JSON files of evals, which people and agents write by hand as well as wb."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, Field, PlainValidator, ValidationError, model_validator

from workbench.base.files import MIB, FileFault, read_text, write_atomic

MAX_DOCUMENT = 32 * MIB


def read_json(path: Path) -> Any:
    """The file's value, or None if there is no such file."""
    try:
        return json.loads(read_text(path, MAX_DOCUMENT), strict=False)
    except FileNotFoundError:
        return None
    except (ValueError, RecursionError) as error:
        raise FileFault(path, f"is not valid JSON ({error}); mend it") from None


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2) + "\n"
    # Half a surrogate pair can be read from JSON but not encoded. This writes it back as the escape that it was.
    write_atomic(path, text.encode("utf-8", "backslashreplace"))


def fields(value: Any) -> dict[str, Any]:
    """An object's fields by lower-case name. Anything else has none."""
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def text_of(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode().strip()


def texts_of(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(text_of, as_list(value))))


def as_list(value: Any) -> list[Any]:
    """One item may be written without its list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _amount(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(number := float(value)) and number >= 0:
            return int(number) if number.is_integer() else number
    raise ValueError(f"`{{key}}` cannot be {value!r}; give a plain number, or null if it is not known")


Text = Annotated[str, PlainValidator(text_of)]
Texts = Annotated[tuple[str, ...], PlainValidator(texts_of)]
# A count or a duration. One that is not given is unknown, never zero.
Amount = Annotated[float | None, PlainValidator(_amount)]


class Document(BaseModel):
    """An object in one of these files. Keys may be in any case, and one that is null or empty counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _given(cls, data: Any) -> dict[str, Any]:
        return {key: value for key, value in fields(data).items() if value not in (None, "", [])}

    @classmethod
    def parse(cls, value: Any, path: Path, subject: str = "") -> Self:
        """Raises FileFault with a validator's own words, after `subject`, such as `case 3`."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
            words = problem["msg"].removeprefix("Value error, ")
            words = words.replace("{key}", str(problem["loc"][-1]), 1) if problem["loc"] else words
            raise FileFault(path, f"{subject} {words}".strip()) from None

    @classmethod
    def read(cls, path: Path) -> Self:
        """A file that is not there gives no key."""
        return cls.parse(read_json(path), path)


def named(*keys: str, default: Any = "") -> Any:
    """A field that is the first of `keys` to be given."""
    return Field(default, validation_alias=AliasChoices(*keys))
