"""The form of reply that several agents' hooks share."""

import json

from workbench.agents.events import Heard


def reply(heard: Heard, context: str, notice: str) -> str:
    told = {"hookSpecificOutput": {"hookEventName": heard.hook, "additionalContext": context}} if context else {}
    return json.dumps({**told, "systemMessage": notice} if notice else told)
