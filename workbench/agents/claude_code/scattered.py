"""The skills that take a search to find: custom commands, and the skills of a monorepo's packages.

A hook has no time for that, so `searching.py` leaves what it finds in wb's home. A command is one file, and any page
put beside it would be a command too. So it gets a folder there, for its runs and wiki, whose SKILL.md links to it.
"""

import os
from collections.abc import Iterator
from zlib import crc32

from workbench.agents.claude_code.folders import claude_home, homes
from workbench.agents.claude_code.plugins import OWN_NAME, enabled_plugins
from workbench.base.files import is_under
from workbench.base.repository import small_file
from workbench.base.text import slug
from workbench.base.tuples import NamedTuple
from workbench.skills.roots import Root, main_checkout, project_top


class CommandLibrary(NamedTuple):
    """The files and folders that hold one owner's commands, and the library that stands for them.

    `project_folder` is the project's `.claude`, whose path names that library.
    """

    sources: list[str]
    root: Root
    project_folder: str = ""


def found_before(cwd: str, home: str) -> list[Root]:
    packages = small_file(packages_file(cwd, home)).splitlines()
    roots = [Root(os.path.normpath(os.path.join(cwd, name, ".claude", "skills")), label=name) for name in packages]
    if os.path.isdir(os.path.join(home, "commands")):
        roots += [commands.root for commands in command_libraries(cwd, home)]
    return roots


def is_unlinked(name: str, cwd: str, home: str) -> bool:
    """Whether the user or the project has a command of this name that its library lacks."""
    return any(
        os.path.isfile(f"{commands.sources[0]}/{name}.md")
        and not os.path.exists(f"{commands.root.path}/{name}/SKILL.md")
        for commands in command_libraries(cwd, home)
        if not commands.root.plugin
    )


def packages_file(cwd: str, home: str) -> str:
    return os.path.join(home, "packages", _key(os.path.basename(cwd), cwd))


def command_libraries(cwd: str, home: str) -> Iterator[CommandLibrary]:
    top, libraries = project_top(cwd), os.path.join(home, "commands")
    for folder in homes(cwd):
        # All worktrees of a repository have one memory.
        owner = os.path.join(main_checkout(cwd), os.path.relpath(folder, top)) if is_under(folder, top) else folder
        is_users = folder == claude_home()
        key = "user" if is_users else _key(os.path.basename(os.path.dirname(owner)), owner)
        root = Root(os.path.join(libraries, key), label="commands")
        yield CommandLibrary([os.path.join(folder, "commands")], root, "" if is_users else owner)
    for plugin in (plugin for plugin in enabled_plugins(cwd) if plugin.name != OWN_NAME):
        root = Root(os.path.join(libraries, _key(plugin.name, plugin.name)), plugin.name, "commands")
        yield CommandLibrary(plugin.paths("commands") or [plugin.path_to("commands")], root)


def _key(name: str, identity: str) -> str:
    return f"{slug(name)}-{crc32(os.fsencode(identity)):08x}"
