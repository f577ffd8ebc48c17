"""What earlier runs left unlearned. A fact that comes up once in each of many runs is seen only by looking back."""

import math
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.text import clip
from workbench.compiler.evidence import replies_of
from workbench.compiler.pages import Pages
from workbench.compiler.rebuilding import sealed_runs
from workbench.compiler.rows import Rows
from workbench.index.listing import run_facts
from workbench.ranking.words import telling, words
from workbench.store.runs import Run, RunId, find_run
from workbench.store.verdicts import Verdict, read_verdict

RUNS_READ = 60
CHARACTERS, PASSAGE_CHARACTERS, PASSAGES_A_RUN = 8_000, 240, 6
# What a passage is worth before it shares a word with the new runs.
_WORTH = {"note": 3.0, "user": 1.5, "error": 1.5, "agent": 0.0}


class Passage(NamedTuple):
    """`label` says whose words they are."""

    label: str
    text: str


class Past(NamedTuple):
    """Passages of one earlier run. Of one that was `elsewhere`, only notes without its project's details."""

    id: str
    elsewhere: bool
    passages: list[Passage]


def earlier_runs(batch: list[Run], pages: Pages, rows: Rows) -> list[Past]:
    """The passages of the skill's latest compiled runs that have most in common with `batch`, oldest first."""
    past = _latest(batch, pages, rows)
    now = telling(words(" ".join(passage.text for run in batch for passage in _passages(run))))
    terms = {passage: telling(words(passage.text)) for run in past for passage in run.passages}
    spread = Counter(term for run in past for term in set().union(*map(terms.__getitem__, run.passages)))

    def worth(entry: tuple[int, Passage]) -> float:
        position, passage = entry
        shared: float = sum(spread[term] ** -0.5 for term in terms[passage] & now)
        return _WORTH[passage.label] + 4 * shared / math.sqrt(len(terms[passage]) + 4) + position / RUNS_READ

    offered = [(position, passage) for position, run in enumerate(past) for passage in run.passages]
    chosen: dict[int, set[Passage]] = {}
    room = CHARACTERS
    for position, passage in sorted(offered, key=worth, reverse=True):
        cost = len(passage.text) + (10 if position in chosen else 80)
        if cost <= room and len(chosen.get(position, ())) < PASSAGES_A_RUN:
            chosen.setdefault(position, set()).add(passage)
            room -= cost
    return [past[n]._replace(passages=[one for one in past[n].passages if one in chosen[n]]) for n in sorted(chosen)]


def _latest(batch: list[Run], pages: Pages, rows: Rows) -> list[Past]:
    """Not those whose lesson was retracted, nor any whose text came through another provider than the batch's."""
    private, new = pages.private(batch[0]), {run.id for run in batch}
    sealed = {key for page in (pages.own, *private.values()) for key in sealed_runs(pages.draft(page))}
    providers = {run.provider for run in batch}
    ids = [run.id for run in run_facts(pages.index, pages.own.id) if run.id not in new]
    found = []
    for name in ids[-RUNS_READ:]:
        with suppress(WorkbenchError):
            run = find_run(pages.own, name)
            may_be_sent = run.provider in providers or not (run.provider or run.captured)
            if rows.is_pending(run, for_model=True) or RunId(name).key in sealed or not may_be_sent:
                continue
            elsewhere = pages.private(run).get("project") != private.get("project") or run.project != batch[0].project
            notes = (read_verdict(run.path) or Verdict()).noticed
            passages = [Passage("note", note.text) for note in notes if not (elsewhere and note.private)]
            found.append(Past(name, elsewhere, passages if elsewhere else passages + _passages(run)))
    return found


def _passages(run: Run) -> list[Passage]:
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", run.summary[:3000])
    labelled = [("user", reply) for reply in replies_of(run)[:20]]
    labelled += [("error", error) for error in re.split(r"\n(?=- )", run.errors[:3000])]
    labelled += [("agent", sentence) for sentence in sentences]
    clipped = (Passage(label, clip(text[:1000], PASSAGE_CHARACTERS)) for label, text in labelled)
    return list(dict.fromkeys(passage for passage in clipped if len(passage.text) > 3))
