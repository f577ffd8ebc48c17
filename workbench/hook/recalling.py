"""Recall in a live conversation: which skills are listening, and remembering what each agent has been told."""

from workbench.capture.conversation import MAX_FOLLOW_UPS
from workbench.capture.sessions import Briefing, Session, SessionFile
from workbench.hook.call import HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from workbench.context.recall import Recalled, Reserve


def listening(session: Session, lane: str) -> "dict[str, dict[str, Any]]":
    """The marks of the skills that started last in this lane, or else in the main one, and have more to tell."""
    marks = session.shown.get(lane) or session.shown.get("", {})
    latest = max((mark.get("started", 0) for mark in marks.values()), default=0)
    if session.turn - latest > MAX_FOLLOW_UPS:
        return {}
    return {skill: mark for skill, mark in marks.items() if mark.get("reserve") and mark["started"] == latest}


def recall(call: HookCall, session: Session, lane: str, prompt: str = "", command: str = "", error: str = "") -> None:
    """Add to the reply the lessons that match, and that the agent in `lane` has not been told."""
    from workbench.context.recall import is_too_soon, read_reserve

    told = {ref for mark in session.shown.get(lane, {}).values() for ref in mark["lessons"]}
    is_routine = not (prompt or error)
    for skill, mark in listening(session, lane).items():
        must_wait = is_routine and is_too_soon(mark["by_command"], mark["commands"])
        if must_wait or not (reserve := read_reserve(mark["reserve"]) or _lay_out_again(skill, mark)):
            continue
        # The room may be counted in bytes, of which a character takes up to three.
        found = reserve.recall(told, call.room // 3, prompt, command, error)
        if found.refs and _note(call, lane, skill, mark, found, dict(reserve.watched), is_routine):
            call.add_context(found.text)
            if language := mark.get("language"):  # Loading the settings for it would take longer than recall does.
                call.say(language, "recalled", skill=skill, n=len(found.refs))
            return


def _note(
    call: HookCall,
    lane: str,
    skill: str,
    mark: "dict[str, Any]",
    found: "Recalled",
    watched: dict[str, int],
    is_routine: bool,
) -> bool:
    """False if another hook, for a tool call made at the same time, has just told one of them."""
    refs = list(found.refs)
    with call.edit() as session:
        marks = session.shown.setdefault(lane, {})
        if any(ref in other["lessons"] for other in marks.values() for ref in refs):
            return False
        # A subagent that works for the skill has been told nothing yet.
        own = marks.setdefault(skill, mark | {"lessons": [], "has_block": False})
        own["lessons"] = own["lessons"] + refs
        own["by_command"] += is_routine
        session.brief(lane, Briefing(skill, mark["cwd"], mark.get("newest", 0), found.refs.items(), watched))
        session.tell_runs(skill, refs)
    return True


def lay_out_missing(home: str, conversation: str) -> None:
    """In the background, while the agent reads the block of a skill that has just started."""
    from workbench.context.recall import read_reserve

    session = SessionFile(home, conversation).read()
    for lane in session.shown:
        for skill, mark in listening(session, lane).items():
            if not read_reserve(mark["reserve"]):
                _lay_out_again(skill, mark)


def _lay_out_again(skill: str, mark: "dict[str, Any]") -> "Reserve | None":
    """A wiki has changed since the skill started, and what was corrected or retracted must not be told."""
    from workbench.context.reserve import reserve_of
    from workbench.hook.starting import HURRY_SECONDS
    from workbench.library import Library

    index = Library(cwd=mark["cwd"], hurry=HURRY_SECONDS).index
    return reserve_of(index, skill).reserve if index.find(skill) else None
