"""Language models: one question in, one checked JSON answer out, through the API or through `claude -p`."""

import os

from workbench.base.errors import ModelError, UsageError
from workbench.base.settings import BACKENDS, Settings
from workbench.models.model import Answer, BadReply, Model

__all__ = ["Answer", "BadReply", "Model", "choose_model", "has_api_key"]


def has_api_key() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))


def choose_model(settings: Settings, backend: str | Model | None = None, model: str | None = None) -> Model | None:
    """The model to call, or None for `offline`. `auto` takes the first that is set up: api, claude, offline."""
    from workbench.models import api, claude_cli

    if isinstance(backend, Model):
        return backend
    backend, name = backend or settings.backend, model or settings.model
    if backend not in BACKENDS:
        raise UsageError(f"there is no back end {backend!r}; choose one of {', '.join(BACKENDS)}")
    if backend == "auto":
        backend = "api" if has_api_key() else "claude" if claude_cli.is_logged_in() else "offline"
    if backend == "api" and not has_api_key():
        raise ModelError("the api back end has no key; set ANTHROPIC_API_KEY, or use --backend claude or offline")
    if backend == "offline":
        return None
    return Model(backend, name, api.ask if backend == "api" else claude_cli.ask, settings)
