"""Bringing back what an update of a skill wiped, merged with anything newer."""

import json
from pathlib import Path
from typing import NamedTuple

from workbench.base.files import FileFault, is_inside, newline_of, plain, read_exact, write_atomic
from workbench.base.text import fold
from workbench.knowledge.archive import copy_run, remove_tree
from workbench.knowledge.editing import in_chinese, save_wiki, skill_lock
from workbench.knowledge.index import Index
from workbench.knowledge.meta import FIELDS, parse_meta
from workbench.knowledge.safety import SafetyCopy
from workbench.knowledge.wiki.merge import merge
from workbench.knowledge.wiki.page import read_page
from workbench.skills.locate import Place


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
    chinese = in_chinese(index, place.id)
    with skill_lock(place, index.settings):
        lost, runs = copy.keep(deep=True), copy.missing_runs()
        if discard:
            remove_tree(copy.folder)
        else:
            if runs and not is_inside(place.raw, place.folder):
                raise FileFault(place.raw, "links out of the skill's folder; replace the link with a real folder")
            for run, folder in sorted(runs.items()):
                copy_run(run, Path(folder), place.raw)
            if "wiki.md" in lost:
                text = merge(copy.page("wiki.md"), read_page(place.wiki, place.root), place.rel, chinese)
                save_wiki(place, text)
                copy.save("wiki.md", text)
            if "meta.md" in lost:
                _restore_meta(place.path / "meta.md", copy)
            copy.save("lost", "")
        copy.keep(deep=True)
    return Restored(place.id, len(runs), "wiki.md" in lost, "meta.md" in lost)


def _restore_meta(path: Path, copy: SafetyCopy) -> None:
    """Where the update brought a meta.md of its own, each field gets the terms of both."""
    text = copy.page("meta.md")
    if path.exists():
        texts = [plain(read_exact(path)), plain(text)]
        newer, older = (parse_meta(each, path) for each in texts)
        merged = {f: list({fold(t): t for t in older.terms[f] + newer.terms[f]}.values()) for f in FIELDS}
        if merged != older.terms or not set(newer.body.split("\n")) <= set(older.body.split("\n")):
            fields = "".join(f"{field}: {json.dumps(terms, ensure_ascii=False)}\n" for field, terms in merged.items())
            added = [line for line in newer.body.split("\n") if line not in older.body.split("\n")]
            body = "\n".join([older.body.rstrip("\n"), *added]).rstrip("\n")
            name = json.dumps(path.parent.name, ensure_ascii=False)
            text = f"---\nskill: {name}\n{fields}---\n{body}\n".replace("\n", newline_of(text))
    if not is_inside(path, path.parent):
        path.unlink()
    write_atomic(path, text)
    copy.save("meta.md", text)
