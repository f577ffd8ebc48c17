"""Telling a live conversation that lessons which it was given have changed. Loaded only once one of their pages has."""

from typing import Any

from workbench.base.stamps import stamp
from workbench.capture.sessions import Session
from workbench.capture.switches import allows
from workbench.context.corrections import Correction, correction
from workbench.hook.call import HookCall
from workbench.hook.starting import HURRY_SECONDS
from workbench.index import Index
from workbench.index.opening import open_index
from workbench.steering.attending import attend


def correct(call: HookCall, lane: str, skill: str, given: dict[str, Any]) -> Session:
    """Returns the session as it is afterwards. What cannot be said now is said at the next event."""
    index = open_index(cwd=given["cwd"], hurry=HURRY_SECONDS)
    # The room may be counted in bytes, of which a character takes up to three.
    found = _correction(call, index, skill, given, min(index.settings.budget, call.room // 3))
    with call.edit() as session:
        # Another hook, for a tool call made at the same time, may have just said it.
        if session.given.get(lane, {}).get(skill) != given or call.agent.size(found.text) > call.room:
            return session
        session.given[lane][skill] |= {"told": found.told, "watched": found.watched}
        if mark := session.shown.get(lane, {}).get(skill):
            mark["lessons"] = list(dict.fromkeys(mark["lessons"] + found.new))
        session.tell_runs(skill, found.new)
    if found.text:
        call.add_context(found.text)
        call.notices(index.settings).say("corrected", skill=skill, n=len(found.gone or found.new))
    return session


def _correction(call: HookCall, index: Index, skill: str, given: dict[str, Any], budget: int) -> Correction:
    told = [(ref, wording) for ref, wording in given["told"]]
    stamps = {path: stamp(path) for path in given["watched"]}
    places = index.find(skill)
    # That a skill has gone does not make its lessons untrue.
    if len(places) != 1 or not allows(index.settings, "inject", given["cwd"], skill, places[0].id):
        return Correction("", [], [], told, stamps)
    for doubt in attend(index, places[0]):  # An update, or git, may have taken its wiki.
        call.add_notice(f"wb: {doubt}")
    return correction(index, skill, told, given["newest"], budget)
