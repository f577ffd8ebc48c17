"""Blind comparison. The judge sees two sets of files and no names, once in each order.

Models favour whichever output comes first, or last. So a side wins only if it wins both times; all else is a tie.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from workbench.base.callbacks import get_approval
from workbench.base.errors import ModelError, UsageError, WorkbenchError
from workbench.base.files import StrPath, absolute
from workbench.base.text import is_chinese
from workbench.evals.documents import write_json
from workbench.evals.pool import run_all
from workbench.evals.replies import Assessment, ComparatorReply
from workbench.evals.tasks.benchmark import choose_sides
from workbench.evals.tasks.contents import files_in, for_judging
from workbench.evals.tasks.eval_set import EvalMetadata
from workbench.evals.tasks.grader import INPUT_BUDGET, checked_verdicts
from workbench.evals.tasks.grades import Grade, Grades
from workbench.evals.tasks.roles import Judging, consult
from workbench.evals.tasks.versions import find_workspace
from workbench.evals.tasks.workspace import BASELINES, CANDIDATES, Eval, read_iteration
from workbench.index import Index
from workbench.models import Model

OUTPUT_BUDGET = 80_000
_SWAPPED = {"A": "B", "B": "A", "TIE": "TIE"}
_SPLIT = (
    "The verdict changed when the order did, so neither is clearly better.",
    "交换顺序后结论不同，因此没有明显更好的一方。",
)
_TELLING_NAMES = re.compile("|".join(name for name in CANDIDATES + BASELINES if "_" in name))


class Pair(NamedTuple):
    """`names` and `outputs` are A's, then B's. `outputs` is empty if a side has none. `folder` is the eval's."""

    prompt: str
    expectations: tuple[str, ...]
    names: tuple[str, str]
    outputs: tuple[Path, ...]
    eval_name: str = ""
    folder: Path | None = None


class Comparisons(NamedTuple):
    """`wins` and `losses` are the candidate's, which is A. Each of `comparisons` is a comparison.json."""

    candidate: str
    baseline: str
    wins: int
    losses: int
    ties: int
    errors: int
    comparisons: list[dict[str, Any]]


class Judgement(NamedTuple):
    """All is in the pair's own terms but `reasoning`, which uses the letters as the judge saw them."""

    winner: str
    reasoning: str
    sides: list[Assessment]
    verdicts: list[list[Grade]]


def compare(
    index: Index,
    first: StrPath,
    second: StrPath | None,
    task: str,
    expectations: Sequence[str],
    candidate: str | None,
    baseline: str | None,
    judging: Judging,
) -> Comparisons:
    """The two outputs named; or, if `first` is alone, the pairs of that workspace.

    A pair that cannot be judged has an `error` and no winner. If none can be, that error is raised.
    """
    if second is None:
        if task or expectations:
            raise UsageError("--task and --expect go with two outputs; a workspace has its own")
        pairs = _pairs_in(find_workspace(index, first), candidate, baseline)
    elif candidate or baseline:
        raise UsageError("--candidate and --baseline go with a workspace, not with two outputs")
    else:
        pairs = [_pair_of(absolute(first, index.cwd), absolute(second, index.cwd), task, expectations)]
    model = judging.judge(index.settings)
    get_approval(judging.approve, 2 * sum(bool(pair.outputs and pair.prompt) for pair in pairs))
    found = run_all(lambda pair: _compare(pair, model), pairs, judging.workers, judging.progress)
    tally = Counter(comparison["winner"] for comparison in found)
    if tally[None] == len(found):
        raise WorkbenchError(f"nothing could be compared: {found[0]['error']}")
    return Comparisons(*pairs[0].names, tally["A"], tally["B"], tally["TIE"], tally[None], found)


def _pairs_in(workspace: Path, candidate: str | None, baseline: str | None) -> list[Pair]:
    """For each eval, the first run with outputs on each side."""
    iteration = read_iteration(workspace)
    sides = choose_sides(iteration, candidate, baseline)
    if not sides.baseline:
        raise WorkbenchError(f"{iteration.path}: has runs of {sides.candidate} alone; a comparison needs two sides")
    return [_pair_in(task, (sides.candidate, sides.baseline)) for task in iteration.evals]


def _pair_of(first: Path, second: Path, task: str, expectations: Sequence[str]) -> Pair:
    """Two files or folders. One that lies in a workspace brings its eval's prompt and expectations."""
    outputs = tuple(path / "outputs" if (path / "outputs").is_dir() else path for path in (first, second))
    if missing := [path for path in outputs if not path.exists()]:
        raise WorkbenchError(f"{missing[0]}: no such file or folder")
    if not any(path.is_file() or files_in(path) for path in outputs):
        raise WorkbenchError(f"{first} and {second} are both empty; there is nothing to compare")
    places = [folder / "eval_metadata.json" for folder in outputs[0].parents[:4]]
    path = next((place for place in places if place.is_file()), None)
    known = EvalMetadata.read(path) if path else EvalMetadata()
    if not (prompt := task.strip() or known.prompt):
        raise UsageError("say with --task what the two outputs were asked to do")
    listed = (EvalMetadata(expectations=list(expectations)) if expectations else known).statements
    return Pair(prompt, listed, (str(first), str(second)), outputs)


def _pair_in(task: Eval, names: tuple[str, str]) -> Pair:
    finished = [
        [trial.path / "outputs" for trial in task.runs_of(name) if trial.failed_at != "trial"] for name in names
    ]
    found = [next((folder for folder in folders if folder.is_dir()), None) for folders in finished]
    outputs = tuple(filter(None, found)) if all(found) else ()
    return Pair(task.prompt, task.expectations, names, outputs, task.name, task.path)


def _compare(pair: Pair, model: Model) -> dict[str, Any]:
    about = {"eval_name": pair.eval_name, "sides": dict(zip("AB", pair.names, strict=True))}
    if not (pair.outputs and pair.prompt):
        fault = "a side has no outputs; run it again" if pair.prompt else "has no prompt; put it in eval_metadata.json"
        return about | {"winner": None, "error": f"{pair.folder}: {fault}"}
    shown = [_blinded(output) for output in pair.outputs]
    try:
        orders = [_judge(pair, shown, swapped, model) for swapped in (False, True)]
    except ModelError as error:
        return about | {"winner": None, "error": str(error)}
    document = about | _joined(*orders) | {"outputs": dict(zip("AB", map(str, pair.outputs), strict=True))}
    if pair.folder:
        write_json(pair.folder / "comparison.json", document)
    return document


def _blinded(output: Path) -> list[dict[str, Any]]:
    """A lone file's name, or a path quoted in an output, could tell which side is the new one."""
    files = {"output" + output.suffix: output} if output.is_file() else files_in(output)
    return [
        {key: _TELLING_NAMES.sub("run", value) if isinstance(value, str) else value for key, value in entry.items()}
        for entry in for_judging(files, OUTPUT_BUDGET)
    ]


def _judge(pair: Pair, shown: list[list[dict[str, Any]]], swapped: bool, model: Model) -> Judgement:
    inputs = for_judging(files_in(pair.folder / "inputs"), INPUT_BUDGET) if pair.folder else []
    material = {"prompt": pair.prompt, "expectations": pair.expectations, "inputs": inputs}
    material |= {"A": shown[swapped], "B": shown[not swapped]}

    def check(reply: ComparatorReply) -> Judgement:
        sides = [reply.b, reply.a] if swapped else [reply.a, reply.b]
        verdicts = [checked_verdicts(side.expectations, pair.expectations) for side in sides]
        return Judgement(_SWAPPED[reply.winner] if swapped else reply.winner, reply.reasoning, sides, verdicts)

    return consult(model, "comparator", material, ComparatorReply, check)


def _joined(straight: Judgement, swapped: Judgement) -> dict[str, Any]:
    """Scores are the mean of both orders. Words are those of the first, in which A is A."""
    consistent = straight.winner == swapped.winner
    sides = dict(zip("AB", zip(straight.sides, swapped.sides, strict=True), strict=True))
    rubric = {letter: _rubric(both) for letter, both in sides.items()}
    return {
        "winner": straight.winner if consistent else "TIE",
        "reasoning": straight.reasoning if consistent else _SPLIT[is_chinese(straight.reasoning)],
        "consistent": consistent,
        "orders": [
            {"shown_first": first, "winner": order.winner, "reasoning": order.reasoning}
            for first, order in (("A", straight), ("B", swapped))
        ],
        "rubric": rubric,
        "output_quality": {
            letter: {"score": rubric[letter]["overall_score"], "strengths": one.strengths, "weaknesses": one.weaknesses}
            for letter, (one, _) in sides.items()
        },
        "expectation_results": dict(zip("AB", map(_agreed, straight.verdicts, swapped.verdicts), strict=True)),
        "error": None,
    }


def _rubric(both: Sequence[Assessment]) -> dict[str, Any]:
    one, other = (side.model_dump(include={"content", "structure"}) for side in both)
    parts = {part: {name: fmean([score, other[part][name]]) for name, score in one[part].items()} for part in one}
    means = {f"{part}_score": fmean(scores.values()) for part, scores in parts.items()}
    return parts | {name: round(mean, 2) for name, mean in (means | {"overall_score": sum(means.values())}).items()}


def _agreed(one: list[Grade], other: list[Grade]) -> dict[str, Any]:
    """An expectation on which the two orders differ is undecided."""
    both = zip(one, other, strict=True)
    grades = Grades.counted([a if a.passed == b.passed else a._replace(passed=None) for a, b in both])
    return grades.summary() | {"details": grades.listed()}
