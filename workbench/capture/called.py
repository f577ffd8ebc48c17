"""Which skill the client means by a name."""

import json
from contextlib import suppress

from workbench.index import Index, healing
from workbench.skills.locate import Place


@healing
def find_called(index: Index, name: str) -> Place | None:
    """None if no library has it, or if several skills could be meant. The client loads none from a subfolder."""
    found = index.find(name) if name else []
    plugin, _, short = name.rpartition(":")
    if plugin and not found:  # A plugin that is not installed, whose skills were named as a library.
        found = [place for place in index.find(short) if _plugin_name(place) == plugin]
    if len(found) > 1:
        found = [place for place in found if "/" not in place.rel]
    return found[0] if len(found) == 1 else None


@healing
def is_fork(index: Index, skill: str) -> bool:
    """Whether it runs in a subagent of its own."""
    number = index.resolve(skill).number
    index.refresh("text", only=[number])
    return bool(index.db.execute("SELECT fork FROM heads WHERE skill = ?", (number,)).fetchone()[0])


def _plugin_name(place: Place) -> object:
    with suppress(OSError, ValueError, AttributeError):
        return json.loads((place.path.parent.parent / ".claude-plugin" / "plugin.json").read_bytes()).get("name")
    return None
