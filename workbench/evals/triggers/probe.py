"""One trigger trial: give the agent a query, and see which skill the model asks for."""

import json
from pathlib import Path
from typing import NamedTuple

from workbench.agents.trials import TriggerTrials
from workbench.base.errors import ModelError, UsageError
from workbench.base.text import digest
from workbench.evals.triggers.eval_set import Case, default_path, measurable_cases
from workbench.evals.triggers.lineup import Lineup, line_up
from workbench.index import Index
from workbench.skills.header import replace_value
from workbench.skills.locate import Place


class Method(NamedTuple):
    """How to measure. A query counts as triggered when its share of triggering trials reaches `threshold`.

    `model` defaults to the one that the user's Claude Code would use. A trial ends after `max_turns` model turns.
    """

    runs_per_query: int = 3
    num_workers: int = 10
    threshold: float = 0.5
    timeout: float = 120
    max_turns: int = 4
    model: str | None = None

    def check(self) -> None:
        for name in ("runs_per_query", "num_workers", "max_turns", "timeout"):
            if not getattr(self, name) > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be above 0")
        if not 0 < self.threshold <= 1:
            raise UsageError("--trigger-threshold must be above 0 and at most 1")


class Probed(NamedTuple):
    """`instead` is the skill that was called when ours was not. With an `error`, nothing is known."""

    triggered: bool = False
    instead: str = ""
    error: str = ""


class Probe:
    """Runs trials of one lineup. It may be called from many threads."""

    def __init__(self, lineup: Lineup, method: Method, cwd: Path) -> None:
        self.lineup, self.method = lineup, method
        self._trials = TriggerTrials(lineup.name, lineup.commands, cwd, method.model, method.max_turns, method.timeout)

    def run(self, query: str, description: str | None = None) -> Probed:
        """One trial, with the skill's own description or another."""
        try:
            called = self._trials.called(query, self.lineup.described(description), self.lineup.meaning)
        except ModelError as error:
            return Probed(error=str(error))
        return Probed(triggered=True) if called == self.lineup.name else Probed(instead=called)

    def lists_name_only(self, description: str | None = None) -> bool:
        """Whether the listing is so full that the model is not shown the description. If that is unknown, no."""
        name, text = self.lineup.name, description or self.lineup.skill.description
        for_the_name, too_few_for_both = len(name.encode()) / 3 + 2, (len(name) + min(len(text), 100)) / 5
        tokens = self._trials.listed_tokens(self.lineup.described(description))
        return tokens is not None and tokens < min(for_the_name, too_few_for_both)

    def conditions(self) -> str:
        """A name for all that bears on an outcome, apart from the query and the description."""
        lineup = self.lineup
        rivals = [(entry.name, entry.shelf, entry.text) for entry in lineup.entries if entry.name != lineup.name]
        listing = (lineup.name, replace_value(lineup.text, "description", "-"), rivals, lineup.commands)
        return digest(json.dumps([*self._trials.conditions(), listing]), 16)


def set_up(index: Index, place: Place, eval_set: Path | None, method: Method, named: bool) -> tuple[Probe, list[Case]]:
    """`named` says that the user named the libraries, whose skills are then the only rivals."""
    method.check()
    cases = measurable_cases(index.cwd / eval_set if eval_set else default_path(place))
    return Probe(line_up(index, place, named), method, index.cwd), cases
