"""The one way that a wiki is changed: lock, read afresh, edit, replace whole."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from workbench.base.files import MAX_WIKI, FileFault, locked, newline_of, read_exact, text_or_nothing, write_atomic
from workbench.base.settings import Settings
from workbench.base.text import digest, is_chinese
from workbench.skills.locate import Place
from workbench.store.conflicts import conflict_copies
from workbench.store.projects import known_project
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.draft import Draft, written_in_chinese
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import Wiki, read_page, shipped_wiki

T = TypeVar("T")


def in_chinese(place: Place, settings: Settings) -> bool:
    """Whether what wb writes for this skill should be in Chinese."""
    if place.scope:
        return False
    from workbench.skills.parse import parse_skill
    from workbench.skills.steps import without_steps

    skill = parse_skill(place.path, settings.max_skill_bytes)
    return is_chinese(f"{skill.description}\n{without_steps(skill.body)}")


def skill_lock(place: Place, settings: Settings) -> AbstractContextManager[None]:
    return locked(settings.folder("locks") / f"{digest(os.path.realpath(place.wiki), 16)}.lock")


def open_draft(place: Place, settings: Settings, chinese: bool, text: str | None = None) -> Draft:
    """The wiki as it is now, or as `text`. Retractions hold even if the page that recorded them has been replaced."""
    text = read_page(place.wiki, place.root) if text is None else text
    copy = SafetyCopy(place, settings)
    beneath = Wiki(copy.underlay()) if place.in_team else shipped_wiki(place)
    draft = Draft(text, beneath, place.link_base, _title(place, settings), chinese)
    draft.base_of = cache(partial(_link_base, place))
    for stone in sorted(copy.tombstones()):
        draft.bury(stone)
    return draft


def edit_wiki(place: Place, settings: Settings, change: Callable[[Draft], T], prepare: Callable[[str], str] = str) -> T:
    """Apply `change` and save. An editor holds no lock, so if it saves meanwhile, `change` is applied again.

    `prepare` rewrites the page's text before that. A sync service's conflict copies are merged in on the way.
    """
    chinese = written_in_chinese(read_page(place.wiki, place.root))
    if chinese is None:
        chinese = in_chinese(place, settings)
    copy = SafetyCopy(place, settings)
    with skill_lock(place, settings):
        lost = copy.keep()
        conflicts = {path: other for path in conflict_copies(place) if (other := text_or_nothing(path))}
        while True:
            text = original = read_page(place.wiki, place.root)
            for other in conflicts.values():
                text = merge(text, other, place.link_base, chinese)
            draft = open_draft(place, settings, chinese, prepare(text))
            draft.tidy()
            result = change(draft)
            text = draft.text()
            if read_page(place.wiki, place.root) == original:
                break
        if text != original:
            save_wiki(place, text)
            with suppress(FileFault):
                copy.remember(draft.tombstones)
                if "wiki.md" not in lost:
                    copy.save("wiki.md", text)
            copy.keep()
        for path, other in conflicts.items():  # Merging takes lessons and notes; the copy may hold comments too.
            write_atomic(copy.folder / "conflicts" / path.name, other)
            path.unlink(missing_ok=True)
    return result


def _title(place: Place, settings: Settings) -> str:
    is_new_project_page = place.scope == "project" and not place.wiki.exists()
    return known_project(place.path.name, settings).name if is_new_project_page else place.path.name


def _link_base(place: Place, skill: str) -> str:
    """Where links to another skill's runs start: its path if it is a sibling, or else its id.

    Obsidian follows a link that gives only the end of a path, so the id will do anywhere in the vault.
    """
    sibling = os.path.dirname(place.rel)
    return f"{sibling}/{skill}" if sibling and os.path.isdir(os.path.join(place.root, sibling, skill)) else skill


def save_wiki(place: Place, text: str) -> None:
    """The caller holds the skill's lock."""
    if len(text.encode()) > MAX_WIKI:
        raise FileFault(place.wiki, "would pass the limit of 32 MiB; move old rows to another file")
    for leftover in Path(os.path.realpath(place.wiki)).parent.glob(".*.wb-tmp"):
        if leftover.name.startswith((".wiki.md.", "..gitattributes.")):
            leftover.unlink(missing_ok=True)
    if place.in_library:
        set_merge_attribute(place.wiki)
    write_atomic(place.wiki, text)


def set_merge_attribute(wiki: Path) -> None:
    """Have git keep both sides' lines, which is always right for a wiki. A rule of the user's own stands."""
    path = wiki.with_name(".gitattributes")
    with suppress(FileFault):
        rules = read_exact(path) if path.exists() else ""
        if not path.is_symlink() and not any(wiki.name in rule and "merge" in rule for rule in rules.splitlines()):
            ending = newline_of(rules)
            rules += ending if rules and not rules.endswith("\n") else ""
            write_atomic(path, f"{rules}/{wiki.name} merge=union{ending}")
