"""Running a benchmark from start to finish: trials, grading, adding up, and the analyst's notes."""

import math
import shutil
import threading
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import NamedTuple

from workbench.agents.trials import program, task_settings
from workbench.base.callbacks import get_approval
from workbench.base.errors import ModelError, UsageError, WorkbenchError
from workbench.base.files import FileFault, StrPath, absolute, is_inside, write_atomic
from workbench.context.choosing import context
from workbench.evals.documents import write_json
from workbench.evals.pool import run_all
from workbench.evals.subject import skill_on_trial
from workbench.evals.tasks import report
from workbench.evals.tasks.analyst import analyze
from workbench.evals.tasks.benchmark import Benchmark, Sides, add_up, choose_sides
from workbench.evals.tasks.corrections import draft_from_corrections
from workbench.evals.tasks.eval_set import TaskEval, default_path, read_eval_set
from workbench.evals.tasks.execution import Trials, execute, keep_inputs
from workbench.evals.tasks.grader import grade
from workbench.evals.tasks.roles import Judging
from workbench.evals.tasks.versions import (
    SNAPSHOT,
    Side,
    Subject,
    Versions,
    are_alike,
    find_workspace,
    is_without_lessons,
)
from workbench.evals.tasks.workspace import Iteration, clear_failure, iterations, read_iteration, record_failure
from workbench.index import Index
from workbench.index.outside import alone
from workbench.models import Model
from workbench.skills.locate import Place
from workbench.store.drafted import note_results

MAX_RUNS_PER_QUERY = 100
# When this many runs have failed and none has worked, the cause is the login or the set-up, not chance.
GIVE_UP_AFTER = 6


class Attempt(NamedTuple):
    task: TaskEval
    side: Side
    folder: Path


def benchmark(index: Index, versions: Versions, trials: Trials, judging: Judging) -> Benchmark:
    """Run the evals on both versions, grade them, and write a new iteration."""
    place = skill_on_trial(index, versions.skill, versions.skill_path)
    with nullcontext((index, place)) if place.root else alone(index, place.folder) as (own, place):
        eval_set = absolute(versions.eval_set, index.cwd) if versions.eval_set else default_path(place.path)
        if is_without_lessons(versions.baseline) and not (versions.eval_set or eval_set.exists()):
            eval_set = draft_from_corrections(own, place)
        tasks = _choose_evals(place.path, eval_set)
        lessons = {task.prompt: context(own, place.id, task.prompt, index.settings.budget).text for task in tasks}
    subject = Subject(index, place, eval_set, lessons, versions.workspace)
    bench = Bench(index, subject, tasks, trials, judging)
    with subject.sides(versions.candidate, versions.candidate_text, versions.baseline) as sides:
        return bench.run(sides, judging.judge(index.settings))


def add_up_workspace(
    index: Index, workspace: StrPath, candidate: str | None, baseline: str | None, judging: Judging | None
) -> Benchmark:
    """With `judging`, the runs that have no grades are graded first."""
    iteration = read_iteration(find_workspace(index, workspace))
    sides, analyst = choose_sides(iteration, candidate, baseline), None
    if judging:
        judge = judging.judge(index.settings)
        _grade_missing(iteration, judge, judging)
        analyst = judge if judging.analyze else None
    return aggregate(iteration.path, sides, analyst, index.remark)


def gradable_evals(place: Place) -> list[TaskEval]:
    return [task for task in read_eval_set(default_path(place.path), place.path) if task.expectations]


def _choose_evals(skill: Path, path: Path) -> list[TaskEval]:
    if not (tasks := read_eval_set(path, skill)):
        fault = "has no evals" if path.exists() else "no such file"
        raise FileFault(path, f'{fault}; write {{"evals": [{{"prompt": "…", "expectations": ["…"]}}]}} there')
    if not any(task.expectations for task in tasks):
        raise FileFault(path, "has nothing to grade; give the evals `expectations`, or an `expected_output`")
    return tasks


class Bench:
    def __init__(self, index: Index, subject: Subject, tasks: list[TaskEval], trials: Trials, judging: Judging) -> None:
        self.index, self.subject, self.tasks, self.trials, self.judging = index, subject, tasks, trials, judging
        self._agent_settings = task_settings(index.cwd, trials.allowed_tools)
        if not 1 <= trials.runs_per_query <= MAX_RUNS_PER_QUERY:
            raise UsageError(f"--runs-per-query must be from 1 to {MAX_RUNS_PER_QUERY}")
        if judging.workers < 1 or not 0 < trials.timeout < math.inf:
            raise UsageError("--num-workers and --timeout must be more than 0")
        self._failures: list[str] = []
        self._worked = threading.Event()

    def run(self, sides: list[Side], judge: Model) -> Benchmark:
        judging, runs = self.judging, self.trials.runs_per_query
        program()
        if are_alike(*sides):
            self.index.remark("The candidate and the baseline are the same version, so any difference will be chance.")
        calls = sum(2 if task.expectations else 1 for task in self.tasks) * len(sides) * runs + judging.analyze
        get_approval(judging.approve, calls)
        iteration = self._prepare(sides, judge)
        # The sides take turns, so that a slow hour or an interruption falls on both alike.
        attempts = [
            Attempt(task, side, iteration / task.folder / side.configuration / f"run-{number}")
            for number in range(1, runs + 1)
            for task in self.tasks
            for side in (sides if number % 2 else sides[::-1])
        ]
        try:
            run_all(lambda attempt: self._attempt(attempt, judge), attempts, judging.workers, judging.progress)
        except KeyboardInterrupt:
            self.index.remark(f"The finished runs are kept; `wb eval bench --aggregate {iteration}` adds them up.")
            raise
        names = Sides(*(side.configuration for side in sides))
        return aggregate(iteration, names, judge if judging.analyze else None, self.index.remark)

    def _prepare(self, sides: list[Side], judge: Model) -> Path:
        candidate, baseline = sides
        iteration = _new_iteration(self.subject.workspace)
        if is_inside(self.subject.eval_set, self.index.settings.home / "drafts"):
            note_results(self.index.settings, iteration)
        # Outputs and transcripts may quote private lessons and inputs.
        write_atomic(iteration / ".gitignore", "*\n")
        if candidate.skill:
            shutil.copytree(candidate.skill, iteration / SNAPSHOT)
        setup = {"skill_name": self.subject.place.id, "skill_path": self.subject.place.folder}
        setup |= {"candidate": candidate.configuration, "baseline": baseline.configuration}
        write_json(iteration / "setup.json", setup | {"baseline_source": baseline.source, "grader_model": judge.name})
        for task in self.tasks:
            metadata = {"eval_id": task.id, "eval_name": task.name or task.folder, "prompt": task.prompt}
            metadata |= {"expected_output": task.expected_output}
            write_json(iteration / task.folder / "eval_metadata.json", metadata | {"assertions": task.expectations})
            keep_inputs(task, iteration / task.folder / "inputs")
        return iteration

    def _attempt(self, attempt: Attempt, judge: Model) -> None:
        if len(self._failures) >= GIVE_UP_AFTER and not self._worked.is_set():
            record_failure(
                attempt.folder, "trial", f"not started, since the first runs all failed: {self._failures[0]}"
            )
        elif failure := self._run_and_grade(attempt, judge):
            self._failures.append(failure)
        elif attempt.task.expectations:
            self._worked.set()

    def _run_and_grade(self, attempt: Attempt, judge: Model) -> str:
        """Gives the error, if there was one."""
        inputs = attempt.folder.parent.parent / "inputs"
        # Written first, so that a trial which is cut off cannot be taken for one that produced nothing.
        record_failure(attempt.folder, "trial", "the trial did not finish")
        try:
            execute(attempt.task, attempt.side, self.subject.name, self.trials, self._agent_settings, attempt.folder)
        except (WorkbenchError, OSError) as error:
            return record_failure(attempt.folder, "trial", str(error))
        clear_failure(attempt.folder)
        return grade(judge, attempt.task, inputs, attempt.folder) if attempt.task.expectations else ""


def _grade_missing(iteration: Iteration, judge: Model, judging: Judging) -> None:
    """Grade the runs that have outputs but no grading.json, also where a grader failed before."""
    waiting = [
        (task, task.path / "inputs", trial.path)
        for task in iteration.evals
        for trial in task.runs
        if task.expectations
        and not trial.grades
        and trial.failed_at in ("", "grading")
        and (trial.path / "outputs").is_dir()
    ]
    get_approval(judging.approve, len(waiting) + judging.analyze)
    run_all(lambda waits: grade(judge, *waits), waiting, judging.workers, judging.progress)


def aggregate(folder: Path, sides: Sides, analyst: Model | None, remark: Callable[[str], None]) -> Benchmark:
    """Write benchmark.json and benchmark.md. An analyst that fails costs only its notes."""
    iteration = read_iteration(folder)
    benchmark = add_up(iteration, sides)
    if analyst:
        try:
            analyze(analyst, iteration, benchmark)
            benchmark = add_up(iteration, sides)
        except ModelError as error:
            remark(f"The analyst wrote no notes: {error}")
    write_json(iteration.path / "benchmark.json", benchmark.document)
    write_atomic(iteration.path / "benchmark.md", report.markdown(benchmark.document))
    return benchmark


def _new_iteration(workspace: Path) -> Path:
    """Making the folder claims its number, so two benchmarks at once never share one."""
    numbers = count(max(iterations(workspace), default=0) + 1)
    while True:
        try:
            (folder := workspace / f"iteration-{next(numbers)}").mkdir(parents=True)
            return folder
        except OSError as error:
            if not folder.exists():
                raise FileFault(workspace, f"cannot be written ({error.strerror}); use another --workspace") from None
