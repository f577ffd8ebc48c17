"""Which skill an agent means by a name."""

from workbench import agents
from workbench.index import Index, healing
from workbench.index.skills import fresh_facts
from workbench.skills.locate import Place


@healing
def find_called(index: Index, name: str, folder: str = "") -> Place | None:
    """None if no library has it, or if several skills could be meant. `folder` decides, if the agent gave one."""
    found = index.find(folder) if folder else []
    if name and not found:  # A command in a subfolder is never called by its last part alone.
        home = index.settings.home_folder
        found = [place for place in index.find(name) if "/" not in place.rel or not place.is_command(home)]
    plugin, _, short = name.rpartition(":")
    if plugin and not found:  # A command in a subfolder, or a package's skill whose name is taken.
        found = index.find(name.replace(":", "/"))
    if ":" in plugin and not found:  # A plugin's command in a subfolder.
        owner, *parts = name.split(":")
        found = [place for place in index.find("/".join(parts)) if place.id.startswith(f"{owner}:")]
    if plugin and not found:  # A plugin that is not installed, whose skills were named as a library.
        found = [
            place
            for place in index.find(short)
            if any(agent.plugin_of(place.path) == plugin for agent in agents.every())
        ]
    if len(found) > 1:  # Most agents load none from a subfolder.
        found = [place for place in found if "/" not in place.rel]
    return found[0] if len(found) == 1 else None


@healing
def is_fork(index: Index, skill: str) -> bool:
    """Whether it runs in a subagent of its own."""
    return fresh_facts(index, skill).fork
