"""A repository is the scope of its skills' `local` lessons. This finds those whose skill is read from outside it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from workbench.base.errors import WorkbenchError
from workbench.base.repository import first_commit, repository_at
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.skills.repositories import repository_of
from workbench.skills.roots import project_top
from workbench.store.projects import (
    SPLIT_FILE,
    checkouts,
    home_project,
    is_key,
    project_at,
    project_folder,
    project_with,
)
from workbench.store.runs import find_run
from workbench.store.wiki.lines import UNNAMED_PROJECT, Lesson


def local_mark(page: Place, before: Lesson, settings: Settings) -> str:
    """The `local` of a project's lesson on this page. A private page needs none."""
    return "" if page.scope else home_project(page, settings) or before.local or UNNAMED_PROJECT


def strays(place: Place, lessons: Iterable[Lesson], settings: Settings) -> dict[str, str]:
    """By id, the key of the only project in which each may be told. The skill may be a copy, or behind a link."""
    local = [lesson for lesson in lessons if lesson.is_local and not (lesson.project or place.scope)]
    if not local:
        return {}
    home, here = home_project(place, settings), project_holding(place, settings)

    @cache
    def owner(recorded: str) -> str:
        if not is_key(recorded):
            return here or UNNAMED_PROJECT
        key = project_with(recorded, "", settings).key
        return key if not here or (key != here and _are_unrelated(key, here, settings)) else here

    owners = {lesson.id: owner(_recorded(lesson, place)) for lesson in local}
    return {name: key for name, key in owners.items() if key != home}


def deciding_files(place: Place, keys: Iterable[str], settings: Settings) -> list[str]:
    """Those by which the `keys` that `strays` gave may change, while the wiki stays as it is."""
    repository = repository_at(project_top(os.path.realpath(place.folder)))
    in_git = [os.path.join(repository.git, name) for name in ("config", SPLIT_FILE)] if repository else []
    return [*in_git, *(os.path.join(project_folder(key, settings), "joined") for key in set(keys))]


def _recorded(lesson: Lesson, place: Place) -> str:
    """A line with no key is known by its latest run. A person may have made one local whose runs were elsewhere."""
    if lesson.local == UNNAMED_PROJECT and lesson.runs and not lesson.vouched:
        with suppress(WorkbenchError):
            return find_run(place, max(lesson.runs)).project_key
    return lesson.local


def project_holding(place: Place, settings: Settings) -> str:
    """The key of the project in which the skill's files really are, if any."""
    folder = os.path.realpath(place.folder)
    root = repository_of(folder) or project_top(folder)
    is_project = repository_of(folder) or repository_at(root)
    return home_project(place, settings) or (project_at(root, settings).key if is_project else "")


def _are_unrelated(key: str, other: str, settings: Settings) -> bool:
    """A fork and a renamed remote have another key too, so both projects must be here, and begin differently."""

    def beginnings(project: str) -> set[str]:
        """A folder may have become something else since wb was last there."""
        folders = (one.path for one in checkouts(settings) if project_with(one.key, "", settings).key == project)
        return {_beginning(one) for one in folders if os.path.isdir(one) and project_at(one, settings).key == project}

    theirs, ours = beginnings(key), beginnings(other)
    return bool(theirs) and theirs.isdisjoint(ours) and "" not in theirs | ours


def _beginning(folder: str) -> str:
    """Its first commit, or with no history the folder itself. Empty where git cannot say, as in a shallow clone."""
    if not (repository := repository_at(folder)):
        return folder
    commit = None if os.path.exists(os.path.join(repository.git, "shallow")) else first_commit(repository)
    return "" if commit is None else commit or folder
