"""Other projects that have skills of their own with runs, as wb's home remembers them."""

import os
from collections.abc import Iterable
from pathlib import Path

from workbench.agents.libraries import AGENT_FOLDERS
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.store.remembered import remembered


def skills_elsewhere(settings: Settings, here: Iterable[Place]) -> dict[Path, set[str]]:
    """By project folder, the real paths of its skills that are not among those `here`."""
    seen = {os.path.realpath(place.store) for place in here}
    found: dict[Path, set[str]] = {}
    for place in filter(None, (one.live for one in remembered(settings))):
        agents_folder = next((above for above in place.path.parents if above.name in AGENT_FOLDERS), None)
        if agents_folder and (real := os.path.realpath(place.store)) not in seen and place.raw.is_dir():
            found.setdefault(agents_folder.parent, set()).add(real)
    return found
