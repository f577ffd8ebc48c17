"""The JSON files of evals, which people and agents write by hand as well as wb."""

import json
import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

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


def first(found: dict[str, Any], *names: str) -> Any:
    """The value under the first of `names` that has one."""
    return next((found[name] for name in names if found.get(name) not in (None, "", [])), None)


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


def amount(found: dict[str, Any], name: str, path: Path) -> float | None:
    """A count or a duration. One that is not given is unknown, never zero."""
    value = first(found, name)
    if value is None:
        return None
    try:
        if not isinstance(value, bool) and math.isfinite(number := float(value)) and number >= 0:
            return int(number) if number.is_integer() else number
    except (TypeError, ValueError, OverflowError):
        pass
    raise FileFault(path, f"`{name}` cannot be {value!r}; give a plain number, or null if it is not known")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
