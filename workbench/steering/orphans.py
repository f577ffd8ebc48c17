"""Knowledge whose skill is gone, and which skill it now belongs to."""

import os
import shlex
from difflib import SequenceMatcher
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import plain, text_or_nothing
from workbench.base.stamps import identity
from workbench.base.text import count, fold
from workbench.index import Index
from workbench.skills.header import read_header
from workbench.skills.locate import Place, kept_name, list_folder
from workbench.skills.repositories import repository_of
from workbench.store.remembered import Remembered, remembered
from workbench.store.runs import RunId, list_runs, runs_under
from workbench.store.safety import SafetyCopy
from workbench.store.sighting import Sighting, sight, skill_page
from workbench.store.wiki.page import Wiki

_SIGNS_TO_BE_SURE = 2
_LONG_DESCRIPTION, _ALIKE_DESCRIPTIONS, _SHARED_LINES = 80, 0.85, 0.6


class Face(NamedTuple):
    """What a skill is recognised by when its folder is new."""

    names: set[str]
    description: str
    lines: set[str]


class Signs(NamedTuple):
    same_name: bool
    same_description: bool
    same_instructions: bool


def orphans(index: Index) -> list[Remembered]:
    return [one for one in remembered(index.settings) if _is_gone(index, one)]


def orphan_named(index: Index, name: str) -> Remembered | None:
    """By the skill's id, or by its folder in the home where two share an id."""
    found = [one for one in orphans(index) if one.has_knowledge and fold(name) in (fold(one.seen.id), one.folder.name)]
    if len(found) > 1:
        choices = ", ".join(f"{one.folder.name} ({one.source})" for one in found)
        raise WorkbenchError(f"several skills named {name!r} are gone; use one of {choices}")
    return found[0] if found else None


def predecessor(index: Index, place: Place, gone: list[Remembered]) -> Remembered | None:
    """The one of `gone` that `place` is, beyond doubt, under another name or in another folder."""
    copy = SafetyCopy(place, index.settings)
    is_known = bool(copy.seen().id)
    if not is_known and (linked := _behind_link(index, place)):
        return linked
    gone = [one for one in gone if one.folder != copy.folder]
    if moved := [one for one in gone if is_same_folder(one, place)]:
        return moved[0]
    if is_known or not gone:
        return None
    now = sight(place)
    found = [one for one in gone if _shares_history(one, place, now)]
    found = found or [one for one in gone if _was_reinstalled(one, place, now)]
    return found[0] if len(found) == 1 else None


def is_same_folder(orphan: Remembered, place: Place) -> bool:
    """Without a time of birth, an inode may only be one that was used again."""
    folder = orphan.seen.folder
    return bool(folder.partition(":")[2]) and folder == identity(place.folder)


def resembles(orphan: Remembered, place: Place) -> bool:
    """Whether it is worth asking the user."""
    signs = _signs(orphan, place)
    return signs.same_name or signs.same_description


def notices(gone: list[Remembered], places: list[Place]) -> list[str]:
    """For each that holds anything: what it is, and the commands that attach or discard it."""
    held = [one for one in gone if one.has_knowledge]
    ids = [one.seen.id for one in held]
    lines = []
    for one, skill in zip(held, ids, strict=True):
        name = shlex.quote(skill if ids.count(skill) == 1 else one.folder.name)
        heir = next((shlex.quote(place.id) for place in places if resembles(one, place)), "SKILL")
        lessons = count(len(Wiki(text_or_nothing(one.knowledge / "wiki.md")).live()), "lesson")
        runs = count(len(runs_under(str(one.knowledge / "raw"))), "run")
        lines.append(
            f"{one.source} is gone, and has left {lessons} and {runs}; "
            f"`wb restore {heir} --from {name}` attaches them, and `wb restore --from {name} --discard` lets them go"
        )
    return lines


def _is_gone(index: Index, one: Remembered) -> bool:
    """A plugin's old version stays on disk for a while, so it is the installed one that counts."""
    if one.knowledge != one.folder and one.seen.plugin in {root.plugin for root in index.roots if root.plugin}:
        return all(kept_name(place) != one.folder.name for place in index.find(one.seen.id))
    return not (os.path.isfile(os.path.join(one.source, "SKILL.md")) or list_folder(one.source).is_skill)


def _behind_link(index: Index, place: Place) -> Remembered | None:
    """An update that replaced the folder has also added a link to it, by which the skill is now found."""
    if not os.path.islink(place.folder):
        return None
    real = os.path.realpath(place.folder)
    copy = SafetyCopy(place._replace(folder=real, store=real), index.settings)
    return Remembered(copy.folder, copy.source) if copy.was_wiped_by_update(copy.vanished()) else None


def _shares_history(orphan: Remembered, place: Place, now: Sighting) -> bool:
    """It was copied across, or renamed in git. Another repository made from the same files is not the same skill."""
    if len({orphan.seen.repository, now.repository} - {""}) > 1:
        return False
    page = "" if place.wiki.is_symlink() else text_or_nothing(place.wiki)
    runs = [run for run in runs_under(str(orphan.knowledge / "raw")) if not RunId(run).by_hand]
    if not runs:
        return bool(page.strip()) and page == text_or_nothing(orphan.knowledge / "wiki.md") and resembles(orphan, place)
    return not {*list_runs(place), *Wiki(page).rows}.isdisjoint(runs)


def _was_reinstalled(orphan: Remembered, place: Place, now: Sighting) -> bool:
    """Never across projects, which may each have a `deploy`, and never a skill that was there all along."""
    seen = orphan.seen
    project = repository_of(os.path.realpath(os.path.dirname(place.folder)))
    is_same_project = seen.repository == now.repository and repository_of(orphan.source) == project
    is_newer = now.stamp > seen.stamp > 0
    return is_same_project and is_newer and sum(_signs(orphan, place)) >= _SIGNS_TO_BE_SURE


def _signs(orphan: Remembered, place: Place) -> Signs:
    old = _face(text_or_nothing(orphan.folder / "skill.txt"), orphan.seen.id)
    new = _face(text_or_nothing(skill_page(place)), place.id)
    shared = len(old.lines & new.lines) / max(len(old.lines | new.lines), 1)
    return Signs(bool(old.names & new.names), _are_alike(old.description, new.description), shared >= _SHARED_LINES)


def _are_alike(old: str, new: str) -> bool:
    """One word tells two short descriptions apart."""
    if min(len(old), len(new)) < _LONG_DESCRIPTION:
        return bool(old) and old == new
    before, after = (text.split() if text.isascii() else list(text) for text in (old, new))
    return SequenceMatcher(None, before, after, autojunk=False).ratio() >= _ALIKE_DESCRIPTIONS


def _face(text: str, skill_id: str) -> Face:
    header = read_header(plain(text))
    names = {skill_id.rpartition(":")[2].rpartition("/")[2], str(header.data.get("name") or "")}
    description = fold(str(header.data.get("description") or ""))[:1024]
    return Face(set(map(fold, names)) - {""}, description, set(map(fold, header.body.split("\n"))) - {""})
