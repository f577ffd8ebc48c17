"""The skill through which a user steers lessons in a conversation. Using it is no run, and ends no other skill's."""

from workbench.agents.events import Event, SkillCalled, SkillStarted, Step

STEERING_SKILL = "wb-lessons"
# Opens the line by which a command that cannot write asks the hook to act for it.
REQUEST_MARK = "wb-hook-request "


def is_request(step: Step) -> bool:
    """Whether a command failed only to ask the hook to act. That is no error of the run."""
    return bool(step.command and step.error and REQUEST_MARK in step.error)


def is_steering(event: Event) -> bool:
    """The commands of wb's own plugin, such as `wb:doctor`, count too."""
    if not isinstance(event, SkillCalled | SkillStarted):
        return False
    plugin, _, name = event.name.strip("/ ").rpartition(":")
    return name == STEERING_SKILL or plugin == "wb"
