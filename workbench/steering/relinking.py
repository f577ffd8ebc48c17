"""Making every wiki name a skill by its new id and path, and keeping a project's lessons in that project."""

import os
import re
from contextlib import suppress
from functools import partial

from workbench.base.files import BOM, FileFault, read_exact, text_or_nothing, write_atomic
from workbench.base.text import count
from workbench.index import Index
from workbench.skills.locate import Place, page_in
from workbench.skills.repositories import repository_of
from workbench.steering.withdrawing import blank_rows
from workbench.store.editing import edit_wiki
from workbench.store.moving import arrive, leave
from workbench.store.privacy import Marks, marks_of
from workbench.store.private import every_page, project_page
from workbench.store.projects import home_project, is_key, known_project, project_at
from workbench.store.remembered import Remembered, remembered
from workbench.store.runs import RunId
from workbench.store.sighting import sight
from workbench.store.strays import project_holding, strays
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, link_text
from workbench.store.wiki.page import Wiki


def relink(index: Index, old: Remembered, place: Place) -> None:
    seen, settings = old.seen, index.settings
    old_base = seen.rel if old.knowledge == old.folder else ""
    base = place.link_base
    if base != old_base and place.wiki.exists():
        edit_wiki(place, settings, lambda _: None, partial(_with_base, old=old_base, new=base))
    moved_with_repository = seen.repository and seen.repository == sight(place).repository
    keep_in_project(index, place, "" if moved_with_repository else repository_of(old.source))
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


def keep_in_project(index: Index, place: Place, moved_from: str = "") -> None:
    """A repository is the scope of its skill's `local` lessons, so they leave a skill that is moved or copied out."""
    settings, text = index.settings, text_or_nothing(place.wiki)
    lessons = Wiki(text).lessons if " local" in text or " salt=" in text else {}
    owners = strays(place, lessons.values(), settings)
    if lessons and os.path.isdir(moved_from):
        local = (name for name, lesson in lessons.items() if lesson.is_local and not lesson.project)
        owners = dict.fromkeys(local, project_at(moved_from, settings).key)
    for key in filter(is_key, set(owners.values())):
        if key == project_holding(place, settings):  # The skill is only linked from elsewhere.
            continue
        leaving = [lessons[name] for name in owners if owners[name] == key]
        original = _kept_by_original(index, place, key)
        orphaned = [one._replace(skill=place.id, local="") for one in leaving if one.id not in original]
        if orphaned:
            arrive(project_page(key, settings), settings, orphaned)
        project = known_project(key, settings).name
        marks = marks_of(project, key, settings)
        edit_wiki(place, settings, partial(_take_out, lessons=leaving, moved=orphaned, marks=marks))
        index.remark(f"{place.id}: {count(len(leaving), 'lesson')} of {project} taken out, and told only there")


def _kept_by_original(index: Index, copy: Place, key: str) -> str:
    """The text of the wikis of the project's own skills. A copy in the user's library hides one of its name."""
    hidden = "" if home_project(copy, index.settings) else copy.id
    skills = filter(None, (one.live for one in remembered(index.settings)))
    own = (skill for skill in skills if skill.store != copy.store and home_project(skill, index.settings) == key)
    return "\n".join(text_or_nothing(skill.wiki) for skill in own if skill.id != hidden)


def _take_out(draft: Draft, lessons: list[Lesson], moved: list[Lesson], marks: Marks) -> None:
    """Only those that have `moved` get a tombstone. It would take the others from the original, if copied back."""
    leave(draft, moved)
    for lesson in lessons:
        draft.drop(lesson.id)
    naming = (run for run in draft.rows if marks.found_in(" ".join(draft.cells(run) or ())))
    blank_rows(draft, {*naming, *(run for lesson in lessons for run in lesson.runs)})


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
