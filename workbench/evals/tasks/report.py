"""A benchmark or a comparison in words and rows, for the terminal and for benchmark.md."""

import re
from typing import Any

from workbench.base.text import count, one_line

_ROWS = (
    ("Pass rate", "pass_rate", "{:{}.1%}"),
    ("Time", "time_seconds", "{:{}.1f} s"),
    ("Tokens", "tokens", "{:{},.0f}"),
)
_UNKNOWN = "n/a"


def summary_rows(document: dict[str, Any]) -> list[list[str]]:
    """The header, then each figure as mean ± standard deviation, with the paired difference."""
    metadata = document["metadata"]
    sides = [name for name in (metadata["candidate"], metadata["baseline"]) if name]
    summaries = [document["run_summary"][name] for name in sides]
    rows = [["", *sides, "Difference (95% interval)"]]
    for label, metric, form in _ROWS:
        spreads = [_spread(summary[metric], form) for summary in summaries]
        rows.append([label, *spreads, _difference(document["paired"][metric], form)])
    rows.append(["Runs", *map(_runs, summaries), f"over {count(document['paired']['pass_rate']['evals'], 'eval')}"])
    return rows if metadata["baseline"] else [row[:-1] for row in rows]


def conclusion(document: dict[str, Any]) -> str:
    sentences = [_outcome(document)]
    interval = document["paired"]["pass_rate"]["interval"]
    if interval and interval[0] == interval[1]:
        sentences.append("The interval has no width as all evals agree; that does not make it certain.")
    if document["metadata"]["baseline"] and not document["complete"]:
        sentences.append("Not every eval was judged alike on both sides.")
    return " ".join(sentences)


def _outcome(document: dict[str, Any]) -> str:
    candidate, baseline = document["metadata"]["candidate"], document["metadata"]["baseline"]
    if not baseline:
        return f"Only {candidate} was run, so there is no gain to report."
    gain = document["paired"]["pass_rate"]["mean"]
    size = f"{abs(gain) * 100:.1f} points"
    if document["verdict"] != "unclear":
        return f"{candidate} is {document['verdict']} than {baseline}, by {size} of pass rate."
    if not gain:
        return f"{candidate} and {baseline} scored the same."
    side = "above" if gain > 0 else "below"
    return f"{candidate} scored {size} {side} {baseline}, which could be chance; more evals would tell."


def markdown(document: dict[str, Any]) -> str:
    header, *rows = summary_rows(document)
    lines = [f"# Benchmark of {_literal(document['metadata']['skill_name'])}", "", _literal(conclusion(document)), ""]
    lines += ["| " + " | ".join(map(_literal, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
    for title, key in (("Observations", "observations"), ("Analyst's notes", "notes")):
        lines += ["", f"## {title}", "", *(f"- {_literal(note)}" for note in document[key])] if document[key] else []
    return "\n".join(lines) + "\n"


def comparison_line(comparison: dict[str, Any]) -> str:
    name = f"{comparison['eval_name']}: " if comparison["eval_name"] else ""
    if comparison["error"]:
        return f"{name}not judged. {comparison['error']}"
    winner = comparison["winner"]
    outcome = "a tie" if winner == "TIE" else f"{comparison['sides'][winner]} wins"
    return f"{name}{outcome}. {comparison['reasoning']}"


def comparison_tally(result: dict[str, Any]) -> str:
    won = f"{result['candidate']} won {result['wins']}, {result['baseline']} won {result['losses']}"
    return f"{won}, {result['ties']} tied" + (f", {result['errors']} not judged." if result["errors"] else ".")


def _spread(figures: dict[str, Any], form: str) -> str:
    if not figures["n"]:
        return _UNKNOWN
    return form.format(figures["mean"], "") + (f" ± {form.format(figures['stddev'], '')}" if figures["n"] > 1 else "")


def _difference(paired: dict[str, Any], form: str) -> str:
    if paired["mean"] is None:
        return _UNKNOWN
    ends = " to ".join(form.format(end, "+z") for end in paired["interval"] or ())
    return form.format(paired["mean"], "+z") + (f" ({ends})" if ends else "")


def _runs(summary: dict[str, Any]) -> str:
    others = [f"{summary['ungraded']} ungraded"] * bool(summary["ungraded"])
    return ", ".join(
        [f"{summary['graded']} graded", *others, *[count(summary["errors"], "error")] * bool(summary["errors"])]
    )


def _literal(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|#~&]|(?<!\w)_", r"\\\g<0>", one_line(text))
