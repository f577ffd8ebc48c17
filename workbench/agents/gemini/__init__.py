"""Gemini CLI."""

import os

from workbench.agents.events import Heard
from workbench.agents.packaged import PackagedAgent


class Gemini(PackagedAgent):
    name, title, program = "gemini", "Gemini CLI", "gemini"
    home_folder = project_folder = ".gemini"
    transcript_folder, transcript_names = "tmp", ("session-*.jsonl",)
    conversation_variable, names_conversation = "GEMINI_CLI", False
    hook_variables = ("GEMINI_PROJECT_DIR",)
    approval = "Gemini CLI runs hooks only in folders that you trust. It asks when you first start it in one."

    def home(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), self.home_folder)

    def size(self, text: str) -> int:
        """It writes each angle bracket as an entity."""
        return super().size(text) + 3 * (text.count("<") + text.count(">"))

    def provider(self, heard: Heard | None) -> str:
        from workbench.agents.gemini.provider import provider

        return provider(os.environ)


AGENT = Gemini()
