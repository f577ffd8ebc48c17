"""What a proposal must pass before it is written into SKILL.md: the skill's own evals, then the user."""

from collections.abc import Callable

from workbench.authoring.promote import Promoter, Promotion, Proposal
from workbench.base.errors import WorkbenchError
from workbench.evals.tasks.bench import benchmark, gradable_evals
from workbench.evals.tasks.execution import Trials
from workbench.evals.tasks.roles import Judging
from workbench.evals.tasks.versions import Versions
from workbench.index import Index
from workbench.models import open_backend


def decide(
    index: Index,
    proposal: Proposal,
    consent: Callable[[Promotion], bool | None] | None,
    trials: Trials | None,
    judging: Judging,
) -> Promotion:
    """Apply the proposal or reject it, unless `consent` answers None. Without `trials` it is not benchmarked."""
    result = Promotion(proposal.skill, "proposed", proposal.lessons, proposal.diff)
    if not proposal.lessons:
        return result._replace(status="nothing")
    promoter = Promoter(index, index.resolve(proposal.skill))
    if not trials:
        result = result._replace(unmeasured="the benchmark was turned off")
    elif not (evals := gradable_evals(promoter.place)):
        result = result._replace(unmeasured="the skill has no evals")
    elif not open_backend(index.settings, "claude").is_ready():
        result = result._replace(unmeasured="its evals need Claude Code, installed and logged in")
    else:
        measured_on = repr((evals, trials.runs_per_query, trials.allowed_tools))
        gain = promoter.measure(proposal, measured_on, lambda: _gain(index, proposal, trials, judging))
        result = result._replace(gain=gain)

    if (result.gain or 0) < 0:
        promoter.reject(proposal)
        return result._replace(status="regression")
    agreed = consent(result) if consent else True
    if agreed is None:
        return result
    (promoter.apply if agreed else promoter.reject)(proposal)
    return result._replace(status="applied" if agreed else "rejected")


def _gain(index: Index, proposal: Proposal, trials: Trials, judging: Judging) -> float:
    found = benchmark(index, Versions(proposal.skill, candidate_text=proposal.after), trials, judging)
    index.remark(f"The benchmark is in {found.path}.")
    if not found.complete or found.gain is None:
        raise WorkbenchError(f"{found.path}: some evals were not graded; try again, or pass --no-bench")
    return found.gain
