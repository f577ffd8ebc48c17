"""From trials to verdicts and scores. A trial that failed counts for nothing, neither a trigger nor a miss."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from workbench.base.callbacks import Approve, Progress, get_approval
from workbench.evals.pool import run_all
from workbench.evals.statistics import Interval, wilson
from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.probe import Probe, Probed

# One query's trials. `runs` counts those that gave an answer; without any, `trigger_rate` and `pass` are None.
Result = TypedDict(
    "Result",
    {
        "query": str,
        "should_trigger": bool,
        "trigger_rate": float | None,
        "triggers": int,
        "runs": int,
        "pass": bool | None,
        "errors": int,
        "fired_instead": dict[str, int],
    },
)


class QueryTally(NamedTuple):
    """Counts of queries. Trials of one query are not independent, so the rates and intervals are over queries too."""

    total: int
    passed: int
    failed: int
    unmeasured: int
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None


class Measured(NamedTuple):
    """`errors` is the number of trials that failed, and `error_messages` how often each reason was given.

    `name_only` says that the listing had no room for the description.
    """

    skill_name: str
    description: str
    summary: QueryTally
    results: list[Result]
    errors: int
    error_messages: dict[str, int]
    rivals: int
    name_only: bool

    @property
    def has_signal(self) -> bool:
        return self.summary.unmeasured < self.summary.total


def measure(
    probe: Probe, cases: Sequence[Case], description: str | None, progress: Progress | None, approve: Approve | None
) -> Measured:
    """Every case, the full number of times."""
    method, lineup = probe.method, probe.lineup
    queries = [case.query for case in cases] * method.runs_per_query
    get_approval(approve, len(queries))
    outcomes = run_all(lambda query: probe.run(query, description), queries, method.num_workers, progress)
    results = [result_of(case, outcomes[n :: len(cases)], method.threshold) for n, case in enumerate(cases)]
    errors = Counter(outcome.error for outcome in outcomes if outcome.error)
    return Measured(
        skill_name=lineup.name,
        description=description or lineup.skill.description,
        summary=summarise(results),
        results=results,
        errors=errors.total(),
        error_messages=dict(errors.most_common()),
        rivals=len(lineup.entries) - 1,
        name_only=errors.total() < len(outcomes) and probe.lists_name_only(description),
    )


def result_of(case: Case, outcomes: Sequence[Probed], threshold: float) -> Result:
    answered = [outcome for outcome in outcomes if not outcome.error]
    triggers = sum(outcome.triggered for outcome in answered)
    rate = triggers / len(answered) if answered else None
    return {
        "query": case.query,
        "should_trigger": case.should_trigger,
        "trigger_rate": rate,
        "triggers": triggers,
        "runs": len(answered),
        "pass": None if rate is None else (rate >= threshold) == case.should_trigger,
        "errors": len(outcomes) - len(answered),
        "fired_instead": dict(Counter(outcome.instead for outcome in answered if outcome.instead).most_common()),
    }


def summarise(results: Sequence[Result]) -> QueryTally:
    seen = Counter((result["should_trigger"], result["pass"]) for result in results)
    hits, misses, false_alarms = seen[True, True], seen[True, False], seen[False, False]
    passed, failed = hits + seen[False, True], misses + false_alarms
    rates = (*_rate(hits, hits + false_alarms), *_rate(hits, hits + misses))
    return QueryTally(len(results), passed, failed, len(results) - passed - failed, *rates)


def _rate(part: int, whole: int) -> tuple[float | None, Interval | None]:
    return (part / whole, wilson(part, whole)) if whole else (None, None)
