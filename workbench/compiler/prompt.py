"""The compile prompt. Its size is bounded, whatever the length of the skill's history."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.base.secrets import redact
from workbench.base.text import clip, shorten
from workbench.compiler.edits import Background
from workbench.index import Index, healing
from workbench.index.served import lesson_ids
from workbench.ranking import lessons as ranking
from workbench.skills.locate import Place
from workbench.store.runs import FollowUp, Run
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki

BATCH_RUNS = 12
BATCH_CHARACTERS = 60_000
LESSONS_SHOWN = 60
LESSON_CHARACTERS = 16_000
SKILL_CHARACTERS = 8_000
FOLLOW_UP_CHARACTERS = 16_000


class Prompt(NamedTuple):
    system: str
    user: str


def batches(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """The runs in order, as many at a time as one call takes."""
    batch: list[Run] = []
    size = 0
    for run in runs:
        shown = _abridged(run)
        length = sum(map(len, (shown.input, shown.summary, shown.errors, *sum(shown.follow_ups, ()))))
        if batch and (len(batch) == BATCH_RUNS or size + length > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(run)
        size += length
    if batch:
        yield batch


def build_prompt(index: Index, place: Place, wiki: Wiki, runs: list[Run], background: Background) -> Prompt:
    from workbench.base.templates import render
    from workbench.skills.parse import parse_skill

    skill = parse_skill(place.path, index.settings.max_skill_bytes)
    user = render(
        __file__,
        "runs.md.j2",
        name=place.id,
        instructions=shorten(redact(f"{skill.description}\n\n{skill.body}").strip(), SKILL_CHARACTERS),
        lessons=_nearest(index, place, wiki, runs),
        runs=[(_abridged(run), [clip(text, 200) for text in background.given(run).values()][:20]) for run in runs],
        inert=_inert,
    )
    return Prompt(render(__file__, "compile.md.j2"), redact(user))


def _abridged(run: Run) -> Run:
    share = FOLLOW_UP_CHARACTERS // max(len(run.follow_ups), 4) // 2
    turns = tuple(FollowUp(*(shorten(side, max(share, 120)) for side in turn)) for turn in run.follow_ups[-100:])
    return run._replace(
        input=shorten(run.input, 4000),
        summary=shorten(run.summary, 8000),
        errors=shorten(run.errors, 3000),
        follow_ups=turns,
        files_read=tuple(clip(path, 120) for path in run.files_read[:10]),
        files_written=tuple(clip(path, 120) for path in run.files_written[:10]),
    )


def _inert(text: str) -> str:
    """Text that cannot open or close one of the prompt's own elements."""
    elements = "skill|lessons?|runs?|request|summary|answer|errors|files|given|follow-up|user"
    return re.sub(rf"(?i)<(?=\s*/?\s*(?:{elements})\b)", "&lt;", text)


def _nearest(index: Index, place: Place, wiki: Wiki, runs: list[Run]) -> list[Lesson]:
    """The live lessons that these runs are most likely to repeat or contradict, then the newest."""
    projects = {"", *(run.project for run in runs)}
    live = sorted((one for one in wiki.live() if one.project in projects), key=lambda one: one.runs[-1:], reverse=True)
    if len(live) > LESSONS_SHOWN or sum(len(lesson.text) for lesson in live) > LESSON_CHARACTERS:
        rank = _ranks(index, place.id, runs)
        live.sort(key=lambda lesson: rank.get(lesson.id, LESSONS_SHOWN))
    shown, room = [], LESSON_CHARACTERS
    for lesson in live[:LESSONS_SHOWN]:
        if len(lesson.text) <= room:
            shown.append(lesson)
            room -= len(lesson.text)
    return shown


@healing
def _ranks(index: Index, skill: str, runs: list[Run]) -> dict[str, int]:
    """Each lesson's best place for any part of any run, so that every run brings its own nearest."""
    number = index.resolve(skill).number
    index.refresh("wiki", only=[number])
    names = lesson_ids(index, number)
    rank: dict[str, int] = {}
    for run in map(_abridged, runs):
        for text in filter(None, (run.summary, run.input, " ".join(turn.user for turn in run.follow_ups))):
            for position, lesson in enumerate(ranking.fit(index.db, text, [number], LESSONS_SHOWN * 2 // 3)):
                if lesson in names:
                    rank[names[lesson]] = min(position, rank.get(names[lesson], position))
    return rank
