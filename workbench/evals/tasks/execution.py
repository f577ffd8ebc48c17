"""One trial of one task: an agent in a temporary project, and what it left there, saved as a run folder."""

import filecmp
import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workbench.agents.trials import Installed, TaskTrial, trial
from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, size_text, write_atomic
from workbench.base.secrets import redact
from workbench.base.text import shorten
from workbench.evals.documents import write_json
from workbench.evals.tasks.contents import files_in
from workbench.evals.tasks.eval_set import TaskEval
from workbench.evals.tasks.versions import Side
from workbench.skills.parse import parse_skill

MAX_OUTPUTS = 200 * MIB
STEP_LIMIT = 4000
INSTRUCTIONS = (
    "Nobody can answer questions during this task, so make sensible assumptions and finish it. "
    "Save any files that you produce in the working directory. "
    "Skip any step that runs `wb context` or `wb archive`: this run is not recorded, and any notes for it follow."
)


class Trials(NamedTuple):
    """How the tasks are run. `model` is by default the client's own."""

    runs_per_query: int = 3
    timeout: float = 600
    allowed_tools: Sequence[str] = ()
    model: str | None = None


def keep_inputs(task: TaskEval, inputs: Path) -> None:
    """Copy the task's input files to `inputs`, from where every trial and the grader get the same ones."""
    for name, source in task.files.items():
        if source.is_dir():
            _copy(files_in(source.resolve()), inputs / name)
        else:
            _copy({name: source}, inputs)


def execute(task: TaskEval, side: Side, name: str, trials: Trials, settings: dict[str, Any], folder: Path) -> None:
    """Fill `folder` with outputs, transcript, timing and metrics. A failure raises, and keeps the transcript."""
    inputs = folder.parent.parent / "inputs"
    with trial([Installed(side.skill, name)] if side.skill else [], settings, trials.model) as fresh:
        _copy(files_in(inputs), fresh.project)
        agent = TaskTrial(fresh, name if side.skill else "", fork=bool(side.skill and parse_skill(side.skill).fork))
        instructions = f"{INSTRUCTIONS}\n\n{side.lessons.get(task.prompt, '')}"
        # A skill may call wb itself, which must then neither serve the real lessons nor archive a trial.
        own = {"WB_HOME": str(fresh.project.with_name("wb")), "WB_LIBRARY": str(fresh.library)}
        try:
            answer = agent.run(_request(task, name), instructions, own, trials.timeout)
        finally:
            transcript = "\n".join(_step(title, text) for title, text in agent.steps())
            write_atomic(folder / "transcript.md", _saveable(transcript), durable=False)
        _collect(fresh.project, files_in(inputs), answer, folder / "outputs")
    write_json(folder / "metrics.json", agent.metrics())
    write_json(folder / "timing.json", agent.timing())


def _request(task: TaskEval, name: str) -> str:
    prompt = re.sub(rf"^/{re.escape(name)}\s+", "", task.prompt)
    return prompt + (f"\n\nInput files: {json.dumps(list(task.files), ensure_ascii=False)}" if task.files else "")


def _step(title: str, text: str) -> str:
    """Indented, so that no text in it can pass for another step."""
    return f"## {title}\n\n" + "".join(f"    {line}\n" for line in shorten(text, STEP_LIMIT).splitlines())


def _collect(project: Path, inputs: dict[str, Path], answer: str, outputs: Path) -> None:
    """Every file that the agent made or changed, and its last message."""
    made = {
        name: path
        for name, path in files_in(project).items()
        if name not in inputs or not filecmp.cmp(path, inputs[name], shallow=False)
    }
    if sum(path.stat().st_size for path in made.values()) > MAX_OUTPUTS:
        raise WorkbenchError(f"the trial's files are over the limit of {size_text(MAX_OUTPUTS)}; use a smaller task")
    _copy(made, outputs)
    reply = outputs / "answer.md"
    while reply.exists():
        reply = reply.with_name("_" + reply.name)
    write_atomic(reply, _saveable(answer), durable=False)


def _copy(files: dict[str, Path], folder: Path) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
        os.chmod(folder / name, source.stat().st_mode & 0o777 | 0o600)


def _saveable(text: str) -> bytes:
    return redact(text).encode("utf-8", "replace")
