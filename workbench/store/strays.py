"""A repository is the scope of its skills' `local` lessons. This finds those whose skill is read from outside it."""

import os
from collections.abc import Iterable
from functools import cache

from workbench.base.repository import first_commit, repository_at
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.skills.repositories import repository_of
from workbench.skills.roots import project_root
from workbench.store.projects import checkouts, home_project, is_key, project_at, project_with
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

    return {lesson.id: owner(lesson.local) for lesson in local if owner(lesson.local) != home}


def project_holding(place: Place, settings: Settings) -> str:
    """The key of the project in which the skill's files really are, if any."""
    folder = os.path.realpath(place.folder)
    root = repository_of(folder) or str(project_root(folder))
    is_project = repository_of(folder) or repository_at(root)
    return home_project(place, settings) or (project_at(root, settings).key if is_project else "")


def _are_unrelated(key: str, other: str, settings: Settings) -> bool:
    """A fork and a renamed remote have another key too, so both projects must be here, and begin differently."""

    def beginnings(project: str) -> set[str]:
        folders = (one.path for one in checkouts(settings) if project_with(one.key, "", settings).key == project)
        repositories = {folder: repository_at(folder) for folder in folders if os.path.isdir(folder)}
        return {(repository and first_commit(repository)) or folder for folder, repository in repositories.items()}

    return bool(theirs := beginnings(key)) and theirs.isdisjoint(beginnings(other))
