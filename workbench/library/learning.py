"""The loop: archiving runs and compiling them into lessons."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from workbench.base.callbacks import Approve, Progress
from workbench.base.files import StrPath
from workbench.library.graphs import Graphs

if TYPE_CHECKING:
    from workbench.compiler.compile import Compiled
    from workbench.compiler.job import Job
    from workbench.knowledge.runs import FollowUp, Run
    from workbench.models import Model


class Learning(Graphs):
    def archive(
        self,
        skill: str,
        input: str = "",
        summary: str = "",
        *,
        topic: str = "",
        attach: Sequence[StrPath] = (),
        outcome: str = "success",
        date: date | str | None = None,
        project: str | None = None,
        origin: str = "archive",
        errors: str = "",
        follow_ups: Sequence[FollowUp] = (),
        files_read: Sequence[StrPath] = (),
        files_written: Sequence[StrPath] = (),
        injected: Sequence[str] = (),
        source: str = "",
    ) -> Run:
        """Record one run under the skill's raw/, without secrets. No model is called.

        `outcome` is success, partial, failure or interrupted. `date` is a date or a time, by default now. An
        `origin` other than `archive` says that `summary` is an agent's captured answer. `injected` lists the `ref`
        of each lesson that the run was given. `source` is any text that identifies where the run was captured;
        archiving it again returns the first run, or raises `Retracted` if that was taken back.
        """
        from workbench.base.dates import moment
        from workbench.knowledge.recording import record
        from workbench.knowledge.runs import Run

        place = self.place(skill)
        project = self.index.project if project is None else project
        files = (tuple(map(str, files_read)), tuple(map(str, files_written)), tuple(injected))
        run = Run("", place.raw, "", topic, outcome, project, origin, input, summary, errors, tuple(follow_ups), *files)
        return record(place, self.settings, run, moment(date), attach, source)

    def follow_up(self, skill: str, run: str, user: str, answer: str = "", number: int | None = None) -> bool:
        """Add a later turn to a run, which makes it pending again. Says whether anything was written.

        `number` counts from 1 and defaults to the next; a turn that is already there is left as it is.
        """
        from workbench.knowledge.recording import record_follow_up
        from workbench.knowledge.runs import FollowUp

        return record_follow_up(self.place(skill), self.settings, run, FollowUp(user, answer), number)

    def compile_wiki(
        self,
        skill: str,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        rebuild: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
        only: Collection[str] | None = None,
    ) -> Compiled:
        """Compile a skill's pending runs into its wiki. With nothing pending, nothing is written or called.

        `backend` is auto, api, claude or offline; it and `model` default to the settings. `rebuild` compiles the
        runs in raw/ afresh and keeps what people wrote. `approve` is told the number of model calls first, and may
        decline. `only` limits the work to those runs. If a call fails, its runs stay pending and the error is raised.
        """
        from workbench.compiler.job import Job

        job = Job(self.place(skill).id, only, rebuild, dry_run, progress, approve)
        return self._compile(job, backend, model)[0]

    def compile_all(
        self,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        rebuild: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> list[Compiled]:
        """Like `compile_wiki` for every skill that has runs waiting. A skill that fails has its `error` set."""
        from workbench.compiler.job import Job

        return self._compile(Job(None, None, rebuild, dry_run, progress, approve), backend, model)

    def compile_prompt(self, skill: str) -> str:
        """The request for the next batch of runs, for any model to answer. Empty when none waits."""
        from workbench.compiler.compile import Compilation

        return "\n".join(Compilation(self.index, self.place(skill), None).prompt() or ())

    def apply(self, skill: str, reply: str | dict[str, Any]) -> Compiled:
        """Check a reply to `compile_prompt` and apply it. A bad one raises, and changes nothing."""
        from workbench.compiler.compile import Compilation

        compiled = Compilation(self.index, self.place(skill), None).apply(reply)
        self.refresh_notes()
        return compiled

    def _compile(self, job: Job, backend: str | Model | None, name: str | None) -> list[Compiled]:
        from workbench.compiler.job import compile_skills
        from workbench.models import Model, choose_model

        model = backend if isinstance(backend, Model) else choose_model(self.settings, backend, name)
        results = compile_skills(self.index, model, job)
        if any(result.runs for result in results):
            self.refresh_notes()
        return results
