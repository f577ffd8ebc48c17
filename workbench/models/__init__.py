"""Language models. `choose_model` resolves the user's choice once; all other code sees only a `Model`."""

from importlib import import_module

from workbench.base.backends import BACKEND_CHOICES, BACKENDS, family_of
from workbench.base.errors import ModelError, UsageError
from workbench.base.settings import Settings
from workbench.models.model import BadReply, Model
from workbench.models.protocol import Backend, Completion

__all__ = ["BadReply", "Completion", "Model"]

# What `auto` tries, in order. A key or a program of another provider is not used until the user names it.
AUTO = ("api", "claude")


def open_backend(settings: Settings, name: str, route: str = "", background: bool = False) -> Backend:
    if name not in BACKENDS:
        raise UsageError(f"there is no back end {name!r}; choose one of {', '.join(BACKEND_CHOICES)}")
    module, _, attribute = BACKENDS[name].partition(":")
    backend: Backend = getattr(import_module(f"workbench.{module}"), attribute)(settings, route, background)
    return backend


def present_backend(settings: Settings, name: str, route: str = "", background: bool = False) -> Backend:
    backend = open_backend(settings, name, route, background)
    backend.check_present(name)
    return backend


def choose_model(settings: Settings, backend: str | Model | None = None, model: str | None = None) -> Model | None:
    """The model to call, or None for `offline`. `auto` takes the first that is set up: api, claude, offline."""
    if isinstance(backend, Model):
        return backend
    name = backend or settings.backend
    if name == "auto":
        name = next((name for name in AUTO if open_backend(settings, name).is_ready()), "offline")
    if name == "offline":
        return None
    opened = present_backend(settings, name)
    # Where api and claude lead depends on the shell or the conversation, so the setting alone names no provider.
    is_chosen = backend == name or name not in AUTO
    return Model(name, model or model_name(settings, name, opened), opened, settings, chosen=is_chosen)


def require_model(settings: Settings, purpose: str, backend: str | Model | None, model: str | None) -> Model:
    """As `choose_model`, for work that cannot be done offline. `purpose` is the subject of the complaint."""
    if chosen := choose_model(settings, backend, model):
        return chosen
    raise ModelError(f"{purpose} needs a model; set ANTHROPIC_API_KEY, log in to `claude`, or name one with --backend")


def model_name(settings: Settings, name: str, backend: Backend) -> str:
    """The `model` setting, unless it was plainly meant for another back end than `name`; else the back end's own."""
    is_foreign = settings.model.startswith("claude-") and family_of(backend.provider()) != "anthropic"
    is_for_another = settings.backend not in ("auto", "offline", name) and not {settings.backend, name} <= {*AUTO}
    if is_for_another or (is_foreign and settings.backend != name):
        return backend.default_model()
    return settings.model or backend.default_model()
