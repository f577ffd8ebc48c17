"""Making every wiki name a skill by its new id and path."""

import os
import re
from contextlib import suppress
from functools import partial

from workbench.base.files import BOM, FileFault, read_exact, text_or_nothing, write_atomic
from workbench.index import Index
from workbench.skills.locate import Place, page_in
from workbench.skills.repositories import repository_of
from workbench.store.editing import edit_wiki
from workbench.store.moving import arrive, leave
from workbench.store.private import every_page, project_page
from workbench.store.projects import home_project, project_at
from workbench.store.remembered import Remembered, remembered
from workbench.store.runs import RunId
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import link_text
from workbench.store.wiki.page import Wiki


def relink(index: Index, old: Remembered, place: Place) -> None:
    seen, settings = old.seen, index.settings
    old_base = seen.rel if old.knowledge == old.folder else ""
    base = place.link_base
    if base != old_base and place.wiki.exists():
        edit_wiki(place, settings, lambda _: None, partial(_with_base, old=old_base, new=base))
    _keep_in_project(index, old, place)
    is_name_reused = seen.id != place.id and any(other.id == seen.id for other in index.places())
    if (seen.id, seen.rel) == (place.id, place.rel) or is_name_reused:
        return
    word = max(re.findall(r"\w+", seen.id), key=len, default="")  # The rest of the id may be written escaped.
    for page in _pages_that_know(index, old, place):
        with suppress(FileFault):
            _relink_meta(page, {seen.rel: place.rel, seen.id: place.id})
        if word in text_or_nothing(page.wiki):
            is_in_vault = old_base and base and page.root == place.root
            prepare = partial(_with_base, old=old_base, new=base) if is_in_vault else str
            with suppress(FileFault):
                edit_wiki(page, settings, partial(_rename, old=seen.id, new=place.id), prepare)


def _keep_in_project(index: Index, old: Remembered, place: Place) -> None:
    """A repository was the scope of its skill's `local` lessons, so they do not leave it with the skill."""
    settings, repository = index.settings, repository_of(old.source)
    local = [
        lesson
        for lesson in Wiki(text_or_nothing(place.wiki)).lessons.values()
        if lesson.is_local and not lesson.project
    ]
    if not (local and os.path.isdir(repository)):
        return
    if (project := project_at(repository, settings).key) != home_project(place, settings):
        arrive(project_page(project, settings), settings, [one._replace(skill=place.id, local=False) for one in local])
        edit_wiki(place, settings, partial(leave, lessons=local))


def _pages_that_know(index: Index, old: Remembered, place: Place) -> list[Place]:
    """A repository's skill is known only there: elsewhere its name means another skill."""
    settings = index.settings
    if repository := repository_of(old.source):
        here = project_page(project_at(repository, settings).key, settings)
        pages = [*index.places(), *(page for page in every_page(settings) if page.scope == "me" or page == here)]
    else:
        elsewhere = (one.live for one in remembered(settings) if one.folder != old.folder)
        pages = [*filter(None, elsewhere), *index.places(), *every_page(settings)]
    return list({page.store: page for page in pages if page.store != place.store}.values())


def _relink_meta(page: Place, names: dict[str, str]) -> None:
    """A link in meta.md ties two skills. `names` has the new name for each old one."""
    path = page_in(page.desk, "meta.md")
    if page.scope or path.is_symlink() or not path.exists():
        return
    text = before = read_exact(path)
    for old, new in names.items():
        link = rf"(?i)(\[\[(?:\.\./|_graph/)*){re.escape(old)}(?=[]|#\\]|/(?:raw/|(?:SKILL|wiki|meta)\b))"
        text = re.sub(link, rf"\g<1>{link_text(new)}", text) if old and new else text
    if text != before:
        write_atomic(path, text)


def _rename(draft: Draft, old: str, new: str) -> None:
    def renamed(runs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(RunId.of(run, new) if RunId(run).skill == old else run for run in runs)

    for lesson in [lesson for name, lesson in draft.lessons.items() if name in draft.lesson_lines]:
        if old in (lesson.skill, *(RunId(run).skill for run in (*lesson.runs, *lesson.retired_by))):
            skill = new if lesson.skill == old else lesson.skill
            draft.put(lesson._replace(skill=skill, runs=renamed(lesson.runs), retired_by=renamed(lesson.retired_by)))


def _with_base(text: str, old: str, new: str) -> str:
    """A note is known by its words, so one that has been retired, retracted or confirmed keeps them."""
    before, after = (f"[[{link_text(base)}/" if base else "[[" for base in (old, new))
    link = re.compile(re.escape(before) + (r"(?=raw/|(?:wiki|meta|SKILL)\b)" if old and new else "(?=raw/)"))
    wiki = Wiki(text)
    judged = (notes for name, notes in wiki.notes.items() if name in wiki.lesson_lines or name not in wiki.lessons)
    fixed = {number for notes in judged for note in notes for number in range(note.first, note.last + 1)}
    lines = enumerate(text.removeprefix(BOM).split(wiki.separator))
    relinked = (line if number in fixed else link.sub(lambda _: after, line) for number, line in lines)
    return (BOM if text.startswith(BOM) else "") + wiki.separator.join(relinked)
