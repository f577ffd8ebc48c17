"""Codex CLI."""

import os

from workbench.agents.events import Heard
from workbench.agents.packaged import PackagedAgent


class Codex(PackagedAgent):
    name, title, program = "codex", "Codex", "codex"
    home_folder, home_variable, project_folder = ".codex", "CODEX_HOME", ".codex"
    transcript_names = ("rollout-*.jsonl",)
    conversation_variable = "CODEX_THREAD_ID"
    approval = (
        "Codex runs no hook until you trust it: start `codex`, and trust wb's hooks when it says that they need "
        "review (or type /hooks)."
    )

    def size(self, text: str) -> int:
        return len(text.encode("utf-8", "replace"))

    def provider(self, heard: Heard | None) -> str:
        from workbench.agents.codex.provider import provider
        from workbench.agents.codex.route import route_in

        if not heard and not os.environ.get(self.conversation_variable):  # Outside any conversation.
            return provider(os.environ)
        route = route_in(heard) if heard else ""
        return provider(os.environ, route) if route else self.unknown_provider


AGENT = Codex()
