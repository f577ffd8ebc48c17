"""The one way that a wiki is changed: lock, read afresh, edit, replace whole."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TypeVar

from workbench.base.files import FileFault, locked, newline_of, read_exact, write_atomic
from workbench.base.settings import Settings
from workbench.base.text import digest
from workbench.knowledge.index import Index, healing
from workbench.knowledge.safety import SafetyCopy
from workbench.knowledge.wiki.draft import Draft
from workbench.knowledge.wiki.page import MAX_WIKI, Wiki, read_page, shipped_wiki
from workbench.skills.locate import Place

T = TypeVar("T")
MERGE_ATTRIBUTE = "/wiki.md merge=union"


@healing
def in_chinese(index: Index, skill: str) -> bool:
    """Whether what wb writes for this skill should be in Chinese."""
    number = index.resolve(skill).number
    index.refresh("text", only=[number])
    return bool(index.db.execute("SELECT chinese FROM heads WHERE skill = ?", (number,)).fetchone()[0])


def skill_lock(place: Place, settings: Settings) -> AbstractContextManager[None]:
    return locked(settings.folder("locks") / f"{digest(os.path.realpath(place.wiki), 16)}.lock")


def open_draft(place: Place, settings: Settings, chinese: bool) -> Draft:
    """The wiki as it is now. Retractions hold even while the page that recorded them is lost."""
    base = place.rel if place.store == place.folder else ""
    draft = Draft(read_page(place.wiki, place.root), shipped_wiki(place), base, place.path.name, chinese)
    copy = SafetyCopy(place, settings)
    if "wiki.md" in copy.page("lost"):
        for stone in sorted(Wiki(copy.page("wiki.md")).tombstones):
            draft.bury(stone)
    return draft


def edit_wiki(index: Index, place: Place, change: Callable[[Draft], T]) -> T:
    """Apply `change` and save. An editor holds no lock, so if it saves meanwhile, `change` is applied again."""
    chinese = in_chinese(index, place.id)
    copy = SafetyCopy(place, index.settings)
    with skill_lock(place, index.settings):
        lost = copy.keep()
        while True:
            draft = open_draft(place, index.settings, chinese)
            draft.tidy()
            result = change(draft)
            text = draft.text()
            if read_page(place.wiki, place.root) == draft.original:
                break
        if text != draft.original:
            save_wiki(place, text)
            if copy.needed and "wiki.md" not in lost:
                with suppress(FileFault):
                    copy.save("wiki.md", text)
    return result


def save_wiki(place: Place, text: str) -> None:
    """The caller holds the skill's lock."""
    if len(text.encode()) > MAX_WIKI:
        raise FileFault(place.wiki, "would pass the limit of 32 MiB; move old rows to another file")
    for leftover in Path(os.path.realpath(place.wiki)).parent.glob(".*.wb-tmp"):
        if leftover.name.startswith((".wiki.md.", "..gitattributes.")):
            leftover.unlink(missing_ok=True)
    if place.store == place.folder:
        set_merge_attribute(place.path)
    write_atomic(place.wiki, text)


def set_merge_attribute(folder: Path) -> None:
    """Have git keep both sides' lines, which is always right for a wiki. A rule of the user's own stands."""
    path = folder / ".gitattributes"
    with suppress(FileFault):
        rules = read_exact(path) if path.exists() else ""
        if not path.is_symlink() and not any("wiki.md" in rule and "merge" in rule for rule in rules.splitlines()):
            ending = newline_of(rules)
            write_atomic(
                path, rules + (ending if rules and not rules.endswith("\n") else "") + MERGE_ATTRIBUTE + ending
            )
