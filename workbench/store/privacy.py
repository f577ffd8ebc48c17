"""Telling, without a model, that a text is about one project or one person."""

import os
import re
from functools import lru_cache
from pathlib import Path

from workbench.base.files import is_under
from workbench.base.secrets import find_personal_data
from workbench.base.settings import Settings
from workbench.base.text import fold
from workbench.base.tuples import NamedTuple
from workbench.store.projects import checkouts, project_with

# Any project may be called so, or have files of these names. A name or a path made only of them gives nothing away.
_ORDINARY = frozenset(
    """
    api app apps backend frontend server client service services web website site www blog docs doc notes wiki
    project projects repo code src source lib core main test tests demo example examples tools utils scripts bin
    data config infra build dist public assets static tmp temp work workspace desktop documents downloads home user
    my new dev ui cli sdk mobile admin skill skills meta readme changelog license package lock tsconfig pyproject
    requirements env venv node modules git github gitignore md txt json toml yml yaml js ts py html xml cfg sh
    index init setup local contributing agents docker compose dockerignore editorconfig workflows ci pre commit
    cargo go mod sum pom gradle yarn pnpm poetry uv conftest settings
    项目 文档 代码 前端 后端 网站 博客 笔记 测试 工作 数据 工具 桌面
    """.split()
)
_A_PROJECT = "(?:repo|repository|project|codebase|项目|仓库)"
_ABOUT_ONESELF = (
    r"(?i:\b(?:my|this (?:machine|laptop|computer))\b)|\bI(?:['’]m| am| prefer| like| hate| use)\b"
    r"|我(?!们)|本机|这台|~[/\\]|/(?:home|Users)/|\b[A-Za-z]:\\"
)


class Marks(NamedTuple):
    """What a project is called, by its folders, the user and its remote; and where it is on this machine."""

    names: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()

    @property
    def is_home(self) -> bool:
        """Whether it is only the user's home folder, whose name and paths are the user's own."""
        return os.path.realpath(Path.home()) in self.folders

    def apart_from(self, skill: str) -> "Marks":
        """A name that is part of the skill's own is its subject, and no secret on its page."""
        own = _as_words(skill)
        return self._replace(
            names=frozenset(name for name in self.names if not re.search(_whole(re.escape(name)), own))
        )

    def found_in(self, text: str) -> set[str]:
        """The project's names and the paths in it that `text` has."""
        plain = _as_words(text)
        names = {name for name in self.names if re.search(_as_a_name(name), plain)}
        words = (part.rstrip(".") for part in re.findall(r"[-~:./\\0-9A-Z_a-z]+|[-~./\\\w]+", text))
        paths = (word for word in words if re.search(r"[/\\.]", word))
        return names | {path for path in paths if any(_is_in(path, folder) for folder in self.folders)}


@lru_cache(maxsize=64)
def marks_of(name: str, key: str, settings: Settings) -> Marks:
    """Of the project that a run gives this name and key for. A run with no project has none."""
    if not name:
        return Marks()
    project = project_with(key, name, settings)
    own = [one for one in checkouts(settings) if project_with(one.key, "", settings).key == project.key]
    if not key:  # A run of 0.1.0 has only its folder's name, and may be from any project that has it.
        own += [one for one in checkouts(settings) if os.path.basename(one.path) == name]
    names = {name, project.name, *(os.path.basename(one.path) for one in own)}
    names.update(part for one in own for part in one.remote.split("/")[1:][-2:])
    return Marks(frozenset(filter(None, map(_as_words, names))), tuple(one.path for one in own))


def is_personal(text: str) -> bool:
    """Whether it speaks of a person or their machine, which teammates are not to get with a repository."""
    return bool(re.search(_ABOUT_ONESELF, text) or find_personal_data(text))


def _as_words(text: str) -> str:
    return fold(re.sub(r"[-_./\\`]+", " ", text))


def _is_ordinary(text: str) -> bool:
    return _ORDINARY.issuperset(_as_words(text).split())


def _as_a_name(name: str) -> str:
    """A pattern. An ordinary word is the project's name only where the text says so, as in "the api repo"."""
    said = f"{re.escape(name)} ?{_A_PROJECT}" if _is_ordinary(name) else re.escape(name)
    return _whole(said)


def _whole(pattern: str) -> str:
    return rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"


def _is_in(path: str, folder: str) -> bool:
    """An absolute path need not exist. A relative one must, or any `a/b` would count."""
    path = os.path.expanduser(path)
    if os.path.isabs(path):
        return is_under(os.path.normpath(path), folder)
    return not _is_ordinary(path) and os.path.lexists(os.path.join(folder, path))
