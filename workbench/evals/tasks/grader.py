"""Grading one run. The grader is not told which side it is on, and code does the counting."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.base.errors import ModelError
from workbench.base.files import FileFault, read_text
from workbench.base.secrets import redact
from workbench.base.text import fold
from workbench.evals.documents import fields, text_of, write_json
from workbench.evals.tasks.contents import MAX_FILE, excerpt, files_in, for_judging
from workbench.evals.tasks.eval_set import TaskEval
from workbench.evals.tasks.grades import Grades, Verdict
from workbench.evals.tasks.roles import TEXT, array, consult, record
from workbench.evals.tasks.workspace import Eval, clear_failure, record_failure, transcript_of
from workbench.models import BadReply, Model

OUTPUT_BUDGET, INPUT_BUDGET, TRANSCRIPT_BUDGET = 120_000, 40_000, 40_000
# Evidence comes before the verdict, so that the model finds it before it decides.
VERDICT = record(text=TEXT, evidence=TEXT, passed={"anyOf": [{"type": "boolean"}, {"type": "null"}]})
SCHEMA = record(expectations=array(VERDICT), eval_feedback=record(suggestions=array(record(reason=TEXT))))


def grade(model: Model, task: TaskEval | Eval, inputs: Path, run: Path) -> str:
    """Write the run's grading.json. If the grader fails, that is recorded instead, and the error returned."""
    material = {
        "prompt": task.prompt,
        "expected_output": task.expected_output,
        "expectations": task.expectations,
        "inputs": for_judging(files_in(inputs), INPUT_BUDGET),
        "outputs": for_judging(files_in(run / "outputs"), OUTPUT_BUDGET),
        "transcript": _transcript(run),
    }
    try:
        document = consult(model, "grader", material, SCHEMA, lambda reply: _grading(reply, task.expectations))
    except ModelError as error:
        return record_failure(run, "grading", f"the grader failed: {error}")
    write_json(run / "grading.json", document)
    clear_failure(run)
    return ""


def checked_verdicts(listed: Any, expectations: tuple[str, ...]) -> list[Verdict]:
    """One verdict with evidence for each expectation, in their order and their words. Else raises BadReply."""
    if not isinstance(listed, list) or len(listed) != len(expectations):
        raise BadReply(f"it must give exactly {len(expectations)} verdicts, one for each expectation, in order")
    items = [fields(item) for item in listed]
    asked = [fold(redact(text)) for text in expectations]
    given = [fold(text_of(item.get("text"))) for item in items]
    if sorted(given) == sorted(asked) and given != asked:
        waiting = list(zip(given, items, strict=True))
        items = [waiting.pop([text for text, _ in waiting].index(wanted))[1] for wanted in asked]
    elif any(text != wanted and text in asked for text, wanted in zip(given, asked, strict=True)):
        raise BadReply("its verdicts repeat or skip an expectation; copy each one's text, in order")
    for number, item in enumerate(items, 1):
        if not isinstance(item.get("passed", ""), bool | None) or not text_of(item.get("evidence")):
            raise BadReply(f"verdict {number} needs `evidence`, and `passed` as true, false or null")
    return [Verdict(text, it["passed"], text_of(it["evidence"])) for text, it in zip(expectations, items, strict=True)]


def _grading(reply: Any, expectations: tuple[str, ...]) -> dict[str, Any]:
    grades = Grades.counted(checked_verdicts(fields(reply).get("expectations"), expectations))
    feedback = fields(fields(reply).get("eval_feedback"))
    return {"expectations": grades.listed(), "summary": grades.summary(), "eval_feedback": feedback}


def _transcript(run: Path) -> str:
    with suppress(FileFault):
        if path := transcript_of(run):
            return excerpt(read_text(path, MAX_FILE), TRANSCRIPT_BUDGET)
    return ""
