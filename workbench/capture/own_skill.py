"""The skill through which a user steers lessons in a conversation. Using it is no run, and ends no other skill's."""

from workbench.agents.events import Event, SkillCalled, SkillStarted

STEERING_SKILL = "wb-lessons"
# Opens the line by which a command that cannot write asks the hook to act for it.
REQUEST_MARK = "wb-hook-request "


def is_steering(event: Event) -> bool:
    return isinstance(event, SkillCalled | SkillStarted) and event.name.rpartition(":")[2].strip("/ ") == STEERING_SKILL
