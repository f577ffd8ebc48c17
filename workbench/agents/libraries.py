"""Which folders are libraries, in order of precedence: those that the user names, or else those that agents read."""

from __future__ import annotations

import os
from collections.abc import Sequence

from workbench import agents
from workbench.base.files import StrPath, as_path
from workbench.base.settings import Settings
from workbench.skills.roots import Root, folders_upward, named_in_environment, named_roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

# The folders in which agents, with a package here or not, keep a `skills` folder.
AGENT_FOLDERS = (".claude", ".agents", ".codex", ".cursor", ".gemini", ".opencode", "opencode")


def choose_roots(named: Sequence[StrPath | Root], cwd: StrPath, settings: Settings, hurry: bool = False) -> list[Root]:
    """The libraries given, else those in `WB_LIBRARY`, else the ones that agents read, and then `more_libraries`."""
    if named := named or named_in_environment():
        return named_roots(named)
    here, home = os.fspath(cwd), settings.home_folder
    scattered = [root for agent in agents.every() for root in agent.scattered_skills(here, home, not hurry)]
    more = (path for path in settings.more_libraries if os.path.isdir(os.path.expanduser(path)))
    return named_roots([*agent_roots(cwd), *more, *(root for root in scattered if os.path.isdir(root.path))])


def agent_roots(cwd: StrPath) -> list[Root]:
    """The existing folders of the default agent, then those that several agents share, then each other agent's."""
    here = os.path.abspath(cwd)
    default, *others = agents.every()
    roots = [*default.skill_folders(here), *shared_roots(here)]
    roots += [root for agent in others for root in agent.skill_folders(here)]
    return [root for root in dict.fromkeys(roots) if os.path.isdir(root.path)]


def shared_roots(cwd: StrPath) -> list[Root]:
    folders = (*folders_upward(cwd), os.path.normpath(os.path.expanduser("~")))
    return [Root(os.path.join(folder, ".agents", "skills")) for folder in folders]


def user_library() -> Path:
    """Where a first skill goes: the default agent's own folder, which may not exist yet."""
    return agents.named().skills_home("user", as_path().home())
