"""Grading one run. The grader is not told which side it is on, and code does the counting."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.base.errors import ModelError
from workbench.base.files import FileFault, read_text
from workbench.base.secrets import redact
from workbench.base.text import fold
from workbench.evals.documents import write_json
from workbench.evals.replies import GivenVerdict, GraderReply
from workbench.evals.tasks.contents import MAX_FILE, excerpt, files_in, for_judging
from workbench.evals.tasks.eval_set import TaskEval
from workbench.evals.tasks.grades import Grade, Grades
from workbench.evals.tasks.roles import consult
from workbench.evals.tasks.workspace import Eval, clear_failure, record_failure, transcript_of
from workbench.models import BadReply, Model

OUTPUT_BUDGET, INPUT_BUDGET, TRANSCRIPT_BUDGET = 120_000, 40_000, 40_000


def grade(model: Model, task: TaskEval | Eval, inputs: Path, folder: Path) -> str:
    """Write the run's grading.json. If the grader fails, that is recorded instead, and the error returned."""
    material = {
        "prompt": task.prompt,
        "expected_output": task.expected_output,
        "expectations": task.expectations,
        "inputs": for_judging(files_in(inputs), INPUT_BUDGET),
        "outputs": for_judging(files_in(folder / "outputs"), OUTPUT_BUDGET),
        "transcript": _transcript(folder),
    }
    try:
        document = consult(model, "grader", material, GraderReply, lambda reply: _grading(reply, task.expectations))
    except ModelError as error:
        return record_failure(folder, "grading", f"the grader failed: {error}")
    write_json(folder / "grading.json", document)
    clear_failure(folder)
    return ""


def checked_verdicts(given: list[GivenVerdict], expectations: tuple[str, ...]) -> list[Grade]:
    """One verdict for each expectation, in their order and their words. Else raises BadReply."""
    if len(given) != len(expectations):
        raise BadReply(f"it must give exactly {len(expectations)} verdicts, one for each expectation, in order")
    asked, answered = [fold(redact(text)) for text in expectations], [fold(one.text) for one in given]
    if sorted(answered) == sorted(asked):
        waiting = list(given)
        given = [waiting.pop([fold(one.text) for one in waiting].index(wanted)) for wanted in asked]
    elif any(text != wanted and text in asked for text, wanted in zip(answered, asked, strict=True)):
        raise BadReply("its verdicts repeat or skip an expectation; copy each one's text, in order")
    return [Grade(text, one.passed, one.evidence) for text, one in zip(expectations, given, strict=True)]


def _grading(reply: GraderReply, expectations: tuple[str, ...]) -> dict[str, Any]:
    grades = Grades.counted(checked_verdicts(reply.expectations, expectations))
    feedback = reply.eval_feedback.model_dump(exclude_unset=True)
    return {"expectations": grades.listed(), "summary": grades.summary(), "eval_feedback": feedback}


def _transcript(folder: Path) -> str:
    with suppress(FileFault):
        if path := transcript_of(folder):
            return excerpt(read_text(path, MAX_FILE), TRANSCRIPT_BUDGET)
    return ""
