"""Safety copies in `WB_HOME` of each skill's runs, wiki and meta, because installers replace whole folders.

The copy follows the skill's files until something vanishes. From then on it only grows, and a `lost` file
remembers what went, until the user restores or discards it. Retractions are remembered for good.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.errors import WorkbenchError
from workbench.base.files import MAX_WIKI, FileFault, holds, read_exact, write_if_changed
from workbench.base.settings import Settings
from workbench.skills.locate import Place, home_key, page_in
from workbench.store.runs import dated_folders, list_runs, raw_folders, read_run, runs_of, runs_under

if TYPE_CHECKING:
    from workbench.store.wiki.lines import Tombstone
    from workbench.store.wiki.page import Wiki


class SafetyCopy:
    """The copy of one skill. A skill whose knowledge already lives in `WB_HOME` needs none."""

    def __init__(self, place: Place, settings: Settings) -> None:
        self.place, self.settings = place, settings
        self.needed = place.store == place.folder
        # An installer may point the skill's own folder elsewhere, but a library is the same by any path.
        self.source = os.path.join(os.path.realpath(os.path.dirname(place.folder)), os.path.basename(place.folder))
        self.folder = settings.home / "safety" / home_key(self.source, "", place.id)
        self.raw = self.folder / "raw"

    def page(self, name: str) -> str:
        """The copy of wiki.md or meta.md, or the list of what was `lost` or `retracted`."""
        return _text_of(self.folder / name)

    def save(self, name: str, text: str) -> None:
        if self.needed and (text or (self.folder / name).exists()):
            self._prepare()
            write_if_changed(self.folder / name, text)

    def keep(self, deep: bool = False, new_runs: bool = False) -> list[str]:
        """Bring the copy up to date, and return what has vanished: `runs`, `wiki.md`, `meta.md`.

        `new_runs` copies the days that it lacks, and `deep` looks at every run. A copy that cannot be written never
        stops the work in hand.
        """
        if not self.needed:
            return []
        before = set(self.page("lost").split())
        lost = set(before)
        with suppress(OSError, WorkbenchError):
            copied = {day.name for day in dated_folders(str(self.raw))}
            days = {day.name: day for raw in raw_folders(self.place) for day in dated_folders(raw)}
            if deep or "runs" in lost or (copied and self._runs_seem_gone(copied, days.keys())):
                lost = lost | {"runs"} if self.missing_runs() else lost - {"runs"}
            for name in ("wiki.md", "meta.md"):
                with suppress(FileFault):
                    is_lost = self._keep_page(name, name in lost or (name == "wiki.md" and "runs" in lost - before))
                    lost = lost | {name} if is_lost else lost - {name}
            self.save("lost", " ".join(sorted(lost)))
            # A folder with a topic in its name is a person's run, which may be unfinished or edited.
            due = [day for name, day in days.items() if deep or (new_runs and (name not in copied or name[10:]))]
            self.keep_runs(run for day in due for run in runs_of(day).items())
        return sorted(lost)

    def notice(self, lost: list[str]) -> str:
        skill = self.place.id
        return (
            f"{self.place.folder}: {' and '.join(lost)} vanished, perhaps in an update of the skill; "
            f"`wb restore {skill}` brings them back, and `wb restore {skill} --discard` lets them go"
        )

    def keep_runs(self, runs: Iterable[tuple[str, str | Path]]) -> None:
        """Copy these runs, by id and folder, or the files that they have gained."""
        with suppress(OSError, FileFault):
            for run_id, folder in runs if self.needed else ():
                from workbench.store.run_folders import copy_run

                self._prepare()
                copy_run(run_id, Path(folder), self.raw)

    def missing_runs(self) -> dict[str, str]:
        """Those that only the copy has. It drops one that a teammate has erased, or that a person has renamed."""
        copied, present = runs_under(str(self.raw)), list_runs(self.place)
        missing = {run: folder for run, folder in copied.items() if run not in present}
        if missing:
            from workbench.store.run_folders import erase_run
            from workbench.store.wiki.page import read_retractions

            with suppress(FileFault):
                wiki = read_retractions(self.place)
                by_hand = {_content(run, folder) for run, folder in present.items() if "/" not in run}
                for run, folder in list(missing.items()):
                    if wiki.is_retracted(run) or ("/" not in run and _content(run, folder) in by_hand):
                        erase_run(self.raw, run)
                        del missing[run]
        return missing

    def underlay(self) -> str:
        """What is read beneath the skill's own wiki: the one that it ships with, or its retractions."""
        from workbench.store.wiki.page import read_page

        return (
            self.page("retracted") if self.needed else read_page(page_in(self.place.folder, "wiki.md"), self.place.root)
        )

    def wiki(self) -> Wiki:
        """The skill's wiki as it is served. An older page that comes back brings no retracted lesson with it."""
        from workbench.store.wiki.page import Wiki, read_page

        return Wiki(read_page(self.place.wiki, self.place.root), Wiki(self.underlay()))

    def tombstones(self) -> set[Tombstone]:
        from workbench.store.wiki.page import retractions_in

        return retractions_in(self.page("retracted")).tombstones

    def remember(self, stones: set[Tombstone]) -> None:
        from workbench.store.wiki.lines import format_tombstone

        if stones:
            self.save("retracted", "".join(f"{format_tombstone(s)}\n" for s in sorted(stones | self.tombstones())))

    def earlier_copies(self, run: str) -> Iterator[Path]:
        """Copies made when the skill had another name or path. With `run`, only those that have that very run."""
        mine = runs_under(str(self.raw)).get(run) or list_runs(self.place).get(run)
        for copy in self.folder.parent.iterdir() if self.folder.parent.is_dir() else ():
            source = _text_of(copy / "source")
            may_be_mine = not os.path.exists(source) or os.path.samefile(source, self.place.folder)
            if copy == self.folder or not (may_be_mine or "/" in run):
                continue
            theirs = copy / "raw" / run
            if "/" in run:
                is_mine = theirs.is_dir() or (may_be_mine and run in _text_of(copy / "wiki.md"))
            else:
                is_mine = not run or bool(mine and theirs.is_dir() and _content(run, theirs) == _content(run, mine))
            if is_mine:
                yield copy

    def _prepare(self) -> None:
        if not (self.folder / "source").exists():
            self.settings.folder()
            write_if_changed(self.folder / "source", self.source)

    def _runs_seem_gone(self, copied: set[str], days: Iterable[str]) -> bool:
        """A quick look: a day is missing, or a run of the last day."""
        last = max(copied)
        return bool(
            copied.difference(days) or set(os.listdir(self.raw / last)) - set(os.listdir(self.place.raw / last))
        )

    def _keep_page(self, name: str, suspect: bool) -> bool:
        """Says whether something is lost. A change is a person's edit, unless there is reason to `suspect` it."""
        path = page_in(self.place.folder, name)
        with suppress(FileNotFoundError):
            if holds(path, (self.folder / name).read_bytes()):
                return False
        if not os.path.lexists(path) and not (self.folder / name).exists():
            return False
        from workbench.store import losses
        from workbench.store.wiki.merge import merge
        from workbench.store.wiki.page import read_page, retractions_in

        # The copy is written second and read first, so another process's save never looks like a loss.
        before, now = self.page(name), read_page(path, self.place.root)
        if name == "wiki.md" and "<!-- wb retracted" in now:
            self.remember(retractions_in(now).tombstones)
        suspect = suspect or not now.strip() or losses.came_with_update(path, self.folder / name)
        if name == "meta.md":
            is_lost = suspect and losses.lacks_terms(before, now)
            self.save(name, before if is_lost else now)
        else:
            is_lost = losses.lacks_knowledge(before, now, self.underlay(), suspect)
            self.save(name, merge(before, now, self.place.rel, chinese=False) if is_lost else now)
        return is_lost


def _text_of(path: Path) -> str:
    try:
        return read_exact(path, MAX_WIKI)
    except (FileNotFoundError, FileFault):
        return ""


def _content(run_id: str, folder: str | Path) -> tuple[str, str]:
    run = read_run(run_id, folder)
    return run.input, run.summary
