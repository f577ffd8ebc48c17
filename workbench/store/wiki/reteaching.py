"""A correction that a merge has put beside what was taught or written in the same lesson's place, with no link to it.

Only words can tie the two. Where they leave no doubt the two become rivals, and otherwise the user is shown both.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from workbench.base.text import is_chinese
from workbench.store.wiki.lines import Lesson, parse_tombstone
from workbench.store.wiki.wording import subject_words

if TYPE_CHECKING:
    from workbench.store.wiki.draft import Draft
    from workbench.store.wiki.page import Wiki

# What is taught in a retracted lesson's place is among this many lessons below its tombstone.
_SOON_AFTER = 3


class Contest(NamedTuple):
    """A `correction` as it stands, its first form as the `heir` of the old lesson, and what may be its `rival`."""

    correction: Lesson
    heir: Lesson
    rival: Lesson


def taught_anew(wiki: Wiki) -> dict[str, Lesson]:
    """Those that differ from a retracted lesson only where its correction does, each as replacing that lesson.

    The retracted words are known only from the merge that brings their line back until the next write.
    """
    found = {}
    for heir, following in _after_retractions(wiki):
        old = wiki.written.get(heir.replaces)
        if old and (same := next((one for one in following if _is_variant(one, old, heir)), None)):
            found[same.id] = same._replace(replaces=old.id)
    return found


def contested(wiki: Wiki) -> Iterator[Contest]:
    rivals: dict[str, Lesson | None] = {}
    for heir, following in _after_retractions(wiki):
        said = subject_words(heir.text)
        if sum(one.replaces == heir.replaces for one in wiki.lessons.values()) == 1:  # Else it has met its rival.
            rivals[heir.id] = next((one for one in following[:_SOON_AFTER] if said & subject_words(one.text)), None)
    for heir in wiki.lessons.values():
        # A note that was corrected, and whose own line has gone: deleted, or reworded by someone else.
        if heir.replaces.startswith("n") and (old := wiki.lessons.get(heir.replaces)) and not old.note:
            notes = [one for one in wiki.lessons.values() if one.note and not one.replaces]
            rivals[heir.id] = note if (note := _on_its_subject(old, heir, notes)) and not note.vouched else None
    for live in wiki.live() if any(rivals.values()) else ():
        for form in wiki.forms(live):
            if (rival := rivals.get(form.id)) and not (live.held or rival.held or rival.retired):
                yield Contest(live, form, rival)


def settle_contests(draft: Draft, name: str) -> None:
    """The user has decided about the lesson with this id, so the other of its pair is in doubt no more."""
    for correction, heir, rival in list(contested(draft)):
        if name in (correction.id, rival.id):
            draft.put(rival._replace(vouched=True) if rival.note else heir._replace(replaces=""))


def _after_retractions(wiki: Wiki) -> Iterator[tuple[Lesson, list[Lesson]]]:
    """Each lesson that corrects a retracted one, with the lessons below the tombstone that correct nothing."""
    retracted = {stone.id for stone in wiki.tombstones if stone.key}
    retracted -= {stone.id for stone in wiki.tombstones if not stone.key}  # See `Draft.retract`.
    if not (heirs := [one for one in wiki.lessons.values() if one.replaces in retracted]):
        return
    buried = {stone.id: n for n in wiki.tombstone_lines if (stone := parse_tombstone(wiki.lines[n]))}
    fresh = [one for one in wiki.lessons.values() if not (one.replaces or one.note) and one.id in wiki.lesson_lines]
    for heir in (heir for heir in heirs if heir.replaces in buried):
        yield heir, [one for one in fresh if one.line > buried[heir.replaces] and one.project == heir.project]


def _is_variant(lesson: Lesson, old: Lesson, heir: Lesson) -> bool:
    """It is mostly what the correction kept, and adds no more words than that changed. Else it may be another fact."""
    before, after, words = (subject_words(one.text) for one in (old, heir, lesson))
    subject, changed = before & after, max(len(before - after), len(after - before))
    # Two Chinese characters that have only become neighbours say nothing new.
    added = [word for word in words - subject if not (is_chinese(word) and set(word) <= set(old.text))]
    return len(subject) > 1 and subject <= words and len(added) <= min(changed, len(subject) - 1)


def _on_its_subject(old: Lesson, heir: Lesson, lessons: list[Lesson]) -> Lesson | None:
    """The first that is. A lesson's subject is what its correction left as it was."""
    subject = subject_words(old.text) & subject_words(heir.text)
    return next((one for one in lessons if len(subject) > 1 and subject <= subject_words(one.text)), None)
