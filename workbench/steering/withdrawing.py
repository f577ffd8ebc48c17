"""What a retraction does to one page."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench.base.text import fold
from workbench.store.runs import RunId
from workbench.store.verdicts import Teaching
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Tombstone, strongest
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.reteaching import settle_contests


class Withdrawal(NamedTuple):
    """The lessons that have `gone` from the page, live or retired, and those that are `back` on it."""

    gone: list[Lesson]
    back: list[Lesson]


def withdraw_lesson(draft: Draft, name: str, erase: bool) -> Withdrawal:
    settle_contests(draft, name)
    if erase:
        draft.drop_note(name)
    if not (lesson := draft.lessons.get(name)):
        if not draft.has_retracted(name):
            draft.bury(Tombstone("lesson", name))
        return Withdrawal([], [])
    same = draft.repeats(lesson)
    for each in same:
        draft.retract(each, seal_runs=True)
        if erase:
            draft.drop_note(each.id)
        blank_rows(draft, (run for run in each.runs if quotes(" ".join(draft.cells(run) or ()), [each])))
    return Withdrawal(same, [])


def withdraw_run(
    draft: Draft, run: RunId, page: str, erase: bool, taught: Callable[[RunId], list[Teaching]], touched: list[Lesson]
) -> Withdrawal:
    """`run` names its skill, and `page` is the id of the page that `draft` is. `taught` reads a run's verdict.

    `touched` is what `touched_by` found on every page, since a revision may be on another page than what it replaced.
    """

    def without(runs: Iterable[str], lesson: Lesson) -> tuple[str, ...]:
        return tuple(cited for cited in runs if full_name(cited, lesson, page) != run)

    def weakened(lesson: Lesson) -> Lesson:
        return lesson._replace(runs=without(lesson.runs, lesson))

    def was_only_moved(lesson: Lesson) -> bool:
        return any((old.id, old.text) == (lesson.replaces, lesson.text) and run in old.retired_by for old in touched)

    def teachings(lesson: Lesson, source: RunId) -> list[Teaching]:
        return [teaching for teaching in taught(source) if teaching.lesson.endswith(f"^{lesson.id}")]

    before = list(draft.lessons.values())
    displaced = {lesson.id: lesson for lesson in before if without(lesson.retired_by, lesson) != lesson.retired_by}
    citing = [lesson for lesson in before if without(lesson.runs, lesson) != lesson.runs]
    unfounded = {lesson.id: lesson for lesson in citing if not weakened(lesson).is_founded}
    for lesson in citing:
        if lesson.id not in unfounded:
            left = without(lesson.runs, lesson)
            kept = [teachings(lesson, full_name(cited, lesson, page)) for cited in left]
            draft.put(_reweighed(weakened(lesson), teachings(lesson, run), kept))
        # Its wording is banned only if no other lesson, such as one for another project, stands on it.
        elif all(other.id in unfounded for other in draft.repeats(lesson)) and not was_only_moved(lesson):
            draft.retract(lesson, seal_runs=False)
        else:
            draft.drop(lesson.id)
            draft.bury(Tombstone("lesson", lesson.id))
    if run.skill == page:
        draft.drop_row(run.local, everyones=erase)
        draft.bury(Tombstone("run", run.local.key))
    elif citing or displaced:
        draft.bury(Tombstone("run", run.key))

    back = []
    for lesson in [draft.lessons[name] for name in displaced if name in draft.lessons]:
        # It stays retired if what replaced it has other evidence, or was replaced in its turn.
        heirs = [_in_full(heir, page) for heir in before if heir.replaces == lesson.id]
        heirs += [heir for heir in touched if heir.replaces == lesson.id and run in heir.runs]
        others = {RunId(cited) for heir in heirs for cited in (*heir.own_evidence, *heir.retired_by)} - {run}
        against = {str(cited.local if cited.skill == (lesson.skill or page) else cited) for cited in others}
        against.update(without(lesson.retired_by, lesson))
        draft.put(lesson._replace(retired_by=tuple(sorted(against))))
        if not against and all(other.retired for other in draft.repeats(lesson)):
            back.append(_revived(lesson, draft.free_id(lesson.text, lesson.project)))
            draft.put(back[-1])
    return Withdrawal(list(unfounded.values()), back)


def touched_by(run: RunId, wiki: Wiki, page: str) -> list[Lesson]:
    """The lessons of `page` that `run` bears out or has retired, with every run in them as `RUN|skill`."""
    lessons = (_in_full(lesson, page) for lesson in wiki.lessons.values())
    return [lesson for lesson in lessons if run in (*lesson.runs, *lesson.retired_by)]


def _in_full(lesson: Lesson, page: str) -> Lesson:
    runs, retired_by = (tuple(full_name(run, lesson, page) for run in its) for its in (lesson.runs, lesson.retired_by))
    return lesson._replace(runs=runs, retired_by=retired_by)


def full_name(cited: str, lesson: Lesson, page: str) -> RunId:
    """A run that a lesson on `page` cites, as `RUN|skill`."""
    return RunId(cited).with_skill(lesson.skill or page)


def blank_rows(draft: Draft, runs: Iterable[str]) -> None:
    """They stay in the run index, so that they are not compiled again."""
    for run in list(runs):
        if run in draft.rows and draft.own_row_lines(run):
            draft.put_row(run, "", "", draft.rows[run])


def quotes(text: str, lessons: Iterable[Lesson]) -> bool:
    return any(words in fold(text) for lesson in lessons if (words := fold(lesson.text).rstrip(".。")))


def _reweighed(lesson: Lesson, lost: list[Teaching], others: list[list[Teaching]]) -> Lesson:
    """Without the standing that only the lost run gave it. A run that this machine lacks is believed."""
    kept = [teaching for teachings in others for teaching in teachings]
    if any(teaching.again for teaching in lost) and not any(teaching.again for teaching in kept):
        lesson = lesson._replace(retaught=False)
    if others and all(others) and not lesson.dictated and any(teaching.basis == lesson.basis for teaching in lost):
        lesson = lesson._replace(basis=strongest(teaching.basis for teaching in kept))
    return lesson


def _revived(lesson: Lesson, name: str) -> Lesson:
    standing = lesson._replace(id=name, replaces=lesson.id, retired=False, retired_by=(), promoted=False)
    return standing._replace(note=False, heading="", line=0, salt="")
