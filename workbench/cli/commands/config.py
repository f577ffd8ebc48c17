"""`wb config`: showing and changing settings."""

import json
import os
from typing import Annotated, Any

from workbench.base.errors import UsageError
from workbench.base.home import home_folder
from workbench.base.settings import load_settings
from workbench.base.settings_file import DEFAULTS, change_settings, key_named, typed_value
from workbench.base.text import fold
from workbench.capture.queue import end_pauses
from workbench.capture.switches import means_project
from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Argument, Json, Option
from workbench.skills.roots import project_name, project_root


def config_command(
    key: Annotated[str | None, Argument("The setting. Without it, all are shown.", "[KEY]")] = None,
    value: Annotated[str | None, Argument("Its new value. Commas separate the items of a list.", "[VALUE]")] = None,
    skill: Annotated[str | None, Option("Turn `capture` or `inject` on or off for this skill only.", "SKILL")] = None,
    project: Annotated[bool, Option("Turn `capture` or `inject` on or off for this project only.")] = False,
    unset: Annotated[bool, Option("Put the setting back to its default.")] = False,
    as_json: Json = False,
) -> None:
    """Show or change wb's settings.

    Examples:
    wb config
    wb config daily_calls 40
    wb config capture off --skill payroll
    wb config inject off --project
    """
    key = key and key_named(key)
    if unset and (not key or value is not None):
        raise UsageError("--unset takes a setting and no value")
    new = typed_value(key, value) if key and value is not None else None
    if skill or project:
        if key not in ("capture", "inject") or value is None or (skill and project):
            raise UsageError("give `capture` or `inject`, `on` or `off`, and one of --skill and --project")
        key = f"{key}_off_{'skills' if skill else 'projects'}"
        new = _switched(key, skill, is_on=bool(new))
    if key == "more_libraries" and new:
        new = [os.path.abspath(os.path.expanduser(path)) for path in new]
    is_change = unset or value is not None
    if key and is_change:
        change_settings(home_folder(), {key: new})
    settings = load_settings()
    if is_change:
        end_pauses(settings)
    shown = {name: getattr(settings, name) for name in ([key] if key else DEFAULTS)}
    if as_json:
        emit(shown)
    elif key and not is_change:
        say(shown[key] if isinstance(shown[key], str) else _as_toml(shown[key]))
    else:
        say("\n".join(f"{name} = {_as_toml(setting)}" for name, setting in shown.items()))
        if not key:
            remark(f"Changes are kept in {settings.home / 'config.toml'}.")


def _switched(key: str, skill: str | None, is_on: bool) -> list[str] | None:
    """The list of what is off, with or without this skill, or else this project."""
    listed = getattr(load_settings(), key)
    if skill:
        name, others = skill, [item for item in listed if fold(item) != fold(skill)]
    else:
        # A repository goes by its name, which its worktrees share. Any other folder stands for all below it.
        name = project_name(".") if (project_root(".") / ".git").exists() else os.getcwd()
        others = [item for item in listed if not means_project(item, ".")]
    return (others if is_on else [*others, name]) or None


def _as_toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
