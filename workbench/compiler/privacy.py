"""Telling, without a model, that a text is about the project in which its run took place."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from workbench.base.secrets import find_personal_data
from workbench.base.settings import Settings
from workbench.base.text import fold
from workbench.compiler.pages import Pages
from workbench.store.projects import checkouts, project_with
from workbench.store.runs import Run

# Every project has these, so naming one gives nothing away.
_COMMON_FILES = ("readme.md", "package.json", "pyproject.toml", "requirements.txt", "skill.md", "wiki.md", "meta.md")
_ABOUT_ONESELF = (
    r"(?i:\b(?:my|this (?:machine|laptop|computer))\b)|\bI(?:['’]m| am| prefer| like| hate| use)\b"
    r"|我(?!们)|本机|这台|~[/\\]|/(?:home|Users)/|\b[A-Za-z]:\\"
)


class Marks(NamedTuple):
    """What a project is called, by its folders, the user and its remote; and where it is on this machine."""

    names: frozenset[str]
    folders: tuple[str, ...]


def names_its_project(text: str, run: Run, pages: Pages) -> bool:
    """Whether `text` has the name of the run's project or a path in it."""
    if not text.strip() or not run.project:
        return False
    marks = _marks(run.project, run.project_key, pages.index.settings)
    plain = _as_words(text)
    if any(re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", plain) for name in marks.names):
        return True
    paths = (part.rstrip(".") for part in re.findall(r"[-~:./\\0-9A-Z_a-z]+|[-~./\\\w]+", text))
    return any(_is_in(path, folder) for path in paths if re.search(r"[/\\.]", path) for folder in marks.folders)


def is_personal(text: str) -> bool:
    """Whether it speaks of a person or their machine, which teammates are not to get with a repository."""
    return bool(re.search(_ABOUT_ONESELF, text) or find_personal_data(text))


@lru_cache(maxsize=64)
def _marks(name: str, key: str, settings: Settings) -> Marks:
    project = project_with(key, name, settings)
    own = [one for one in checkouts(settings) if project_with(one.key, "", settings).key == project.key]
    if not key:  # A run of 0.1.0 has only its folder's name, and may be from any project that has it.
        own += [one for one in checkouts(settings) if os.path.basename(one.path) == name]
    names = {name, project.name, *(os.path.basename(one.path) for one in own)}
    names.update(part for one in own for part in one.remote.split("/")[1:][-2:])
    return Marks(frozenset(filter(None, map(_as_words, names))), tuple(one.path for one in own))


def _as_words(text: str) -> str:
    return fold(re.sub(r"[-_.]+", " ", text))


def _is_in(path: str, folder: str) -> bool:
    """An absolute path need not exist. A relative one must, or any `a/b` would count."""
    path = os.path.expanduser(path)
    if os.path.isabs(path):
        return os.path.normpath(path).startswith(os.path.join(folder, ""))
    says_where = bool(path.strip("./\\")) and path.lower() not in _COMMON_FILES
    return says_where and os.path.lexists(os.path.join(folder, path))
