"""An agent whose package has the usual modules: `payloads`, `hooks` and, if it keeps any, `transcript`.

Finding the libraries loads every agent's class, so a module is imported only when it is called for.
"""

import os

from workbench.agents.protocol import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from pathlib import Path
    from typing import Any, Protocol

    from workbench.agents.events import Event, Heard
    from workbench.agents.hook_file import HookFile, Scope
    from workbench.agents.protocol import Fields
    from workbench.base.checks import Check
    from workbench.base.files import StrPath
    from workbench.base.settings import Settings
    from workbench.skills.roots import Root

    class Payloads(Protocol):
        hear: Callable[[Fields, str], Heard | None]
        reply: Callable[[Heard, str, str], str]

    class Hooks(Protocol):
        hook_file: Callable[[Scope, Path], HookFile]
        rehearsal: Callable[[str, Path, str, str], list[tuple[str, Fields]]]
        checks: Callable[[Path], Iterable[Check]]

    class Transcript(Protocol):
        is_transcript: Callable[[Path], bool]
        events_in: Callable[[Path], Iterator[Event]]


class PackagedAgent(Agent):
    # Its folder in the user's home, and the variable that names another.
    home_folder: str
    home_variable = ""
    # The folders of a project in which it keeps its settings and its `skills`.
    project_folder: str
    # Where its transcripts are, under its home, and patterns for their names.
    transcript_folder = ""
    transcript_names: tuple[str, ...] = ()

    @property
    def unknown_provider(self) -> str:
        """A name that no back end has, so that such a run waits for a model that the user chose."""
        from workbench.base.backends import UNKNOWN_PROVIDER

        return f"{self.name}@{UNKNOWN_PROVIDER}"

    def home(self) -> str:
        return os.environ.get(self.home_variable) or os.path.join(os.path.expanduser("~"), self.home_folder)

    def settings_folder(self, scope: "Scope", cwd: "Path") -> "Path":
        from workbench.skills.roots import project_root

        return cwd / self.home() if scope == "user" else project_root(cwd) / self.project_folder

    def skill_folders(self, cwd: "StrPath") -> "list[Root]":
        from workbench.skills.roots import Root, folders_upward

        homes = [*(os.path.join(folder, self.project_folder) for folder in folders_upward(cwd)), self.home()]
        return [Root(os.path.join(home, "skills")) for home in homes]

    def hear(self, payload: "Fields", hook: str) -> "Heard | None":
        payloads: Payloads = self._module("payloads")
        return payloads.hear(payload, hook)

    def reply(self, heard: "Heard", context: str, notice: str) -> str:
        payloads: Payloads = self._module("payloads")
        return payloads.reply(heard, context, notice)

    def hook_file(self, scope: "Scope", cwd: "Path") -> "HookFile":
        hooks: Hooks = self._module("hooks")
        return hooks.hook_file(scope, cwd)

    def rehearsal(self, conversation: str, cwd: "Path", skill: str, folder: str) -> "list[tuple[str, Fields]]":
        hooks: Hooks = self._module("hooks")
        return hooks.rehearsal(conversation, cwd, skill, folder)

    def checks(self, settings: "Settings", cwd: "Path", is_connected: bool) -> "Iterable[Check]":
        hooks: Hooks = self._module("hooks")
        return hooks.checks(cwd) if is_connected else ()

    def transcripts(self, folder: "Path | None" = None) -> "list[Path]":
        from pathlib import Path

        top = folder or Path(self.home(), self.transcript_folder)
        return sorted(file for name in self.transcript_names for file in top.rglob(name) if file.is_file())

    def is_transcript(self, path: "Path") -> bool:
        if not self.transcript_names:
            return False
        transcript: Transcript = self._module("transcript")
        return transcript.is_transcript(path)

    def events_in(self, transcript: "Path", from_prompt: str = "") -> "Iterator[Event]":
        reader: Transcript = self._module("transcript")
        return reader.events_in(transcript)

    def _module(self, name: str) -> "Any":
        return __import__(f"{type(self).__module__}.{name}", fromlist=[name])
