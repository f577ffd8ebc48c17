"""`wb run`: running a skill, once or at a prompt."""

import sys
from pathlib import Path
from typing import Annotated, NamedTuple

from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.cli.output import emit, offer, remark, say, text_from
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option
from workbench.cli.wording import describe_compiled
from workbench.library import RUN_TIMEOUT, Library
from workbench.models import Model, choose_model
from workbench.runner.plan import NoSkill, Plan


def run_command(
    library: Library,
    request: Annotated[list[str] | None, Argument("What you want done; - reads standard input.", "[REQUEST]")] = None,
    skill: Annotated[str | None, Option("Run this skill, without matching.", "SKILL")] = None,
    dry_run: Annotated[bool, Option("Print the skill and the prompt; call and archive nothing.")] = False,
    backend: BackendOption = None,
    model: ModelName = None,
    budget: Annotated[int | None, Option("The size of the lessons, in UTF-16 units; 0 for none.", "N")] = None,
    max_tokens: Annotated[int | None, Option("The longest reply, in tokens.", "N")] = None,
    timeout: Annotated[float, Option("How long to wait for the model.", "SECONDS")] = RUN_TIMEOUT,
    no_archive: Annotated[bool, Option("Neither archive nor compile the run.")] = False,
    yes: Annotated[bool, Option("If no skill clearly fits, run the nearest without asking.")] = False,
    as_json: Json = False,
) -> None:
    """Match a skill, give it its lessons, stream the answer, then archive and compile the run.

    With no request, it asks for one after another. With no model, it prints what it would send.

    Examples:
    wb run "帮我写一篇关于Claude Skills的AI文章"
    wb run --skill user-behavior "Retention for May" --dry-run
    """
    chosen = None if dry_run else choose_model(library.settings, backend, model)
    if not chosen and not dry_run:
        remark("No model is in use, so only the prompt is printed. Set ANTHROPIC_API_KEY, or log in to `claude`.")
    runner = _Runner(library, chosen, budget, max_tokens, timeout, not no_archive, yes, as_json)
    if request:
        runner.run(text_from(Path("-")) if request == ["-"] else " ".join(request), skill)
    elif sys.stdin is None:
        raise UsageError("there is no request, and no input to read one from")
    else:
        from workbench.cli.prompt import take_requests

        take_requests(library, runner.run, skill and library.place(skill).id)


class _Runner(NamedTuple):
    library: Library
    model: Model | None
    budget: int | None
    max_tokens: int | None
    timeout: float
    archive: bool
    yes: bool
    as_json: bool

    def run(self, request: str, skill: str | None) -> None:
        plan = self._plan(request, skill)
        if self.model:
            self._send(plan, self.model)
        elif self.as_json:
            emit(plan)
        else:
            say(f"Skill: {_title(plan)}\n\n--- system ---\n{plan.system}\n\n--- user ---\n{plan.prompt}")

    def _plan(self, request: str, skill: str | None) -> Plan:
        try:
            return self.library.plan_run(request, skill, budget=self.budget)
        except NoSkill as doubt:
            # What only a person may start is not started by --yes.
            nearest = doubt.nearest[0].skill if doubt.nearest else ""
            if not nearest or not offer(f"Run {nearest}?", self.yes and self.library.skill(nearest).model_invocable):
                raise
            return self.library.plan_run(request, nearest, budget=self.budget)

    def _send(self, plan: Plan, model: Model) -> None:
        remark(f"Running {_title(plan)} with {count(len(plan.injected), 'lesson')}, on {model}.")
        ran = self.library.run(
            plan, model, archive=self.archive, max_tokens=self.max_tokens, timeout=self.timeout, show=self._show
        )
        if self.as_json:
            emit(ran)
        if ran.shortfall:
            remark(f"The run is partial: {ran.shortfall}.")
        if ran.path:
            remark(f"Archived: {ran.path}")
        if ran.compiled:
            from workbench.compiler.compile import Compiled

            remark(describe_compiled(Compiled(**ran.compiled)))

    def _show(self, text: str) -> None:
        if not self.as_json:
            say(text, end="")
            sys.stdout.flush()


def _title(plan: Plan) -> str:
    return f"{plan.skill} ({'; '.join(plan.reasons)})" if plan.reasons else plan.skill
