"""Which skill a request is for."""

from workbench.base.text import one_line
from workbench.base.tuples import NamedTuple
from workbench.index import Index, healing
from workbench.index.skills import skill_facts
from workbench.ranking import routing
from workbench.ranking.request import Request

WORDS_SHOWN = 6


class Match(NamedTuple):
    """`confident` means that the skill may be run without asking. `reasons` say what matched."""

    skill: str
    score: float
    confident: bool
    reasons: list[str]


@healing
def match(index: Index, request: str, limit: int) -> list[Match]:
    """The available skills that fit, best first. Only the first can be confident."""
    index.refresh("tree", "meta", "text", "runs")
    return best_matches(index, request, limit)


def best_matches(index: Index, request: str, limit: int) -> list[Match]:
    """As last refreshed."""
    asked = Request(index.db, request)

    def usable(skill: int) -> bool:
        return not skill_facts(index, [skill])[skill].why_unavailable(index.settings)

    fits = routing.fit(index.db, asked, min(limit, index.settings.max_skills), usable)
    best = list(fits)[:limit]
    ids = {place.number: place.id for place in index.places(best)}
    sure = best[0] if best and routing.is_confident(asked, list(fits.values())) else None
    return [Match(ids[n], round(fits[n].score, 3), n == sure, _reasons(asked, fits[n])) for n in best]


def _reasons(request: Request, fit: routing.Route) -> list[str]:
    """In the request's own words: an earlier request may come from another project, so none is quoted."""
    reasons = ["asked for by name"] if fit.named else []
    if fit.triggers:
        reasons.append("trigger: " + ", ".join(one_line(trigger) for trigger in fit.triggers[:WORDS_SHOWN]))
    places = {
        "name or description": fit.head,
        "cues": fit.cued,
        "earlier requests": fit.asked,
        "instructions": fit.body,
    }
    for place, met in places.items():
        if shown := request.as_written(met[: 5 * WORDS_SHOWN])[:WORDS_SHOWN]:
            reasons.append(f"{place}: {', '.join(shown)}")
    return reasons
