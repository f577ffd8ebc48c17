"""A trial's temporary project, in which Claude Code has chosen skills and nothing else of the user's."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.files import is_inside, read_exact, write_atomic
from workbench.skills.header import replace_value
from workbench.skills.parse import skill_file

# In a project, the folder whose files configure the client.
CONFIGURATION = ".claude"
# A trial must not read earlier answers or the assertions that will grade it.
LEFT_OUT = ("raw", "evals", ".git")


class Installed(NamedTuple):
    """A skill to put in a trial.

    `name` defaults to the folder's; `plugin:skill` installs it as that plugin's. `text` stands in for SKILL.md, and
    `description` for its description. `without` names more top-level entries to leave out, such as `wiki.md`. With
    `files` off, SKILL.md is all that is installed. The client lists skills by `shelf`, and then by name.
    """

    folder: Path
    name: str = ""
    description: str | None = None
    text: str | None = None
    without: tuple[str, ...] = ()
    files: bool = True
    shelf: int = 0


class CustomCommand(NamedTuple):
    """A custom command, which the client lists among the skills. `file` is its path from the commands folder."""

    file: str
    text: str
    plugin: str = ""


class Trial(NamedTuple):
    """`project` is where to run the client, `arguments` what to give it, and `skills` each copy's folder, by name."""

    project: Path
    arguments: list[str]
    skills: dict[str, Path]

    @property
    def library(self) -> Path:
        return self.project / CONFIGURATION / "skills"


@contextmanager
def trial(
    skills: Sequence[Installed],
    settings: Mapping[str, Any],
    model: str | None = None,
    commands: Sequence[CustomCommand] = (),
) -> Iterator[Trial]:
    """A fresh project with copies of `skills`, removed afterwards.

    Under its arguments the client has no hooks, MCP servers, memory, CLAUDE.md, transcript, permission rules or
    skills of the user's. It has `settings`: those from `client_settings`, and any more, such as `permissions`.
    `model` beats both the settings and the environment.
    """
    with tempfile.TemporaryDirectory(prefix="wb-trial-", ignore_cleanup_errors=True) as name:
        top = Path(name).resolve()
        project = top / "project"
        project.mkdir()
        # The client looks for skills in the folders above, as far as a git root, and those may be the user's.
        (top / ".git").mkdir()
        # A file, because `env` may hold a key and any user can read a command line.
        isolated = {**settings, "disableAllHooks": True, "autoMemoryEnabled": False, "claudeMdExcludes": ["**"]}
        (top / "settings.json").write_text(json.dumps(isolated), encoding="utf-8")
        arguments = ["--setting-sources=project", f"--settings={top / 'settings.json'}"]
        arguments += ["--strict-mcp-config", "--no-session-persistence", *([f"--model={model}"] if model else [])]
        shelves = _Shelves(top, project)
        copies = {skill.name or skill.folder.name: _install(skill, shelves) for skill in skills}
        for command in commands:
            path = shelves.folder(command.plugin) / "commands" / command.file
            write_atomic(path, command.text, durable=False)
        yield Trial(project, arguments + shelves.arguments(), copies)


class _Shelves:
    """The folders that a trial's client reads skills from. It lists them in the order of its arguments."""

    def __init__(self, top: Path, project: Path) -> None:
        self._top, self._project = top, project
        self._added: dict[int, Path] = {}
        self._plugins: dict[str, Path] = {}

    def folder(self, plugin: str, shelf: int = 0) -> Path:
        if not plugin:
            return (
                self._added.setdefault(shelf, self._top / f"shelf-{shelf}") if shelf else self._project
            ) / CONFIGURATION
        if plugin not in self._plugins:
            self._plugins[plugin] = self._top / "plugins" / plugin
            manifest = self._plugins[plugin] / ".claude-plugin" / "plugin.json"
            write_atomic(manifest, json.dumps({"name": plugin}), durable=False)
        return self._plugins[plugin]

    def arguments(self) -> list[str]:
        added = [f"--add-dir={folder}" for _, folder in sorted(self._added.items())]
        return added + [f"--plugin-dir={folder}" for folder in self._plugins.values()]


def _install(skill: Installed, shelves: _Shelves) -> Path:
    plugin, _, name = (skill.name or skill.folder.name).rpartition(":")
    target = shelves.folder(plugin, skill.shelf) / "skills" / name
    target.mkdir(parents=True, exist_ok=True)
    if skill.files:
        _copy(skill.folder, target, {"skill.md", *LEFT_OUT, *map(str.lower, skill.without)})
    text = read_exact(skill_file(skill.folder)) if skill.text is None else skill.text
    if skill.description is not None:
        text = replace_value(text, "description", skill.description)
    (target / "SKILL.md").write_bytes(text.encode("utf-8"))
    return target


def _copy(source: Path, target: Path, left_out: set[str], above: tuple[Path, ...] = ()) -> None:
    """Links become copies, so that nothing can be written through one. Links that go round in a circle are dropped."""
    above = (*above, source)
    for entry in source.iterdir():
        if entry.name.lower() in left_out:
            continue
        if entry.is_file():
            shutil.copyfile(entry, target / entry.name)
            os.chmod(target / entry.name, entry.stat().st_mode & 0o777 | 0o600)
        elif entry.is_dir() and not any(is_inside(folder, entry) for folder in above):
            (target / entry.name).mkdir()
            _copy(entry, target / entry.name, {".git"}, above)
