"""Records as JSON."""

import json
from typing import Any

_PLAIN = frozenset((str, int, bool, float))


def to_json(value: Any, indent: int | None = None) -> str:
    """Named tuples become objects, and paths text."""
    return json.dumps(jsonable(value), ensure_ascii=False, indent=indent, default=str)


def jsonable(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        if _PLAIN.issuperset(map(type, value)):  # Long lists are mostly of such records.
            return value._asdict()
        value = value._asdict()
    if isinstance(value, dict):
        return {key: item if type(item) in _PLAIN else jsonable(item) for key, item in value.items()}
    return [jsonable(item) for item in value] if isinstance(value, list | tuple) else value
