"""Whether capture or injection is on, for a skill in a project.

A list of what is off always wins. A list of what is on makes exceptions to a switch that is off everywhere.
"""

from __future__ import annotations

import os

from workbench.base.files import StrPath, as_path, is_inside
from workbench.base.settings import Settings
from workbench.base.text import fold
from workbench.skills.roots import main_checkout, project_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal


def allows(settings: Settings, switch: Literal["capture", "inject"], cwd: StrPath, *names: str) -> bool:
    """In the folder `cwd`, for the skill that goes by `names`; without any, for some skill."""

    def is_listed(state: str) -> bool:
        skills, projects = (getattr(settings, f"{switch}_{state}_{what}") for what in ("skills", "projects"))
        is_skill_listed = any(means_name(entry, name) for entry in skills for name in names)
        return is_skill_listed or any(means_project(entry, cwd) for entry in projects)

    def is_alias_off() -> bool:
        """A project stays off through a rename, and in a second clone."""
        entries = [entry for entry in getattr(settings, f"{switch}_off_projects") if "/" not in entry]
        return bool(entries) and any(means_name(entry, name) for name in _all_names(cwd, settings) for entry in entries)

    is_on_for_some = not names and getattr(settings, f"{switch}_on_skills")
    return bool(getattr(settings, switch) or is_on_for_some or is_listed("on")) and not (
        is_listed("off") or is_alias_off()
    )


def excludes(settings: Settings, *names: str) -> bool:
    """Whether capture is off for this skill by name, so that no other skill may record a turn that it takes part in."""
    return any(means_name(entry, name) for entry in settings.capture_off_skills for name in names)


def _all_names(cwd: StrPath, settings: Settings) -> set[str]:
    from workbench.store.projects import names_of, project_at

    project = project_at(cwd, settings)
    return {project.name, *names_of(project.key, settings)}


def means_name(entry: str, name: str) -> bool:
    """An entry is the name itself or a pattern for it, in any letter case."""
    from fnmatch import fnmatchcase

    return fold(entry) == fold(name) or fnmatchcase(fold(name), fold(entry))


def means_project(entry: str, cwd: StrPath) -> bool:
    """An entry is a project's name, or a folder that stands for everything below it; or a pattern for either."""
    path = as_path(os.path.expanduser(entry.strip()))
    if not path.is_absolute() and len(path.parts) == 1 and means_name(path.name, project_name(cwd)):
        return True
    here = set(map(as_path, (os.path.abspath(cwd), os.path.realpath(cwd), main_checkout(cwd))))
    if path.is_absolute():
        if any(is_inside(folder, path) for folder in here):
            return True
        patterns = {path.as_posix(), as_path(os.path.realpath(path)).as_posix()}
    else:
        patterns = {f"*/{path.as_posix()}"} if len(path.parts) > 1 else set()
    # `**/` may stand for no folder at all.
    patterns |= {pattern.replace("/**/", "/").removesuffix("/**") for pattern in patterns}
    folders = {above.as_posix() for folder in here for above in (folder, *folder.parents)}
    return any(means_name(pattern, folder) for pattern in patterns for folder in folders)
