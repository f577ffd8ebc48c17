"""What a retraction does to one page."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench.base.text import fold
from workbench.store.runs import RunId
from workbench.store.verdicts import Teaching
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Tombstone, strongest


class Withdrawal(NamedTuple):
    """The lessons that have `gone` from the page, live or retired, and those that are `back` on it."""

    gone: list[Lesson]
    back: list[Lesson]


def withdraw_lesson(draft: Draft, name: str, erase: bool) -> Withdrawal:
    if erase:
        draft.drop_note(name)
    if not (lesson := draft.lessons.get(name)):
        if f"lesson {name}" not in draft.retracted:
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
    draft: Draft, run: RunId, page: str, erase: bool, taught: Callable[[RunId], list[Teaching]]
) -> Withdrawal:
    """`run` names its skill, and `page` is the id of the page that `draft` is. `taught` reads a run's verdict."""

    def without(runs: Iterable[str], lesson: Lesson) -> tuple[str, ...]:
        return tuple(cited for cited in runs if full_name(cited, lesson, page) != run)

    def other_evidence(lesson: Lesson) -> set[str]:
        """Where the run refined a lesson, the evidence that came with that one does not bear out the refinement."""
        refined = displaced.get(lesson.replaces)
        return set(without(lesson.runs, lesson)) - set(refined.runs if refined else ())

    def teachings(lesson: Lesson, source: RunId) -> list[Teaching]:
        return [teaching for teaching in taught(source) if teaching.lesson.endswith(f"^{lesson.id}")]

    before = list(draft.lessons.values())
    displaced = {lesson.id: lesson for lesson in before if without(lesson.retired_by, lesson) != lesson.retired_by}
    citing = [lesson for lesson in before if without(lesson.runs, lesson) != lesson.runs]
    unfounded = {lesson.id: lesson for lesson in citing if not (lesson.note or other_evidence(lesson))}
    for lesson in citing:
        if lesson.id not in unfounded:
            left = without(lesson.runs, lesson)
            others = [teachings(lesson, full_name(cited, lesson, page)) for cited in left]
            draft.put(_reweighed(lesson._replace(runs=left), teachings(lesson, run), others))
        # Its wording is banned only if no other lesson, such as one for another project, stands on it.
        elif all(other.id in unfounded for other in draft.repeats(lesson)):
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
        heirs = [heir for heir in before if heir.replaces == lesson.id]
        against = {cited for heir in heirs for cited in (*other_evidence(heir), *without(heir.retired_by, heir))}
        against.update(without(lesson.retired_by, lesson))
        draft.put(lesson._replace(retired_by=tuple(sorted(against))))
        if not against and all(other.retired for other in draft.repeats(lesson)):
            back.append(_revived(lesson, draft.free_id(lesson.text, lesson.project)))
            draft.put(back[-1])
    return Withdrawal(list(unfounded.values()), back)


def full_name(cited: str, lesson: Lesson, page: str) -> RunId:
    """A run that a lesson on `page` cites, as `RUN|skill`."""
    return RunId.of(cited, RunId(cited).skill or lesson.skill or page)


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
    if others and all(others) and any(teaching.basis == lesson.basis for teaching in lost):
        lesson = lesson._replace(basis=strongest(teaching.basis for teaching in kept))
    return lesson


def _revived(lesson: Lesson, name: str) -> Lesson:
    standing = lesson._replace(id=name, replaces=lesson.id, retired=False, retired_by=(), promoted=False)
    return standing._replace(note=False, heading="", line=0, salt="")
