"""The model for background work: a logged-in `claude` before a key that happens to be exported."""

from workbench.base.errors import ModelError
from workbench.base.settings import Settings
from workbench.models import Model, model_name, open_backend


def find_backend(settings: Settings) -> str:
    """What to pin when the user has not said. `none` if there is no model."""
    if settings.backend != "auto":
        return settings.backend
    return next(
        (name for name in ("claude", "api") if open_backend(settings, name, background=True).is_ready()), "none"
    )


def background_backend(settings: Settings) -> str:
    """A back end, or `offline`. Setting `backend` to offline outranks the pin: it must mean no calls at all."""
    pinned = settings.background_backend
    backend = find_backend(settings) if pinned == "auto" or settings.backend == "offline" else pinned
    return "offline" if backend == "none" else backend


def background_model(settings: Settings) -> Model | None:
    """None for offline."""
    if (name := background_backend(settings)) == "offline":
        return None
    backend = open_backend(settings, name, background=True)
    if not backend.is_present():
        raise ModelError(f"the {name} back end is not set up; {backend.setup}")
    return Model(name, settings.background_model or model_name(settings, name, backend), backend, settings)
