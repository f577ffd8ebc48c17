"""Runs that cannot be seen from here: those of other projects' own skills and team pages."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.agents.libraries import AGENT_FOLDERS
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.store.projects import checkouts
from workbench.store.remembered import remembered
from workbench.store.safety import SafetyCopy
from workbench.store.team import team_at


def skills_elsewhere(settings: Settings, here: Sequence[Place]) -> dict[Path, set[str]]:
    """By a folder to see them from, the real paths of the stores with runs that are not among those `here`."""
    seen = {os.path.realpath(place.store) for place in here}
    found: dict[Path, set[str]] = {}
    for folder, store in _stores(settings, here):
        if (real := os.path.realpath(store)) not in seen and os.path.isdir(os.path.join(store, "raw")):
            found.setdefault(folder, set()).add(real)
    return found


def _stores(settings: Settings, here: Sequence[Place]) -> Iterator[tuple[Path, str]]:
    for place in filter(None, (one.live for one in remembered(settings))):
        if agents_folder := next((above for above in place.path.parents if above.name in AGENT_FOLDERS), None):
            yield agents_folder.parent, place.store
    for checkout in checkouts(settings):
        yield from ((Path(checkout.path), store) for _, store in team_at(checkout.path, settings).agreed)
    # Here a team's page stands in for the user's own, which has the runs from other projects.
    own_pages = (SafetyCopy(place, settings).personal_wiki for place in here if place.in_team)
    yield from ((Path.home(), str(page.parent)) for page in own_pages)
