"""Telling a live conversation that lessons which it was given have changed. Loaded only once one of their pages has."""

import os
from functools import partial

from workbench.base.settings import Settings
from workbench.base.stamps import stamp
from workbench.capture.sessions import Briefing, Session
from workbench.capture.switches import allows
from workbench.context.corrections import Correction, ToldLesson, changes_to, is_among
from workbench.hook.call import HookCall
from workbench.hook.starting import HURRY_SECONDS
from workbench.index import Index
from workbench.index.opening import open_index
from workbench.skills.locate import Place
from workbench.steering.attending import attend
from workbench.store.projects import project_at


def correct(call: HookCall, session: Session, lane: str, skill: str, cwd: str) -> Session:
    """Returns the session as it is afterwards. What cannot be said now is said at the next event."""
    if not (before := session.briefing(lane, skill, cwd)):
        return session
    stamps = {path: stamp(path) for path in before.watched}
    index = open_index(cwd=cwd, hurry=HURRY_SECONDS)
    found = _correction(call, index, before)
    with call.edit() as session:
        briefing = session.briefing(lane, skill, cwd)
        # Another hook, for a tool call made at the same time, may have just said it.
        if not briefing or vars(briefing) != vars(before):
            return session
        if not found:
            briefing.watched = stamps
            return session
        if call.agent.size(found.text) > call.room:
            return session
        for other in session.briefings[lane]:  # Other skills may have been told the same, and it is said once.
            other.told = [lesson for lesson in other.told if lesson not in found.gone]
        briefing.told = list(found.told)
        # A page that is away may come back.
        briefing.watched = found.watched if found.has_every_page else stamps | found.watched
        if mark := session.shown.get(lane, {}).get(skill):
            mark["lessons"] = list(dict.fromkeys(mark["lessons"] + found.new))
        session.tell_runs(skill, found.new)
    if found.text:
        call.add_context(found.text)
        call.notices(index.settings).say("corrected", skill=skill, n=len(found.gone or found.new))
    return session


def _correction(call: HookCall, index: Index, briefing: Briefing) -> Correction | None:
    """None if the skill or the folder has gone, which makes no lesson untrue, or if the agent is to be told nothing."""
    found = index.find(briefing.skill) if os.path.isdir(briefing.cwd) else []
    skill = next((place for place in found if is_among(place, briefing.watched)), None)
    if not skill or not allows(index.settings, "inject", briefing.cwd, briefing.skill, skill.id):
        return None
    for doubt in attend(index, skill):  # An update, or git, may have taken its wiki.
        call.add_notice(f"wb: {doubt}")
    told = list(map(ToldLesson._make, briefing.told))
    changes = changes_to(index, skill.id, told, briefing.watched, partial(_merges, index.settings))
    has_moved = call.project != briefing.cwd and project_at(call.project, index.settings).key != index.project_key
    # The room may be counted in bytes, of which a character takes up to three.
    budget = min(index.settings.budget, call.room // 3)
    return changes.correction(briefing.newest, budget, in_project=not has_moved)


def _merges(settings: Settings, page: Place) -> dict[str, str]:
    if not os.path.isdir(settings.in_home("tidied")):
        return {}
    from workbench.compiler.tidy.journal import TidyJournal

    return TidyJournal(page, settings).merges()
