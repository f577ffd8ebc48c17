"""Taking back a run or a lesson, for good, from every page that has it."""

import os
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, is_inside, text_or_nothing
from workbench.base.text import did_you_mean
from workbench.index import Index
from workbench.index.served import Served
from workbench.skills.locate import Place
from workbench.steering.erasing import erase_traces, pages_everywhere, same_turn, unless_faulty
from workbench.steering.finding import run_meant
from workbench.steering.orphans import orphan_named
from workbench.steering.withdrawing import Withdrawal, full_name, touched_by, withdraw_lesson, withdraw_run
from workbench.store.editing import edit_wiki, skill_lock
from workbench.store.ledgers import ERASURES
from workbench.store.projects import checkouts
from workbench.store.refs import id_of
from workbench.store.remembered import Remembered
from workbench.store.run_folders import erase_run
from workbench.store.runs import Run, RunId, list_runs, read_run, run_folder, runs_under
from workbench.store.safety import SafetyCopy
from workbench.store.team import team_at
from workbench.store.verdicts import Teaching, read_verdict
from workbench.store.wiki.page import Wiki

_Change = tuple[Place, Withdrawal]


class Retraction(NamedTuple):
    """`withdrawn` lessons are served no more. `restored` ones had been displaced by the run, and have new ids.

    `same_turn` names, as `skill/run`, other skills' runs that held the same words and were erased too.
    `undo` is the token that brings a lesson back, and empty for a run or after erasing.
    """

    skill: str
    kind: Literal["run", "lesson"]
    id: str
    withdrawn: list[Served]
    restored: list[Served]
    erased: bool
    same_turn: tuple[str, ...] = ()
    undo: str = ""


def identify(index: Index, place: Place, name: str) -> tuple[Literal["run", "lesson"], str]:
    """What `name` means: a lesson's id, or a run's id, path or folder name."""
    copy = SafetyCopy(place, index.settings)
    wiki = copy.wiki()
    wikis = [wiki, Wiki(copy.page("wiki.md"))] if "wiki.md" in copy.page("lost") else [wiki]
    lesson = id_of(name)
    if any(page.has_had(lesson) for page in wikis):
        return "lesson", lesson
    cited = (run for page in wikis for lesson in page.written.values() for run in lesson.runs)
    runs = {*list_runs(place), *runs_under(str(copy.raw)), *cited, *(run for page in wikis for run in page.rows)}
    wanted = run_meant(name)
    found = [wanted] if wanted in runs else [run for run in runs if RunId(run).goes_by(wanted)]
    if len(found) > 1:
        raise WorkbenchError(f"{name!r} names several runs of {place.id}; use one of {', '.join(sorted(found))}")
    if found or wiki.is_retracted(wanted):
        return "run", found[0] if found else wanted
    hint = did_you_mean(name, [*wiki.lessons, *sorted(runs)[-500:]]) or f" `wb show {place.id} --lessons` lists them."
    raise WorkbenchError(f"{place.id} has no run or lesson {name!r}.{hint}")


def retract(index: Index, place: Place, name: str, erase: bool) -> Retraction:
    kind, target = identify(index, place, name)
    twins: list[tuple[Place, RunId]] = []
    if kind == "lesson":
        changes = _retract_lesson(index, place, target, erase)
    else:
        pages = pages_everywhere(index)
        place, target = _owner(index, place, RunId(target))
        if erase and (run := _read(index, place, target)):
            twins = same_turn(run, place.id, pages)
        # The run that leads to its twins goes last, so that after a kill the same command finishes the job.
        runs = [*twins, (place, RunId(target))]
        changes = [change for page, each in runs for change in _retract_run(index, page, each, pages, erase)]
    if erase:
        gone = [(page.id, lesson) for page, change in changes for lesson in change.gone]
        erased_runs = {RunId(target), *(run for _, run in twins)} if kind == "run" else set()
        names = [run.key for run in erased_runs] or [target]
        ERASURES.add(index.settings, [" ".join([os.urandom(8).hex(), *names, *(one.id for _, one in gone)])])
        erase_traces(index, gone, erased_runs)
        if kind == "run" and (left := list_runs(place).get(target)):
            raise FileFault(left, "is retracted but could not be deleted; delete that folder yourself")

    withdrawn = {(page.id, one.id): Served.of(one, page) for page, c in changes for one in c.gone if not one.retired}
    restored = {(page.id, one.id): Served.of(one, page) for page, change in changes for one in change.back}
    for skill, lesson in {(page.id, one.id) for page, change in changes for one in change.gone if one.promoted}:
        index.remark(f"{lesson} was promoted into {skill}'s SKILL.md; delete the line that ends in that id")
    also = tuple(dict.fromkeys(f"{page.id}/{run}" for page, run in twins))
    for twin in also:
        index.remark(f"{twin} is of the same turn and held the same words, so it is erased too")
    return Retraction(place.id, kind, target, list(withdrawn.values()), list(restored.values()), erase, also)


def left_behind(index: Index, skill: str) -> Place | None:
    """What the home holds of a skill that has been deleted, which can be retracted and erased like any page."""
    old = None if skill.startswith("@") or index.find(skill) else orphan_named(index, skill)
    return old.kept if old else None


def _owner(index: Index, place: Place, run: RunId) -> tuple[Place, str]:
    """A page may cite a run of another skill."""
    lessons = SafetyCopy(place, index.settings).wiki().written.values()
    skills = (full_name(run, lesson, place.id).skill for lesson in lessons if run in lesson.runs)
    skill = run.skill or (next(skills, "") if place.scope else "")
    found = index.find(skill) if skill and not skill.startswith("@") else []
    return (found[0], run.local) if len(found) == 1 else (place, run)


def _read(index: Index, place: Place, run: str) -> Run | None:
    folder = list_runs(place).get(run) or runs_under(str(SafetyCopy(place, index.settings).raw)).get(run)
    with suppress(FileFault):
        return read_run(run, folder) if folder else None
    return None


def _retract_lesson(index: Index, place: Place, name: str, erase: bool) -> list[_Change]:
    withdraw = partial(withdraw_lesson, name=name, erase=erase)
    changes = [(place, edit_wiki(place, index.settings, withdraw))]
    for copy in _copies(index, place, "", erase):
        if name in Wiki(text_or_nothing(copy.wiki)).written:
            changes.append((place, edit_wiki(copy, index.settings, withdraw)))
    return changes


def _retract_run(index: Index, place: Place, run: RunId, pages: list[Place], erase: bool) -> list[_Change]:
    """From the skill's own page and its copies, and from every page that cites it."""
    settings, cited = index.settings, run.with_skill(place.id)
    copies = _copies(index, place, run, erase)
    own = {page.store for page in (place, *copies)}
    # Another project may have a skill of the same name, whose runs are its own.
    ids = dict.fromkeys(copies, place.id)
    ids |= {page: "" if page.id == place.id else page.id for page in pages if page.store not in own}
    citing = {page: ids[page] for page in ids if (run.day if run.by_hand else run.key) in text_or_nothing(page.wiki)}
    touched = [
        lesson
        for page, page_id in (citing | {place: place.id}).items()
        for lesson in touched_by(cited, Wiki(text_or_nothing(page.wiki)), page_id)
    ]
    withdraw = partial(withdraw_run, run=cited, erase=erase, taught=partial(_taught, [place, *pages]), touched=touched)
    changes = [(place, edit_wiki(place, settings, partial(withdraw, page=place.id)))]
    for page, page_id in citing.items():
        with unless_faulty(index):
            change = edit_wiki(page, settings, partial(withdraw, page=page_id))
            changes.append((page if page.store not in own else place, change))
    with skill_lock(place, settings):
        # Editing may have made the first safety copy, so the copies are looked up again.
        for page in (*_copies(index, place, run, erase), place) if erase else ():
            if is_inside(page.raw, page.store):
                erase_run(page.raw, run)
    with suppress(OSError):
        os.utime(place.raw)  # So that every index drops the run from what it matches requests against.
    return changes


def _taught(pages: list[Place], run: RunId) -> list[Teaching]:
    folders = (run_folder(page, run.local) for page in pages if page.id == run.skill)
    verdicts = (read_verdict(folder) for folder in folders if folder)
    return next((list(verdict.taught) for verdict in verdicts if verdict), [])


def _copies(index: Index, place: Place, run: str, erase: bool) -> list[Place]:
    """The skill's safety copy and, for erasing, those made when it had another name or path."""
    own = SafetyCopy(place, index.settings)
    folders = (own.folder, *(own.earlier_copies(run) if erase else ()))
    copies = (Remembered(folder, text_or_nothing(folder / "source")).kept for folder in folders if folder.is_dir())
    # Lessons that were brought to a team's page are still the same lessons.
    teams = (dict(team_at(one.path, index.settings).agreed) for one in checkouts(index.settings) if place.plugin)
    shared = (place._replace(store=stores[own.folder.name]) for stores in teams if own.folder.name in stores)
    return [copy for copy in (*copies, *shared) if copy.store != place.store]
