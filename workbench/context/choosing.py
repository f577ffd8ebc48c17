"""Choosing the lessons to put in front of an agent as a skill starts. The rest wait to be recalled."""

from collections.abc import Iterable

from workbench.base.text import count, utf16_length
from workbench.base.tuples import NamedTuple
from workbench.context.candidates import Candidate, candidates
from workbench.context.frame import Frame, frame_for
from workbench.context.sources import Sources, sources_for
from workbench.index import Index, healing
from workbench.index.served import (
    Served,
    always_told,
    best_attested,
    lesson_facts,
    lessons_on,
    servable_count,
    served,
    taught_with,
    told_to_all,
)
from workbench.index.skills import skill_facts
from workbench.ranking import lessons
from workbench.ranking.lessons import Fit
from workbench.ranking.postings import leaders

# Shares of the budget. Lessons that are always told may take ALWAYS. The block grows to USUAL for lessons that may
# be needed, and past that only for those that plainly fit. Lessons with cues, which would have been found if they
# fitted, fill it no further than SPARE.
ALWAYS, USUAL, SPARE = 0.5, 0.64, 0.45
OTHERS_TOLD, UPSTREAM_TOLD, FOR_ITS_WORK = 6, 4, 3
FEW_LESSONS = 8
# Of the best fit among all candidates: what another skill's lesson needs with one shared word, and with many.
LOOSE_FIT, CLOSE_FIT = 0.5, 0.25
USUAL_BUDGET, ROOM_TO_SAY_MORE = 4000, 600
FITS_READ, SHORTEST_LINE = 150, 40


class Context(NamedTuple):
    """`text` is the block for the agent, empty when there is nothing to tell. `lessons` are those in it, best first."""

    text: str
    lessons: list[Served]


class Choice(NamedTuple):
    """`untold` lessons may be recalled later. `overflow` counts those that are always to be told, and found no room."""

    context: Context
    sources: Sources
    told: list[Candidate]
    untold: int
    overflow: int


class Ranked(NamedTuple):
    """A candidate for one task. It `fits` well enough to be told, or so `plainly` that the block may grow for it."""

    score: float
    candidate: Candidate
    fits: bool
    plainly: bool


def context(index: Index, skill: str, task: str, budget: int) -> Context:
    choice = choose(index, skill, task, budget)
    if choice.overflow:
        index.remark(overflow_notice(choice.sources.own.id, choice.overflow))
    return choice.context


def overflow_notice(skill: str, overflow: int) -> str:
    return (
        f"{skill}: no room for {count(overflow, 'lesson')} that should be told on every run; "
        f"unpin or retract some (`wb lessons --skill {skill}`), or raise the `budget` setting"
    )


@healing
def choose(index: Index, skill: str, task: str, budget: int) -> Choice:
    index.refresh(*(() if index.hurried else ("tree",)))
    sources = sources_for(index, index.resolve(skill))
    ranked = _ranked(index, sources, task, budget)
    block = _Filling(frame_for(index, sources.own), budget)
    block.fill(ranked, has_task=bool(task.strip()))
    told = [one.candidate for one in ranked if one.candidate.lesson.number in block.chosen]
    close = [number for number in sources.near if sources.relations[number].basis != "similar"]
    counted = {sources.own.number, *sources.private, *close}
    left = servable_count(index, counted, sources.own.number) - sum(one.lesson.skill in counted for one in told)
    more = block.frame.more(left)
    text = block.frame.render(told, more if block.used + utf16_length(more) <= budget else "")
    overflow = sum(one.candidate.is_always_told and not block.says(one.candidate) for one in ranked)
    untold = left + len(sources.near) - len(close) + len(sources.far)
    return Choice(Context(text, served(index, [one.lesson.number for one in told])), sources, told, untold, overflow)


def _ranked(index: Index, sources: Sources, task: str, budget: int) -> list[Ranked]:
    """By fit to the task first, then by standing, and both by nearness."""
    pages, has_task = sources.worth_reading(index, task), bool(task.strip())
    fits = lessons.among(index.db, task, pages)
    scores = {number: fit.score for number, fit in fits.items()}
    for_its_work = _for_its_work(index, sources)
    fitting = leaders(scores, max(FITS_READ, budget // SHORTEST_LINE))
    sure = {*for_its_work, *_regardless_of_fit(index, sources, budget, has_task)}
    sure.update(number for number in fitting if fits[number].close)
    sure.update(set(fitting).intersection(lessons_on(index, [sources.own.number, *sources.upstream])))
    offered = candidates(index, sources, lesson_facts(index, sure))
    # Most of the rest fit too poorly to be told, and are not even read. The best of all is at least as good.
    enough = LOOSE_FIT * _best_score(offered, fits)
    if loose := [number for number in fitting if number not in sure and scores[number] >= enough]:
        offered += candidates(index, sources, lesson_facts(index, loose))
    best = _best_score(offered, fits) or 1
    ranked = []
    for one in offered:
        fit = fits.get(one.lesson.number)
        share = fit.score / best if fit else 0
        # One shared word of many is as often chance as not.
        score = one.nearness * (share * (1 if fit and fit.close else 0.5) + one.standing)
        is_fitting = _fits(one, fit, share) or (one.kinship == "elsewhere" and one.lesson.number in for_its_work)
        plainly = bool(fit and fit.close and fit.shared > 2 and is_fitting)
        ranked.append(Ranked(score / 4 if one.is_disputed else score, one, is_fitting, plainly))
    return sorted(ranked, key=lambda one: (-one.score, one.candidate.lesson.number))


def _best_score(offered: list[Candidate], fits: dict[int, Fit]) -> float:
    return max((fits[one.lesson.number].score for one in offered if one.lesson.number in fits), default=0)


def _fits(candidate: Candidate, fit: Fit | None, share: float) -> bool:
    if not fit or candidate.kinship == "own":
        return bool(fit)
    is_close = fit.close and share >= CLOSE_FIT
    return is_close or (share >= LOOSE_FIT and candidate.kinship != "similar")


def _for_its_work(index: Index, sources: Sources) -> list[int]:
    """The user's and the project's lessons that fit what the skill does, which a bare request does not say."""
    pages = [*sources.private, *sorted(sources.project)[:50]]
    facts = skill_facts(index, [sources.own.number]).get(sources.own.number)
    if not facts or not servable_count(index, pages, sources.own.number):
        return []
    fits = lessons.among(index.db, f"{facts.name} {facts.description}", pages)
    apt = {number: fit.score for number, fit in fits.items() if fit.close}
    return leaders(apt, FOR_ITS_WORK)


def _regardless_of_fit(index: Index, sources: Sources, budget: int, has_task: bool) -> Iterable[int]:
    """No more than could be told, so that a huge wiki is not read whole."""
    most = budget // SHORTEST_LINE + 1
    yield from always_told(index, [sources.own.number, *sources.private])
    yield from told_to_all(index, [*sources.near, *sources.far])
    yield from best_attested(index, sources.own.number, most)
    yield from taught_with(index, sources.private, [sources.own.number, *sources.upstream] if has_task else None, most)
    for number in sources.near:
        relation = sources.relations[number]
        if relation.upstream or (not has_task and relation.basis != "similar"):
            yield from best_attested(index, number, FEW_LESSONS + 1 if has_task else most)


class _Filling:
    """The lessons chosen so far. None is ever cut."""

    def __init__(self, frame: Frame, budget: int) -> None:
        self.frame, self.budget, self.used = frame, budget, frame.overhead
        # A tight budget is spent on lessons, and a usual one keeps room to say that there are more.
        self._limit = budget - (utf16_length(frame.more(10**6)) if budget >= ROOM_TO_SAY_MORE else 0)
        self.chosen: set[int] = set()
        self._said: set[tuple[str, str]] = set()
        self._headings: set[str] = set()

    def fill(self, ranked: list[Ranked], has_task: bool) -> None:
        self._take((one for one in ranked if one.candidate.is_always_told), ALWAYS, self.frame.overhead)
        rest = [one for one in ranked if one.candidate.lesson.number not in self.chosen]
        own = [one for one in rest if one.candidate.kinship == "own"]
        others = [one for one in rest if one.candidate.kinship != "own"]
        if not has_task:  # Then nothing can be said not to fit.
            self._take(own, 0.5, self.frame.overhead)
            self._take((one for one in others if one.candidate.kinship == "upstream"), 0.75)
            self._take((one for one in rest if one.candidate.kinship != "similar"), 1)
            return
        fitting = [one for one in others if one.fits][:OTHERS_TOLD]
        upstream = _worth_knowing([one for one in others if one.candidate.kinship == "upstream"])
        # The best of each kind come first, so that no kind can crowd out another.
        self._take([*own[:2], *fitting[:2], *upstream[:2]], 1)
        self._take((one for one in own if one.plainly), 0.5)
        likely = [one for one in own if one.fits or _is_notable(one)]
        self._take(sorted(likely + fitting + upstream, key=_rank), USUAL)
        self._take(sorted((one for one in (*own, *fitting) if one.plainly), key=_rank), 1)
        raised = max(1 - USUAL_BUDGET / self.budget, 0) if self.budget else 0  # Whoever raises it wants it used.
        for one in own:
            self._take([one], (SPARE if one.candidate.lesson.has_cues else USUAL) + raised)

    def says(self, candidate: Candidate) -> bool:
        return (candidate.lesson.heading, candidate.lesson.text) in self._said

    def _take(self, offered: Iterable[Ranked], share: float, besides: int = 0) -> None:
        """Until the block, less `besides`, has reached that share of the budget."""
        for one in offered:
            if self.used - besides >= share * self.budget:
                return
            candidate = one.candidate
            if self.says(candidate) or self.used + len(candidate.lesson.text) > self._limit:
                continue
            heading = self.frame.heading(candidate)
            cost = utf16_length(self.frame.line(candidate) + ("" if heading in self._headings else heading))
            if self.used + cost <= self._limit:
                self.used += cost
                self.chosen.add(candidate.lesson.number)
                self._said.add((candidate.lesson.heading, candidate.lesson.text))
                self._headings.add(heading)


def _worth_knowing(upstream: list[Ranked]) -> list[Ranked]:
    """What feeds a skill matters to it even when no word matches: all of a few lessons, or the best of many."""
    pages = [one.candidate.lesson.skill for one in upstream]
    few = {page for page in set(pages) if pages.count(page) <= FEW_LESSONS}
    return [one for one in upstream if one.candidate.lesson.skill in few or _is_notable(one)][:UPSTREAM_TOLD]


def _is_notable(one: Ranked) -> bool:
    lesson, record = one.candidate.lesson, one.candidate.record
    return bool(lesson.reach or lesson.basis in ("user", "tool") or lesson.seen > 1 or record.followed)


def _rank(one: Ranked) -> float:
    return -one.score
