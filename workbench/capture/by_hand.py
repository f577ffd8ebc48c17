"""`wb context` and `wb archive` as steps of a skill, run by an agent whose hooks are doing the same."""

from workbench.agents import conversations_here
from workbench.capture.open_run import OpenRun
from workbench.capture.sessions import Session, SessionFile
from workbench.index import Index
from workbench.skills.locate import Place


def was_given(index: Index, place: Place) -> bool:
    """Whether a hook has given this skill's lessons to the conversation that runs this command."""
    sessions = _sessions(index)
    marks = (skills[place.id] for session in sessions for skills in session.shown.values() if place.id in skills)
    is_shown = any(mark.get("has_block", True) for mark in marks)
    return is_shown or any(run.injected for run in _open_runs(place, sessions))


def open_run(index: Index, place: Place) -> OpenRun | None:
    """The run of this skill that hooks are gathering in that conversation, unless it has been archived."""
    from workbench.store.archive import source_key
    from workbench.store.recording import recorded_sources

    runs = [run for run in _open_runs(place, _sessions(index)) if run.wanted]
    recorded = recorded_sources(place, index.settings) if runs else {}
    return next((run for run in runs if source_key(run.source) not in recorded), None)


def _sessions(index: Index) -> list[Session]:
    return [SessionFile(index.settings.home, conversation).read() for conversation in conversations_here()]


def _open_runs(place: Place, sessions: list[Session]) -> list[OpenRun]:
    return [run for session in sessions for run in session.runs if not run.outcome and run.skill_id == place.id]
