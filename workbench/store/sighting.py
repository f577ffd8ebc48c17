"""Where and what a skill was when wb last wrote for it, so that a replaced or moved folder is known for a fact."""

import json
import os
from pathlib import Path

from workbench.base.stamps import identity
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place, page_in
from workbench.skills.roots import project_root


class Sighting(NamedTuple):
    """`id`, `rel` and `plugin` are the `Place`'s. `folder` and `repository` (its library's `.git`, if any) are
    identities, and `stamp` changes whenever SKILL.md is written."""

    id: str = ""
    rel: str = ""
    plugin: str = ""
    folder: str = ""
    repository: str = ""
    stamp: int = 0


def sight(place: Place) -> Sighting:
    identities = (identity(place.folder), identity(project_root(os.path.dirname(place.folder)) / ".git"))
    return Sighting(place.id, place.rel, place.plugin, *identities, skill_stamp(place))


def read_sighting(path: Path, default: Sighting) -> Sighting:
    try:
        return Sighting(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return default


def skill_page(place: Place) -> Path:
    usual = Path(place.folder, "SKILL.md")
    return usual if usual.exists() else page_in(place.folder, "skill.md")


def skill_stamp(place: Place) -> int:
    try:
        return skill_page(place).stat().st_ctime_ns
    except OSError:
        return 0
