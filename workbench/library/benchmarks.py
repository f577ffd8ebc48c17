"""Task evals: measuring a skill against a baseline, comparing outputs blind, and reviewing them."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import ModelError, UsageError
from workbench.base.files import StrPath
from workbench.library.triggers import Triggers
from workbench.skills.locate import Place

if TYPE_CHECKING:
    from workbench.evals.tasks.benchmark import Benchmark
    from workbench.evals.tasks.comparison import Comparisons
    from workbench.evals.tasks.eval_set import TaskEval
    from workbench.evals.viewer.review import Review
    from workbench.models import Model


class Benchmarks(Triggers):
    def task_evals(self, skill: str) -> builtins.list[TaskEval]:
        """The evals in the skill's evals/evals.json that can be graded. Empty if there is nothing to benchmark."""
        from workbench.evals.tasks.eval_set import default_path, read_eval_set

        folder = self.place(skill).path
        return [task for task in read_eval_set(default_path(folder), folder) if task.expectations]

    def eval_bench(
        self,
        skill: str | None = None,
        baseline: StrPath | None = None,
        *,
        skill_path: StrPath | None = None,
        candidate: StrPath | None = None,
        candidate_text: str | None = None,
        eval_set: StrPath | None = None,
        workspace: StrPath | None = None,
        runs_per_query: int = 3,
        num_workers: int = 4,
        timeout: float = 600,
        allowed_tools: Sequence[str] = (),
        model: str | None = None,
        backend: str | Model | None = None,
        grader_model: str | None = None,
        analyze: bool = True,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Benchmark:
        """Run the task evals of `skill` (or of the folder `skill_path`) through Claude Code, and grade them.

        The candidate is the skill as it is, unless `candidate` (a folder or a SKILL.md) or `candidate_text` (the text
        of a SKILL.md) stands in for it. `baseline` is `none`, `no-lessons`, `current`, `previous`, `git:REVISION`, or
        a folder or SKILL.md; by default `current` if there is a stand-in, else `none`. Except under `none` and
        `no-lessons`, both sides get the lessons that `context` gives for each prompt. The skill is never changed.

        `model` does the tasks, by default the client's own. `backend` and `grader_model` choose the grader, and the
        analyst if `analyze` is on. `approve` is told the number of calls first, and may decline. The runs and
        benchmark.json go into a new iteration of `workspace`, by default `SKILL-workspace` beside the skill.

        A trial or grader that fails is counted in `errors`, and is neither a pass nor a fail. If no eval was graded
        on both sides, WorkbenchError is raised. To gate a change, require `complete and not regression`.
        """
        from workbench.evals.tasks.bench import Bench, choose_evals
        from workbench.evals.tasks.eval_set import default_path
        from workbench.evals.tasks.execution import Conditions, trial_settings
        from workbench.evals.tasks.versions import Subject

        with self._subject(skill, skill_path) as (library, place):
            path = self._optional_path(eval_set) or default_path(place.path)
            tasks = choose_evals(place.path, path)
            lessons = {task.prompt: library.context(place.id, task=task.prompt).text for task in tasks}
        subject = Subject(place, path, lessons, self.cwd, self.settings, self._optional_path(workspace))
        conditions = Conditions(trial_settings(self.cwd, allowed_tools), model, timeout)
        bench = Bench(subject, tasks, conditions, runs_per_query, num_workers, self.remark)
        with subject.sides(candidate, candidate_text, baseline) as sides:
            return bench.run(sides, self._judge(backend, grader_model), analyze, progress, approve)

    def eval_aggregate(
        self,
        workspace: StrPath,
        baseline: str | None = None,
        *,
        candidate: str | None = None,
        grade: bool = False,
        analyze: bool = True,
        num_workers: int = 4,
        backend: str | Model | None = None,
        grader_model: str | None = None,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Benchmark:
        """Add up an iteration that an agent filled in, or a workspace's newest, and write its benchmark.json.

        `candidate` and `baseline` name configuration folders, where their names do not tell. No model is called,
        unless `grade` asks for the runs without grades to be graded first (and, with `analyze`, for fresh notes).
        """
        from workbench.evals.tasks.bench import aggregate, grade_missing
        from workbench.evals.tasks.benchmark import choose_sides
        from workbench.evals.tasks.workspace import read_iteration

        iteration = read_iteration(self._workspace(workspace))
        sides = choose_sides(iteration, candidate, baseline)
        judge = self._judge(backend, grader_model) if grade else None
        if judge:
            grade_missing(iteration, judge, analyze, num_workers, progress, approve)
        return aggregate(iteration.path, sides, judge if analyze else None, self.remark)

    def eval_compare(
        self,
        first: StrPath,
        second: StrPath | None = None,
        *,
        task: str = "",
        expectations: Sequence[str] = (),
        candidate: str | None = None,
        baseline: str | None = None,
        num_workers: int = 4,
        backend: str | Model | None = None,
        model: str | None = None,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Comparisons:
        """Judge outputs blind, in both orders. A side wins only if it wins in both.

        With `second`, the two files or folders are A and B, and `task` is what was asked; run folders know it.
        Alone, `first` is a workspace or iteration: A is the candidate, and each eval gets a comparison.json.
        """
        from workbench.evals.tasks import comparison

        if second is None and (task or expectations):
            raise UsageError("--task and --expect go with two outputs; a workspace has its own")
        if second is not None and (candidate or baseline):
            raise UsageError("--candidate and --baseline go with a workspace, not with two outputs")
        if second is None:
            pairs = comparison.pairs_in(self._workspace(first), candidate, baseline)
        else:
            pairs = [comparison.pair_of(self._path(first), self._path(second), task, expectations)]
        return comparison.compare_all(pairs, self._judge(backend, model), num_workers, progress, approve)

    def eval_view(
        self,
        workspace: StrPath,
        previous_workspace: StrPath | None = None,
        *,
        skill_name: str = "",
        candidate: str | None = None,
        baseline: str | None = None,
    ) -> Review:
        """The review of an iteration, or of a workspace's newest: call its `server()` or `write_static(path)`.

        `previous_workspace` is shown beside it, and defaults to the iteration before.
        """
        from workbench.evals.viewer.review import Review

        previous = self._workspace(previous_workspace) if previous_workspace else None
        return Review(self._workspace(workspace), previous, skill_name, candidate, baseline)

    @contextmanager
    def _subject(self, skill: str | None, skill_path: StrPath | None) -> Iterator[tuple[Benchmarks, Place]]:
        """The skill, with the library that knows its lessons. A folder outside every library is one of its own."""
        if bool(skill) == bool(skill_path):
            raise UsageError("name one skill, or give its folder with --skill-path")
        place = self._skill_on_trial(skill or Path(skill_path or ""))
        if place.root:
            yield self, place
        else:
            with type(self)(place.folder, home=self.settings.home, cwd=self.cwd, remark=self.remark) as own:
                yield own, own.index.resolve(place.folder)

    def _judge(self, backend: str | Model | None, name: str | None) -> Model:
        from workbench.models import Model, choose_model

        if model := backend if isinstance(backend, Model) else choose_model(self.settings, backend, name):
            return model
        raise ModelError("judging needs a model; log in to `claude` or set ANTHROPIC_API_KEY, and use --backend auto")

    def _workspace(self, name: StrPath) -> Path:
        """A folder; or, where there is none, `SKILL` or `SKILL-workspace/…` for that skill's own workspace."""
        from workbench.evals.tasks.versions import default_workspace

        first, *rest = Path(name).parts or (".",)
        if self._path(name).exists() or Path(name).is_absolute():
            return self._path(name)
        found = self.index.find(first.removesuffix("-workspace"))
        return default_workspace(found[0], self.settings).joinpath(*rest) if len(found) == 1 else self._path(name)

    def _path(self, path: StrPath) -> Path:
        return Path(os.path.abspath(self.cwd / os.path.expanduser(path)))

    def _optional_path(self, path: StrPath | None) -> Path | None:
        return self._path(path) if path else None
