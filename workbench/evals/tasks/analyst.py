"""The analyst's notes: a model reads the finished benchmark and says what lies behind the figures."""

from typing import Any

from workbench.base.text import clip, one_line
from workbench.evals.documents import write_json
from workbench.evals.replies import AnalystReply
from workbench.evals.tasks.benchmark import Benchmark
from workbench.evals.tasks.roles import consult
from workbench.evals.tasks.workspace import Eval, Iteration
from workbench.models import Model

EVALS_SHOWN = 30


def analyze(model: Model, iteration: Iteration, benchmark: Benchmark) -> None:
    """Write notes.json. Of many evals, the model sees in full those where the candidate gained least."""
    document = benchmark.document
    gains = [row["gain"] or 0 for row in document["evals"]]
    shown = sorted(zip(gains, iteration.evals, strict=True), key=lambda pair: pair[0])[:EVALS_SHOWN]
    material = {key: document[key] for key in ("run_summary", "paired", "verdict", "observations")}
    material |= {"candidate": benchmark.candidate, "baseline": benchmark.baseline}
    material |= {"evals": [_described(task) for _, task in shown]}
    notes = consult(
        model, "analyzer", material, AnalystReply, lambda reply: [one_line(note) for note in reply.notes if note]
    )
    write_json(iteration.path / "notes.json", {"notes": notes, "analyzer_model": model.name})


def _described(task: Eval) -> dict[str, Any]:
    """The runs' figures, and for each side one piece of evidence for each way that an expectation failed."""
    failures = {
        (trial.configuration, verdict.text): verdict.evidence
        for trial in task.runs
        for verdict in (trial.grades.expectations if trial.grades else ())
        if not verdict.passed
    }
    return {
        "name": task.name,
        "prompt": clip(task.prompt, 600),
        "runs": [
            f"{trial.configuration}: pass rate {trial.pass_rate}, {trial.seconds} s, {trial.tokens} tokens"
            for trial in task.runs
        ],
        "not_passed": [f"{side}: {clip(text, 200)} ({clip(why, 300)})" for (side, text), why in failures.items()][:20],
        "graders_notes": list(dict.fromkeys(clip(note, 300) for trial in task.runs for note in trial.notes))[:5],
    }
