"""Archiving a run that a person or a program describes."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from workbench import agents
from workbench.base.dates import past_moment
from workbench.base.files import StrPath
from workbench.index import Index
from workbench.steering.attending import place_named
from workbench.store.recording import record
from workbench.store.runs import Run


def archive(
    index: Index,
    skill: str,
    *,
    date: date | str | None,
    project: str | None,
    provider: str | None,
    attach: Sequence[StrPath],
    source: str,
    **told: Any,
) -> Run:
    """`told` has the fields of the `Run` that need no default. A project that is not this one has only its name."""
    place, here = place_named(index, skill), index.current_project
    key, project = (here.key, here.name) if project in (None, here.name) else ("", project or "")
    provider = agents.provider_here() if provider is None else provider
    run = Run(id="", path=place.raw, project=project, project_key=key, provider=provider, **told)
    return record(place, index.settings, run, past_moment(date), attach, source)


def gathered_by_hooks(index: Index, skill: str, input: str, index_at: Callable[[str], Index]) -> dict[str, Any]:
    """The arguments with which `Library.archive` records the very run that hooks are gathering here, if they are.

    The hooks then add its follow-ups, and archive no second run.
    """
    if not agents.conversations_here():
        return {}
    from workbench.capture.by_hand import gathered

    return gathered(index, place_named(index, skill), input, index_at)
