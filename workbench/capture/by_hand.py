"""`wb context` and `wb archive` as steps of a skill, run by an agent whose hooks are doing the same."""

from collections.abc import Callable
from typing import Any

from workbench import agents
from workbench.base.files import is_inside
from workbench.capture.open_run import OpenRun, joined, kept
from workbench.capture.saving import run_of
from workbench.capture.sessions import Session, SessionFile, busy_sessions
from workbench.index import Index
from workbench.skills.locate import Place


def was_given(index: Index, place: Place) -> bool:
    """Whether a hook has given this skill's lessons to the conversation that runs this command."""
    sessions = _sessions(index)
    marks = (skills[place.id] for session in sessions for skills in session.shown.values() if place.id in skills)
    is_shown = any(mark.get("has_block", True) for mark in marks)
    return is_shown or any(run.injected for run in _open_runs(place, sessions))


def gathered(index: Index, place: Place, input: str, index_at: Callable[[str], Index]) -> dict[str, Any]:
    """What hooks know of the open run, with `input` added, as arguments of `Library.archive`; or nothing."""
    if not (found := _unarchived(index, place)):
        return {}
    run = run_of(found, index_at(found.cwd), place, "archive")
    known = ("project", "provider", "errors", "files_read", "files_written", "injected")
    return {"input": joined(run.input, kept(input)), "source": found.source} | {key: getattr(run, key) for key in known}


def _unarchived(index: Index, place: Place) -> OpenRun | None:
    """The run of this skill that hooks are gathering in that conversation, unless it has been archived."""
    from workbench.store.archive import source_key
    from workbench.store.recording import recorded_sources

    runs = [run for run in _open_runs(place, _sessions(index)) if run.wanted]
    recorded = recorded_sources(place, index.settings) if runs else {}
    return next((run for run in runs if source_key(run.source) not in recorded), None)


def _sessions(index: Index) -> list[Session]:
    """Under an agent that does not name the conversation, any of that agent's in this folder may be the one."""
    home = index.settings.home
    sessions = [SessionFile(home, conversation).read() for conversation in agents.conversations_here()]
    if nameless := {agent.name for agent in agents.here() if not agent.names_conversation}:
        for session in (SessionFile(home, name).read() for name in busy_sessions(home)):
            is_here = any(not run.outcome and is_inside(index.cwd, run.cwd) for run in session.runs)
            sessions += [session] if session.agent in nameless and is_here else []
    return sessions


def _open_runs(place: Place, sessions: list[Session]) -> list[OpenRun]:
    return [run for session in sessions for run in session.runs if not run.outcome and run.skill_id == place.id]
