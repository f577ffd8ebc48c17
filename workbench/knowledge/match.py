"""Which skill a request is for."""

from typing import NamedTuple

from workbench.knowledge.availability import why_unavailable
from workbench.knowledge.index import Index, healing
from workbench.knowledge.ranking import skills


class Match(NamedTuple):
    """`confident` means that the skill may be run without asking. `reasons` say what matched."""

    skill: str
    score: float
    confident: bool
    reasons: list[str]


@healing
def match(index: Index, request: str, limit: int) -> list[Match]:
    """The available skills that fit, best first."""
    index.refresh("tree", "text", "runs")
    scores = skills.fit(index.db, request, limit + 50)
    ids = {place.number: place.id for place in index.places(scores)}
    fitting = [number for number in scores if not why_unavailable(index, number)][:limit]
    return [Match(ids[number], round(scores[number], 3), number == fitting[0], []) for number in fitting]
