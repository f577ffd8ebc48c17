"""Changing config.toml. Its comments and layout are kept, and nothing is written that could not be read back."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.base.errors import UsageError
from workbench.base.files import BOM, FileFault, StrPath, locked, newline_of, plain, read_exact, write_atomic
from workbench.base.home import make_folder
from workbench.base.settings import Settings, checked
from workbench.base.text import did_you_mean, fold

DEFAULTS = Settings._field_defaults
_TRUTH = {**dict.fromkeys(("true", "on", "yes"), True), **dict.fromkeys(("false", "off", "no"), False)}


def key_named(name: str) -> str:
    key = fold(name).replace("-", "_")
    if key not in DEFAULTS:
        raise UsageError(
            f"there is no setting {name!r}." + (did_you_mean(key, [*DEFAULTS]) or " `wb config` lists them.")
        )
    return key


def typed_value(key: str, text: str) -> Any:
    """A value as it is typed on a command line: `on`, `40`, `one, two`."""
    default = DEFAULTS[key]
    if isinstance(default, bool):
        value: Any = _TRUTH.get(fold(text), text)
    elif isinstance(default, int):
        value = int(text) if text.strip().isdecimal() else text
    elif isinstance(default, tuple):
        listed = text.strip()[1:].removesuffix("]") if text.strip().startswith("[") else text
        items = (item.strip().strip("\"'") for item in re.split("[,，、]", listed))
        value = [item for item in items if item]
    else:
        value = text.strip()
    try:
        return checked(Path(), key, value)
    except FileFault as error:
        raise UsageError(error.fault) from None


def change_settings(home: StrPath, changes: Mapping[str, Any]) -> None:
    """Set each key, or with None put it back to its default. This also mends a key that holds a wrong value."""
    path = Path(home, "config.toml")
    with locked(Path(make_folder(home, "locks"), "config.lock")):
        before = read_exact(path) if path.exists() else ""
        try:
            document = tomlkit.parse(plain(before))
        except TOMLKitError as error:
            raise FileFault(path, f"is not valid TOML ({error}); mend that line") from None
        for key, value in changes.items():
            written = next((name for name in document if name.lower() == key), key)
            if value is None:
                document.pop(written, None)
            else:
                value = checked(path, key, value)
                document[written] = list(value) if isinstance(value, tuple) else value
        after = BOM * before.startswith(BOM) + document.as_string().replace("\n", newline_of(before))
        if after != before:
            write_atomic(path, after)
