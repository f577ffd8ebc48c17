"""`wb run` from end to end: choose the skill, fetch its lessons, run it, and compile the run."""

from collections.abc import Callable
from typing import Any

from workbench.index import Index
from workbench.index.match import match
from workbench.models import Model, require_model
from workbench.runner.plan import Plan, checked_request, chosen, make_plan
from workbench.runner.running import Limits, Ran, run_plan
from workbench.steering.attending import place_named
from workbench.views.levels import heads
from workbench.workflows.telling import context_for


def plan_run(index: Index, request: str, skill: str | None = None, budget: int | None = None) -> Plan:
    request, reasons = checked_request(request), list[str]()
    if skill is None:
        best = chosen(index, match(index, request, 3))
        skill, reasons = best.skill, best.reasons
    context = context_for(index, skill, request, budget)
    plan = make_plan(index, heads(index, skill)[0], request, context, reasons)
    return plan._replace(recalls=budget != 0)


def run(
    index: Index,
    request: str | Plan,
    backend: str | Model | None,
    name: str | None,
    limits: Limits,
    archive: bool,
    show: Callable[[str], None],
) -> Ran:
    from workbench.compiler.job import Job
    from workbench.workflows.compiling import compile_here

    limits.check()
    plan = plan_run(index, request) if isinstance(request, str) else request
    model = require_model(index.settings, "running a skill", backend, name)

    def compile_run(run: str) -> dict[str, Any]:
        job = Job(place_named(index, plan.skill).id, only=[run])
        return compile_here(index, job, model, None)[0]._asdict()

    return run_plan(index, plan, model, limits, show, compile_run if archive else None)
