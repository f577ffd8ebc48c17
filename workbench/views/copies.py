"""The folders that `wb views sync` makes. Each has a record of the files written, so that no other is ever touched."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from workbench.base.files import MIB, FileFault, is_inside, read_text, write_atomic, write_if_changed
from workbench.skills.locate import SYNCED_COPY

# What a file should hold: these bytes, or those of this other file.
BytesOrFile = bytes | Path
_FOREIGN = "not a plain file"


class Copy:
    """One folder in the target. `left` gathers the files in it that someone else made or changed, which stay."""

    def __init__(self, folder: Path, dry_run: bool) -> None:
        self.folder, self.dry_run = folder, dry_run
        self.left: list[str] = []
        self.existed = os.path.lexists(folder)
        record = self._read_record()
        self.is_ours = record is not None or not self.existed
        self._written = record or {}

    def fill(self, files: Mapping[str, BytesOrFile]) -> bool:
        """Make it hold `files`, and none of wb's others. Says whether anything changed."""
        if not self.existed:
            self._save_record()  # First, so that the folder is never seen, or left by a crash, without it.
        try:
            changes = [self._take_out(name) for name in sorted(self._written.keys() - files.keys())]
            changes += [self._put(name, content) for name, content in files.items()]
        finally:
            self._save_record()
        return any(changes)

    def clear(self) -> bool:
        """Take out wb's files, and the folder unless something else is in it. Says whether anything changed."""
        changed = self.fill({})
        if self.dry_run:
            return changed
        self.left = sorted(set(os.listdir(self.folder)) - {SYNCED_COPY})
        if self.left:
            return changed
        (self.folder / SYNCED_COPY).unlink()
        self.folder.rmdir()
        return True

    def _put(self, name: str, content: BytesOrFile) -> bool:
        path, wanted = self.folder / name, _fingerprint(content)
        present = self._present(name)
        if present not in (None, wanted, self._written.get(name)):
            self.left.append(name)
            return False
        if present != wanted and self.dry_run:
            return True
        if present != wanted:
            write_atomic(path, content if isinstance(content, bytes) else content.read_bytes(), durable=False)
        # A file that is already right is taken as wb's, since a crash may have come between it and the record.
        self._written[name] = wanted
        return self._set_mode(path, content) or present != wanted

    def _take_out(self, name: str) -> bool:
        present = self._present(name)
        if present not in (None, self._written[name]):
            self.left.append(name)
            return False
        del self._written[name]
        if present and not self.dry_run:
            (self.folder / name).unlink()
            with suppress(OSError):
                os.removedirs((self.folder / name).parent)  # It stops at the folder itself, which holds the record.
        return bool(present)

    def _present(self, name: str) -> str | None:
        """The fingerprint of what is there, or None. A link, or a way through one, is never something of wb's."""
        path = self.folder / name
        direct = os.path.realpath(path) == os.path.join(os.path.realpath(self.folder), *name.split("/"))
        if (
            not direct
            or not is_inside(path, self.folder)
            or any((self.folder / p).is_file() for p in Path(name).parents)
        ):
            return _FOREIGN
        return _fingerprint(path) if path.is_file() else _FOREIGN if os.path.lexists(path) else None

    def _set_mode(self, path: Path, content: BytesOrFile) -> bool:
        """Scripts stay executable, and private files private."""
        if (
            isinstance(content, bytes)
            or (mode := content.stat().st_mode & 0o777 | 0o600) == path.stat().st_mode & 0o777
        ):
            return False
        if not self.dry_run:
            path.chmod(mode)
        return True

    def _read_record(self) -> dict[str, str] | None:
        """A folder that a person copied or renamed has another's record, and is theirs."""
        with suppress(OSError, FileFault, ValueError, LookupError, TypeError, AttributeError):
            record = json.loads(read_text(self.folder / SYNCED_COPY, 64 * MIB))
            linked = self.folder.is_symlink() or (self.folder / SYNCED_COPY).is_symlink()
            if record["folder"] == self.folder.name and not linked:
                return {name: str(mark) for name, mark in record["files"].items() if mark != _FOREIGN}
        return None

    def _save_record(self) -> None:
        if not self.dry_run:
            record = {"folder": self.folder.name, "files": self._written}
            write_if_changed(self.folder / SYNCED_COPY, json.dumps(record, indent=1, sort_keys=True) + "\n")


def marked_folders(target: Path) -> list[Path]:
    return sorted(marker.parent for marker in target.glob(f"*/{SYNCED_COPY}"))


def _fingerprint(content: BytesOrFile) -> str:
    if isinstance(content, bytes):
        return sha256(content).hexdigest()
    with content.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
