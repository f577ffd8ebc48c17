"""Safety copies in `WB_HOME` of each skill's runs, wiki and meta, because installers replace whole folders.

The copy follows the skill's files until something vanishes. From then on it only grows, and a `lost` file
remembers what went, until the user restores or discards it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, holds, read_exact, write_if_changed
from workbench.base.settings import Settings
from workbench.knowledge.runs import dated_folders, list_runs, raw_folders, runs_under
from workbench.skills.locate import Place, home_key

MAX_PAGE = 32 << 20


class SafetyCopy:
    """The copy of one skill. A skill whose knowledge already lives in `WB_HOME` needs none."""

    def __init__(self, place: Place, settings: Settings) -> None:
        self.place, self.settings = place, settings
        self.needed = place.store == place.folder
        self.folder = settings.home / "safety" / home_key(place.folder, "", place.id)
        self.raw = self.folder / "raw"

    def page(self, name: str) -> str:
        """The copy of wiki.md or meta.md, or the list of what was lost."""
        try:
            return read_exact(self.folder / name, MAX_PAGE)
        except (FileNotFoundError, FileFault):
            return ""

    def save(self, name: str, text: str) -> None:
        if text or (self.folder / name).exists():
            self.settings.folder()
            write_if_changed(self.folder / name, text)

    def keep(self, deep: bool = False) -> list[str]:
        """Bring the copy up to date, and return what has vanished: `runs`, `wiki.md`, `meta.md`.

        Only `deep` looks at every run. A copy that cannot be written never stops the work in hand.
        """
        if not self.needed:
            return []
        lost = set(self.page("lost").split())
        with suppress(OSError, WorkbenchError):
            if deep or "runs" in lost or self._runs_seem_gone():
                lost = lost | {"runs"} if self.missing_runs() else lost - {"runs"}
            replaced = "runs" in lost and "runs" not in self.page("lost")
            for name in ("wiki.md", "meta.md"):
                with suppress(FileFault):
                    self._keep_page(name, lost, replaced)
            self.save("lost", " ".join(sorted(lost)))
            if deep:
                self.keep_runs(list_runs(self.place).items())
        return sorted(lost)

    def notice(self, lost: list[str]) -> str:
        skill = self.place.id
        return (
            f"{self.place.folder}: {' and '.join(lost)} vanished, perhaps in an update of the skill; "
            f"`wb restore {skill}` brings them back, and `wb restore {skill} --discard` lets them go"
        )

    def keep_runs(self, runs: Iterable[tuple[str, str | Path]]) -> None:
        """Copy these runs, by id and folder, or the files that they have gained."""
        from workbench.knowledge.archive import copy_run

        with suppress(OSError):
            for run_id, folder in runs if self.needed else ():
                self.settings.folder()
                copy_run(run_id, Path(folder), self.raw)

    def missing_runs(self) -> dict[str, str]:
        """Those that only the copy has. One that was retracted too has been erased by a teammate, and goes here."""
        copied, present = runs_under(str(self.raw)), list_runs(self.place)
        missing = {run: folder for run, folder in copied.items() if run not in present}
        if missing:
            from workbench.knowledge.archive import erase_run
            from workbench.knowledge.wiki.page import retractions_in

            with suppress(FileFault):
                for run in filter(retractions_in(self._current("wiki.md")).is_retracted, list(missing)):
                    erase_run(self.raw, run)
                    del missing[run]
        return missing

    def _runs_seem_gone(self) -> bool:
        """A quick look: a day is missing, or a run of the last day."""
        days = {day.name for day in dated_folders(str(self.raw))}
        if not days:
            return False
        if not raw_folders(self.place) or days - {day.name for day in dated_folders(str(self.place.raw))}:
            return True
        return bool(set(os.listdir(self.raw / max(days))) - set(os.listdir(self.place.raw / max(days))))

    def _keep_page(self, name: str, lost: set[str], replaced: bool) -> None:
        """`replaced` says that runs have just vanished, so a changed page is probably not the user's own edit."""
        with suppress(FileNotFoundError):
            if holds(self.place.path / name, (self.folder / name).read_bytes()):
                lost.discard(name)
                return
        # The copy is written second and read first, so another process's save never looks like a loss.
        before, now = self.page(name), self._current(name)
        gone = before.strip() and not (self.place.path / name).exists()
        if name == "meta.md":
            if gone or (replaced and before.strip()):
                lost.add(name)
            if name not in lost:
                self.save(name, now)
            return
        if before and (name in lost or _wiki_was_replaced(before, now, replaced)):
            from workbench.knowledge.wiki.merge import merge

            lost.add(name)
            now = merge(before, now, self.place.rel, chinese=False)
        self.save(name, now)

    def _current(self, name: str) -> str:
        path = self.place.path / name
        if path.is_symlink():
            from workbench.knowledge.wiki.page import read_page

            return read_page(path, self.place.root)
        try:
            return read_exact(path, MAX_PAGE)
        except FileNotFoundError:
            return ""


def _wiki_was_replaced(before: str, now: str, suspicious: bool) -> bool:
    """People reword and delete lines. They do not lose a tombstone, the whole run index or every lesson."""
    if not set(before.splitlines()) - set(now.splitlines()):
        return False
    from workbench.knowledge.wiki.page import Wiki

    old, new = Wiki(before), Wiki(now)
    rows = {run for run in old.rows if not new.is_retracted(run)}
    lessons = {name for name, lesson in old.lessons.items() if not new.forbids(lesson.text)}
    if suspicious or not now.strip():
        return bool(old.tombstones - new.tombstones or rows - new.rows.keys() or lessons - new.lessons.keys())
    all_rows = bool(rows) and rows.isdisjoint(new.rows)
    all_lessons = lessons.isdisjoint(new.lessons)
    return bool(old.tombstones - new.tombstones) or (all_lessons and (all_rows or (len(lessons) > 1 and not rows)))
