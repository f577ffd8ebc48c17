"""Filling up a trigger set: first with what people really asked, then with what a model makes up.

Requests to the skill are positives, and requests to its neighbours are hard negatives. They are private unless the
user shares them, and either way lose their secrets and personal data.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from workbench.base.callbacks import Approve, get_approval
from workbench.base.errors import UsageError
from workbench.base.files import FileFault
from workbench.base.secrets import REDACTED, find_personal_data
from workbench.base.text import fold
from workbench.evals.triggers.eval_set import MAX_CASES, Case, private_path, read_cases, save_cases
from workbench.evals.triggers.offered import Offered
from workbench.evals.triggers.optimize import forget_searches
from workbench.evals.triggers.prompts import invent_cases
from workbench.graph.related import discover
from workbench.index import Index
from workbench.index.listing import RunFacts, run_facts
from workbench.index.match import match
from workbench.index.run_reader import MAX_REQUEST
from workbench.models import Model
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill
from workbench.skills.records import Skill
from workbench.store.wiki.page import read_retractions

# Anything shorter, such as "go ahead" or "继续", means nothing outside its conversation.
MIN_REQUEST_BYTES = 12
NEIGHBOURS = 10
# The key of a case that names where it came from, as `skill/run`.
RUN = "run"
_TYPED_COMMAND = r"/[^\s/]+(?:\s|$)"


class Material(NamedTuple):
    """A skill and its runs, from which cases are taken."""

    place: Place
    skill: Skill
    runs: Sequence[RunFacts]


class Drafted(NamedTuple):
    """The counts are of new cases, and `missing` is how many more were wanted. `cases` is the whole set."""

    path: Path
    private_path: Path | None
    from_runs: int
    from_neighbours: int
    from_model: int
    missing: int
    cases: list[dict[str, str | bool]]


def sources_for(index: Index, place: Place) -> tuple[Material, list[Material]]:
    """The skill and its neighbours. A copy from outside has the history of the library's skill of that name."""

    def source(known: Place) -> Material:
        return Material(known, parse_skill(known.path, index.settings.max_skill_bytes), run_facts(index, known.id))

    parsed = parse_skill(place.path, index.settings.max_skill_bytes)
    namesakes = [place] if place.root else index.find(place.id) or index.find(parsed.name)
    if namesakes:
        own = source(namesakes[0])._replace(skill=parsed)
        near = [neighbour.skill for neighbour in discover(index, own.place.id, NEIGHBOURS)]
    else:
        own = Material(place, parsed, [])
        near = [found.skill for found in match(index, parsed.description, NEIGHBOURS)]
    return own, [source(index.resolve(name)) for name in near]


def draft(
    path: Path,
    own: Material,
    neighbours: Sequence[Material],
    size: int,
    model: Model | None,
    share: bool,
    approve: Approve | None,
) -> Drafted:
    """Add cases to the set at `path` until it has `size`, as evenly labelled as those already there allow.

    Cases that were taken from a run leave the set if that run has since been retracted. One that was deleted
    does not come back.
    """
    if not 2 <= size <= MAX_CASES:
        raise UsageError(f"--count must be from 2 to {MAX_CASES:,}")
    cases = _without_retracted(read_cases(path), [own, *neighbours])
    seen, used = {fold(case.query) for case in cases}, {str(dict(case.more).get(RUN)) for case in cases}
    offered = Offered(path)
    # Taken in full before any negative, so that a request which ran both skills is never one.
    asked = list(_cases_from(own, True, seen))
    in_turn = chain.from_iterable(zip_longest(*(_cases_from(other, False, seen) for other in neighbours)))
    near_misses = (case for case in in_turn if case and fold(own.skill.name) not in fold(case.query))

    def take(found: Iterable[Case], number: int) -> list[Case]:
        new = islice((case for case in found if dict(case.more)[RUN] not in used and case not in offered), number)
        return [case._replace(private=not share) for case in new]

    wanted = _wanted(cases, size)
    positives, negatives = take(asked, wanted[True]), take(near_misses, wanted[False])
    cases += positives + negatives

    invented = []
    if model and len(cases) < size:
        get_approval(approve, 1)
        described = {other.place.id: other.skill.description for other in neighbours}
        invented = invent_cases(model, own.place.id, own.skill, described, cases, _wanted(cases, size))
    invented = [case for case in invented if case not in offered]
    cases += invented
    save_cases(path, cases)
    offered.add(cases)
    hidden = private_path(path) if any(case.private for case in cases) else None
    rows: list[dict[str, str | bool]] = [
        {"query": case.query, "should_trigger": case.should_trigger, "private": case.private}
        for case in read_cases(path)
    ]
    return Drafted(path, hidden, len(positives), len(negatives), len(invented), max(size - len(cases), 0), rows)


def _wanted(cases: Sequence[Case], size: int) -> dict[bool, int]:
    room = max(size - len(cases), 0)
    positives = min(max((size + 1) // 2 - sum(case.should_trigger for case in cases), 0), room)
    return {True: positives, False: room - positives}


def _cases_from(source: Material, label: bool, seen: set[str]) -> Iterator[Case]:
    """Newest first, each once. A typed `/name` left the model no choice, and a request that was cut is not whole."""
    for run in reversed(source.runs):
        request = _without_personal_data(run.request.strip())
        fits = len(request.encode()) >= MIN_REQUEST_BYTES and len(run.request) < MAX_REQUEST
        if fits and not re.match(_TYPED_COMMAND, request) and fold(request) not in seen:
            seen.add(fold(request))
            yield Case(request, label, more=((RUN, f"{source.place.id}/{run.id}"),))


def _without_retracted(cases: list[Case], sources: Sequence[Material]) -> list[Case]:
    retractions = {f"{source.place.id}/": read_retractions(source.place) for source in sources}

    def is_retracted(run: str) -> bool:
        return any(run.startswith(s) and wiki.is_retracted(run.removeprefix(s)) for s, wiki in retractions.items())

    return [case for case in cases if not is_retracted(str(dict(case.more).get(RUN)))]


def _without_personal_data(text: str) -> str:
    for finding in reversed(find_personal_data(text)):
        text = text[: finding.start] + REDACTED + text[finding.end :]
    return text


def forget_quoted(index: Index, runs: Sequence[str]) -> None:
    """Take the cases that quote these runs, each named as `skill/run`, out of every skill's set and the searches."""
    for path in (Path(place.desk, "evals", "triggers.json") for place in index.all_places()):
        with suppress(FileFault):
            cases = read_cases(path)
            if (kept := [case for case in cases if dict(case.more).get(RUN) not in runs]) != cases:
                save_cases(path, kept)
                forget_searches(index.settings)
