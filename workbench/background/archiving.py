"""Moving finished runs and follow-ups out of the session files and into their skills."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from workbench import agents
from workbench.background.completing import complete, runs_told
from workbench.background.rewinding import drop_archived
from workbench.base.locks import try_lock
from workbench.base.log import log, log_error
from workbench.base.settings import Settings
from workbench.capture.alarm import archiver_looks
from workbench.capture.called import find_called
from workbench.capture.open_run import OpenRun
from workbench.capture.queue import IDLE_SECONDS, QueuedSkill, edit_queue
from workbench.capture.saving import as_archived, save, turn_key
from workbench.capture.sessions import Session, SessionFile, busy_sessions
from workbench.capture.switches import allows
from workbench.index.opening import open_index
from workbench.notices import mailbox
from workbench.notices.language import note_language
from workbench.skills.locate import Place
from workbench.store.recording import Retracted, recorded_sources, retracted_sources

LONGEST_WAIT = 600


def archive_finished(settings: Settings) -> bool:
    """Says whether all of it could be done. What could not stays where it is, for another try.

    One process archives and one waits its turn. Any more leave the work to that one, which has not looked yet.
    """
    with ExitStack() as turn:
        with try_lock(settings.folder("locks") / "capture-next.lock") as is_next:
            if not is_next:
                return True
            if not turn.enter_context(try_lock(settings.folder("locks") / "capture.lock", LONGEST_WAIT)):
                return False
        archiver_looks(settings.home)
        done = [_archive_session(settings, SessionFile(settings.home, name)) for name in busy_sessions(settings.home)]
    return all(done)


def _archive_session(settings: Settings, file: SessionFile) -> bool:
    failures: list[Exception] = []
    with logged(settings, "archiving a conversation", failures):
        if (session := file.read()).is_abandoned:
            with file.edit() as session:
                if session.is_abandoned:
                    session.close()
        if any(open_run.is_due for open_run in session.runs):
            with logged(settings, "reading a transcript"):
                session = _without_taken_back(settings, file, session)
            session = _with_inherited(settings, file, session)
        for open_run in [open_run for open_run in session.runs if open_run.is_due]:
            with logged(settings, f"archiving a run of {open_run.skill}", failures):
                _archive(settings, file, session, open_run)
        release(settings, file.id, file.read())
    return not failures


@contextmanager
def logged(settings: Settings, doing: str, failures: list[Exception] | None = None) -> Iterator[None]:
    """An error ends only this piece of the work."""
    try:
        yield
    except Exception as error:
        log_error(settings.home, doing, error)
        if failures is not None:
            failures.append(error)


def _without_taken_back(settings: Settings, file: SessionFile, session: Session) -> Session:
    has_transcript = os.path.isfile(session.transcript)
    if not (undone := agents.named(session.agent).taken_back(Path(session.transcript)) if has_transcript else set()):
        return session
    for open_run in session.runs:
        turns = {open_run.prompt_id, *(prompt_id for prompt_id, _ in open_run.archived)}
        if open_run.saved and open_run.wanted and turns & undone:
            with closing(open_index(session.libraries, settings.home, open_run.cwd)) as index:
                if place := find_called(index, open_run.skill, open_run.folder):
                    drop_archived(index, place, open_run, undone)
                    _queue(settings, place, file.id, session, open_run)
    with file.edit() as session:
        for open_run in session.runs:
            open_run.take_back(undone)
    return session


def _with_inherited(settings: Settings, file: SessionFile, session: Session) -> Session:
    """A fork's follow-ups belong to the runs that have the first of them in its transcript, if any do."""
    if not (stand_in := next((run for run in session.runs if not run.skill and run.is_due), None)):
        return session
    first, inherited = turn_key(stand_in.follow_ups[0][0]), []
    with logged(settings, "reading a transcript"):
        for told in runs_told(session):
            turns = as_archived(told.follow_ups)
            if [stand_in.follow_ups[0][-1], first] in turns:
                run = OpenRun(told.skill, told.source, time=told.time)
                run.cwd, run.folder, run.outcome, run.saved = told.cwd, told.folder, told.outcome, True
                # Without ids, since what the fork takes back still stands in the original.
                run.archived = [["", key] for _, key in turns[: turns.index([stand_in.follow_ups[0][-1], first])]]
                inherited.append(run)
    with file.edit() as session:
        for stand_in in [run for run in session.runs if not run.skill and run.saved]:
            for run in inherited:
                run.follow_ups, run.listening = list(stand_in.follow_ups), stand_in.listening
            session.runs = [*inherited, *(run for run in session.runs if run is not stand_in)]
    return session


def _archive(settings: Settings, file: SessionFile, session: Session, open_run: OpenRun) -> None:
    heard_as = (open_run.source, open_run.skill)
    with closing(open_index(session.libraries, settings.home, open_run.cwd)) as index:
        place, run = find_called(index, open_run.skill, open_run.folder), None
        # The transcript may be missing, late or of a kind not known yet. The run is good without it.
        with logged(settings, "reading a transcript"):
            taken = None
            if place and open_run.source.startswith(f"{file.id}/"):
                taken = {*recorded_sources(place, settings), *retracted_sources(place, settings)}
            complete(open_run, session, taken)
        if not place:
            _note_outsider(settings, open_run)
        elif allows(settings, "capture", open_run.cwd, open_run.skill, place.id):
            with suppress(Retracted):
                run = save(index, place, open_run, "hook")
    if place and run:
        if not open_run.saved:
            log(settings.home, "captured", f"{place.id}: {run.outcome}")
        note_language(settings, open_run.follow_ups[-1][0] if open_run.follow_ups else "")
        _queue(settings, place, file.id, session, open_run)
    with file.edit() as current:
        for same in current.runs:
            if (same.source, same.skill) == heard_as:
                same.forget_text(as_archived(open_run.follow_ups))
                same.source, same.saved, same.wanted = open_run.source, True, bool(run)
        # A topic is part of the run's path, and no text may stay behind here.
        if place and run and not run.topic and place.id in current.shown.get("", {}):
            current.shown[""][place.id]["run"] = str(run.path)


def _note_outsider(settings: Settings, open_run: OpenRun) -> None:
    """Nothing is written into a folder that the user never named as a library, but `wb doctor` offers to add it."""
    if os.path.isfile(os.path.join(open_run.folder, "SKILL.md")) and os.path.isabs(open_run.folder):
        log(settings.home, "outside", os.path.dirname(open_run.folder))
        mailbox.post_trouble(settings.home, "outside", skill=open_run.skill)


def _queue(settings: Settings, place: Place, session_id: str, session: Session, open_run: OpenRun) -> None:
    now = time.time()
    entry = QueuedSkill(place.id, open_run.skill, open_run.cwd, session.libraries, session_id, now + IDLE_SECONDS, now)
    with edit_queue(settings) as queue:
        if earlier := queue.get(place.store):
            entry.failures, entry.paused_until = earlier.failures, earlier.paused_until
        queue[place.store] = entry


def release(settings: Settings, session_id: str, session: Session) -> None:
    """A skill is compiled when no run of it in the conversation can gain anything more, so mostly once."""
    growing = {open_run.skill for open_run in session.runs if open_run.listening}
    is_free = settings.chose_offline
    with edit_queue(settings) as queue:
        for entry in (entry for entry in queue.values() if entry.session == session_id):
            if entry.called not in growing or (session.is_closed and (is_free or not session.patience)):
                entry.due = 0
            elif session.is_closed:
                entry.due, entry.is_awaited = min(entry.due, session.time + session.patience), True
            elif entry.is_awaited:  # It has continued.
                entry.due, entry.is_awaited = time.time() + IDLE_SECONDS, False
