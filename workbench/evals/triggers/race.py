"""Finding the best of several descriptions with as few trials as can tell.

A query is settled once no further trial could change its verdict, and a description's ceiling is the number of
queries that it has not been settled as failing. Only the description with the highest ceiling is ever tried. So one
that cannot win is dropped at once, and comes back only if those ahead of it turn out worse than they looked. When
the leader is settled throughout, it is the one that measuring everything in full would have picked. Only a
description that has got every one of many queries wrong is given up without that proof.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from workbench.base.errors import ModelError
from workbench.base.text import clip
from workbench.evals.pool import run_all
from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.journal import SearchJournal
from workbench.evals.triggers.probe import Method, Probed
from workbench.evals.triggers.scores import Result, result_of

# How often one trial may fail before the work stops. Scores with holes in them cannot be compared.
MAX_FAILURES = 3
# So many queries, without one trial that went right, are not bad luck.
HOPELESS = 10


class Race:
    """`attempt` runs one trial of a query and a description. `tick` hears the count before and after trials."""

    def __init__(
        self,
        attempt: Callable[[str, str], Probed],
        method: Method,
        journal: SearchJournal,
        tick: Callable[[int], None],
    ) -> None:
        self._attempt, self._method, self._journal, self._tick = attempt, method, journal, tick
        self._failures: Counter[tuple[str, str]] = Counter()
        self.trials = 0

    @property
    def errors(self) -> int:
        return self._failures.total()

    def leader(self, descriptions: Sequence[str], cases: Sequence[Case], settle: bool) -> str:
        """The best on `cases`, the earliest on a tie. Without `settle`, one good trial of a query is believed."""
        while True:
            best = max(descriptions, key=lambda description: self.ceiling(description, cases))
            if not (wanted := self._next(best, descriptions, cases, settle)):
                return best
            self._run(best, wanted)

    def ceiling(self, description: str, cases: Sequence[Case]) -> int:
        seen = [{outcome.triggered == c.should_trigger for outcome in self._outcomes(description, c)} for c in cases]
        if len(cases) >= HOPELESS and all(went_right == {False} for went_right in seen):
            return 0
        return sum(self._verdict(description, case) is not False for case in cases)

    def is_settled(self, description: str, cases: Sequence[Case]) -> bool:
        return all(self._verdict(description, case) is not None for case in cases)

    def results(self, description: str, cases: Sequence[Case]) -> list[Result]:
        return [
            result_of(case, self._outcomes(description, case), self._method.threshold)
            | {"errors": self._failures[description, case.query]}
            for case in cases
        ]

    def _outcomes(self, description: str, case: Case) -> list[Probed]:
        return self._journal.outcomes(description, case.query)[: self._method.runs_per_query]

    def _verdict(self, description: str, case: Case) -> bool | None:
        """Whether the query passes, or None while that is open."""
        outcomes, runs = self._outcomes(description, case), self._method.runs_per_query
        fewest = sum(outcome.triggered for outcome in outcomes)
        most = fewest + runs - len(outcomes)
        triggered = fewest / runs >= self._method.threshold
        return triggered == case.should_trigger if triggered == (most / runs >= self._method.threshold) else None

    def _next(self, best: str, descriptions: Sequence[str], cases: Sequence[Case], settle: bool) -> list[Case]:
        """The open queries that are likeliest to fail go first, since failures are what ends a description's turn."""
        unsettled = [case for case in cases if self._verdict(best, case) is None]
        wanted = [c for c in unsettled if settle or not self._outcomes(best, c) or self._went_wrong(best, c)]
        return [case for case in wanted if any(self._went_wrong(other, case) for other in descriptions)] or wanted

    def _went_wrong(self, description: str, case: Case) -> bool:
        return any(outcome.triggered != case.should_trigger for outcome in self._outcomes(description, case))

    def _run(self, description: str, cases: Sequence[Case]) -> None:
        def once(case: Case) -> Probed:
            outcome = self._attempt(case.query, description)
            if not outcome.error:
                self._journal.add_outcome(description, case.query, outcome)
            return outcome

        self._tick(self.trials)
        outcomes = run_all(once, cases, self._method.num_workers, lambda done, _: self._tick(self.trials + done))
        self.trials += len(cases)
        for case, outcome in zip(cases, outcomes, strict=True):
            self._failures[description, case.query] += bool(outcome.error)
            if self._failures[description, case.query] >= MAX_FAILURES and outcome.error:
                raise ModelError(
                    f"{MAX_FAILURES} trials of {clip(case.query, 60)!r} failed: {outcome.error}. "
                    "What was measured is kept, and the same command goes on from here"
                )
