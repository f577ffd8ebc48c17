"""Whether lessons help, and what they cost. These are observations: nothing here is an experiment."""

import math
from collections import defaultdict
from typing import Literal

from workbench.base.tuples import NamedTuple
from workbench.index import Index, healing
from workbench.index.tallies import Tally, cells, corrections

ENOUGH_RUNS = 20
# A difference that chance alone gives more often than this is not called one.
CHANCE = 0.05
_ANSWERS = {
    "too few": (
        "Too few runs to tell whether it helps: {runs} judged, and it takes {enough}.",
        "执行次数太少，还看不出是否有帮助：已评判 {runs} 次，至少需要 {enough} 次。",
    ),
    "fewer": (
        "You correct fewer runs than before: {before:.0%} of the first {first}, and {after:.0%} of the latest {last}.",
        "需要你纠正的执行变少了：最早 {first} 次中有 {before:.0%}，最近 {last} 次中有 {after:.0%}。",
    ),
    "more": (
        "You correct more runs than before: {before:.0%} of the first {first}, and {after:.0%} of the latest {last}.",
        "需要你纠正的执行变多了：最早 {first} 次中有 {before:.0%}，最近 {last} 次中有 {after:.0%}。",
    ),
    "steady": (
        "No clear change: you corrected {before:.0%} of the first {first} runs, and {after:.0%} of the latest {last}.",
        "没有明显变化：最早 {first} 次执行中你纠正了 {before:.0%}，最近 {last} 次中纠正了 {after:.0%}。",
    ),
}


class Trend(NamedTuple):
    """The share of the judged `runs` that the user corrected, in their earlier and their later half."""

    direction: Literal["too few", "fewer", "more", "steady"]
    runs: int
    before: float
    after: float


class Stats(NamedTuple):
    """`skills` has the most used first. `weeks` is by each one's Monday, oldest first, and lacks those with no run."""

    answer: str
    trend: Trend
    total: Tally
    skills: dict[str, Tally]
    weeks: dict[str, Tally]


@healing
def stats(index: Index, skill: str | None, since: str) -> Stats:
    number = index.resolve(skill).number if skill else None
    index.refresh(*(() if skill else ("tree",)), "wiki", "runs", only=None if number is None else [number])
    by_skill: dict[str, list[Tally]] = defaultdict(list)
    by_week: dict[str, list[Tally]] = defaultdict(list)
    for cell in cells(index, since, number):
        by_skill[cell.skill].append(cell.tally)
        by_week[cell.week].append(cell.tally)
    weeks = {week: _sum(by_week[week]) for week in sorted(by_week)}
    skills = sorted(((name, _sum(parts)) for name, parts in by_skill.items()), key=lambda one: (-one[1].runs, one[0]))
    found = trend(corrections(index, since, number))
    return Stats(answer(found), found, _sum(list(weeks.values())), dict(skills), weeks)


def trend(corrected: list[int]) -> Trend:
    earlier, later = corrected[: len(corrected) // 2], corrected[len(corrected) // 2 :]
    before, after = (sum(half) / max(len(half), 1) for half in (earlier, later))
    if len(corrected) < ENOUGH_RUNS:
        return Trend("too few", len(corrected), before, after)
    if _chance_of(earlier, later) > CHANCE:
        return Trend("steady", len(corrected), before, after)
    return Trend("fewer" if after < before else "more", len(corrected), before, after)


def answer(trend: Trend, chinese: bool = False) -> str:
    first = trend.runs // 2
    sentence = _ANSWERS[trend.direction][chinese]
    return sentence.format(**trend._asdict(), first=first, last=trend.runs - first, enough=ENOUGH_RUNS)


def _chance_of(earlier: list[int], later: list[int]) -> float:
    """A two-sided test of two proportions, with Yates's correction for small counts."""
    share = (sum(earlier) + sum(later)) / (len(earlier) + len(later))
    spread = 1 / len(earlier) + 1 / len(later)
    gap = abs(sum(earlier) / len(earlier) - sum(later) / len(later)) - spread / 2
    return math.erfc(gap / math.sqrt(2 * share * (1 - share) * spread)) if gap > 0 else 1


def _sum(tallies: list[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))
