"""What compiling made of a run: its row in the private index.

It is a file in the run's own folder, so git ignores it, and it is moved, restored and erased together with the run.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.base.files import FileFault, StrPath, read_text
from workbench.base.tuples import NamedTuple
from workbench.store.runs import note_change

FILE = "compiled.json"


class Remark(NamedTuple):
    """Something that was no lesson yet, kept in case it comes up again. A `private` one stays in its project."""

    text: str
    private: bool = False


class Teaching(NamedTuple):
    """The run is evidence of this `basis` for the `lesson`, given as a ref. `again` if the user had to repeat it."""

    lesson: str
    basis: str
    again: bool = False


class Verdict(NamedTuple):
    """`follow_ups` were read, by a model unless `offline`.

    The user `corrected` the run, perhaps with a correction that they had `repeated`. `followed`, `ignored` and `wrong`
    hold refs of the lessons that it was given. `tokens` is its share of what the model calls cost.
    """

    follow_ups: int = 0
    offline: bool = False
    topic: str = ""
    conclusion: str = ""
    corrected: bool = False
    repeated: bool = False
    followed: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    noticed: tuple[Remark, ...] = ()
    taught: tuple[Teaching, ...] = ()
    tokens: int = 0


def read_verdict(folder: StrPath) -> Verdict | None:
    """None if the run in `folder` has none. A damaged one counts as none, so that the run is compiled again."""
    path = os.path.join(folder, FILE)
    with suppress(FileNotFoundError, FileFault, ValueError, TypeError, AttributeError):
        if not os.path.islink(path):
            return _verdict(json.loads(read_text(path)))
    return None


def _verdict(saved: dict[str, Any]) -> Verdict:
    fields: dict[str, Any] = {key: type(blank)(saved.get(key, blank)) for key, blank in Verdict._field_defaults.items()}
    fields |= {key: tuple(map(str, fields[key])) for key in ("followed", "ignored", "wrong")}
    fields["noticed"] = tuple(Remark(str(text), bool(private)) for text, private in fields["noticed"])
    fields["taught"] = tuple(Teaching(str(ref), str(basis), bool(again)) for ref, basis, again in fields["taught"])
    return Verdict(**fields)


def write_verdict(folder: Path, verdict: Verdict) -> None:
    """For a run that wb made. One that has been erased meanwhile stays erased."""
    from workbench.store.run_folders import write_in_run

    if folder.is_dir():
        write_in_run(folder / FILE, json.dumps(verdict._asdict(), ensure_ascii=False) + "\n", durable=False)
        with suppress(FileNotFoundError):
            note_change(folder)
