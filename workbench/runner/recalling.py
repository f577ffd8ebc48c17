"""Recall during one run: what has been told so far, and to whom."""

from collections import defaultdict

from workbench.base.errors import WorkbenchError
from workbench.base.secrets import redact
from workbench.context.recall import is_too_soon
from workbench.context.reserve import reserve_of
from workbench.index import Index
from workbench.runner.plan import Plan


class RunRecall:
    """`injected` has the refs of the plan's lessons, and then of those recalled."""

    def __init__(self, index: Index, plan: Plan) -> None:
        self.index, self.skill, self.injected = index, plan.skill, list(plan.injected)
        # By lane. A subagent has been told nothing at its start.
        self.told: dict[str, set[str]] = defaultdict(set, {"": set(plan.injected)})
        self.commands = self.by_command = 0

    def __call__(self, command: str, error: str, lane: str) -> str:
        self.commands += 1
        if not error and is_too_soon(self.by_command, self.commands):
            return ""
        try:
            # Asked for each time, so that a lesson which is retracted during the run is not told.
            reserve = reserve_of(self.index, self.skill).reserve
        except (WorkbenchError, OSError) as fault:
            self.index.remark(f"No lesson could be recalled: {fault}")
            return ""
        found = reserve.recall(self.told[lane], self.index.settings.budget, command=command, error=error)
        self.told[lane].update(found.refs)
        self.injected += [ref for ref in found.refs if ref not in self.injected]
        self.by_command += bool(found.refs and not error)
        return redact(found.text)
