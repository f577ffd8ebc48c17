"""Reading a workspace, whether wb or an agent filled it in: `iteration-N/EVAL/CONFIGURATION/[run-K/]`.

A run whose grades cannot be read becomes an error of its own, and the other runs still count.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, is_inside
from workbench.base.text import fold
from workbench.evals.documents import (
    Amount,
    Document,
    Text,
    Texts,
    fields,
    named,
    read_json,
    text_of,
    write_json,
)
from workbench.evals.tasks.eval_set import EvalMetadata, eval_id
from workbench.evals.tasks.grades import Grades, Grading, read_grades

CANDIDATES = ("with_skill", "new_skill", "candidate")
BASELINES = ("without_skill", "old_skill", "without_lessons", "no_skill", "baseline")
# A run folder's configuration, its number and its path.
_Found = tuple[str, int, Path]
_RUN_FILES = ("outputs", "grading.json", "timing.json", "error.json")


class TrialResult(NamedTuple):
    """One trial. What was not measured is None. With an `error`, `failed_at` is trial, grading or reading."""

    id: str
    path: Path
    configuration: str
    number: int
    grades: Grades | None = None
    seconds: float | None = None
    tokens: float | None = None
    tool_calls: float | None = None
    tool_errors: float | None = None
    model: str = ""
    denied: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    timing_fault: str = ""
    failed_at: str = ""
    error: str = ""

    @property
    def pass_rate(self) -> float | None:
        return self.grades.pass_rate if self.grades else None

    @property
    def status(self) -> Literal["graded", "ungraded", "error"]:
        return "error" if self.error else "ungraded" if self.pass_rate is None else "graded"


class Eval(NamedTuple):
    id: int | str
    name: str
    path: Path
    prompt: str
    expected_output: str
    expectations: tuple[str, ...]
    runs: list[TrialResult]

    def runs_of(self, configuration: str | None) -> list[TrialResult]:
        return [trial for trial in self.runs if trial.configuration == configuration]


class Iteration(NamedTuple):
    path: Path
    evals: list[Eval]

    @property
    def runs(self) -> list[TrialResult]:
        return [trial for task in self.evals for trial in task.runs]

    @property
    def configurations(self) -> list[str]:
        return list(dict.fromkeys(trial.configuration for trial in self.runs))


class _Timing(Document):
    """The agent's own time comes first: where the grader's is given too, the total includes it."""

    own_seconds: Amount = named("executor_duration_seconds", "total_duration_seconds", default=None)
    duration_ms: Amount = None
    total_tokens: Amount = None

    @property
    def seconds(self) -> float | None:
        if self.own_seconds is not None:
            return float(self.own_seconds)
        return None if self.duration_ms is None else self.duration_ms / 1000


class _Metrics(Document):
    tool_calls: Amount = named("total_tool_calls", default=None)
    tool_errors: Amount = named("errors_encountered", default=None)
    model: Text = ""
    denied: Texts = named("permission_denials", default=())


def iterations(workspace: Path) -> dict[int, Path]:
    """A workspace's iteration folders by number, oldest first."""
    return {number: folder for folder in _folders(workspace) if (number := _number(folder, "iteration")) is not None}


def earlier_iterations(iteration: Path) -> list[Path]:
    """Those before it in its workspace that hold runs, newest first."""
    own = _number(iteration, "iteration") or 0
    return [path for number, path in reversed(iterations(iteration.parent).items()) if number < own and _found(path)]


def read_iteration(folder: Path) -> Iteration:
    """An iteration, or the newest one of a workspace. One without runs is an error."""
    if not folder.is_dir():
        raise WorkbenchError(f"{folder}: no such folder; name a workspace, or one iteration in it")
    path = [folder, *_folders(folder / "benchmarks"), *iterations(folder).values()][-1]
    evals = [_eval(found, runs, path) for found, runs in _found(path).items()]
    if not evals:
        raise WorkbenchError(f"{path}: holds no runs; they belong in EVAL/with_skill/outputs/, as `wb eval bench` does")
    return Iteration(path, evals)


def record_failure(run: Path, stage: Literal["trial", "grading"], error: str) -> str:
    write_json(run / "error.json", {"stage": stage, "error": error})
    return error


def clear_failure(run: Path) -> None:
    (run / "error.json").unlink(missing_ok=True)


def transcript_of(run: Path) -> Path | None:
    places = (run / "transcript.md", run / "outputs" / "transcript.md")
    return next((path for path in places if path.is_file() and is_inside(path, run)), None)


def configuration_name(name: str) -> str:
    return re.sub(r"[ -]", "_", fold(name))


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts eval-2 before eval-10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", name.casefold())]


def _folders(folder: Path) -> list[Path]:
    try:
        names = [entry.name for entry in os.scandir(folder) if entry.is_dir() and not entry.name.startswith(".")]
    except OSError:
        return []
    return [folder / name for name in sorted(names, key=natural_order)]


def _number(folder: Path, word: str) -> int | None:
    match = re.fullmatch(rf"{word}[-_ ]?(\d{{1,9}})", fold(folder.name))
    return int(match[1]) if match else None


def _found(iteration: Path) -> dict[Path, list[_Found]]:
    """Each eval's folder, with the configuration, number and folder of its runs."""
    folders = [*_folders(iteration), *_folders(iteration / "runs")]
    if any(configuration_name(folder.name) in CANDIDATES + BASELINES and _attempts(folder) for folder in folders):
        folders = [iteration]
    skipped = ("skill-snapshot", "runs")
    return {folder: runs for folder in folders if folder.name not in skipped and (runs := list(_run_folders(folder)))}


def _run_folders(task: Path) -> Iterator[_Found]:
    configurations = [
        folder
        for folder in _folders(task)
        if configuration_name(folder.name) in CANDIDATES + BASELINES
        or (folder.name not in ("outputs", "inputs") and _number(folder, "run") is None and _attempts(folder))
    ]
    for folder in configurations:
        yield from ((configuration_name(folder.name), *found) for found in _attempts(folder) or [(1, folder)])
    if not configurations:
        yield from ((CANDIDATES[0], *found) for found in _attempts(task))


def _attempts(folder: Path) -> list[tuple[int, Path]]:
    numbered = [(number, run) for run in _folders(folder) if (number := _number(run, "run")) is not None]
    return numbered or [(1, folder)] * any((folder / name).exists() for name in _RUN_FILES)


def _eval(folder: Path, found: list[_Found], iteration: Path) -> Eval:
    places = (folder, *(place for *_, run in found for place in (run, run.parent) if folder in place.parents))
    path = next((p for place in places if (p := place / "eval_metadata.json").exists()), folder / "eval_metadata.json")
    about = EvalMetadata.read(path)
    identity = eval_id(folder.name.removeprefix("eval-") if about.id is None else about.id)
    unread = [TrialResult("-".join(run.relative_to(iteration).parts), run, name, number) for name, number, run in found]
    trials = [_graded(trial) for trial in unread]
    return Eval(
        identity, about.name or folder.name, folder, about.prompt, about.expected_output, about.statements, trials
    )


def _graded(trial: TrialResult) -> TrialResult:
    grading_path = trial.path / "grading.json"
    try:
        failure, document = fields(read_json(trial.path / "error.json")), read_json(grading_path)
        # A grading.json that was written since stands in for the grader that failed.
        if failure and not (document and failure.get("stage") == "grading"):
            stage, error = text_of(failure.get("stage")), text_of(failure.get("error"))
            return trial._replace(failed_at=stage or "trial", error=error or "the trial failed")
        grades = None if document is None else read_grades(document, grading_path)
    except FileFault as fault:
        return trial._replace(failed_at="reading", error=str(fault))
    grading = Grading.parse(document, grading_path)
    trial = trial._replace(grades=grades, notes=grading.notes)
    try:
        return _measured(trial, grading)
    except FileFault as fault:
        return trial._replace(timing_fault=str(fault))


def _measured(trial: TrialResult, grading: Grading) -> TrialResult:
    """What timing.json and metrics.json lack, the grader may have noted."""
    timing = _Timing.read(trial.path / "timing.json")
    seconds, tokens = timing.seconds, timing.total_tokens
    if seconds is None or tokens is None:
        noted = _Timing.parse(grading.timing, trial.path / "grading.json")
        seconds = noted.seconds if seconds is None else seconds
        tokens = noted.total_tokens if tokens is None else tokens
    path = trial.path / "metrics.json"
    metrics = _Metrics.parse(fields(grading.execution_metrics) | fields(read_json(path)), path)
    return trial._replace(seconds=seconds, tokens=tokens, **dict(metrics))
