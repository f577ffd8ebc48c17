"""Reading a person's notes files: their entries, and the project that they were written in. Nothing is written."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench import agents
from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, is_inside, plain, read_text
from workbench.base.secrets import redact
from workbench.skills.roots import project_root
from workbench.store.wiki.lines import clean_text, unquote
from workbench.store.wiki.page import Wiki

MAX_FILE = 4 * MIB
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt", ".text", ".rst", ".org", "")
_LINK = re.compile(r"\[[^\[\]]*\]\(<?([^()<>#]+\.md)>?\)")
_NUMBERED_ENTRY = re.compile(r"(?m)^#+ \[[A-Z]{2,5}-[0-9]{8}-\w+\]")
_SUMMARY = ("summary", "摘要")
# Labels that open a line which only explains the one before it.
_ASIDE = re.compile(r"(?i)\W{0,4}(?:why|how to apply|原因|为什么|如何应用|适用场景)\W{0,4}[:：]")
_TO_DO = re.compile(r"(?i)\W{0,4}(?:to[ -]?dos?|待办(?:事项)?)\W{0,4}?(?:[:：]|$)")


class NoteEntry(NamedTuple):
    """One thing that a file says, under its `heading`. `details` explain it."""

    file: Path
    line: int
    heading: str
    text: str
    details: str = ""


def is_notes(path: Path) -> bool:
    """A text file that is no transcript, or a folder that has such files and no transcripts."""
    every = agents.every()
    if path.is_dir():
        return any(path.glob("*.md")) and not any(agent.transcripts(path) for agent in every)
    is_text = path.is_file() and path.suffix.lower() in _SUFFIXES
    return is_text and not any(agent.is_transcript(path) for agent in every)


def entries_in(paths: Sequence[Path]) -> list[NoteEntry]:
    """A line that links to a file beside it, as in a MEMORY.md, stands for that file."""
    for path in paths:
        if not path.exists():
            raise WorkbenchError(f"{path}: no such file or folder")
    named = (file for path in paths for file in (sorted(path.glob("*.md")) if path.is_dir() else [path]))
    files, found = list(dict.fromkeys(named)), []
    for file in files:
        for entry in _entries(file):
            if not (linked := _linked_file(entry)):
                found.append(entry)
            elif linked not in files:
                files.append(linked)
    return found


def project_folder_of(file: Path, cwd: Path) -> Path | None:
    """The folder of the project that the notes are about, or None if they are the user's own."""
    if file.parent.name == "memory":  # An agent keeps a project's memory beside that project's transcripts.
        for agent in agents.every():
            for transcript in agent.transcripts(file.parent.parent)[:3]:
                with suppress(OSError):
                    if folder := next((event.cwd for event in agent.events_in(transcript) if event.cwd), ""):
                        return Path(folder)
    if ((root := project_root(file.parent)) / ".git").exists() and root != Path.home():
        return root
    is_here = is_inside(file, cwd) and not is_inside(Path.home(), cwd)
    return cwd if is_here or (file.parent.name == "memory" and cwd != Path.home()) else None


def _entries(file: Path) -> Iterator[NoteEntry]:
    """Of a numbered entry, as in a LEARNINGS.md, the summary is what it says, and the rest are details."""
    text = plain(read_text(file, MAX_FILE))
    if "\0" in text:
        raise WorkbenchError(f"{file}: is not text; name a notes file or a transcript")
    starts = {text.count("\n", 0, found.start()) for found in _NUMBERED_ENTRY.finditer(text)}
    last: NoteEntry | None = None
    for note in sorted(Wiki(text).live(), key=lambda note: note.line):
        entry = NoteEntry(file, note.line, redact(note.heading), clean_text(redact(note.text)))
        is_summary = bool(starts) and entry.heading.rpartition(" › ")[2].casefold() in _SUMMARY
        is_to_do = any(map(_TO_DO.match, (entry.text, *entry.heading.split(" › "))))
        if is_to_do or (starts and note.line <= min(starts)):
            continue
        if last and starts:
            is_detail = not is_summary and starts.isdisjoint(range(last.line, note.line))
        else:
            is_detail = bool(_ASIDE.match(entry.text))
        if last and is_detail:
            last = last._replace(details=f"{last.details} {entry.text}".strip())
            continue
        if last:
            yield last
        last = entry._replace(heading="") if is_summary else entry
    if last:
        yield last


def _linked_file(entry: NoteEntry) -> Path | None:
    if not (link := _LINK.match(entry.text)):
        return None
    target = Path(os.path.normpath(entry.file.parent / unquote(link[1])))
    return target if target.is_file() and is_inside(target, entry.file.parent) else None
