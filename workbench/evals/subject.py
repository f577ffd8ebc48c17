"""Which skill is being evaluated: one of the library's, or any folder."""

import os
from pathlib import Path

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath, absolute
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill, skill_file


def skill_on_trial(index: Index, skill: str | None, skill_path: StrPath | None) -> Place:
    """Exactly one of the two is given. A folder that is in no library gets a place with no `root`."""
    if skill and not skill_path:
        place = index.resolve(skill)
    elif skill_path and not skill:
        place = _in_folder(index, absolute(skill_path, index.cwd))
    else:
        raise UsageError("name one skill, or give its folder with --skill-path")
    parsed = parse_skill(place.path, index.settings.max_skill_bytes)
    if parsed.status == "error" and not parsed.description:
        raise WorkbenchError(str(parsed.diagnostics[0]))
    return place


def _in_folder(index: Index, path: Path) -> Place:
    folder = path.parent if path.name.lower() == "skill.md" else path
    if not skill_file(folder).is_file():
        raise WorkbenchError(f"{folder}: has no SKILL.md; give --skill-path a skill's folder")
    known = (place for place in index.all_places() if os.path.realpath(place.folder) == os.path.realpath(folder))
    return next(known, Place(folder.name, str(folder), str(folder), "", ""))
