"""Keeping private pages and plugins' wikis in step between one person's machines, through a git remote of theirs.

The home takes in the remote's files first, and only then is that commit noted as the base of the next merge. What the
remote lacks is pushed last. A kill at any point leaves whole files, and the next sync goes on from there.

After an erasure the history is replaced by one commit. That says which commits it replaces, so a machine that has been
away still merges from its own base.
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
from workbench.steering.erasing import erase_traces
from workbench.steering.sync.forgetting import erasures_in, forget_history, still_held
from workbench.steering.sync.merging import merge_files
from workbench.steering.sync.remote import GitFailed, Remote, Tree, blob_name
from workbench.steering.sync.runs import erase_runs, pull_runs, remote_runs, retracted_files, unsent_files
from workbench.store.editing import skill_lock
from workbench.store.ledgers import ERASURES
from workbench.store.private import finish_joins
from workbench.store.remembered import remembered
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki

_TRIES = 5
_PAGE = re.compile(
    r"private/me/wiki\.md|private/projects/[0-9a-f]{16}/(?:wiki\.md|name|joined|outgrown|team)"
    r"|knowledge/[\w-]+/(?:wiki|meta)\.md"
)
# What a hosting service puts in a new repository.
_HARMLESS = re.compile(r"(?:readme|licen[cs]e|\.git)[^/]*|(?:private|knowledge)/.*", re.IGNORECASE | re.DOTALL)


class LessonsSynced(NamedTuple):
    """The files that changed here, and on the `remote`, by their paths in the home. Runs are only counted.

    `erased` names, as `skill/run`, the runs that have gone from here because another machine erased them.
    """

    remote: str
    pulled: list[str]
    pushed: list[str]
    runs_pulled: int
    runs_pushed: int
    erased: list[str]


def sync(index: Index, address: str | None, with_runs: bool) -> LessonsSynced:
    """`address` is remembered once it has answered."""
    state = index.settings.folder("sync")
    if address and os.path.exists(local := index.cwd / os.path.expanduser(address)):
        address = os.path.abspath(local)
    if not (address := address or text_or_nothing(state / "remote")):
        raise UsageError("name a git remote that only you can read, once: `wb sync REMOTE`")
    with locked(index.settings.folder("locks") / "sync.lock"):
        syncing = _Syncing(index, Remote(state / "repository.git", address), with_runs)
        try:
            syncing.complete()
        except GitFailed as error:
            raise WorkbenchError(
                f"{redact(address)}: {error}; nothing is lost, and `wb sync` can be run again"
            ) from None
    counts = (syncing.runs_pulled, syncing.runs_pushed)
    return LessonsSynced(redact(address), sorted(syncing.pulled), syncing.pushed, *counts, syncing.erased)


def sync_erasure(index: Index) -> list[str]:
    """Carry an erasure to the remote now, if there is one, or say what stays. Returns `LessonsSynced.erased`."""
    if address := text_or_nothing(index.settings.home / "sync" / "remote"):
        try:
            return sync(index, address, with_runs=False).erased
        except WorkbenchError as error:
            index.remark(f"{still_held(index, address)}, and on your other machines, until a sync works. {error}")
    return []


class _Syncing:
    def __init__(self, index: Index, remote: Remote, with_runs: bool) -> None:
        self.index, self.remote, self.with_runs = index, remote, with_runs
        self.settings, self.home, self.state = index.settings, index.settings.home, remote.folder.parent
        self.pulled: set[str] = set()
        self.pushed: list[str] = []
        self.erased: list[str] = []
        self.runs_pulled = self.runs_pushed = 0

    def complete(self) -> None:
        """Another machine may push in between, and then its files are taken in too."""
        head = self.remote.fetch()
        for tries_left in reversed(range(_TRIES)):
            theirs = self._pull(head)
            try:
                head = self._push(head, theirs)
                break
            except GitFailed:
                before, head = head, self.remote.fetch()
                if head == before or not tries_left:
                    raise
        forget_history(self.index, self.remote, head)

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
        known, listed = ERASURES.read(self.settings), erasures_in(self.remote, theirs)
        erased = {name for line in known ^ listed for name in line.split()[1:]}  # One side may still have these.
        pages = filter(_PAGE.fullmatch, theirs)
        due = [path for path in pages if erased or not _holds(self.home / path, theirs[path])]
        blobs = self.remote.read(tree[path] for path in due for tree in (base, theirs) if path in tree)
        gone: list[tuple[str, Lesson]] = []
        for path in due:
            contents = (blobs[tree[path]] if path in tree else b"" for tree in (base, theirs))
            before, now = (decode(content, f"{path} on the remote", MAX_WIKI) for content in contents)
            gone += [(os.path.dirname(path), lesson) for lesson in self._take_in(path, before, now, erased)]
        finish_joins(self.settings)
        if erased:
            self._erase(erased, gone, dict(self._stores(theirs)))
            ERASURES.add(self.settings, listed - known)
        for folder, page in self._stores(theirs) if self.with_runs else ():
            runs = (remote_runs(folder, tree) for tree in (base, theirs))
            self.runs_pulled += pull_runs(self.remote, page, self.settings, *runs)
        write_atomic(self.state / "base", head)
        return theirs

    def _take_in(self, path: str, base: str, theirs: str, erased: set[str]) -> list[Lesson]:
        """Returns the `erased` lessons that any version of the file has."""
        file = self.home / path
        with skill_lock(_page_in(file.parent), self.settings):
            mine = read_exact(file, MAX_WIKI) if file.exists() else ""
            if (merged := merge_files(file, base, mine, theirs, erased)) != mine:
                write_atomic(file, merged)
                self.pulled.add(path)
        versions = map(Wiki, {base, mine, theirs} if erased else ())
        return [wiki.written[name] for wiki in versions for name in erased & wiki.written.keys()]

    def _erase(self, names: set[str], gone: list[tuple[str, Lesson]], stores: dict[str, Place]) -> None:
        """Each lesson that has `gone` comes after the folder of its page."""
        runs = [(page.id, run) for page in stores.values() for run in erase_runs(page, self.settings, names)]
        self.erased += [f"{skill}/{run}" for skill, run in runs]
        lessons = [(stores[folder].id if folder in stores else "", lesson) for folder, lesson in gone]
        erase_traces(self.index, lessons, {run for _, run in runs})

    def _push(self, head: str, theirs: Tree) -> str:
        """Returns the remote's latest commit."""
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
        if (erased := ERASURES.read(self.settings)) - erasures_in(self.remote, theirs):
            changes[ERASURES.path] = "".join(f"{line}\n" for line in sorted(erased)).encode()
        if changes:
            write_atomic(self.state / "base", head := self.remote.push(head, changes))
        return head

    def _stores(self, theirs: Tree) -> Iterator[tuple[str, Place]]:
        """Plugins' only: a read-only skill's is named after a path on this machine."""
        names = {found[1]: "" for path in theirs if (found := re.match(r"knowledge/([\w-]+)/", path))}
        names |= {one.folder.name: one.seen.id for one in remembered(self.settings) if one.seen.plugin}
        names |= {kept_name(place): place.id for place in self.index.all_places() if place.plugin}
        for name, skill in sorted(names.items()):
            yield f"knowledge/{name}", _page_in(self.home / "knowledge" / name, skill)


def _page_in(folder: Path, skill: str = "") -> Place:
    return Place(skill or folder.name, str(folder), str(folder), str(folder), "")


def _holds(file: Path, blob: str | None) -> bool:
    return file.is_file() and blob_name(file.read_bytes()) == blob
