"""A team's lessons for a plugin's skill, kept in the project's repository.

A plugin's skill is the user's own, so a repository cannot make it listen by having the folder. Each member agrees once.
"""

from __future__ import annotations

import os

from workbench.base.files import StrPath, as_path
from workbench.base.settings import Settings
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import TEAM_FOLDER
from workbench.skills.roots import project_top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class Team(NamedTuple):
    """The stores that the repository `offers`, and those that the user has `agreed` to, by their names."""

    offers: tuple[str, ...] = ()
    agreed: tuple[tuple[str, str], ...] = ()


def team_at(cwd: StrPath, settings: Settings) -> Team:
    if not os.path.isdir(os.path.join(project_top(cwd), TEAM_FOLDER)):
        return Team()
    from workbench.store.projects import fact, project_at

    names = fact(project_at(cwd, settings).key, "team", settings).split()
    offers = {store.name: str(store) for store in sorted(team_folder(cwd, settings).glob("*")) if is_real(store)}
    return Team(tuple(offers), tuple((name, store) for name, store in offers.items() if name in names))


def team_folder(cwd: StrPath, settings: Settings) -> Path:
    """In the main checkout, so that all worktrees have one memory."""
    from workbench.store.projects import checkout_at

    return as_path(os.path.realpath(checkout_at(cwd, settings).path), TEAM_FOLDER)


def is_real(store: Path) -> bool:
    """Whether no link is on the way to it."""
    return os.path.realpath(store) == str(store)
