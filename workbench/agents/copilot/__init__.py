"""GitHub Copilot CLI."""

import os

from workbench.agents.events import Heard
from workbench.agents.packaged import PackagedAgent


class Copilot(PackagedAgent):
    name, title, program = "copilot", "Copilot CLI", "copilot"
    home_folder, home_variable, project_folder = ".copilot", "COPILOT_HOME", ".github"
    transcript_folder, transcript_names = "session-state", ("events.jsonl",)
    conversation_variable = "COPILOT_AGENT_SESSION_ID"
    answers_late = True

    def provider(self, heard: Heard | None) -> str:
        from workbench.agents.copilot.provider import provider

        return provider(os.environ)


AGENT = Copilot()
