"""grading.json. The pass rate is always counted from the verdicts, whatever the file's summary claims."""

from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.files import FileFault
from workbench.base.text import fold
from workbench.evals.documents import amount, fields, first, text_of

_VERDICTS = dict.fromkeys(("true", "pass", "passed", "yes", "1", "是", "通过"), True) | dict.fromkeys(
    ("false", "fail", "failed", "no", "0", "否", "未通过", "不通过"), False
)


class Verdict(NamedTuple):
    """`passed` is None where the grader could not tell."""

    text: str
    passed: bool | None
    evidence: str


class Grades(NamedTuple):
    """`total` leaves out the expectations that could not be judged."""

    expectations: tuple[Verdict, ...]
    passed: int
    total: int

    @classmethod
    def counted(cls, verdicts: list[Verdict]) -> "Grades":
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


def read_grades(document: Any, path: Path) -> Grades:
    found = {"expectations": document} if isinstance(document, list) else fields(document)
    listed = first(found, "expectations", "assertion_results", "assertions")
    if isinstance(listed, list):
        return Grades.counted([_verdict(fields(item), number, path) for number, item in enumerate(listed, 1)])
    passed, failed, total = (amount(fields(found.get("summary")), name, path) for name in ("passed", "failed", "total"))
    if listed is None and passed is not None and (total := total if failed is None else passed + failed) is not None:
        if passed <= total:
            return Grades((), int(passed), int(total))
    elif listed is None and [] in (found.get("expectations"), found.get("assertion_results")):
        return Grades((), 0, 0)
    raise FileFault(path, "has no verdicts; list them under `expectations`, each with `text`, `passed` and `evidence`")


def _verdict(found: dict[str, Any], number: int, path: Path) -> Verdict:
    key = next((name for name in ("passed", "pass", "met") if name in found), None)
    passed = _VERDICTS.get(fold(text_of(found[key]))) if key else None
    if not key or (passed is None and found[key] is not None):
        raise FileFault(path, f"expectation {number} has no clear verdict; set its `passed` to true, false or null")
    text = first(found, "text", "assertion", "name", "description")
    return Verdict(text_of(text), passed, text_of(first(found, "evidence", "details")))
