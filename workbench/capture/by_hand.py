"""`wb context` and `wb archive` as steps of a skill, run by an agent whose hooks are doing the same."""

import os

from workbench.capture.open_run import OpenRun
from workbench.capture.sessions import Session, SessionFile
from workbench.index import Index
from workbench.skills.locate import Place


def was_given(index: Index, place: Place) -> bool:
    """Whether a hook has given this skill's lessons to the conversation that runs this command."""
    session = _session(index)
    lanes = session.shown.values()
    return any(place.id in skills for skills in lanes) or any(d.injected for d in _open_runs(place, session))


def open_run(index: Index, place: Place) -> OpenRun | None:
    """The run of this skill that hooks are gathering in that conversation, unless it has been archived."""
    from workbench.store.archive import source_key
    from workbench.store.recording import recorded_sources

    drafts = [draft for draft in _open_runs(place, _session(index)) if draft.wanted]
    recorded = recorded_sources(place, index.settings) if drafts else {}
    return next((draft for draft in drafts if source_key(draft.source) not in recorded), None)


def _session(index: Index) -> Session:
    return SessionFile(index.settings.home, os.environ.get("CLAUDE_CODE_SESSION_ID", "")).read()


def _open_runs(place: Place, session: Session) -> list[OpenRun]:
    return [draft for draft in session.drafts if not draft.outcome and draft.skill_id == place.id]
