"""The models of background work, and which run may go to which.

A run is sent only to the provider that it came from, or to one that the user chose. The back end that `wb connect`
merely found is no such choice: where it leads depends on the conversation whose hook happens to start the work.
"""

import os
import shutil
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from workbench.base.backends import BACKENDS, family_of, route_of
from workbench.base.errors import ModelError
from workbench.base.home import runs_as_plugin
from workbench.base.settings import Settings
from workbench.index import Index
from workbench.index.listing import RunFacts, pending_runs, run_facts
from workbench.models import AUTO, Model, model_name, open_backend, present_backend
from workbench.models.anthropic_api import DEFAULT_MODEL
from workbench.models.programs import ProgramBackend


def find_backend(settings: Settings) -> str:
    """What to pin when the user has not said: a login before a key that happens to be exported; or else `none`."""
    if settings.backend != "auto":
        return settings.backend
    ready = (name for name in ("claude", "api") if open_backend(settings, name, background=True).is_ready())
    return next(ready, "none")


def awaits_consent(settings: Settings) -> bool:
    """Installing a plugin is no consent to model calls. `wb connect` says what is sent, and pins a back end."""
    return settings.background_backend == "auto" and settings.backend != "offline" and runs_as_plugin()


def background_backend(settings: Settings) -> str:
    """A back end, or `offline`. Setting `backend` to offline outranks the pin: it must mean no calls at all."""
    pinned = "offline" if awaits_consent(settings) else settings.background_backend
    backend = find_backend(settings) if pinned == "auto" or settings.backend == "offline" else pinned
    return "offline" if backend == "none" else backend


def pins(settings: Settings, backend: str | None, model: str | None) -> dict[str, Any]:
    """The settings for `wb connect` to write. Raises if the back end that was asked for is not set up.

    What was pinned before stays, so that connecting again never starts spending where the user chose not to.
    """
    name = backend or settings.background_backend
    is_found = name in ("auto", "none")
    name = find_backend(settings) if is_found else name
    is_same = name == settings.background_backend or settings.background_backend in ("auto", "none", "offline")
    found: dict[str, Any] = {
        "background_backend": name,
        "background_model": model or (_pinned_model(settings) if is_same or name not in BACKENDS else ""),
        "background_chosen": not is_found and (bool(backend) or settings.background_chosen),
    }
    if name in BACKENDS:
        opened = (present_backend if backend == name else open_backend)(settings, name, background=True)
        keeps_provider = settings.background_provider and not backend and not is_found
        found["background_provider"] = settings.background_provider if keeps_provider else opened.provider()
    if name == "claude" and (program := shutil.which("claude")):
        found["claude_folder"] = os.path.dirname(os.path.abspath(program))
    return found


def _pinned_model(settings: Settings) -> str:
    """0.1.0 pinned no provider, and pinned its own default model whatever the user's was."""
    is_old_default = settings.background_model == DEFAULT_MODEL and not settings.background_provider
    return "" if is_old_default else settings.background_model


def background_model(settings: Settings) -> Model | None:
    """The pinned model as this process would reach it, or None for offline. It may not be set up here."""
    if (name := background_backend(settings)) == "offline":
        return None
    backend = open_backend(settings, name, background=True)
    provider, at_connect = backend.provider(), settings.background_provider
    has_moved = _has_moved(settings, provider)
    is_chosen = settings.background_chosen and provider == at_connect if name in AUTO else not has_moved
    model = ("" if has_moved else _pinned_model(settings)) or model_name(settings, name, backend)
    return Model(name, model, backend, settings, chosen=is_chosen)


def _has_moved(settings: Settings, provider: str) -> bool:
    """Whether the pinned back end leads elsewhere in this process than it did for `wb connect`."""
    at_connect = settings.background_provider
    return family_of(at_connect) == family_of(provider) and at_connect != provider


class Shares(NamedTuple):
    """The ids of a skill's pending runs by the model for them, None being offline; and the runs that must wait."""

    by_model: dict[Model | None, set[str]]
    waiting: list[RunFacts]


class Compilers:
    """The models that this process can compile with. Each is resolved once."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_offline = settings.chose_offline or awaits_consent(settings)
        self._own_models: dict[str, Model | None] = {}

    @cached_property
    def pinned(self) -> Model | None:
        return background_model(self._settings)

    def share_out(self, index: Index, skill: str) -> Shares:
        """Imported runs are left out: they are compiled only when the user asks."""
        if self._is_offline:
            return Shares({None: {run.id for run in run_facts(index, skill) if run.origin != "import"}}, [])
        shares = Shares({}, [])
        for run in _pending(index, skill):
            model = self.model_for(run.provider, run.origin)
            if model or not self.pinned:
                shares.by_model.setdefault(model, set()).add(run.id)
            else:
                shares.waiting.append(run)
        return shares

    def model_for(self, provider: str, origin: str) -> Model | None:
        """None if no model here may be sent such a run."""
        pinned = self.pinned
        if pinned and (pinned.chosen or provider == pinned.provider):
            return pinned
        if pinned and not provider and origin in ("archive", "hand"):  # No provider has seen it: a person wrote it.
            return None if _has_moved(self._settings, pinned.provider) else pinned
        user_named_one = pinned and (self._settings.background_chosen or pinned.backend not in AUTO)
        if user_named_one or self._is_offline:
            return None
        if provider not in self._own_models:
            self._own_models[provider] = self._own_model(provider)
        return self._own_models[provider]

    def _own_model(self, provider: str) -> Model | None:
        """The agent that a run came from, if it is here and leads to the same provider. A key is never used so."""
        if (name := family_of(provider)) not in BACKENDS:
            return None
        with suppress(ModelError):
            backend = present_backend(self._settings, name, route_of(provider), background=True)
            if isinstance(backend, ProgramBackend) and backend.provider() == provider:
                return Model(name, backend.default_model(), backend, self._settings, chosen=False)
        return None


def _pending(index: Index, skill: str) -> list[RunFacts]:
    pending = {run for runs in pending_runs(index, skill, for_model=True).values() for run in runs}
    return [run for run in run_facts(index, skill) if run.id in pending and run.origin != "import"]
