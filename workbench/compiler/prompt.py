"""The compile prompt. Its size is bounded, whatever the length of the skill's history."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from workbench.base.secrets import redact
from workbench.base.text import clip, has_chinese, shorten
from workbench.compiler.batching import in_batches
from workbench.compiler.earlier import earlier_runs
from workbench.compiler.evidence import all_said, replies_of
from workbench.compiler.nearest import given_to, nearest, neighbours_of, shown
from workbench.compiler.pages import Pages
from workbench.compiler.rows import Rows
from workbench.index.skills import has_chinese_skills
from workbench.store.runs import FollowUp, Run

BATCH_RUNS = 12
BATCH_CHARACTERS = 48_000
SKILL_CHARACTERS = 8_000
MAX_GIVEN = 80
# For all of a run's follow-ups. What the user said matters more than what the agent answered.
REPLY_CHARACTERS, ANSWER_CHARACTERS = 12_000, 6_000


class ModelRequest(NamedTuple):
    system: str
    user: str


def batches(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """The runs in order, as many at a time as one call takes. No call sees two projects."""
    for _, of_project in groupby(runs, key=lambda run: (run.project, run.project_key)):
        yield from in_batches(of_project, BATCH_RUNS, BATCH_CHARACTERS, lambda run: len(all_said(_abridged(run))))


def build_prompt(pages: Pages, rows: Rows, batch: list[Run]) -> ModelRequest:
    runs = [_abridged(run) for run in batch]
    given = [[one for one in given_to(run, pages)[:MAX_GIVEN] if not one.lesson.retired] for run in runs]
    # A correction is the likeliest to contradict a lesson, so the user's replies are looked up first.
    texts = [reply for run in runs for reply in replies_of(run)]
    texts += [text for run in runs for text in (run.errors, run.summary, run.input) if text]
    lessons = nearest(pages, batch[0], texts, (one for its in given for one in its))
    known = {one.ref for one in lessons}
    refs = ([shown(one, pages).ref for one in its if one.ref in known] for its in given)
    return fill_in(
        ("compile.md.j2", "runs.md.j2"),
        pages,
        batch[0],
        "".join(texts),
        lessons=[shown(one, pages) for one in lessons],
        earlier=earlier_runs(batch, pages, rows),
        runs=list(zip(runs, refs, strict=True)),
    )


def fill_in(templates: tuple[str, str], pages: Pages, run: Run | None, material: str, **values: object) -> ModelRequest:
    """The instructions and the request, for work on this `material` from the project of `run`."""
    from workbench.base.templates import render
    from workbench.skills.parse import parse_skill

    skill = parse_skill(pages.own.path, pages.index.settings.max_skill_bytes)
    user = render(
        __file__,
        templates[1],
        name=pages.own.id,
        instructions=shorten(redact(f"{skill.description}\n\n{skill.body}").strip(), SKILL_CHARACTERS),
        neighbours=neighbours_of(pages, run),
        inert=_inert,
        **values,
    )
    bilingual = has_chinese(material) or has_chinese_skills(pages.index)
    return ModelRequest(render(__file__, templates[0], bilingual=bilingual), redact(user))


def _abridged(run: Run) -> Run:
    turns = run.follow_ups[-100:]
    for_reply, for_answer = (max(room // max(len(turns), 4), 60) for room in (REPLY_CHARACTERS, ANSWER_CHARACTERS))
    return run._replace(
        input=shorten(run.input, 4000),
        summary=shorten(run.summary, 8000),
        errors=shorten(run.errors, 3000),
        follow_ups=tuple(FollowUp(shorten(turn.user, for_reply), shorten(turn.answer, for_answer)) for turn in turns),
        files_read=tuple(clip(path, 120) for path in run.files_read[:10]),
        files_written=tuple(clip(path, 120) for path in run.files_written[:10]),
    )


def _inert(text: str) -> str:
    """Text that cannot open or close one of the prompt's own elements."""
    elements = (
        "skill|neighbours?|lessons?|earlier|runs?|request|summary|answer|errors|files|given|follow-up|user|nearby"
    )
    return re.sub(rf"(?i)<(?=\s*/?\s*(?:{elements})\b)", "&lt;", text)
