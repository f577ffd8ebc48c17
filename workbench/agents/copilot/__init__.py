"""GitHub Copilot CLI."""

import os

from workbench.agents.events import Heard
from workbench.agents.packaged import PackagedAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from workbench.agents.hook_file import Scope
    from workbench.base.settings import Settings

_OWN_PROVIDER = "COPILOT_PROVIDER_BASE_URL"
# No back end's name ends so.
_UNCONFIRMED = "@unconfirmed"


class Copilot(PackagedAgent):
    name, title, program = "copilot", "Copilot CLI", "copilot"
    home_folder, home_variable, project_folder = ".copilot", "COPILOT_HOME", ".github"
    transcript_folder, transcript_names = "session-state", ("events.jsonl",)
    conversation_variable = "COPILOT_AGENT_SESSION_ID"
    answers_late = True

    def provider(self, heard: Heard | None) -> str:
        """It hides a provider of the user's own from hooks and commands, so GitHub is never just assumed."""
        from workbench.agents.copilot.provider import provider

        if os.environ.get(_OWN_PROVIDER):
            return self.unknown_provider
        name = provider(os.environ)
        return name + _UNCONFIRMED if heard or os.environ.get(self.conversation_variable) else name

    def settled_provider(self, provider: str, transcript: str) -> str:
        from workbench.agents.last_row import last_row_with

        is_github = last_row_with(transcript, '"session.usage_record"') and not last_row_with(
            transcript, '"isByok":true'
        )
        return provider.removesuffix(_UNCONFIRMED) if is_github else provider

    def after_connecting(self, settings: "Settings", scope: "Scope", cwd: "Path") -> list[str]:
        advice = (
            f"Copilot CLI hides {_OWN_PROVIDER} and API keys from hooks, so wb cannot use that model in the "
            "background. Name another agent's with --backend, or run `wb compile-wiki --all` with one that has a key."
        )
        return [advice] if os.environ.get(_OWN_PROVIDER) and not settings.background_chosen else []


AGENT = Copilot()
