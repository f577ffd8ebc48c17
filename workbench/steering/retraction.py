"""Taking back a run or a lesson, for good, and looking at what a lesson rests on."""

import os
from contextlib import suppress
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import MAX_WIKI, FileFault, is_inside, read_exact, write_atomic
from workbench.base.text import did_you_mean
from workbench.index import Index
from workbench.index.served import Served
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki, skill_lock
from workbench.store.run_folders import erase_run, remove_tree
from workbench.store.runs import RunId, list_runs, runs_under
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Tombstone
from workbench.store.wiki.page import Wiki


class Retraction(NamedTuple):
    """`withdrawn` lessons are served no more. `restored` ones had been displaced by the run, and have new ids."""

    skill: str
    kind: Literal["run", "lesson"]
    id: str
    withdrawn: list[Served]
    restored: list[Served]
    erased: bool


def identify(index: Index, place: Place, name: str) -> tuple[Literal["run", "lesson"], str]:
    """What `name` means: a lesson's id, or a run's id, path or folder name."""
    copy = SafetyCopy(place, index.settings)
    wiki = copy.wiki()
    wikis = [wiki, Wiki(copy.page("wiki.md"))] if "wiki.md" in copy.page("lost") else [wiki]
    lesson = name.strip().rpartition("^")[2]
    if any(lesson in page.written or f"lesson {lesson}" in page.retracted for page in wikis):
        return "lesson", lesson
    cited = (run for page in wikis for lesson in page.written.values() for run in lesson.runs)
    runs = {*list_runs(place), *runs_under(str(copy.raw)), *cited, *(run for page in wikis for run in page.rows)}
    wanted = (
        f"/{name}".replace("\\", "/").rpartition("/raw/")[2].removesuffix(".md").removesuffix("/summary").strip("/")
    )
    found = [wanted] if wanted in runs else [run for run in runs if wanted in (run.rpartition("/")[2], RunId(run).key)]
    if len(found) > 1:
        raise WorkbenchError(f"{name!r} names several runs of {place.id}; use one of {', '.join(sorted(found))}")
    if found or wiki.is_retracted(wanted):
        return "run", found[0] if found else wanted
    hint = did_you_mean(name, [*wiki.lessons, *sorted(runs)[-500:]]) or f" `wb show {place.id} --lessons` lists them."
    raise WorkbenchError(f"{place.id} has no run or lesson {name!r}.{hint}")


def retract(index: Index, place: Place, name: str, erase: bool) -> Retraction:
    kind, target = identify(index, place, name)

    def withdraw(draft: Draft) -> tuple[list[Lesson], list[Lesson]]:
        return _retract_run(draft, target, erase) if kind == "run" else (_retract_lesson(draft, target, erase), [])

    gone, back = edit_wiki(place, index.settings, withdraw)
    for lesson in (lesson for lesson in gone if lesson.promoted):
        index.remark(f"{lesson.id} was promoted into {place.id}'s SKILL.md; delete the line that ends in that id")
    with skill_lock(place, index.settings):
        own = SafetyCopy(place, index.settings)
        for copy in [own.folder, *(own.earlier_copies(target if kind == "run" else "") if erase else ())]:
            with suppress(FileNotFoundError):
                draft = Draft(read_exact(copy / "wiki.md", MAX_WIKI), None, place.rel, place.path.name, False)
                if copy == own.folder or kind == "run" or target in draft.written:
                    withdraw(draft)
                    write_atomic(copy / "wiki.md", draft.text())
            if erase and kind == "run":
                erase_run(copy / "raw", target)
        if erase and kind == "run" and is_inside(place.raw, place.store):
            erase_run(place.raw, target)
    with suppress(OSError):
        os.utime(place.raw)  # So that every index drops the run from what it matches requests against.
    if erase:
        index.purge()
        remove_tree(index.settings.home / "pages")
        if kind == "run" and (left := list_runs(place).get(target)):
            raise FileFault(left, "is retracted but could not be deleted; delete that folder yourself")

    def shown(lessons: list[Lesson]) -> list[Served]:
        return [Served.of(one, place) for one in lessons]

    return Retraction(place.id, kind, target, shown(gone), shown(back), erase)


def _retract_lesson(draft: Draft, name: str, erase: bool) -> list[Lesson]:
    if erase:
        draft.drop_note(name)
    if not (lesson := draft.lessons.get(name)):
        if f"lesson {name}" not in draft.retracted:
            draft.bury(Tombstone("lesson", name))
        return []
    same = draft.repeats(lesson)
    for each in same:
        draft.retract(each, seal_runs=True)
        if erase:
            draft.drop_note(each.id)
        for run in each.runs:
            if any(each.text.rstrip(".。") in draft.lines[number] for number in draft.own_row_lines(run)):
                draft.put_row(run, "", "", draft.rows[run])
    return [each for each in same if not each.retired]


def _retract_run(draft: Draft, run: str, erase: bool) -> tuple[list[Lesson], list[Lesson]]:
    before = list(draft.lessons.values())
    unfounded = {lesson.id: lesson for lesson in before if lesson.runs == (run,) and not lesson.note}
    for lesson in before:
        if lesson.id in unfounded:
            # Its wording is banned only if no other lesson, such as one for another project, stands on it.
            draft.drop(lesson.id)
            if all(other.id in unfounded for other in draft.repeats(lesson)):
                draft.retract(lesson, seal_runs=False)
            else:
                draft.bury(Tombstone("lesson", lesson.id))
        elif run in lesson.runs:
            draft.put(lesson._replace(runs=tuple(other for other in lesson.runs if other != run)))
    draft.drop_row(run, everyones=erase)
    draft.bury(Tombstone("run", RunId(run).key))

    restored = []
    for lesson in [lesson for lesson in draft.lessons.values() if run in lesson.retired_by]:
        # It stays retired if what replaced it has other evidence, or was replaced in its turn.
        heirs = [heir for heir in before if heir.replaces == lesson.id]
        still = {*lesson.retired_by, *(other for heir in heirs for other in (*heir.runs, *heir.retired_by))} - {run}
        draft.put(lesson._replace(retired_by=tuple(sorted(still))))
        if not still and not any(not other.retired for other in draft.repeats(lesson)):
            name = draft.free_id(lesson.text, lesson.project)
            restored.append(Lesson(name, lesson.text, lesson.runs, lesson.project, replaces=lesson.id))
            draft.put(restored[-1])
    return [lesson for lesson in unfounded.values() if not lesson.retired], restored
