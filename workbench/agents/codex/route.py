"""Which of its providers and models a Codex conversation uses. Hooks load this."""

from workbench.agents.events import Heard
from workbench.agents.last_row import last_row_with
from workbench.agents.protocol import part_of, text_of


def route_in(heard: Heard) -> str:
    """Nothing if the transcript does not say. A flag or a profile may have chosen another than config.toml's."""
    row = part_of(last_row_with(heard.transcript, '"model_provider'), "payload")
    name = text_of(part_of(row, "thread_settings"), "model_provider_id") or text_of(row, "model_provider")
    return f"{name}/{heard.model}" if name else ""
