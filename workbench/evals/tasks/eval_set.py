"""A skill's task evals, read from evals/evals.json. Every fault is found before any trial is paid for."""

import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from workbench.agents.trials import CONFIGURATION
from workbench.base.files import FileFault, is_inside
from workbench.base.text import slug
from workbench.evals.documents import Document, Text, Texts, as_list, fields, named, read_json, text_of, texts_of

MAX_EVALS = 1000


class TaskEval(NamedTuple):
    """`files` gives each input's source by the relative path that it has in a trial."""

    id: int | str
    name: str
    prompt: str
    expected_output: str
    expectations: tuple[str, ...]
    files: dict[str, Path]

    @property
    def folder(self) -> str:
        return f"eval-{slug(str(self.id), 60)}"


class _Statement(Document):
    text: Text = named("text", "description", "assertion")


class EvalMetadata(Document):
    """An eval as a workspace records it, in eval_metadata.json."""

    id: Any = named("eval_id", "id", default=None)
    name: Text = named("eval_name", "name")
    prompt: Text = ""
    expected_output: Text = ""
    expectations: Any = None
    assertions: Any = None

    @property
    def statements(self) -> tuple[str, ...]:
        """What is to be graded: the statements under either of their names, or else the expected output.

        An object without a sentence, such as {"type": "contains", "value": "42"}, goes to the grader as it is.
        """
        listed = [*as_list(self.expectations), *as_list(self.assertions)]
        texts = texts_of([_Statement.model_validate(item).text or item for item in listed])
        return tuple(dict.fromkeys(texts or texts_of(self.expected_output)))


class _EvalEntry(EvalMetadata):
    """An eval as its author writes it, in evals.json."""

    id: Any = named("id", "eval_id", default=None)
    name: Text = named("name", "eval_name")
    prompt: Any = named("prompt", "query")
    files: Texts = ()

    @model_validator(mode="after")
    def _has_prompt(self) -> Self:
        if not isinstance(self.prompt, str) or not self.prompt.strip():
            raise ValueError("has no `prompt`; give it the request that a user would make")
        return self


def default_path(skill: Path) -> Path:
    return skill / "evals" / "evals.json"


def read_eval_set(path: Path, skill: Path) -> list[TaskEval]:
    """The evals in `path`, none if it is missing. Input files are looked for in `skill`, then beside `path`."""
    document = read_json(path)
    if document is None:
        return []
    entries = document if isinstance(document, list) else fields(document).get("evals")
    if not isinstance(entries, list):
        raise FileFault(path, 'has no list of evals; write {"evals": [{"prompt": "…", "expectations": ["…"]}]}')
    if len(entries) > MAX_EVALS:
        raise FileFault(path, f"is over the limit of {MAX_EVALS:,} evals; split it")
    evals = [_task(fields(entry), number, path, skill) for number, entry in enumerate(entries, 1)]
    uses = Counter(task.folder for task in evals)
    if twice := [task.id for task in evals if uses[task.folder] > 1]:
        raise FileFault(path, f"has several evals with the id {twice[0]!r}; give each its own")
    return evals


def eval_id(value: Any) -> int | str:
    text = text_of(value).removesuffix(".0" if isinstance(value, float) else "")
    return int(text) if text.isdecimal() and len(text) < 16 else text


def _task(found: dict[str, Any], number: int, path: Path, skill: Path) -> TaskEval:
    if "should_trigger" in found and "prompt" not in found:
        raise FileFault(path, "is a trigger set, not task evals; pass it to `wb eval triggers`")
    entry = _EvalEntry.parse(found, path, f"eval number {number}")
    identity = eval_id(entry.id) if text_of(entry.id) else number
    inputs = _inputs(entry.files, path, skill)
    return TaskEval(identity, entry.name, text_of(entry.prompt), entry.expected_output, entry.statements, inputs)


def _inputs(names: tuple[str, ...], path: Path, skill: Path) -> dict[str, Path]:
    """An eval set may come with someone else's skill, so it cannot send for a file from elsewhere."""
    inputs = {}
    for name in names:
        bases = (skill.absolute(), path.parent.absolute())
        sources = [(base, Path(os.path.normpath(base / name.replace("\\", "/")))) for base in bases]
        existing = [(base, source) for base, source in sources if os.path.exists(source)]
        if not existing:
            raise FileFault(path, f"names the input {name!r}, which is not in {skill} or {path.parent}; add it there")
        allowed = [(base, source) for base, source in existing if base in source.parents and is_inside(source, base)]
        if not allowed:
            raise FileFault(path, f"names the input {name!r}, which lies outside the skill; copy it to evals/files/")
        base, source = allowed[0]
        if CONFIGURATION in (part.lower() for part in source.relative_to(base).parts):
            raise FileFault(path, f"names the input {name!r}, which would configure the agent; move it elsewhere")
        if is_inside(path, source):
            raise FileFault(path, f"names the input {name!r}, which holds the evals themselves; name the files in it")
        inputs[source.relative_to(base).as_posix()] = source
    return inputs
