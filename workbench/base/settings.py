"""`WB_HOME` and the settings in its config.toml."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.files import MIB, FileFault, StrPath, read_text

BACKENDS = ("auto", "api", "claude", "offline")


class Settings(NamedTuple):
    """Every field but `home` is a key of config.toml."""

    home: Path
    backend: str = "auto"
    model: str = "claude-sonnet-5-6"
    budget: int = 4000
    share_runs: bool = False
    strict: bool = False
    max_skill_bytes: int = MIB
    max_skills: int = 50_000
    normalize_commands: bool = False
    daily_calls: int = 20

    def folder(self, *parts: str) -> Path:
        """A folder under the home, made on first use. Only its owner can enter the home."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.home.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path


def load_settings(home: StrPath | None = None) -> Settings:
    """The settings of `home`, which defaults to `WB_HOME` and then to `~/.skill-workbench`."""
    folder = Path(os.path.abspath(os.path.expanduser(home or os.environ.get("WB_HOME") or "~/.skill-workbench")))
    path = folder / "config.toml"
    try:
        text = read_text(path)
    except FileNotFoundError:
        return Settings(folder)
    import tomllib

    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FileFault(path, f"is not valid TOML ({error}); mend that line") from None
    return Settings(folder, **{key.lower(): _checked(path, key.lower(), value) for key, value in table.items()})


def _checked(path: Path, key: str, value: Any) -> Any:
    defaults = Settings._field_defaults
    if key not in defaults:
        raise FileFault(path, f"has no setting `{key}`; the settings are {', '.join(defaults)}")
    if type(value) is not type(defaults[key]) or (type(value) is int and value < 0):
        raise FileFault(path, f"`{key}` cannot be {value!r}; give a value like {defaults[key]!r}")
    if key == "backend" and (value := value.lower()) not in BACKENDS:
        raise FileFault(path, f"`backend` cannot be {value!r}; choose one of {', '.join(BACKENDS)}")
    return value
