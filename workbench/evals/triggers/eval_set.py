"""A trigger set on disk: a JSON list of `query` and `should_trigger`.

The file is meant for committing, so cases that quote archived requests are kept apart from it, in a folder beside it
that git ignores: `triggers.private/cases.json` for `triggers.json`. The two are read and saved as one set.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, write_if_changed
from workbench.base.text import clip, fold
from workbench.evals.documents import Document, read_json, text_of, write_json
from workbench.skills.locate import Place

MAX_CASES = 1000
_LABELS = dict.fromkeys(("true", "yes", "1", "是"), True) | dict.fromkeys(("false", "no", "0", "否"), False)
_LISTS = ("queries", "cases", "evals")


class Case(NamedTuple):
    """`more` holds the entry's other keys, which are saved again as they were."""

    query: str
    should_trigger: bool
    private: bool = False
    more: tuple[tuple[str, Any], ...] = ()


class _WrittenCase(Document):
    query: Any = None
    should_trigger: Any = None
    prompt: Any = None

    @model_validator(mode="after")
    def _understood(self) -> Self:
        if self.prompt and self.query is None:
            raise ValueError("has a `prompt` and no `query`; task evals are for `wb eval bench`")
        if not isinstance(self.query, str) or not self.query.strip():
            raise ValueError("has no `query`; give it the text of a request")
        self.query, self.should_trigger = text_of(self.query), _LABELS.get(fold(str(self.should_trigger)))
        if self.should_trigger is None:
            raise ValueError(f"({clip(self.query, 40)!r}) needs `should_trigger`, either true or false")
        return self


def default_path(place: Place) -> Path:
    """The set that the skill ships with, unless its folder is not the user's and they have one of their own."""
    own, shipped = (Path(folder, "evals", "triggers.json") for folder in (place.desk, place.folder))
    return shipped if shipped.exists() and not own.exists() else own


def own_path(place: Place) -> Path:
    """The set to edit. One in a plugin's or a read-only folder is first copied to where the skill's knowledge is."""
    own = Path(place.desk, "evals", "triggers.json")
    if (found := default_path(place)) != own:
        save_cases(own, read_cases(found))
    return own


def private_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.private") / "cases.json"


def read_cases(path: Path) -> list[Case]:
    """The shared cases and then the private ones. A file that is not there has none."""
    cases = parse_cases(read_json(path), path)
    cases += [case._replace(private=True) for case in parse_cases(read_json(private_path(path)), private_path(path))]
    return cases


def measurable_cases(path: Path) -> list[Case]:
    """Like `read_cases`, for a set that must have cases, and no query with both labels."""
    cases = read_cases(path)
    if not cases:
        fault = "has no cases" if path.exists() else "no such file"
        raise WorkbenchError(f"{path}: {fault}; draft some with `wb eval cases`, or name a set with --eval-set")
    if query := contradicted(cases):
        raise FileFault(path, f"says both that {clip(query, 60)!r} should trigger and that it should not")
    return cases


def contradicted(cases: Sequence[Case]) -> str | None:
    """The first query that has both labels."""
    labels: dict[str, bool] = {}
    for case in cases:
        if labels.setdefault(fold(case.query), case.should_trigger) != case.should_trigger:
            return case.query
    return None


def parse_cases(document: Any, path: Path) -> list[Case]:
    key = _list_key(document)
    entries = [] if document is None else document[key] if key else document
    if not isinstance(entries, list):
        raise FileFault(path, 'is not a trigger set; write a list like [{"query": "…", "should_trigger": true}]')
    if len(entries) > MAX_CASES:
        raise FileFault(path, f"has over the limit of {MAX_CASES:,} cases; split it")
    return [_case(entry, number, path) for number, entry in enumerate(entries, 1)]


def save_cases(path: Path, cases: Sequence[Case]) -> None:
    """A file whose cases have not changed is left as it is."""
    hidden = private_path(path)
    if any(case.private for case in cases):
        write_if_changed(hidden.with_name(".gitignore"), "*\n")
    _save(hidden, [case._replace(private=False) for case in cases if case.private])
    _save(path, [case for case in cases if not case.private])
    if cases and not path.exists():
        write_json(path, [])


def _save(path: Path, cases: list[Case]) -> None:
    document = read_json(path)
    if parse_cases(document, path) != cases:
        entries = [{"query": case.query, "should_trigger": case.should_trigger, **dict(case.more)} for case in cases]
        write_json(path, document | {key: entries} if (key := _list_key(document)) else entries)


def _list_key(document: Any) -> str:
    """Where the list is, in a file that wraps it in an object."""
    return next((key for key in document if fold(key) in _LISTS), "") if isinstance(document, dict) else ""


def _case(entry: Any, number: int, path: Path) -> Case:
    written = _WrittenCase.parse(entry, path, f"case {number}")
    more = tuple(item for item in entry.items() if fold(item[0]) not in ("query", "should_trigger"))
    return Case(written.query, written.should_trigger, more=more)
