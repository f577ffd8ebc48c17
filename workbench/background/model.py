"""The model for background work: a logged-in `claude` before a key that happens to be exported."""

import os
import shutil

from workbench.base.settings import Settings
from workbench.models import Model, choose_model, claude_cli, has_api_key


def find_backend(settings: Settings) -> str:
    """What to pin when the user has not said. `none` if there is no model."""
    if settings.backend != "auto":
        return settings.backend
    return "claude" if claude_cli.is_logged_in() else "api" if has_api_key() else "none"


def background_backend(settings: Settings) -> str:
    """`api`, `claude` or `offline`. Setting `backend` to offline outranks the pin: it must mean no calls at all."""
    pinned = settings.background_backend
    backend = find_backend(settings) if pinned == "auto" or settings.backend == "offline" else pinned
    return "offline" if backend == "none" else backend


def background_model(settings: Settings) -> Model | None:
    """None for offline. This changes the environment, so it is for the background process alone."""
    if settings.claude_folder and not shutil.which("claude"):
        os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), settings.claude_folder])
    backend = background_backend(settings)
    # `claude` bills an exported key even when it is logged in. A key that goes with a gateway is meant to be used.
    if backend == "claude" and os.environ.get("ANTHROPIC_API_KEY") and not os.environ.get("ANTHROPIC_BASE_URL"):
        key = os.environ.pop("ANTHROPIC_API_KEY")
        if not claude_cli.is_logged_in():
            os.environ["ANTHROPIC_API_KEY"] = key
    if model := choose_model(settings, backend, settings.background_model):
        model.background = True
    return model
