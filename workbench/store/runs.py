"""Reading the runs under a skill's raw/, whether wb or a person made them.

A run's id is its path from raw/: `2027-01-02/093015-pricing-k3f9ab`, or `2026-09-18_topic` if made by hand.
Text comes back without secrets or a terminal's codes, and symlinks inside raw/ are never followed.
"""

import json
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import MIB, FileFault, is_inside, read_text
from workbench.base.text import digest, without_colours
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place

FORMAT = 1
OUTCOMES = ("success", "partial", "failure", "interrupted")
SCOPES = ("skill", "project", "me")
# The refs of the lessons that were recalled after the run had been archived, one a line.
RECALLED = "recalled.txt"
MAX_TEXT = MIB
# Room in summary.md for the frontmatter, and in any file for redaction marks longer than what they replace.
_MAX_FILE = 3 * MIB
_RUN_FILES = ("input.md", "summary.md")


class RunId(str):
    """A run's path from raw/. Cited as evidence on another skill's page, it is `RUN|skill`."""

    __slots__ = ()

    @classmethod
    def of(cls, run: str, skill: str) -> "RunId":
        """`run` as a run of `skill`; with no skill, as a run of the page's own."""
        local = cls(run).local
        return cls(f"{local}|{skill}") if skill else local

    @property
    def local(self) -> "RunId":
        """Without the skill."""
        return RunId(self.rpartition("|")[0]) if "|" in self else self

    @property
    def skill(self) -> str:
        return self.rpartition("|")[2] if "|" in self else ""

    def with_skill(self, default: str) -> "RunId":
        """Naming its skill, which for a bare run is `default`."""
        return RunId.of(self, self.skill or default)

    def seen_from(self, skill: str) -> "RunId":
        """As a lesson about `skill` cites it."""
        return self.local if self.skill == skill else self

    @property
    def name(self) -> str:
        """Of its folder."""
        return self.local.rpartition("/")[2]

    @property
    def day(self) -> str:
        return self[:10]

    @property
    def by_hand(self) -> bool:
        """Whether it is a date folder that a person made, and may still edit."""
        return "/" not in self.local

    @property
    def key(self) -> str:
        """A name for the run that holds none of its text, for tombstones."""
        return digest(self) if self.by_hand else _original_name(self.name).rpartition("-")[2]

    def goes_by(self, words: str) -> bool:
        """Whether a person may mean it by these."""
        return words in (self.local, self.name, self.key)


class FollowUp(NamedTuple):
    """One later turn of the conversation."""

    user: str
    answer: str


class Run(NamedTuple):
    """One archived run.

    `origin` is `archive` or `hand` when the summary was written as a summary. Any other origin (`hook`, `import`,
    `run`) holds an agent's captured answer. `injected` names the lessons it was given, each as `skill^id`.
    `scope` is whose lessons it teaches, if the user has said: `skill`, `project` or `me`.
    """

    id: str
    path: Path
    time: str = ""
    topic: str = ""
    outcome: str = ""
    project: str = ""
    origin: str = "hand"
    input: str = ""
    summary: str = ""
    errors: str = ""
    follow_ups: tuple[FollowUp, ...] = ()
    files_read: tuple[str, ...] = ()
    files_written: tuple[str, ...] = ()
    injected: tuple[str, ...] = ()
    project_key: str = ""
    provider: str = ""
    scope: str = ""

    @property
    def captured(self) -> bool:
        return self.origin not in ("archive", "hand")

    @property
    def instant(self) -> datetime:
        return instant_of(self.id, self.time)

    @property
    def content(self) -> str:
        """A digest of what a person wrote, by which an edit is noticed. Empty for a run that wb made."""
        return digest(" ".join(f"{self.input}\0{self.summary}".split()), 6) if RunId(self.id).by_hand else ""


def instant_of(run_id: str, time: str) -> datetime:
    """When a run was, comparable across time zones. With no usable `time`, the start of its day on this machine."""
    for written in (time, RunId(run_id).day):
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromisoformat(written).astimezone(UTC)
    return datetime.min.replace(tzinfo=UTC)


def raw_folders(place: Place) -> list[str]:
    """The raw/ folders to read. One that is a link out of the skill is not the skill's."""
    folders = [(os.path.join(source, "raw"), source) for source in place.sources]
    return [raw for raw, source in folders if not os.path.islink(raw) or is_inside(raw, source)]


def list_runs(place: Place) -> dict[str, str]:
    """Each run's id and folder."""
    return {run_id: path for raw in raw_folders(place) for run_id, path in runs_under(raw).items()}


def runs_under(raw: str) -> dict[str, str]:
    return {run_id: path for day in dated_folders(raw) for run_id, path in runs_of(day).items()}


def runs_of(day: os.DirEntry[str]) -> dict[str, str]:
    """A date folder may be a run, hold runs, or both. A duplicate of a run is not another run."""
    raw = os.path.dirname(day.path)
    return {run: folder for run, folder in _folders_of(day).items() if not _original_of(run, raw)}


def duplicates(raw: str, run: str) -> list[str]:
    """The folders under `raw` that are only copies of this run."""
    days = [day for day in dated_folders(raw) if day.name.startswith(RunId(run).day)]
    return [other for day in days for other in _folders_of(day) if _original_of(other, raw) == run]


def _original_of(run: str, raw: str) -> str:
    """The run that a sync service or a file manager made this one from, by adding to its name or to its day's."""
    day, _, name = run.partition("/")
    if name:
        original = f"{RunId(day).day}/{_original_name(name)}"
        return original if original != run and os.path.isdir(os.path.join(raw, original)) else ""
    shorter = (day[:end] for end in range(len(RunId(day).day), len(day)) if not day[end].isalnum())
    return next((other for other in shorter if (text := _own_files(raw, other)) and text == _own_files(raw, day)), "")


def _original_name(name: str) -> str:
    """wb's own names end with their key, so anything after that was added."""
    found = re.match(r"\d{6}-(?:[^\W_]+-)*[0-9a-f]{8,10}(?![^\W_])", name)
    return found[0] if found else name


def _own_files(raw: str, run: str) -> dict[str, str]:
    with suppress(OSError, FileFault), os.scandir(os.path.join(raw, run)) as entries:
        files = (entry for entry in entries if entry.name.lower() in _RUN_FILES and not entry.is_symlink())
        return {entry.name.lower(): read_text(entry.path) for entry in files}
    return {}


def _folders_of(day: os.DirEntry[str]) -> dict[str, str]:
    runs: dict[str, str] = {}
    with suppress(OSError), os.scandir(day) as entries:
        for entry in entries:
            if is_run_name(entry.name) and entry.is_dir(follow_symlinks=False):
                runs[f"{day.name}/{entry.name}"] = entry.path
            elif entry.name.lower() in _RUN_FILES:
                runs[day.name] = day.path
    return runs


def is_run_name(name: str) -> bool:
    return name[6:7] == "-" and name[:6].isdigit() and name.isprintable()


def dated_folders(raw: str) -> list[os.DirEntry[str]]:
    return [day for day in _dated(raw) if not _names_a_secret(day)]


def secretly_named(raw: str) -> bool:
    """Whether a folder is passed over because its name, which would go into links and prompts, holds a secret."""
    return any(map(_names_a_secret, _dated(raw)))


def _names_a_secret(day: os.DirEntry[str]) -> bool:
    if len(day.name) == 10:
        return False
    from workbench.base.secrets import find_secrets

    return bool(find_secrets(_topic_of(day.name)))


def _topic_of(folder: str) -> str:
    return folder[len("YYYY-MM-DD_") :]


def _dated(raw: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(raw) as entries:
            return [
                entry
                for entry in entries
                if re.match(r"\d{4}-\d\d-\d\d", entry.name)
                and entry.name.isprintable()
                and entry.is_dir(follow_symlinks=False)
            ]
    except OSError:
        return []


def run_folder(place: Place, run_id: str) -> Path | None:
    """Where a run is, if this machine has it. An id that leads out of raw/ is no run."""
    for raw in raw_folders(place):
        path = Path(raw, run_id)
        if run_id[:4].isdigit() and path.is_dir() and is_inside(path, raw):
            return path
    return None


def read_run(run_id: str, folder: str | Path) -> Run:
    """Raises FileFault for a file that is too large, not UTF-8, or in a later format."""
    from workbench.base.secrets import redact

    try:
        with os.scandir(folder) as entries:
            files = {e.name.lower(): e.path for e in entries if e.is_file(follow_symlinks=False)}
    except OSError as error:
        raise FileFault(folder, f"cannot be read ({error.strerror})") from None

    run_id = RunId(run_id)
    by_hand = run_id.by_hand

    def text(name: str) -> str:
        return without_colours(read_text(files[name], MAX_TEXT if by_hand else _MAX_FILE)) if name in files else ""

    fields, summary = _split_summary(text("summary.md"))
    if str(fields.get("format", FORMAT)) != str(FORMAT) and not by_hand:
        raise FileFault(files["summary.md"], f"is in format {fields['format']}; upgrade wb to read it")

    def word(key: str, default: str = "") -> str:
        return value if isinstance(value := fields.get(key), str) and value else default

    def words(key: str) -> tuple[str, ...]:
        return tuple(redact(str(item)) for item in value) if isinstance(value := fields.get(key), list) else ()

    numbered = sorted((int(m[1]), m[0]) for name in files if (m := re.fullmatch(r"follow-up-([0-9]+)\.md", name)))
    return Run(
        id=run_id,
        path=Path(folder),
        time=word("time", run_id.day),
        topic=redact(word("topic", _topic_of(run_id) if by_hand else "")),
        outcome=word("outcome"),
        project=word("project"),
        origin=word("origin", "hand"),
        input=redact(text("input.md")).strip(),
        summary=redact(summary).strip(),
        errors=redact(text("errors.md")).strip(),
        follow_ups=tuple(_split_follow_up(redact(text(name))) for _, name in numbered),
        files_read=words("files_read"),
        files_written=words("files_written"),
        injected=words("injected") + tuple(text(RECALLED).splitlines()),
        project_key=word("project_key"),
        provider=word("provider"),
        scope=scope if (scope := word("scope").lower()) in SCOPES else "",
    )


def find_run(place: Place, run_id: str) -> Run:
    if not (folder := run_folder(place, run_id)):
        raise WorkbenchError(f"{place.raw}: has no run {run_id}")
    return read_run(run_id, folder)


def _split_summary(text: str) -> tuple[dict[str, Any], str]:
    if not text.lstrip().startswith("---"):
        return {}, text
    head, is_closed, body = text.partition("\n---\n")
    if is_closed and (fields := _as_written(head)):
        return fields, body
    from workbench.skills.header import read_header

    header = read_header(text)
    return (header.data, header.body) if header.data else ({}, text)


def _as_written(head: str) -> dict[str, Any]:
    """The fields of a header that is still as wb wrote it, in JSON values; else nothing. YAML is slow to load."""
    lines = [line.partition(": ") for line in head.split("\n")[1:]]
    with suppress(ValueError, RecursionError):
        fields = {key: json.loads(value, parse_int=str) for key, _, value in lines if key.isidentifier()}
        values = (one for value in fields.values() for one in (value if isinstance(value, list) else [value]))
        if head.startswith("---\nformat: ") and len(fields) == len(lines) and all(type(one) is str for one in values):
            return fields
    return {}


def _split_follow_up(text: str) -> FollowUp:
    """The user's words are the opening quotation, so neither side can pass for the other."""
    lines = text.split("\n")
    quoted = list(takewhile(lambda line: line.startswith(">"), lines))
    user = "\n".join(line[1:].removeprefix(" ") for line in quoted)
    return FollowUp(user.strip(), "\n".join(lines[len(quoted) :]).strip())


def check_scope(scope: str | None) -> None:
    if scope not in (None, *SCOPES):
        raise UsageError(f"{scope!r} is not a scope; use skill, project or me")


def note_change(run: Path) -> None:
    """The index notices a change to a run, as it does a new one, by the times of the day's folder and of raw/."""
    for above in run.parents[: 2 if is_run_name(run.name) else 1]:
        os.utime(above)
