"""grading.json. The pass rate is always counted from the verdicts, whatever the file's summary claims."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import model_validator

from workbench.base.files import FileFault
from workbench.base.text import fold
from workbench.evals.documents import Amount, Document, Text, as_list, fields, named, text_of, texts_of

_VERDICTS = dict.fromkeys(("true", "pass", "passed", "yes", "1", "是", "通过"), True) | dict.fromkeys(
    ("false", "fail", "failed", "no", "0", "否", "未通过", "不通过"), False
)


class Grade(NamedTuple):
    """`passed` is None where the grader could not tell."""

    text: str
    passed: bool | None
    evidence: str


class Grades(NamedTuple):
    """`total` leaves out the expectations that could not be judged."""

    expectations: tuple[Grade, ...]
    passed: int
    total: int

    @classmethod
    def counted(cls, verdicts: list[Grade]) -> "Grades":
        decided = [verdict.passed for verdict in verdicts if verdict.passed is not None]
        return cls(tuple(verdicts), sum(decided), len(decided))

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.total if self.total else None

    def summary(self) -> dict[str, Any]:
        rate = self.pass_rate and round(self.pass_rate, 4)
        return {"passed": self.passed, "failed": self.total - self.passed, "total": self.total, "pass_rate": rate}

    def listed(self) -> list[dict[str, Any]]:
        return [verdict._asdict() for verdict in self.expectations]


class _WrittenGrade(Document):
    text: Text = named("text", "assertion", "name", "description")
    evidence: Text = named("evidence", "details")
    passed: bool | None

    @model_validator(mode="before")
    @classmethod
    def _given(cls, data: Any) -> dict[str, Any]:
        """Here null is an answer, and no answer is a fault."""
        found = fields(data)
        said = next((found[key] for key in ("passed", "pass", "met") if key in found), "")
        passed = _VERDICTS.get(fold(text_of(said)))
        if passed is None and said is not None:
            raise ValueError("has no clear verdict; set its `passed` to true, false or null")
        return {key: value for key, value in found.items() if value} | {"passed": passed}


class _Counts(Document):
    passed: Amount = None
    failed: Amount = None
    total: Amount = None


class Grading(Document):
    """grading.json. Its parts are checked as they are used, so that a fault in one costs no other."""

    verdicts: Any = named("expectations", "assertion_results", "assertions", default=None)
    summary: Any = None
    timing: Any = None
    execution_metrics: Any = None
    user_notes_summary: Any = None
    eval_feedback: Any = None

    @property
    def notes(self) -> tuple[str, ...]:
        """What the agent was unsure of, and what the grader says of the eval itself."""
        unsure = [text for listed in fields(self.user_notes_summary).values() for text in texts_of(listed)]
        advice = [fields(item).get("reason", item) for item in as_list(fields(self.eval_feedback).get("suggestions"))]
        return (*unsure, *texts_of(advice))


def read_grades(document: Any, path: Path) -> Grades:
    found = {"expectations": document} if isinstance(document, list) else fields(document)
    grading = Grading.parse(found, path)
    if isinstance(grading.verdicts, list):
        written = [_WrittenGrade.parse(one, path, f"expectation {n}") for n, one in enumerate(grading.verdicts, 1)]
        return Grades.counted([Grade(one.text, one.passed, one.evidence) for one in written])
    if grading.verdicts is None:
        counts = _Counts.parse(grading.summary, path)
        total = counts.total if counts.failed is None else (counts.passed or 0) + counts.failed
        if counts.passed is not None and total is not None:
            if counts.passed <= total:
                return Grades((), int(counts.passed), int(total))
        elif [] in (found.get("expectations"), found.get("assertion_results")):
            return Grades((), 0, 0)
    raise FileFault(path, "has no verdicts; list them under `expectations`, each with `text`, `passed` and `evidence`")
