"""Whether capture or injection is on, for a skill in a project."""

import os
from typing import Literal

from workbench.base.files import StrPath, is_inside
from workbench.base.settings import Settings
from workbench.base.text import fold
from workbench.skills.roots import project_name


def allows(settings: Settings, switch: Literal["capture", "inject"], cwd: StrPath, *names: str) -> bool:
    """In the folder `cwd`, for the skill that goes by `names`."""
    skills, projects = (getattr(settings, f"{switch}_off_{what}") for what in ("skills", "projects"))
    is_on = getattr(settings, switch) and set(map(fold, skills)).isdisjoint(map(fold, names))
    return bool(is_on) and not any(means_project(project, cwd) for project in projects)


def means_project(entry: str, cwd: StrPath) -> bool:
    """An entry is a project's name, or a folder that stands for everything below it."""
    path = os.path.expanduser(entry)
    return is_inside(cwd, path) if os.path.isabs(path) else fold(entry) == fold(project_name(cwd))
