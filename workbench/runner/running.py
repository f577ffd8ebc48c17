"""Running a plan: the conversation, then archiving the run however it ended, then compiling it."""

import posixpath
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.dates import moment
from workbench.base.errors import ModelError, UsageError, WorkbenchError
from workbench.base.files import MIB, read_text
from workbench.base.secrets import redact
from workbench.base.text import shorten
from workbench.index import Index
from workbench.models import Model
from workbench.models.exchange import Exchange
from workbench.models.protocol import Question
from workbench.runner.plan import Plan
from workbench.runner.recalling import RunRecall
from workbench.store.recording import record
from workbench.store.runs import Run

MAX_FILE_TEXT = 100_000
# Characters that stay within a run's size limit in any script.
_ARCHIVED = 250_000


class Limits(NamedTuple):
    """`max_tokens` bounds each reply. `timeout` is in seconds."""

    max_tokens: int | None
    timeout: float

    def check(self) -> None:
        if (self.max_tokens is not None and self.max_tokens < 1) or not self.timeout > 0:
            raise UsageError("--max-tokens and --timeout must be above zero")


class Ran(NamedTuple):
    """What came of a run. `outcome` is success, or partial with the reason in `shortfall`.

    `run` and `path` are empty if it was not archived. `compiled` has the fields of `compile_wiki`'s result, or is
    None if there was no compiling or it failed.
    """

    skill: str
    answer: str
    outcome: str
    shortfall: str
    injected: list[str]
    tokens: int
    run: str = ""
    path: Path | None = None
    compiled: dict[str, Any] | None = None


def run_plan(
    index: Index,
    plan: Plan,
    model: Model,
    limits: Limits,
    show: Callable[[str], None],
    compile_run: Callable[[str], dict[str, Any]] | None,
) -> Ran:
    """`compile_run` is given the id of the archived run. Without it, the run is not archived either."""
    question = Question(model.name, plan.system, plan.prompt, {}, limits.timeout)
    exchange = Exchange(question, index.cwd, limits.max_tokens, show)
    exchange.files = partial(_read, plan, exchange) if plan.files else None
    recall = RunRecall(index, plan)
    exchange.recall = recall if plan.recalls else None
    try:
        model.converse(exchange)
    except (ModelError, KeyboardInterrupt, BrokenPipeError) as error:
        if compile_run and exchange.began:
            failed = isinstance(error, ModelError)
            exchange.errors += [f"- {error}"] if failed else []
            plan = plan._replace(injected=recall.injected)
            run = _archive(index, plan, model, exchange, "failure" if failed else "interrupted")
            index.remark(f"Archived as {run.outcome}: {run.path}")
        raise
    plan = plan._replace(injected=recall.injected)
    outcome = "partial" if exchange.shortfall else "success"
    tokens = exchange.input_tokens + exchange.output_tokens
    ran = Ran(plan.skill, exchange.answer, outcome, exchange.shortfall, plan.injected, tokens)
    if not compile_run:
        return ran
    run = _archive(index, plan, model, exchange, outcome)
    ran = ran._replace(run=run.id, path=run.path)
    try:
        return ran._replace(compiled=compile_run(run.id))
    except WorkbenchError as error:
        index.remark(f"The run is archived but not compiled; `wb compile-wiki {plan.skill}` tries again. {error}")
        return ran


def _archive(index: Index, plan: Plan, model: Model, exchange: Exchange, outcome: str) -> Run:
    """Secrets go before the text is cut, since a cut could leave half of one unrecognised."""
    place = index.resolve(plan.skill)
    run = Run(
        id="",
        path=place.raw,
        outcome=outcome,
        project=index.project,
        project_key=index.project_key,
        origin="run",
        input=plan.request,
        summary=shorten(redact(exchange.answer), _ARCHIVED),
        errors=shorten("\n".join(exchange.errors), _ARCHIVED),
        files_read=tuple(exchange.files_read),
        files_written=tuple(exchange.files_written),
        injected=tuple(plan.injected),
        provider=model.provider or model.backend,
    )
    return record(place, index.settings, run, moment(None), (), "")


def _read(plan: Plan, exchange: Exchange, path: str) -> str:
    """The text of one of the skill's files, or the files in one of its folders."""
    name = posixpath.normpath(path.replace("\\", "/").replace(plan.path.as_posix(), ".", 1))
    if name in plan.files:
        text = read_text(plan.path / name, 8 * MIB)
        exchange.files_read.append(str(plan.path / name))
    elif not (text := "\n".join(file for file in plan.files if name == "." or file.startswith(name + "/"))):
        raise WorkbenchError(f"{path!r} is not one of this skill's files; the path `.` lists them")
    return shorten(redact(text), MAX_FILE_TEXT) or "(empty)"
