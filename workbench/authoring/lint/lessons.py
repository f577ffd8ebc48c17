"""What a skill has learned: what must not be in its wiki, and what has gone stale there or in its SKILL.md."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from workbench.authoring.instructions import MarkdownFile
from workbench.authoring.leaks import by_line
from workbench.authoring.lint.findings import Finding, finding
from workbench.authoring.lint.repeats import likely_repeats
from workbench.base.secrets import find_personal_data, find_secrets
from workbench.base.text import count
from workbench.skills.locate import Place
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.promotion import outdated_lines, promoted_lines

STALE_DAYS = 180
LastSeen = tuple[str, int, str]  # A lesson's id, its line, and the day on which it was last seen.
# The end of a link to a run, as wb writes it. It holds nobody's text, and its digits are slow to search.
_OWN_LINK = r"/raw/\d{4}-\d\d-\d\d/\d{6}-[0-9a-f]{8}/summary\\?\|(?:\d{4}-\d\d-\d\d|\d{6}-[0-9a-f]{8})\]\]"
# The digest of a retracted lesson's wording, which reads like a credential.
_OWN_DIGEST = r"(<!-- wb retracted lesson=\S+) key=[0-9a-f]{16}(?= )"


def wiki_findings(place: Place, path: Path, wiki: Wiki) -> Iterator[Finding]:
    text = re.sub(_OWN_DIGEST, r"\1", re.sub(_OWN_LINK, "]]", wiki.source))
    for line, kind in by_line(text, find_secrets(text)):
        risk = "`wb sync` copies this page" if place.scope else "a wiki is meant to be shared"
        message = f"holds a secret ({kind}), and {risk}; remove it, and change it if it is real"
        yield finding("secret", place.id, path, line, message)
    for line, kind in by_line(text, [] if place.scope else find_personal_data(text)):
        message = f"holds personal data ({kind}), and a wiki is meant to be shared; reword or retract it"
        yield finding("personal-data", place.id, path, line, message)
    if marked := [lesson for lesson in wiki.lessons.values() if lesson.project and lesson.id in wiki.lesson_lines]:
        message = f"holds {count(len(marked), 'lesson')} meant for one project, for anyone to read; run `wb migrate`"
        yield finding("project-lesson", place.id, path, marked[0].line, message)
    for lesson, earlier in likely_repeats(wiki.live()):
        skill = lesson.skill or "SKILL" if place.scope else place.id
        advice = f"`wb compile-wiki {skill} --tidy` merges repeats, or `wb retract {place.id} ID` removes one"
        message = f"lesson {lesson.id} says much the same as {earlier.id} on line {earlier.line}; {advice}"
        yield finding("repeated-lesson", place.id, path, lesson.line, message)


def sightings(wiki: Wiki) -> list[LastSeen]:
    """Of the lessons that can go stale."""
    own = (lesson for lesson in wiki.live() if lesson.id in wiki.lesson_lines and lesson.last_seen)
    return [(lesson.id, lesson.line, lesson.last_seen) for lesson in own if not (lesson.note or lesson.promoted)]


def stale_findings(place: Place, path: Path, lessons: list[LastSeen]) -> Iterator[Finding]:
    long_ago = (date.today() - timedelta(days=STALE_DAYS)).isoformat()
    for name, line, last_seen in lessons:
        if last_seen < long_ago:
            advice = f"if it no longer holds, `wb retract {place.id} {name}`"
            message = f"no run has confirmed this lesson since {last_seen}; {advice}"
            yield finding("stale-lesson", place.id, path, line, message)


def promotion_findings(place: Place, path: Path, page: MarkdownFile, wiki: Wiki) -> Iterator[Finding]:
    for name, line in outdated_lines(wiki, promoted_lines(page.text)).items():
        message = f"this line came from lesson {name}, which has since been withdrawn; reword or remove it"
        yield finding("stale-promotion", place.id, path, line.number, message)
    for lesson in lost_promotions(page, wiki):
        message = "this promoted lesson is not in SKILL.md, so it is served again; promote it anew or remove the mark"
        yield finding("stale-promotion", place.id, place.wiki, lesson.line, message, True)


def lost_promotions(page: MarkdownFile, wiki: Wiki) -> list[Lesson]:
    """As when an update has replaced the SKILL.md."""
    present = promoted_lines(page.text)
    return [lesson for lesson in wiki.live() if lesson.promoted and lesson.id not in present]
