"""Lessons that are probably rewordings of one another, found without a model."""

from collections.abc import Iterator

from workbench.ranking.words import is_unspaced, words
from workbench.store.wiki.lines import Lesson

# The least part of the shorter lesson's words, and of the longer one's, that the two must share.
_OF_SHORTER, _OF_LONGER = 0.8, 0.5
# A lesson is compared with the latest few that have each of its words, so a long page costs no more for each lesson.
_MOST_COMPARED = 10


def likely_repeats(lessons: list[Lesson]) -> Iterator[tuple[Lesson, Lesson]]:
    """Each lesson that says much the same as one above it, with that one."""
    ordered = sorted(lessons, key=lambda lesson: lesson.line)
    said = [_words_of(lesson.text) for lesson in ordered]
    having: dict[str, list[int]] = {}
    for number, lesson in enumerate(ordered):
        known = said[number] & having.keys()
        may_repeat = len(known) >= _OF_LONGER * len(said[number])
        rarest = sorted(known, key=lambda word: (len(having[word]), word))[:4] if may_repeat else []
        for other in sorted({other for word in rarest for other in having[word][-_MOST_COMPARED:]}):
            if _are_alike(said[number], said[other]) and _meet(lesson, ordered[other]):
                yield lesson, ordered[other]
                break
        for word in said[number]:
            having.setdefault(word, []).append(number)


def _words_of(text: str) -> set[str]:
    """Stems, and Chinese by its characters, since a rewording breaks most of their pairs."""
    if text.isascii():
        return set(words(text))
    return {part for word in words(text) for part in (word if is_unspaced(word) else [word])} - set("的了是都")


def _are_alike(one: set[str], other: set[str]) -> bool:
    shorter, longer = sorted((len(one), len(other)))
    return len(one & other) >= max(2, _OF_SHORTER * shorter, _OF_LONGER * longer)


def _meet(one: Lesson, other: Lesson) -> bool:
    """Whether they are served together about one thing. Two projects, or two headings, may each need their own."""
    return all(not (a and b) or a == b for a, b in ((one.project, other.project), (one.heading, other.heading)))
