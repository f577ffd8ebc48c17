"""Moving finished runs and follow-ups out of the session files and into their skills."""

import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.base.files import locked
from workbench.base.log import log, log_error
from workbench.base.settings import Settings
from workbench.capture.called import find_called
from workbench.capture.open_run import OpenRun
from workbench.capture.queue import IDLE_SECONDS, Waiting, edit_queue
from workbench.capture.saving import save
from workbench.capture.sessions import Session, SessionFile, busy_sessions
from workbench.capture.switches import allows
from workbench.capture.transcript import runs_in
from workbench.library import Library
from workbench.skills.locate import Place
from workbench.store.archive import source_key
from workbench.store.recording import Retracted, recorded_sources, retracted_sources


def archive_finished(settings: Settings) -> bool:
    """Says whether all of it could be done. What could not stays where it is, for another try."""
    is_done = True
    with locked(settings.folder("locks") / "capture.lock"):
        for name in busy_sessions(settings.home):
            file = SessionFile(settings.home, name)
            if (session := file.read()).is_abandoned:
                with file.edit() as session:
                    if session.is_abandoned:
                        session.close()
            for draft in [draft for draft in session.drafts if draft.is_due]:
                try:
                    _archive(settings, file, session, draft)
                except Exception as error:
                    log_error(settings.home, f"archiving a run of {draft.skill}", error)
                    is_done = False
            _release(settings, name, session)
    return is_done


def _archive(settings: Settings, file: SessionFile, session: Session, draft: OpenRun) -> None:
    heard_as = (draft.source, draft.skill)
    with Library(*session.libraries, cwd=draft.cwd) as library:
        place, run = find_called(library.index, draft.skill), None
        if place and not draft.saved and draft.source.startswith(f"{file.id}/"):
            _identify(
                draft, session.transcript, {*recorded_sources(place, settings), *retracted_sources(place, settings)}
            )
        if not draft.saved:
            _complete(draft, session.transcript)
        if not place:
            _note_outsider(settings, draft)
        elif allows(settings, "capture", draft.cwd, draft.skill, place.id):
            with suppress(Retracted):
                run = save(library.index, place, draft, "hook")
    if place and run:
        if not draft.saved:
            log(settings.home, "captured", f"{place.id}: {run.outcome}")
        _queue(settings, place, file.id, session, draft)
    with file.edit() as current:
        for same in current.drafts:
            if (same.source, same.skill) == heard_as:
                same.forget_text(len(draft.follow_ups))
                same.source, same.saved, same.wanted = draft.source, True, bool(run)
        # A topic is part of the run's path, and no text may stay behind here.
        if place and run and not run.topic and place.id in current.shown.get("", {}):
            current.shown[""][place.id]["run"] = str(run.path)


def _identify(draft: OpenRun, transcript: str, taken: set[str]) -> None:
    """Its events bore no id, so it takes the transcript's, or importing would archive it again."""
    with suppress(Exception):
        for told in runs_in(Path(transcript)) if os.path.isfile(transcript) else ():
            is_alike = told.skill == draft.skill and draft.request in told.request
            if is_alike and source_key(told.source) not in taken:
                draft.source = told.source
                return


def _complete(draft: OpenRun, transcript: str) -> None:
    """The transcript may be missing, late or of a kind not known yet. The run is good without it."""
    with suppress(Exception):
        for told in runs_in(Path(transcript), draft.prompt_id) if os.path.isfile(transcript) else ():
            if told.source == draft.source and (told.skill == draft.skill or not draft.typed or draft.fork):
                draft.complete_from(told)
                return


def _note_outsider(settings: Settings, draft: OpenRun) -> None:
    """Nothing is written into a folder that the user never named as a library, but `wb doctor` offers to add it."""
    if os.path.isfile(os.path.join(draft.folder, "SKILL.md")) and os.path.isabs(draft.folder):
        log(settings.home, "outside", os.path.dirname(draft.folder))


def _queue(settings: Settings, place: Place, session_id: str, session: Session, draft: OpenRun) -> None:
    now = time.time()
    entry = Waiting(place.id, draft.skill, draft.cwd, session.libraries, session_id, now + IDLE_SECONDS, now)
    with edit_queue(settings) as queue:
        if earlier := queue.get(place.store):
            entry.failures, entry.paused_until = earlier.failures, earlier.paused_until
        queue[place.store] = entry


def _release(settings: Settings, session_id: str, session: Session) -> None:
    """A skill is compiled when no run of it in the conversation can gain anything more, so mostly once."""
    growing = set() if session.is_closed else {draft.skill for draft in session.drafts if draft.listening}
    with edit_queue(settings) as queue:
        for entry in queue.values():
            if entry.session == session_id and entry.called not in growing:
                entry.due = 0
