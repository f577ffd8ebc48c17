"""What the averages hide, found by counting: failed runs, refused tools, and expectations that say little or much."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from workbench.base.text import clip, is_chinese
from workbench.evals.tasks.workspace import Eval, Iteration, TrialResult

MOST_OF_A_KIND = 5
_ENGLISH = {
    "error": "{n} of {total} runs failed, which is neither a pass nor a fail: {what}",
    "untimed": "A run's time and tokens are left out. {what}",
    "ungraded": "{n} of {total} runs have no grades, and are not in the pass rate.",
    "denied": "{n} of {total} runs were refused a tool ({what}); --allowed-tools permits one.",
    "unpaired": "{eval} was graded on one side only, so it is not in the gain.",
    "uneven": "{eval}: its runs were not all judged on the same number of expectations.",
    "undecided": "{eval}: “{what}” could not always be judged, and is left out where it was not.",
    "lost": "{eval}: “{what}” passes less often with the candidate ({candidate} against {baseline}).",
    "never": "{eval}: “{what}” never passes on either side.",
    "flaky": "{eval}: “{what}” passes in only {candidate} runs of the candidate.",
    "always": "{eval}: “{what}” always passes on both sides, so it shows no difference.",
    "more": "… and {n} more like the last.",
}
_CHINESE = {
    "error": "{total} 次运行中有 {n} 次出错，既不算通过也不算未通过：{what}",
    "untimed": "有一次运行的耗时和 token 未计入。{what}",
    "ungraded": "{total} 次运行中有 {n} 次没有评分，未计入通过率。",
    "denied": "{total} 次运行中有 {n} 次被拒绝使用工具（{what}）；可用 --allowed-tools 允许。",
    "unpaired": "{eval} 只有一方有评分，未计入增益。",
    "uneven": "{eval}：各次运行参与评判的断言数量不一致。",
    "undecided": "{eval}：“{what}” 有时无法判定，这些情况未计入。",
    "lost": "{eval}：“{what}” 在候选版本中通过得更少（{candidate} 对 {baseline}）。",
    "never": "{eval}：“{what}” 双方都从未通过。",
    "flaky": "{eval}：“{what}” 在候选版本中只通过了 {candidate} 次。",
    "always": "{eval}：“{what}” 双方总是通过，看不出差别。",
    "more": "……另有 {n} 条同类情况。",
}
Observed = tuple[str, dict[str, Any]]


def observations(iteration: Iteration, candidate: str, baseline: str | None) -> list[str]:
    """The most serious kinds first, in the language of the prompts."""
    words = _CHINESE if is_chinese(" ".join(task.prompt for task in iteration.evals)) else _ENGLISH
    observed = list(_of_trials([trial for trial in iteration.runs if trial.configuration in (candidate, baseline)]))
    for task in iteration.evals:
        observed += [(kind, facts | {"eval": task.name}) for kind, facts in _of_eval(task, candidate, baseline)]
    lines = []
    for kind, sentence in words.items():
        alike = [sentence.format_map(facts) for found, facts in observed if found == kind]
        lines += alike[:MOST_OF_A_KIND]
        lines += [words["more"].format(n=len(alike) - MOST_OF_A_KIND)] if len(alike) > MOST_OF_A_KIND else []
    return lines


def _of_trials(trials: list[TrialResult]) -> Iterator[Observed]:
    for error, number in Counter(trial.error for trial in trials if trial.error).most_common():
        yield "error", {"n": number, "total": len(trials), "what": error}
    yield from (("untimed", {"what": trial.timing_fault}) for trial in trials if trial.timing_fault)
    if ungraded := sum(trial.status == "ungraded" for trial in trials):
        yield "ungraded", {"n": ungraded, "total": len(trials)}
    if denied := [trial.denied for trial in trials if trial.denied]:
        tools = Counter(tool for tools in denied for tool in tools).most_common(3)
        yield "denied", {"n": len(denied), "total": len(trials), "what": ", ".join(clip(tool, 60) for tool, _ in tools)}


def _of_eval(task: Eval, candidate: str, baseline: str | None) -> Iterator[Observed]:
    ours, theirs = _outcomes(task.runs_of(candidate)), _outcomes(task.runs_of(baseline))
    totals = [
        {trial.grades.total for trial in task.runs_of(side) if trial.grades} - {0} for side in (candidate, baseline)
    ]
    if baseline and bool(totals[0]) != bool(totals[1]):
        yield "unpaired", {}
    if len(totals[0] | totals[1]) > 1:
        yield "uneven", {}
    for text in ours | theirs:
        one, other = ours.get(text, []), theirs.get(text, [])
        if kind := _pattern(one, other):
            tallies = [f"{side.count(True)}/{len(side)}" for side in (one, other)]
            yield kind, {"what": clip(text, 120), "candidate": tallies[0], "baseline": tallies[1]}


def _outcomes(trials: list[TrialResult]) -> dict[str, list[bool | None]]:
    outcomes: dict[str, list[bool | None]] = {}
    for verdict in (verdict for trial in trials if trial.grades for verdict in trial.grades.expectations):
        outcomes.setdefault(verdict.text, []).append(verdict.passed)
    return outcomes


def _pattern(ours: list[bool | None], theirs: list[bool | None]) -> str:
    if None in ours + theirs:
        return "undecided"
    if ours.count(True) * len(theirs) < theirs.count(True) * len(ours):
        return "lost"
    if len(set(ours)) > 1:
        return "flaky"
    if ours and theirs and len(set(ours + theirs)) == 1:
        return "always" if ours[0] else "never"
    return ""
