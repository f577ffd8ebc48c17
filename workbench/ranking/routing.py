"""How well each skill fits a request: cheap votes pick candidates, whose own text is then scored exactly.

A score is built from shares of the request that a skill accounts for, so it means about the same in any library.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from itertools import islice
from operator import mul

from workbench.base.text import fold
from workbench.base.tuples import NamedTuple
from workbench.ranking.request import Request
from workbench.ranking.skills import PastRequests, Profile, merged, norm, read_profile
from workbench.ranking.topics import with_kin
from workbench.ranking.words import weight, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

CANDIDATES = 24
# What the words and the phrases of the whole text add to the head's cosine.
WORDS, PHRASES = 0.18, 0.27
# History stands in for this much of the head. By chance, it scores more the longer it is.
REPLACED, CHANCE = 0.85, 0.035
ALL_ASKED, WORDING, NEAREST = 0.5, 0.25, 0.25
REPEAT, REPEAT_FROM = 0.8, 0.45
TRIGGER = 0.25
# To be sure, a score must reach SURE after these shares of its loose part and of the next best are taken off, and
# FEW_WORDS divided by the number of words that it rests on.
SURE, LOOSE, RIVAL, FEW_WORDS, LEAD = 0.145, 1.5, 0.2, 0.1, 1.02
_ANY_JOB = set(
    words("write create generate build draft run check add fix review analyze update 写 做 生成 创建 分析 检查")
)


class Route(NamedTuple):
    """`loose` is the part of the score that any long text on the subject would earn.

    `triggers` are those that the request holds, and `named` says that it calls for the skill by name. `head`,
    `body`, `asked` and `cued` are the telling terms that were met there, weightiest first.
    """

    score: float
    loose: float
    named: bool
    triggers: list[str]
    head: list[str]
    body: list[str]
    asked: list[str]
    cued: list[str]

    @property
    def met(self) -> list[str]:
        return self.head + self.body + self.asked + self.cued


def fit(db: sqlite3.Connection, request: Request, limit: int, usable: Callable[[int], bool]) -> dict[int, Route]:
    """At least the best `limit` usable skills, if so many fit at all; best first."""
    candidates = islice(filter(usable, request.candidates()), max(CANDIDATES, limit))
    profiles = {skill: read_profile(db, skill) for skill in candidates}
    # Only the first CANDIDATES set the standard, so that no score depends on `limit`.
    sizes = [profile.size for profile in islice(profiles.values(), CANDIDATES)]
    usual = sum(sizes) / len(sizes) if any(sizes) else 1
    phrased = _phrase_scores({skill: _phrases_in(request, p, usual) for skill, p in profiles.items()}, CANDIDATES)
    # Wording tells little while few skills have any: it may be just how this user talks.
    seasoned = sum(bool(profile.history.asked) for profile in islice(profiles.values(), CANDIDATES))
    worded = _phrase_scores({skill: _wording_in(request, p.history) for skill, p in profiles.items()}, seasoned)
    fits = {skill: _fit(request, profile, usual, phrased[skill], worded[skill]) for skill, profile in profiles.items()}
    ranked = sorted(fits, key=lambda skill: (-fits[skill].score, profiles[skill].name))
    return {skill: f for skill in ranked if (f := fits[skill]).named or f.triggers or f.met}


def is_confident(request: Request, ranked: list[Route]) -> bool:
    """Whether the first fits well, better than the second, and by the request's very words, not just their kin."""
    best, rival = ranked[0], ranked[1].score if len(ranked) > 1 else 0
    met = request.telling.intersection(best.met)
    # "Write a poem" shares only its verb with "writes the report".
    is_called_for = best.named or best.triggers or (met and met == request.telling)
    if not (is_called_for or met - _ANY_JOB):
        return False
    doubt = 0 if is_called_for else FEW_WORDS / len(met)
    return best.score > LEAD * rival and best.score - LOOSE * best.loose - RIVAL * rival - doubt >= SURE


def _fit(request: Request, profile: Profile, usual: float, phrased: float, worded: float) -> Route:
    counts = {term: count for term in request.for_bodies if (count := profile.counts.get(term))}
    covered = sum(request.for_bodies[term] * _saturated(count, profile.size / usual) for term, count in counts.items())
    head, whole = _dot(request, profile.head) / norm(profile.head), WORDS * covered + PHRASES * phrased
    score, loose = head + whole, WORDS * covered / 2
    if profile.history.asked:
        # A few requests say little about a skill that has pages of text, and much about one that has a line.
        trust = profile.history.size / (profile.history.size + 0.4 * profile.size + 10)
        replaced = trust * REPLACED
        gain = _learnt(request, profile, worded, trust) - replaced * (head + profile.head_share * whole)
        # Being unlike earlier requests counts little against a skill with a body, or one used for many things.
        score += gain if gain > 0 else gain * profile.head_share * min(10 / len(profile.history.norms), 1)
        loose *= 1 - replaced * profile.head_share
    named = _names(request.text, profile.name)
    triggers = [trigger for said, trigger in profile.triggers.items() if said in request.said]
    if named or triggers:
        called = set(with_kin(words(" ".join([profile.name] * named + triggers))))
        score += TRIGGER + math.hypot(*(request.for_heads.get(term, 0) for term in called))
    in_head = [term for term in request.for_heads if term in profile.head and term in request.kindred]
    described, cued = [t for t in in_head if t not in profile.cues], [t for t in in_head if t in profile.cues]
    in_body = [term for term in counts if term not in profile.head and term in request.kindred]
    asked = [term for term in request.for_heads if term in profile.history.asked and term in request.kindred]
    return Route(max(score, 0), loose, named, triggers, described, in_body, asked, cued)


def _learnt(request: Request, profile: Profile, worded: float, trust: float) -> float:
    """What earlier requests are worth. One that is nearly repeated counts however little the rest are trusted."""
    history = profile.history
    together = _dot(request, {term: merged(profile.head, history.asked, term) for term in request.for_heads})
    nearest = _nearest(request, history)
    trusted = ALL_ASKED * together / history.norm + WORDING * worded + NEAREST * nearest
    trusted -= CHANCE * math.log(1 + len(history.norms))
    return trust * trusted + (1 - trust) * REPEAT * max(nearest - REPEAT_FROM, 0)


def _nearest(request: Request, history: PastRequests) -> float:
    """The cosine with the most alike earlier request."""
    sums = [0.0] * len(history.norms)
    for term, share in request.for_heads.items():
        if bits := history.asked.get(term):
            gain = share * weight(term) ** 0.5
            while bits:
                position = bits.bit_length() - 1
                sums[position] += gain
                bits ^= 1 << position
    return max(total / length for total, length in zip(sums, history.norms, strict=True))


def _names(text: str, name: str) -> bool:
    """Whether the request calls for the skill by name. A mere mention does not, nor does an ordinary word."""
    text = fold(text)
    if name not in text:
        return False
    is_distinct = "-" in name or "_" in name or not name.isascii()
    before = r"(?:^/?|(?:\b(?:use|run|using)(?: the)? |用 ?)[/`\"]?)" if is_distinct else "^/"
    return text == name or bool(re.search(rf"{before}{re.escape(name)}(?![-/0-9_a-z])", text))


def _dot(request: Request, counts: dict[str, int]) -> float:
    shares = request.for_heads.items()
    return sum(share * weight(t) ** 0.5 * (1 + math.log(count)) for t, share in shares if (count := counts.get(t)))


def _saturated(count: int, length: float) -> float:
    """BM25's curve, from 0 to 1. `length` is 1 for a text of the usual size."""
    return count / (count + 1.5 * (0.1 + 0.9 * length))


def _phrases_in(request: Request, profile: Profile, usual: float) -> list[float]:
    held, length = profile.counts.keys(), profile.size / usual
    return [_saturated(profile.flow.count(p), length) if held >= parts else 0 for p, parts in request.phrases.items()]


def _wording_in(request: Request, history: PastRequests) -> list[float]:
    return [_saturated(count, 1) if count else 0 for count in map(history.wording.count, request.wording)]


def _phrase_scores(found: dict[int, list[float]], among: int) -> dict[int, float]:
    """From how much each skill has of each phrase. A phrase weighs by its rarity `among` so many."""
    holders = [sum(map(bool, column)) for column in zip(*islice(found.values(), CANDIDATES), strict=True)]
    weights = [math.log((among + 1) / (count + 0.5)) for count in holders]
    length = math.hypot(*weights) or 1
    return {skill: sum(map(mul, weights, amounts)) / length for skill, amounts in found.items()}
