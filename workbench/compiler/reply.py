"""The reply to a compile prompt, and the checks that it must pass before anything is written."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from workbench.base.secrets import redact
from workbench.base.text import clip, fold, without_folders
from workbench.models import BadReply
from workbench.store.runs import Run
from workbench.store.wiki.lines import MAX_LESSON, clean_text
from workbench.store.wiki.page import Wiki

OPS = ("add", "confirm", "revise", "retire")


def _objects(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    item = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"type": "array", "items": item}


_TEXT = {"type": "string"}
SCHEMA = {
    "type": "object",
    "properties": {
        "runs": _objects(["run", "topic", "conclusion"], run=_TEXT, topic=_TEXT, conclusion=_TEXT),
        "edits": _objects(
            ["op", "run", "quote"],
            op={"type": "string", "enum": list(OPS)},
            run=_TEXT,
            quote=_TEXT,
            lesson=_TEXT,
            text=_TEXT,
            scope={"type": "string", "enum": ["project", "everywhere"]},
        ),
    },
    "required": ["runs", "edits"],
    "additionalProperties": False,
}


class Summary(NamedTuple):
    """A run's row in the index."""

    run: Run
    topic: str
    conclusion: str


class Edit(NamedTuple):
    op: str
    run: Run
    quote: str
    lesson: str = ""
    text: str = ""
    project: str = ""


class Reply(NamedTuple):
    runs: list[Summary]
    edits: list[Edit]
    offline: bool = False


def quotes(quote: str, *texts: str) -> bool:
    """Whether `quote` occurs in one of `texts`, whatever the spacing, case, emphasis or style of quotation mark."""
    wanted = _comparable(quote)
    return bool(wanted) and any(wanted in _comparable(text) for text in texts)


def _comparable(text: str) -> str:
    return re.sub(r"[\s*_`\"'“”‘’「」]+", "", fold(text).replace("&lt;", "<"))


def check_reply(data: Any, runs: Mapping[str, Run], wiki: Wiki, whole_batch: bool) -> Reply:
    """Raises BadReply with every problem at once. `runs` are the pending runs that it may speak of."""
    lists = [data.get(key, []) for key in ("runs", "edits")] if isinstance(data, dict) and data else [None]
    if not all(isinstance(items, list) and all(isinstance(item, dict) for item in items) for items in lists):
        raise BadReply('it must be an object with the lists "runs" and "edits", both of objects')
    rows, edits = ([{key: _text(value) for key, value in item.items()} for item in items or []] for items in lists)
    for item in (*rows, *edits):  # The prompt shows an id as it stands in an attribute.
        item["run"] = run if (run := item.get("run", "")) in runs else html.unescape(run)
    named = [row.get("run", "") for row in rows]
    problems = [f"run {clip(run, 80)!r} is not a pending run" for run in named if run not in runs]
    expected = runs if whole_batch else dict.fromkeys(edit.get("run", "") for edit in edits if edit.get("run") in runs)
    problems += [f'run {run} is missing from "runs"' for run in expected if run not in named]
    problems += [f"edit {n}: {fault}" for n, edit in enumerate(edits, 1) for fault in _faults(edit, runs, wiki)]
    if problems:
        raise BadReply("; ".join(problems[:10]))
    summaries = {row["run"]: Summary(runs[row["run"]], _cell(row, "topic"), _cell(row, "conclusion")) for row in rows}
    return Reply(list(summaries.values()), [_edit(edit, runs[edit["run"]]) for edit in edits])


def _faults(edit: dict[str, str], runs: Mapping[str, Run], wiki: Wiki) -> Iterator[str]:
    op, quote, name = edit.get("op"), edit.get("quote", ""), _lesson_id(edit)
    if op not in OPS:
        yield f'"op" must be one of {", ".join(OPS)}'
    if not (run := runs.get(edit.get("run", ""))):
        yield f"run {clip(edit.get('run', ''), 80)!r} is not a pending run"
        return
    if len(_comparable(quote)) < 2 or not quotes(quote, run.input, run.summary, run.errors, *sum(run.follow_ups, ())):
        yield f"the quote {clip(quote, 60)!r} does not occur in run {run.id}"
    if op in ("confirm", "revise", "retire"):
        if not (lesson := wiki.lessons.get(name)):
            yield f"unknown lesson id {clip(name, 40)!r}"
        elif lesson.project not in ("", run.project):
            yield f"lesson {name} belongs to another project than run {run.id}"
    if op in ("add", "revise") and not 0 < len(clean_text(edit.get("text", ""))) <= MAX_LESSON:
        yield f'"text" must be one sentence of at most {MAX_LESSON} characters'
    if edit.get("scope", "") not in ("", "project", "everywhere"):
        yield '"scope" must be "project", or be left out'
    elif edit.get("scope") == "project" and not run.project:
        yield f"run {run.id} belongs to no project; state the lesson without that project's details, or drop it"


def _edit(edit: dict[str, str], run: Run) -> Edit:
    project = run.project if edit.get("scope") == "project" else ""
    return Edit(edit["op"], run, edit["quote"], _lesson_id(edit), clean_text(redact(edit.get("text", ""))), project)


def _lesson_id(edit: dict[str, str]) -> str:
    return edit.get("lesson", "").lstrip("^")


def _text(value: Any) -> str:
    return "" if value is None else str(value).encode("utf-8", "replace").decode().strip()


def _cell(row: dict[str, str], key: str) -> str:
    return index_cell(row.get(key, ""))


def index_cell(text: str) -> str:
    return clip(without_folders(clip(redact(text), 1000)), 160)
