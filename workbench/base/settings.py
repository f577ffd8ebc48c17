"""The settings in `WB_HOME`'s config.toml."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from workbench.base.backends import BACKEND_CHOICES
from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, FileFault, StrPath, as_path, read_text
from workbench.base.home import home_folder, make_folder
from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

# `none` is what `wb connect` pins when it finds no model. It works as `offline`, but connecting again looks again.
_CHOICES = {
    "backend": BACKEND_CHOICES,
    "background_backend": (*BACKEND_CHOICES, "none"),
    "language": ("auto", "en", "zh"),
}


class Settings(NamedTuple):
    """Every field but `home_folder` is a key of config.toml."""

    home_folder: str
    backend: str = "auto"
    model: str = ""
    budget: int = 4000
    review: bool = False
    notices: bool = True
    language: str = "auto"
    share_runs: bool = False
    strict: bool = False
    max_skill_bytes: int = MIB
    max_skills: int = 50_000
    more_libraries: tuple[str, ...] = ()
    normalize_commands: bool = False
    daily_calls: int = 20
    background_backend: str = "auto"
    background_model: str = ""
    background_provider: str = ""
    background_chosen: bool = False
    claude_folder: str = ""
    capture: bool = True
    capture_off_skills: tuple[str, ...] = ()
    capture_off_projects: tuple[str, ...] = ()
    capture_on_skills: tuple[str, ...] = ()
    capture_on_projects: tuple[str, ...] = ()
    inject: bool = True
    inject_off_skills: tuple[str, ...] = ()
    inject_off_projects: tuple[str, ...] = ()
    inject_on_skills: tuple[str, ...] = ()
    inject_on_projects: tuple[str, ...] = ()

    @property
    def home(self) -> Path:
        return as_path(self.home_folder)

    @property
    def chose_offline(self) -> bool:
        """Whether the user has asked for no model calls in the background."""
        return "offline" in (self.backend, self.background_backend)

    def folder(self, *parts: str) -> Path:
        """A folder under the home, made on first use. Only its owner can enter the home."""
        return as_path(make_folder(self.home_folder, *parts))

    def in_home(self, *parts: str) -> str:
        return os.path.join(self.home_folder, *parts)


class SettingFault(NamedTuple):
    """A mistake in config.toml, and its `effect` until it is mended. `key` is as written, if it can be made out."""

    message: str
    effect: str
    key: str
    line: int
    stops_capture: bool

    def __str__(self) -> str:
        return f"{self.message}. Until then, {self.effect}."


def load_settings(home: StrPath | None = None) -> Settings:
    """The settings of `home`, which defaults to `WB_HOME` and then to `~/.skill-workbench`. Mistakes do not raise."""
    folder = home_folder(home)
    values, _ = _read(folder)
    return Settings(folder, **values)


def setting_faults(home: StrPath | None = None) -> list[SettingFault]:
    _, faults = _read(home_folder(home))
    return faults


def require_sound(home: StrPath | None = None) -> None:
    """Before writing settings that follow from the present ones, which must not be stand-ins."""
    if faults := setting_faults(home):
        raise WorkbenchError(faults[0].message)


def _read(home: str) -> tuple[dict[str, Any], list[SettingFault]]:
    path = os.path.join(home, "config.toml")
    with suppress(FileFault):
        try:
            text = read_text(path)
        except FileNotFoundError:
            return {}, []
        if table := _simple_table(text):
            return {key: checked(path, key, value) for key, value in table.items()}, []
    from workbench.base.settings_faults import Salvage

    salvage = Salvage(as_path(path))
    try:
        salvage.read(read_text(path))
    except FileFault as error:
        salvage.give_up(error)
    return salvage.values, salvage.faults


def _simple_table(text: str) -> dict[str, Any]:
    """Lines as `wb config` writes them, whose values are JSON too; else nothing. A hook has no time for tomllib."""
    lines = [line.partition(" = ") for line in text.split("\n") if line]
    with suppress(ValueError, RecursionError):
        table = {key: json.loads(value) for key, _, value in lines if key in Settings._field_defaults}
        if len(table) == len(lines) and "\\" not in text:
            return table
    return {}


def checked(path: StrPath, key: str, value: Any) -> Any:
    """The value as `Settings` holds it, if the file at `path` may give it to `key`."""
    defaults = Settings._field_defaults
    if key not in defaults:
        from difflib import get_close_matches

        near = get_close_matches(key, defaults, n=1)
        fix = f"write `{near[0]}` or delete it" if near else "delete it, or write one that `wb config` lists"
        raise FileFault(path, f"has no setting `{key}`; {fix}")
    if defaults[key] == ():
        if not isinstance(value, list | tuple) or not all(isinstance(item, str) and item for item in value):
            raise FileFault(path, f'`{key}` cannot be {value!r}; give a list like ["one", "two"]')
        return tuple(value)
    if type(value) is not type(defaults[key]) or (type(value) is int and value < 0):
        like = str(defaults[key]).lower() if type(defaults[key]) is bool else repr(defaults[key])
        raise FileFault(path, f"`{key}` cannot be {value!r}; give a value like {like}")
    if key in _CHOICES and (value := value.lower()) not in _CHOICES[key]:
        choices = ", ".join(choice for choice in _CHOICES[key] if choice != "none")
        raise FileFault(path, f"`{key}` cannot be {value!r}; choose one of {choices}")
    return value
