"""Safety copies in `WB_HOME` of each skill's runs, wiki and meta, because installers replace whole folders.

The copy follows the skill's files until something vanishes. From then on it only grows, and a `lost` file
remembers what went, until the user restores or discards it. Retractions are remembered for good.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, holds, text_or_nothing, write_if_changed
from workbench.base.settings import Settings
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place, kept_name, page_in, real_source
from workbench.store.runs import RunId, dated_folders, list_runs, raw_folders, read_run, runs_of, runs_under
from workbench.store.sighting import Sighting, read_sighting, sight, skill_page

if TYPE_CHECKING:
    from workbench.store.wiki.lines import Tombstone
    from workbench.store.wiki.page import Wiki


class _Difference(NamedTuple):
    name: str
    before: str
    now: str
    is_loss: bool
    undone: str = ""  # A run whose lessons git has just thrown away, if that is all the reason to think so.


class SafetyCopy:
    """The copy of one skill. A skill whose knowledge already lives in `WB_HOME` needs none."""

    def __init__(self, place: Place, settings: Settings) -> None:
        self.place, self.settings = place.in_main_checkout, settings
        self.checked_out = place.folder
        self.needed = place.in_library
        self.source = real_source(place)
        self.folder = settings.home / "safety" / kept_name(place)
        self.raw = self.folder / "raw"

    def page(self, name: str) -> str:
        """The copy of wiki.md or meta.md, what was `lost` or `retracted`, or the run that git has `undone`."""
        return text_or_nothing(self.folder / name)

    def save(self, name: str, text: str) -> None:
        if self.needed and (text or (self.folder / name).exists()):
            self._prepare()
            write_if_changed(self.folder / name, text)

    def seen(self) -> Sighting:
        """The skill as it was when the copy last matched it."""
        return read_sighting(self.folder / "seen.json", Sighting())

    def vanished(self) -> list[str]:
        """What only the copy has, at a quick look: `runs`, `wiki.md`, `meta.md`. It writes nothing."""
        with suppress(OSError, WorkbenchError):
            if self.needed and self.folder.exists():
                return self._compare(deep=False)[0]
        return []

    def was_wiped_by_update(self, lost: list[str]) -> bool:
        """Whether it is certain that an installer took what is `lost`, and that neither the user nor git did."""
        if not lost:
            return False
        seen, now = self.seen(), sight(self.place)
        if seen.stamp == now.stamp or (not seen.id and self.page("lost")):
            return False
        # Git replaces pages with another branch's, but never touches runs. A new clone may be another project.
        if now.repository and ("runs" not in lost or seen.repository != now.repository):
            return False
        is_new_folder = seen.folder not in ("", now.folder)
        was_emptied = "wiki.md" in lost and ("runs" in lost or not (self.place.wiki.exists() or self.raw.exists()))
        return is_new_folder or was_emptied

    def keep(self, deep: bool = False) -> list[str]:
        """Bring the copy up to date, and return what has vanished. `deep` looks at every run, not only at new days.

        A copy that cannot be written never stops the work in hand.
        """
        lost: list[str] = []
        with suppress(OSError, WorkbenchError):
            if self.needed:
                lost, changes = self._compare(deep)
                for change in changes:
                    self._keep_page(change)
                self.save("lost", " ".join(lost))
                if "wiki.md" not in lost:
                    self.save("undone", "")
                self._keep_days(deep)
            if not lost:
                self.note_sighting()
        return lost

    def note_sighting(self) -> None:
        """Remember what the skill is now, if there is any knowledge to find again."""
        has_knowledge = os.path.isdir(self.folder if self.needed else self.place.store)
        if self.place.scope or not has_knowledge or not os.path.isdir(self.place.folder):
            return
        if (now := sight(self.place)) != self.seen():
            from workbench.base.secrets import redact

            self.settings.folder()
            write_if_changed(self.folder / "source", self.source)
            write_if_changed(self.folder / "skill.txt", redact(text_or_nothing(skill_page(self.place))))
            write_if_changed(self.folder / "seen.json", json.dumps(now._asdict()))

    def notice(self, lost: list[str]) -> str:
        skill = self.place.id
        return (
            f"{self.place.folder}: {' and '.join(lost)} vanished, wholly or in part, through an update or git; "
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
        """Those that only the copy has, and that nobody meant to remove."""
        absent = self._absent_runs()
        obsolete = self._obsolete(absent)
        return {run: folder for run, folder in absent.items() if run not in obsolete}

    def underlay(self) -> str:
        """What is read beneath the skill's own wiki: the one that it ships with or a worktree has, and retractions."""
        from workbench.store.wiki.page import read_page

        if self.place.store == self.checked_out:
            return self.page("retracted")
        shipped = read_page(page := page_in(self.checked_out, "wiki.md"), self.place.root)
        if self.place.in_team:
            return f"{shipped}\n{text_or_nothing(self.personal_wiki)}"
        if not self.needed:
            return shipped
        from workbench.store.worktrees import taken_out

        gone = taken_out(self.checked_out, page.name, (shipped, text_or_nothing(self.place.wiki)))
        return f"{shipped}\n{gone}{self.page('retracted')}"

    @property
    def personal_wiki(self) -> Path:
        """Of a plugin's skill. Where a team's page stands in for it, it is read beneath that."""
        return self.settings.home / "knowledge" / self.folder.name / "wiki.md"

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
        by_wb = not RunId(run).by_hand
        mine = runs_under(str(self.raw)).get(run) or list_runs(self.place).get(run)
        for copy in self.folder.parent.iterdir() if self.folder.parent.is_dir() else ():
            source = text_or_nothing(copy / "source")
            may_be_mine = not os.path.exists(source) or os.path.realpath(source) == os.path.realpath(self.place.folder)
            if copy == self.folder or not (may_be_mine or by_wb):
                continue
            theirs = copy / "raw" / run
            if by_wb:
                is_mine = theirs.is_dir() or (may_be_mine and run in text_or_nothing(copy / "wiki.md"))
            else:
                is_mine = not run or bool(mine and theirs.is_dir() and _content(run, theirs) == _content(run, mine))
            if is_mine:
                yield copy

    def _prepare(self) -> None:
        if not (self.folder / "source").exists():
            self.settings.folder()
            write_if_changed(self.folder / "source", self.source)

    def _compare(self, deep: bool) -> tuple[list[str], list[_Difference]]:
        """What has vanished, and the pages that differ from their copies."""
        known = self.page("lost").split()
        runs_gone = (deep or "runs" in known or self._runs_seem_gone()) and bool(self.missing_runs())
        runs_just_went = runs_gone and "runs" not in known
        changes = []
        for name in ("meta.md", "wiki.md"):
            with suppress(FileFault):
                if change := self._change(name, suspect=name in known or (name == "wiki.md" and runs_just_went)):
                    changes.append(change)
        return sorted(["runs"] * runs_gone + [change.name for change in changes if change.is_loss]), changes

    def _change(self, name: str, suspect: bool) -> _Difference | None:
        """A change is a person's edit, unless there is reason to `suspect` it."""
        path = page_in(self.place.folder, name)
        with suppress(FileNotFoundError):
            if holds(path, (self.folder / name).read_bytes()):
                return None
        if not os.path.lexists(path) and not (self.folder / name).exists():
            return None
        from workbench.store import losses
        from workbench.store.wiki.page import Wiki, read_page

        # The copy is written second and read first, so another process's save never looks like a loss.
        before, now = self.page(name), read_page(path, self.place.root)
        # Once the stash is popped, the copy has nothing more but what other branches have brought meanwhile.
        is_back = name == "wiki.md" and bool(undone := self.page("undone")) and undone in Wiki(now).rows
        suspect = (suspect and not is_back) or not now.strip() or self._was_replaced_outside_git()
        is_wiki, in_git = name == "wiki.md", bool(sight(self.place).repository)
        beneath = self.underlay() if is_wiki else ""
        if is_wiki:
            lacks = losses.lacks_knowledge(before, now, beneath, suspect)
        else:
            lacks = suspect and losses.lacks_terms(before, now)
        if lacks:
            is_safe = in_git and losses.is_on_another_branch(self.folder / name, path)
            return _Difference(name, before, now, is_loss=not is_safe)
        run = losses.undone_run(before, now, beneath) if is_wiki and in_git else ""
        is_loss = bool(run) and losses.was_thrown_away(RunId(run), path)
        return _Difference(name, before, now, is_loss, undone=run if is_loss else "")

    def _was_replaced_outside_git(self) -> bool:
        """In a repository a new folder is how another branch arrives, and git has the earlier text."""
        seen, now = self.seen(), sight(self.place)
        return bool(seen.folder) and seen.folder != now.folder and not now.repository

    def _keep_page(self, change: _Difference) -> None:
        from workbench.store.wiki.merge import merge
        from workbench.store.wiki.page import retractions_in

        if change.name == "wiki.md":
            self.remember(retractions_in(change.now).tombstones)
        if change.undone:
            self.save("undone", change.undone)
        if not change.is_loss:
            self.save(change.name, change.now)
        elif change.name == "wiki.md":
            self.save(change.name, merge(change.before, change.now, self.place.rel, chinese=False))

    def _keep_days(self, deep: bool) -> None:
        from workbench.store.run_folders import erase_run

        copied = {day.name for day in dated_folders(str(self.raw))}
        for day in (day for raw in raw_folders(self.place) for day in dated_folders(raw)):
            # A folder with a topic in its name is a person's run, which may be unfinished or edited.
            has_topic = day.name != RunId(day.name).day
            if deep or has_topic or day.name not in copied:
                self.keep_runs(runs_of(day).items())
        for run in self._obsolete(self._absent_runs()) if deep or self._runs_seem_gone() else ():
            erase_run(self.raw, run)

    def _runs_seem_gone(self) -> bool:
        """A quick look: a day is missing, or a run of the last day."""
        copied = {day.name for day in dated_folders(str(self.raw))}
        if copied - {day.name for raw in raw_folders(self.place) for day in dated_folders(raw)}:
            return True
        last = max(copied, default="")
        return bool(last and set(os.listdir(self.raw / last)) - set(os.listdir(self.place.raw / last)))

    def _absent_runs(self) -> dict[str, str]:
        present = list_runs(self.place)
        return {run: folder for run, folder in runs_under(str(self.raw)).items() if run not in present}

    def _obsolete(self, absent: dict[str, str]) -> set[str]:
        """Of the absent runs, those that a teammate has erased or that a person has renamed."""
        if not absent:
            return set()
        from workbench.store.wiki.page import read_retractions

        obsolete = set()
        with suppress(FileFault):
            wiki = read_retractions(self.place)
            by_hand = {_content(run, at) for run, at in list_runs(self.place).items() if RunId(run).by_hand}
            for run, folder in absent.items():
                if wiki.is_retracted(run) or (RunId(run).by_hand and _content(run, folder) in by_hand):
                    obsolete.add(run)
        return obsolete


def _content(run_id: str, folder: str | Path) -> tuple[str, str]:
    run = read_run(run_id, folder)
    return run.input, run.summary
