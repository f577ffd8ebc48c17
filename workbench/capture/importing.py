"""Archiving the runs in transcripts: each once, even if it is met again in a fork or was captured live."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from workbench import agents
from workbench.agents.events import SkillStarted
from workbench.agents.protocol import Agent
from workbench.base.callbacks import Progress
from workbench.base.dates import moment
from workbench.base.errors import WorkbenchError
from workbench.base.files import StrPath
from workbench.capture.called import find_called
from workbench.capture.open_run import OpenRun
from workbench.capture.replay import runs_in
from workbench.capture.saving import lacking, save, turn_key
from workbench.capture.switches import allows, excludes
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.archive import source_key
from workbench.store.recording import recorded_sources, retracted_sources
from workbench.store.runs import read_run


class Found(NamedTuple):
    """One skill's runs: `new` ones, and `known` ones, archived or retracted. `follow_ups` are new to those."""

    skill: str
    path: Path
    new: int
    known: int
    follow_ups: int
    last: str
    project: str


class Imported(NamedTuple):
    """What was imported or, in a dry run, would be. `skipped` counts runs by the reason, and `errors` name files."""

    dry_run: bool
    transcripts: int
    new: int
    skills: list[Found]
    skipped: dict[str, int]
    errors: list[str]


def transcripts_under(paths: Sequence[StrPath]) -> dict[Path, Agent]:
    """The conversations in these files and folders, or else all that the agents keep, and whose each is."""
    every = agents.every()
    if not paths:
        return {file: agent for agent in every for file in agent.transcripts()}
    found: dict[Path, Agent] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise WorkbenchError(f"{path}: no such file or folder; name a transcript, a notes file or a folder")
        listed = ((file, agent) for agent in every for file in (agent.transcripts(path) if path.is_dir() else [path]))
        found |= {file: agent for file, agent in listed if _may_be_transcript(agent, file)}
        if not path.is_dir() and path not in found:
            raise WorkbenchError(f"{path}: holds no conversation; a transcript has one JSON object on each line")
    return found


def _may_be_transcript(agent: Agent, file: Path) -> bool:
    try:
        return agent.is_transcript(file)
    except OSError:  # Importing it will say why it cannot be read.
        return True


class Importer:
    """`index_at` gives the libraries as they are seen from a conversation's folder. `since` is a day."""

    def __init__(self, index_at: Callable[[str], Index], since: date | str | None, dry_run: bool) -> None:
        self.index_at, self.dry_run = lru_cache(8)(index_at), dry_run
        self.since = moment(since).replace(hour=0, minute=0, second=0, microsecond=0).timestamp() if since else 0
        self.place_of = cache(lambda cwd, name, folder: find_called(self.index_at(cwd), name, folder))
        self.tallies: dict[str, _SkillImport] = {}
        self.skipped: Counter[str] = Counter()
        self.errors: list[str] = []

    def run(self, files: dict[Path, Agent], progress: Progress | None) -> Imported:
        copies: dict[str, list[OpenRun]] = defaultdict(list)
        for done, (file, agent) in enumerate(files.items(), 1):
            for run in self._runs(agent, file):
                if run.copy_id:
                    copies[run.copy_id].append(run)
                else:
                    self._take(run)
            if progress:
                progress(done, len(files))
        for same in copies.values():
            source = next(filter(self._is_known, same), same[0]).source
            for run in same:
                run.source = source
                self._take(run)
        skills = sorted(
            (tally.found() for tally in self.tallies.values() if tally.last),
            key=lambda found: (-found.new, found.skill),
        )
        new, errors = sum(found.new for found in skills), list(dict.fromkeys(self.errors))
        return Imported(self.dry_run, len(files), new, skills, dict(self.skipped.most_common()), errors)

    def _runs(self, agent: Agent, file: Path) -> Iterator[OpenRun]:
        try:
            if file.stat().st_mtime >= self.since:
                runs = runs_in(agent, file, excludes=self._excludes)
                yield from (run for run in runs if run.time >= self.since)
        except OSError as error:
            self.errors.append(f"{file}: cannot be read ({error.strerror})")

    def _excludes(self, started: SkillStarted) -> bool:
        name, settings = started.name.lstrip("/"), self.index_at(started.cwd).settings
        place = self.place_of(started.cwd, name, started.folder) if settings.capture_off_skills else None
        return excludes(settings, name, place.id if place else name)

    def _is_known(self, run: OpenRun) -> bool:
        if not (place := self.place_of(run.cwd, run.skill, run.folder)):
            return False
        tally = self._tally(self.index_at(run.cwd), place)
        return source_key(run.source) in tally.recorded or source_key(run.source) in tally.retracted

    def _tally(self, index: Index, place: Place) -> "_SkillImport":
        if place.store not in self.tallies:
            self.tallies[place.store] = _SkillImport(index, place)
        return self.tallies[place.store]

    def _take(self, run: OpenRun) -> None:
        index, place = self.index_at(run.cwd), self.place_of(run.cwd, run.skill, run.folder)
        if not place:
            has_moved = run.cwd and not os.path.isdir(run.cwd)
            advice = f", and {run.cwd} is gone; if the skill has moved, pass --library" if has_moved else ""
            self.skipped[f"{run.skill} is in no library{advice}"] += 1
        elif run.excluded or not allows(index.settings, "capture", index.cwd, run.skill, place.id):
            self.skipped["capture is off"] += 1
        elif not run.outcome and source_key(run.source) not in recorded_sources(place, index.settings):
            self.skipped["still under way"] += 1
        else:
            try:
                self._tally(index, place).add(index, run, self.dry_run)
            except WorkbenchError as error:
                self.errors.append(str(error))


class _SkillImport:
    def __init__(self, index: Index, place: Place) -> None:
        self.place, self.project, self.last = place, str(index.cwd), 0.0
        self.recorded = recorded_sources(place, index.settings)
        self.retracted = retracted_sources(place, index.settings)
        # The follow-ups that each run which has been met now has.
        self.met: dict[str, Counter[str]] = defaultdict(Counter)
        self.counts: Counter[str] = Counter()

    def add(self, index: Index, run: OpenRun, dry_run: bool) -> None:
        key = source_key(run.source)
        is_first, present = key not in self.met, self.met[key]
        # A skill's own closing `wb archive` recorded it, with no hook there to say from where.
        is_closed = key in self.retracted or (run.archived_itself and key not in self.recorded)
        if is_first and key in self.recorded:
            present.update(turn_key(turn.user) for turn in read_run(*self.recorded[key]).follow_ups)
        is_new = is_first and not is_closed and key not in self.recorded
        more = [] if is_closed else lacking(present, run)
        if (is_new or more) and not dry_run:
            save(index, self.place, run, "import")
        present.update(turn_key(turn.user) for turn in more)
        self.last = max(self.last, run.time)
        self.counts.update(
            new=int(is_new), known=int(is_first and not is_new), follow_ups=len(more) * (key in self.recorded)
        )

    def found(self) -> Found:
        new, known, follow_ups = (self.counts[kind] for kind in ("new", "known", "follow_ups"))
        last = str(datetime.fromtimestamp(self.last).date())
        return Found(self.place.id, self.place.path, new, known, follow_ups, last, self.project)
