"""`wb config`: showing and changing settings."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.home import home_folder
from workbench.base.settings import load_settings, require_sound, setting_faults
from workbench.base.settings_file import DEFAULTS, change_settings, key_named, typed_value
from workbench.base.text import fold
from workbench.capture.queue import end_pauses
from workbench.capture.switches import means_name, means_project
from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Argument, Json, Option
from workbench.skills.roots import main_checkout, project_name, project_root
from workbench.store.projects import names_of, project_at

_SWITCHES = ("capture", "inject")


def config_command(
    key: Annotated[str | None, Argument("The setting. Without it, all are shown.", "[KEY]")] = None,
    value: Annotated[str | None, Argument("Its new value. Commas separate the items of a list.", "[VALUE]")] = None,
    skill: Annotated[str | None, Option("Turn `capture` or `inject` on or off for this skill only.", "SKILL")] = None,
    project: Annotated[bool, Option("Turn `capture` or `inject` on or off for this project only.")] = False,
    unset: Annotated[bool, Option("Put the setting back to its default.")] = False,
    as_json: Json = False,
) -> int:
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
    if key == "more_libraries" and new:
        new = [os.path.abspath(os.path.expanduser(path)) for path in new]
    is_change = unset or value is not None
    changes = {key: new} if key and is_change else {}
    if skill or project:
        if key not in _SWITCHES or value is None or (skill and project):
            raise UsageError("give `capture` or `inject`, `on` or `off`, and one of --skill and --project")
        require_sound()
        changes = _switched(key, skill, is_on=bool(new))
        key = next(iter(changes))
    elif key in _SWITCHES and is_change:  # On or off everywhere, so earlier exceptions end.
        changes |= {f"{key}_on_skills": None, f"{key}_on_projects": None}
    if changes:
        change_settings(home_folder(), changes)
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
    faults = setting_faults()
    for fault in faults:
        remark(f"wb: {fault}")
    return int(bool(faults) and not is_change)


def _switched(switch: str, skill: str | None, is_on: bool) -> dict[str, Any]:
    """The lists that turn the switch for this skill, or else this project. The one that decides comes first."""
    settings, root = load_settings(), project_root(".")
    on_key, off_key = (f"{switch}_{state}_{'skills' if skill else 'projects'}" for state in ("on", "off"))

    def covers(entry: str) -> bool:
        return means_name(entry, skill) if skill else means_project(entry, ".")

    # A repository goes by its name, which its worktrees share. Any other folder stands for all below it.
    name = skill or (project_name(".") if (root / ".git").exists() else os.getcwd())
    off = getattr(settings, off_key)
    names = {fold(one) for one in (name, *(() if skill else names_of(project_at(".", settings).key, settings)))}
    own = [entry for entry in off if fold(entry) in names or (not skill and _is_folder(entry, root))]
    others_off = [entry for entry in off if entry not in own]
    # Two repositories may share a name, so an exception goes by its path.
    exception = skill or main_checkout(".")
    others_on = [entry for entry in getattr(settings, on_key) if fold(entry) != fold(exception)]
    if not is_on:
        return {off_key: [*others_off, name], on_key: others_on or None}
    if wider := next(filter(covers, others_off), None):
        raise WorkbenchError(f"`{off_key}` has {wider!r}, which covers this and more; change that list instead")
    if getattr(settings, switch):
        return {off_key: others_off or None}
    return {on_key: [*others_on, exception], off_key: others_off or None}


def _is_folder(entry: str, folder: Path) -> bool:
    path = os.path.expanduser(entry)
    return os.path.isabs(path) and os.path.realpath(path) == os.path.realpath(folder)


def _as_toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
