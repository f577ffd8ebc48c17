"""Bringing back what an update of a skill wiped, merged with anything newer."""

from pathlib import Path
from typing import NamedTuple

from workbench.base.files import FileFault, is_inside, newline_of, plain, read_text, write_atomic
from workbench.base.text import fold
from workbench.index import Index
from workbench.skills.header import read_header, replace_value
from workbench.skills.locate import Place
from workbench.skills.meta import parse_meta
from workbench.store.editing import in_chinese, save_wiki, skill_lock
from workbench.store.run_folders import copy_run, prepare_raw, remove_tree
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import read_page


class Restored(NamedTuple):
    """How many runs came back, or were let go, and whether the wiki and meta.md did."""

    skill: str
    runs: int
    wiki: bool
    meta: bool


def restore(index: Index, place: Place, discard: bool) -> Restored | None:
    """None if nothing had vanished. With `discard`, the safety copy forgets it instead."""
    copy = SafetyCopy(place, index.settings)
    if not copy.keep(deep=True):
        return None
    chinese = in_chinese(place, index.settings)
    with skill_lock(place, index.settings):
        lost, runs = copy.keep(deep=True), copy.missing_runs()
        if discard:
            stones = copy.tombstones()
            remove_tree(copy.folder)
            copy.remember(stones)
        else:
            if runs and not is_inside(place.raw, place.folder):
                raise FileFault(place.raw, "links out of the skill's folder; replace the link with a real folder")
            if runs:
                prepare_raw(place.raw)
            for run, folder in sorted(runs.items()):
                copy_run(run, Path(folder), place.raw)
            if "wiki.md" in lost:
                text = merge(copy.page("wiki.md"), read_page(place.wiki, place.root), place.rel, chinese)
                text = merge(text, copy.underlay(), place.rel, chinese)
                save_wiki(place, text)
                copy.save("wiki.md", text)
            if "meta.md" in lost:
                _restore_meta(place.meta, copy)
            copy.save("lost", "")
        copy.keep(deep=True)
    return Restored(place.id, len(runs), "wiki.md" in lost, "meta.md" in lost)


def _restore_meta(path: Path, copy: SafetyCopy) -> None:
    """Where the update brought a meta.md of its own, the user's gains its terms and its lines."""
    text = copy.page("meta.md")
    if path.exists():
        newer, older = parse_meta(read_text(path), path), parse_meta(plain(text), path)
        is_bare = not read_header(plain(text)).found
        for field, terms in older.terms.items():
            added = [term for term in newer.terms[field] if fold(term) not in map(fold, terms)]
            if added or (is_bare and terms):
                text = replace_value(text, field, terms + added)
        lines = [line for line in newer.body.split("\n") if line.strip() and line not in older.body.split("\n")]
        text += newline_of(text).join(["", *lines, ""]) if lines else ""
    if not is_inside(path, path.parent):
        path.unlink()
    write_atomic(path, text)
    copy.save("meta.md", text)
