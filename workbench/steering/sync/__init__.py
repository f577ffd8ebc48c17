"""Keeping private pages and plugins' wikis in step between one person's machines, through a git remote of theirs.

The home takes in the remote's files first, and only then is that commit noted as the base of the next merge. What the
remote lacks is pushed last. A kill at any point leaves whole files, and the next sync goes on from there.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import MAX_WIKI, decode, locked, read_exact, text_or_nothing, write_atomic
from workbench.base.secrets import redact
from workbench.index import Index
from workbench.skills.locate import Place, kept_name
from workbench.steering.sync.merging import merge_files
from workbench.steering.sync.remote import GitFailed, Remote, Tree, blob_name
from workbench.steering.sync.runs import pull_runs, remote_runs, retracted_files, unsent_files
from workbench.store.editing import skill_lock
from workbench.store.private import finish_joins
from workbench.store.remembered import remembered

_TRIES = 5
_PAGE = re.compile(
    r"private/me/wiki\.md|private/projects/[0-9a-f]{16}/(?:wiki\.md|name|joined|outgrown|team)"
    r"|knowledge/[\w-]+/(?:wiki|meta)\.md"
)
# What a hosting service puts in a new repository.
_HARMLESS = re.compile(r"(?:readme|licen[cs]e|\.git)[^/]*|(?:private|knowledge)/.*", re.IGNORECASE | re.DOTALL)


class LessonsSynced(NamedTuple):
    """The files that changed here, and on the `remote`, by their paths in the home. Runs are only counted."""

    remote: str
    pulled: list[str]
    pushed: list[str]
    runs_pulled: int
    runs_pushed: int


def sync(index: Index, address: str | None, with_runs: bool) -> LessonsSynced:
    """`address` is remembered once it has answered."""
    state = index.settings.folder("sync")
    if address and os.path.exists(local := index.cwd / os.path.expanduser(address)):
        address = os.path.abspath(local)
    if not (address := address or text_or_nothing(state / "remote")):
        raise UsageError("name a git remote that only you can read, once: `wb sync REMOTE`")
    with locked(index.settings.folder("locks") / "sync.lock"):
        exchange = _Exchange(index, Remote(state / "repository.git", address), with_runs)
        try:
            exchange.complete()
        except GitFailed as error:
            raise WorkbenchError(
                f"{redact(address)}: {error}; nothing is lost, and `wb sync` can be run again"
            ) from None
    return exchange.summary()


class _Exchange:
    def __init__(self, index: Index, remote: Remote, with_runs: bool) -> None:
        self.index, self.remote, self.with_runs = index, remote, with_runs
        self.settings, self.home, self.state = index.settings, index.settings.home, remote.folder.parent
        self.pulled: set[str] = set()
        self.pushed: list[str] = []
        self.runs_pulled = self.runs_pushed = 0

    def summary(self) -> LessonsSynced:
        return LessonsSynced(
            redact(self.remote.address), sorted(self.pulled), self.pushed, self.runs_pulled, self.runs_pushed
        )

    def complete(self) -> None:
        """Another machine may push in between, and then its files are taken in too."""
        head = self.remote.fetch()
        for tries_left in reversed(range(_TRIES)):
            theirs = self._pull(head)
            try:
                self._push(head, theirs)
                return
            except GitFailed:
                before, head = head, self.remote.fetch()
                if head == before or not tries_left:
                    raise

    def _pull(self, head: str) -> Tree:
        theirs = self.remote.tree(head)
        if foreign := [path for path in theirs if not _HARMLESS.fullmatch(path)]:
            raise WorkbenchError(
                f"{redact(self.remote.address)} holds other work, such as {foreign[0]!r}; "
                "private lessons need a repository of their own that only you can read"
            )
        write_atomic(self.state / "remote", self.remote.address)
        noted = text_or_nothing(self.state / "base")
        base = self.remote.tree(noted if noted and head and self.remote.descends_from(head, noted) else "")
        due = [path for path in theirs if _PAGE.fullmatch(path) and not _holds(self.home / path, theirs[path])]
        blobs = self.remote.read(tree[path] for path in due for tree in (base, theirs) if path in tree)
        for path in due:
            contents = (blobs[tree[path]] if path in tree else b"" for tree in (base, theirs))
            self._take_in(path, *(decode(content, f"{path} on the remote", MAX_WIKI) for content in contents))
        finish_joins(self.settings)
        for folder, page in self._stores(theirs) if self.with_runs else ():
            runs = (remote_runs(folder, tree) for tree in (base, theirs))
            self.runs_pulled += pull_runs(self.remote, page, self.settings, *runs)
        write_atomic(self.state / "base", head)
        return theirs

    def _take_in(self, path: str, base: str, theirs: str) -> None:
        file = self.home / path
        with skill_lock(_page_in(file.parent), self.settings):
            mine = read_exact(file, MAX_WIKI) if file.exists() else ""
            if (merged := merge_files(file, base, mine, theirs)) != mine:
                write_atomic(file, merged)
                self.pulled.add(path)

    def _push(self, head: str, theirs: Tree) -> None:
        stores = list(self._stores(theirs))
        folders = [self.home / "private" / "me", *self.home.glob("private/projects/*")]
        folders += [page.path for _, page in stores]
        files = {file.relative_to(self.home).as_posix(): file for folder in folders for file in folder.glob("*")}
        mine = {path: file for path, file in files.items() if _PAGE.fullmatch(path)}
        changed = [path for path, file in mine.items() if not _holds(file, theirs.get(path))]
        changes: dict[str, bytes | None] = {path: read_exact(mine[path], MAX_WIKI).encode() for path in changed}
        # The page of a project that has joined another has been poured into that one's.
        poured = (path.replace("/joined", "/wiki.md") for path in mine if path.endswith("/joined"))
        changes |= dict.fromkeys(path for path in poured if path in theirs and path not in mine)
        self.pushed, self.runs_pushed = sorted(changes), 0
        for folder, page in stores:
            runs = remote_runs(folder, theirs)
            changes |= dict.fromkeys(retracted_files(page, folder, runs))
            for run, unsent in unsent_files(page, folder, runs).items() if self.with_runs else ():
                changes |= unsent
                self.runs_pushed += run not in runs
        if changes:
            write_atomic(self.state / "base", self.remote.push(head, changes))

    def _stores(self, theirs: Tree) -> Iterator[tuple[str, Place]]:
        """Plugins' only: a read-only skill's is named after a path on this machine."""
        names = {kept_name(place) for place in self.index.all_places() if place.plugin}
        names.update(one.folder.name for one in remembered(self.settings) if one.seen.plugin)
        names.update(found[1] for path in theirs if (found := re.match(r"knowledge/([\w-]+)/", path)))
        return ((f"knowledge/{name}", _page_in(self.home / "knowledge" / name)) for name in sorted(names))


def _page_in(folder: Path) -> Place:
    return Place(folder.name, str(folder), str(folder), str(folder), "")


def _holds(file: Path, blob: str | None) -> bool:
    return file.is_file() and blob_name(file.read_bytes()) == blob
