"""The `_graph/` folder, where wb changes only what it wrote.

A note is wb's if it has the closing line that is made from its name, so a copy is not. What follows that line is the
user's, and is kept. Git ignores the folder, since it draws on private runs and on skills outside the repository.
"""

import os
from contextlib import suppress
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, FileFault, read_exact, write_if_changed
from workbench.base.text import digest, fold

FOLDER = "_graph"
MAX_NOTE = 32 * MIB
_GONE = "No skill has this name any more.\n"


class NotesFolder:
    def __init__(self, vault: Path) -> None:
        self.vault, self.path = vault, vault / FOLDER
        self.written = self.removed = 0
        if self.path.is_symlink() or self.path.is_file():
            raise WorkbenchError(f"{self.path}: is not an ordinary folder; move it away, so that notes can go there")
        self.path.mkdir(exist_ok=True)
        rules = self.read(".gitignore")
        if rules is None:
            raise WorkbenchError(f"{self.path / '.gitignore'}: cannot be used to keep notes out of git; delete it")
        if rules.split()[-1:] != ["*"]:
            self.write(".gitignore", f"{rules}\n*\n".lstrip())
        self.names = {name[:-3] for name in os.listdir(self.path) if name.endswith(".md")}

    def file(self, note: str) -> Path:
        return self.path / f"{note}.md"

    def has(self, note: str) -> bool:
        return note in self.names

    def read(self, name: str) -> str | None:
        """Empty for a missing file, and None for one that wb must leave alone."""
        path = os.path.join(self.path, name)
        try:
            return None if os.path.islink(path) else read_exact(path, MAX_NOTE)
        except FileNotFoundError:
            return ""
        except FileFault:
            return None

    def write(self, name: str, text: str) -> None:
        self.written += write_if_changed(os.path.join(self.path, name), text)

    def users_notes(self) -> set[str]:
        """The folded names that wb cannot take."""
        return {fold(note) for note in self.names if self._users_part(note) is None}

    def write_note(self, note: str, text: str) -> None:
        if (kept := self._users_part(note)) is not None:
            self.write(f"{note}.md", f"{text}\n{_closing(note)}{kept}")

    def remove_notes_but(self, wanted: set[str]) -> None:
        for note in self.names - wanted:
            kept = self._users_part(note)
            if kept and kept.strip():
                self.write_note(note, _GONE)
            elif kept is not None:
                with suppress(FileNotFoundError):
                    self.file(note).unlink()
                    self.removed += 1

    def _users_part(self, note: str) -> str | None:
        """What follows the closing line, or None if the note is not wb's."""
        text = self.read(f"{note}.md")
        if text == "":
            return None if self.has(note) else "\n"
        _, closing, rest = (text or "").partition(_closing(note))
        return rest if closing else None


def _closing(note: str) -> str:
    return f"%% wb {digest(fold(note), 6)}: all above this line is rewritten. Your own notes go below it. %%"
