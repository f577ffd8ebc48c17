"""Bringing back what an update of a skill wiped, or what a skill that is gone has left, merged with anything newer."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault, is_inside, read_text, text_or_nothing, write_atomic, write_if_changed
from workbench.base.text import count
from workbench.index import Index
from workbench.skills.locate import Place, page_in
from workbench.skills.meta import merge_metas
from workbench.steering.orphans import is_same_folder, orphan_named, orphans, predecessor
from workbench.steering.relinking import relink
from workbench.store.conflicts import conflict_copies
from workbench.store.editing import edit_wiki, in_chinese, save_wiki, skill_lock
from workbench.store.remembered import Remembered
from workbench.store.run_folders import copy_run, erase_run, prepare_raw, remove_tree
from workbench.store.runs import RunId, list_runs, runs_under
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import Wiki, read_page, retractions_in

PAGES = ("wiki.md", "meta.md")
# The agent is waiting for its lessons, which are on the page. More runs than this are left to the background.
_RUNS_IN_A_HURRY = 20


class Restored(NamedTuple):
    """How many runs came back, or were let go, and whether the wiki and meta.md did."""

    skill: str
    runs: int
    wiki: bool
    meta: bool

    @property
    def parts(self) -> str:
        named = [(count(self.runs, "run"), self.runs), ("wiki.md", self.wiki), ("meta.md", self.meta)]
        return ", ".join(name for name, came in named if came) or "its links"


def restore_skills(index: Index, skill: str | None, discard: bool, source: str | None) -> list[Restored]:
    """For one skill or for all. `source` names a skill that is gone, whose knowledge `skill` gets or is let go."""
    if source or (skill and discard and not index.find(skill)):
        return [_restore_from(index, source or skill or "", skill, discard)]
    places = [index.page(skill)] if skill else index.all_places()
    gone, results = [] if discard else orphans(index), []
    for place in places:
        if not (discard or place.scope) and (old := predecessor(index, place, gone)):
            results.append(attach(index, place, old, is_unasked=True))
            gone = [one for one in gone if one != old]
        if restored := restore(index, place, discard):
            results.append(restored)
    return results


def restore(index: Index, place: Place, discard: bool) -> Restored | None:
    """None if nothing had vanished. With `discard`, the safety copy forgets it instead."""
    place = place.in_main_checkout
    copy, deep = SafetyCopy(place, index.settings), not index.hurried
    has_conflicts = not discard and bool(conflict_copies(place))
    if has_conflicts:
        edit_wiki(place, index.settings, lambda _: None)
    if not copy.keep(deep):
        return Restored(place.id, 0, True, False) if has_conflicts else None
    with skill_lock(place, index.settings):
        lost, runs = copy.keep(deep), copy.missing_runs()
        if discard:
            stones = copy.tombstones()
            remove_tree(copy.folder)
            copy.remember(stones)
        else:
            is_whole = _pour(index, place, copy.folder, runs, lost)
            copy.save("lost", "" if is_whole else "runs")
        copy.keep(deep)
    return Restored(place.id, len(runs), "wiki.md" in lost, "meta.md" in lost)


def attach(index: Index, place: Place, old: Remembered, is_unasked: bool = False) -> Restored:
    """Make `place` the heir of `old`, which is forgotten last, so that a kill only means doing it again.

    When it `is_unasked`, a wiki that came along with the skill stands as it is, edits and all.
    """
    place = place.in_main_checkout
    settings, copy = index.settings, SafetyCopy(place, index.settings)
    old_wiki = text_or_nothing(old.knowledge / "wiki.md")
    came_whole = is_same_folder(old, place) and place.in_library and old.knowledge == old.folder
    with skill_lock(place, settings):
        copy.remember(retractions_in(f"{text_or_nothing(old.folder / 'retracted')}\n{old_wiki}").tombstones)
        wiki, present = copy.wiki(), list_runs(place)
        runs = runs_under(str(old.knowledge / "raw"))
        runs = {run: folder for run, folder in runs.items() if run not in present and not wiki.is_retracted(run)}
        came_along = is_unasked and place.in_library and not wiki.rows.keys().isdisjoint(Wiki(old_wiki).rows)
        pages = [page for page in PAGES if (old.knowledge / page).exists()]
        if came_whole and not copy.page("wiki.md") and not copy.raw.exists():
            _hand_over(old, copy)
            runs, pages = {}, []
        elif came_whole or came_along:
            _set_aside(copy, old_wiki, wiki)
            pages = [page for page in pages if not page_in(place.store, page).exists()]
        is_whole = _pour(index, place, old.knowledge, runs, pages)
        if proof := text_or_nothing(old.folder / "ran"):
            write_if_changed(copy.folder / "ran", proof)
    relink(index, old, place)
    if is_whole:
        _clear_leftovers(old, place)
        copy.keep(deep=not index.hurried)
        _forget(old)
    return Restored(place.id, len(runs), "wiki.md" in pages, "meta.md" in pages)


def _restore_from(index: Index, name: str, skill: str | None, discard: bool) -> Restored:
    if not (old := orphan_named(index, name)):
        raise WorkbenchError(f"no skill named {name!r} has gone and left anything; `wb restore` lists those that have")
    if not discard:
        if not skill:
            raise UsageError(f"name the skill that gets it: `wb restore SKILL --from {name}`")
        return attach(index, index.resolve(skill), old)
    runs = runs_under(str(old.knowledge / "raw"))
    discarded = Restored(old.seen.id, len(runs), *((old.knowledge / page).exists() for page in PAGES))
    _forget(old)
    return discarded


def _hand_over(old: Remembered, copy: SafetyCopy) -> None:
    """The folder has only moved, so its copy stays its copy, with whatever it knows to be missing."""
    copy.folder.mkdir(parents=True, exist_ok=True)
    for name in ("raw", "lost", *PAGES):
        if (old.folder / name).exists():
            (old.folder / name).replace(copy.folder / name)


def _set_aside(copy: SafetyCopy, old_wiki: str, wiki: Wiki) -> None:
    """Lessons that did not come along may have been deleted or only left behind, so the user is asked."""
    if Wiki(old_wiki, retractions_in(copy.underlay())).lessons.keys() - wiki.written.keys():
        copy.save("wiki.md", merge(wiki.source, old_wiki, copy.place.rel, chinese=False))
        copy.save("lost", " ".join(sorted({"wiki.md", *copy.page("lost").split()})))


def _clear_leftovers(old: Remembered, place: Place) -> None:
    """When git renames a skill it leaves the runs that it ignores in the old folder."""
    raw = Path(old.source, "raw")
    if not raw.is_absolute() or raw.is_symlink() or is_inside(raw, place.folder):
        return
    for run in runs_under(str(raw)).keys() & list_runs(place).keys():
        if not RunId(run).by_hand and (raw / run / ".gitignore").exists():
            copy_run(run, raw / run, place.raw)
            erase_run(raw, run)


def _forget(old: Remembered) -> None:
    for folder in (old.knowledge, old.folder):
        remove_tree(folder)


def _pour(index: Index, place: Place, source: Path, runs: dict[str, str], pages: Collection[str]) -> bool:
    """Merge these pages of `source` into the skill's, and copy the runs. Says whether there was time for the runs."""
    copy = SafetyCopy(place, index.settings)
    if runs and not is_inside(place.raw, place.store):
        raise FileFault(place.raw, "links out of the skill's folder; replace the link with a real folder")
    if "wiki.md" in pages:
        chinese, base = in_chinese(place, index.settings), place.link_base
        text = merge(text_or_nothing(source / "wiki.md"), read_page(place.wiki, place.root), base, chinese)
        text = merge(text, copy.page("retracted"), base, chinese)
        save_wiki(place, text)
        copy.save("wiki.md", text)
    if "meta.md" in pages:
        _restore_meta(page_in(place.store, "meta.md"), text_or_nothing(source / "meta.md"), copy)
    if index.hurried and len(runs) > _RUNS_IN_A_HURRY:
        index.behind = True
        return False
    if runs:
        prepare_raw(place.raw)
    for run, folder in sorted(runs.items()):
        copy_run(run, Path(folder), place.raw)
    return True


def _restore_meta(path: Path, text: str, copy: SafetyCopy) -> None:
    """Where the update brought a meta.md of its own, the user's gains its terms and its lines."""
    if not is_inside(path, path.parent):
        path.unlink()
    if path.exists():
        text = merge_metas(text, read_text(path), path)
    write_atomic(path, text)
    copy.save("meta.md", text)
