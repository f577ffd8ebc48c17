"""Running skills with no other agent, and keeping a library fresh while it is being edited."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from workbench.base.errors import ModelError, UsageError, WorkbenchError
from workbench.base.text import count
from workbench.library.loading import Loading

if TYPE_CHECKING:
    from threading import Event

    from workbench.knowledge.runs import Run
    from workbench.models import Model
    from workbench.runtime.conversation import Conversation, Ran
    from workbench.runtime.plan import Plan
    from workbench.runtime.watching import Change, HandMadeRuns

RUN_TIMEOUT = 1800.0
SETTLE = 10.0


class Running(Loading):
    def plan_run(self, request: str, skill: str | None = None, *, budget: int | None = None) -> Plan:
        """Choose the skill for a request, unless it is named, and build the prompt. No model is called.

        `budget` bounds the lessons, as in `context`. If no skill clearly fits, it raises `NoSkill`.
        """
        from workbench.runtime.levels import heads
        from workbench.runtime.plan import checked_request, chosen, make_plan

        request, reasons = checked_request(request), list[str]()
        if skill is None:
            match = chosen(self.index, self.match(request, 3))
            skill, reasons = match.skill, match.reasons
        context = self.context(skill, request, budget)
        return make_plan(self.index, heads(self.index, skill)[0], request, context, reasons)

    def run(
        self,
        request: str | Plan,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        archive: bool = True,
        max_tokens: int | None = None,
        timeout: float = RUN_TIMEOUT,
        show: Callable[[str], None] = lambda _: None,
    ) -> Ran:
        """Run a request, or a plan from `plan_run`; then archive the run and compile it.

        `show` is given the answer as it comes, in whole lines by the end. A run that fails or is interrupted after
        the model has begun is archived as that, and the error is raised. If only compiling fails, it is a remark.
        """
        from workbench.models import Model, choose_model
        from workbench.runtime.conversation import Conversation, Limits, Ran

        limits = Limits(max_tokens, timeout)
        limits.check()
        plan = self.plan_run(request) if isinstance(request, str) else request
        if not (chosen := backend if isinstance(backend, Model) else choose_model(self.settings, backend, model)):
            raise ModelError("running a skill needs a model; set ANTHROPIC_API_KEY, or log in to `claude`")
        talk = Conversation(plan, chosen.name, limits, self.settings, show)
        try:
            self._converse(talk, chosen.backend)
        except (ModelError, KeyboardInterrupt, BrokenPipeError) as error:
            if archive and talk.began:
                failed = isinstance(error, ModelError)
                talk.errors += [f"- {error}"] if failed else []
                run = self._archive_talk(talk, "failure" if failed else "interrupted")
                self.remark(f"Archived as {run.outcome}: {run.path}")
            raise
        outcome = "partial" if talk.shortfall else "success"
        ran = Ran(plan.skill, talk.answer, outcome, talk.shortfall, plan.injected, talk.tokens)
        if not archive:
            return ran
        run = self._archive_talk(talk, outcome)
        ran = ran._replace(run=run.id, path=run.path)
        try:
            return ran._replace(compiled=self.compile_wiki(plan.skill, chosen, only=[run.id])._asdict())
        except WorkbenchError as error:
            self.remark(f"The run is archived but not compiled; `wb compile-wiki {plan.skill}` tries again. {error}")
            return ran

    def watch(
        self, backend: str | None = None, model: str | None = None, *, settle: float = SETTLE, stop: Event | None = None
    ) -> Iterator[Change]:
        """Keep the index, the synced folders and the Obsidian notes fresh until `stop` is set, saying what happens.

        Runs written by hand are compiled once they have been still for `settle` seconds, with the back end and
        model of background work by default, and within its daily cap. A failure is a `problem`, and stops nothing.
        """
        from workbench.capture.backend import background_model
        from workbench.runtime.watching import Change, HandMadeRuns, Watcher

        if not settle >= 0:
            raise UsageError("--settle cannot be negative")
        settings = self.settings._replace(background_model=model or self.settings.background_model)
        compiler = background_model(
            settings._replace(backend=backend, background_backend=backend) if backend else settings
        )
        watcher, runs = Watcher(self.index), HandMadeRuns(self.index, settle, for_model=bool(compiler))
        told: set[Change] | None = None
        for changed in watcher.ticks(stop):
            if changed:
                try:
                    changes = watcher.refresh()
                    runs.look()
                    changes += self._sync_again()
                    self.refresh_notes()
                except (WorkbenchError, OSError) as error:
                    changes = [Change("problem", detail=str(error))]
                yield from (change for change in changes if change not in (told or ()))
                if told is None:
                    yield Change("ready", detail=f"compiling with {compiler or 'the offline back end'}")
                told = {change for change in changes if change.event == "problem"}
            yield from self._compile_ready(runs, compiler)
            self.close()  # Another process may delete the index, as erasing a run does.

    def _converse(self, talk: Conversation, backend: str) -> None:
        try:
            if backend == "api":
                from workbench.runtime import through_api

                through_api.converse(talk)
            else:
                from workbench.runtime import through_claude

                through_claude.converse(talk, self.cwd)
        finally:
            talk.end_line()
        if not talk.began:
            raise ModelError("the model's answer is empty; try again, or use another model")

    def _archive_talk(self, talk: Conversation, outcome: str) -> Run:
        answer, errors = talk.for_archive()
        return self.archive(
            talk.plan.skill,
            talk.plan.request,
            answer,
            outcome=outcome,
            origin="run",
            errors=errors,
            files_read=talk.files_read,
            files_written=talk.files_written,
            injected=talk.plan.injected,
        )

    def _sync_again(self) -> Iterator[Change]:
        from workbench.runtime.targets import choose_sources
        from workbench.runtime.watching import Change

        for target in self.synced_targets():
            try:
                result = self._sync(target, choose_sources([], False, target, self.cwd))
            except (WorkbenchError, OSError) as error:
                yield Change("problem", detail=str(error))
                continue
            if result.changes:
                yield Change("synced", detail=f"{target}: {result.changes}")
            yield from (Change("problem", detail=problem) for problem in result.problems)

    def _compile_ready(self, runs: HandMadeRuns, compiler: Model | None) -> Iterator[Change]:
        from workbench.runtime.watching import Change

        for (skill, again), ready in runs.ready().items():
            try:
                result = self.compile_wiki(skill, compiler or "offline", rebuild=again, only=ready)
            except (WorkbenchError, OSError) as error:
                runs.failed(skill, ready)
                yield Change("problem", skill, str(error))
                continue
            runs.done(skill, ready)
            if result.runs:
                yield Change("compiled", skill, f"{count(result.runs, 'run')}, {count(result.added, 'new lesson')}")
