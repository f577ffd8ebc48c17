"""OpenCode."""

import os

from workbench.agents.events import Event, Heard
from workbench.agents.packaged import PackagedAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from workbench.base.files import StrPath
    from workbench.skills.roots import Root


class OpenCode(PackagedAgent):
    name, title, program = "opencode", "OpenCode", "opencode"
    project_folder = ".opencode"
    conversation_variable = "WB_OPENCODE_SESSION"  # Set by wb's plugin.
    transcript_names = ("opencode*.db", "*.json")

    def home(self) -> str:
        return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode")

    def skill_folders(self, cwd: "StrPath") -> "list[Root]":
        from workbench.skills.roots import Root

        return [*super().skill_folders(cwd), Root(os.path.join(os.path.expanduser("~"), ".opencode", "skills"))]

    def provider(self, heard: Heard | None) -> str:
        from workbench.base.backends import provider_name

        if not heard and not os.environ.get(self.conversation_variable):  # Outside any conversation.
            return provider_name("opencode")
        return provider_name("opencode", route=heard.model) if heard and heard.model else self.unknown_provider

    def transcripts(self, folder: "Path | None" = None) -> "list[Path]":
        """It keeps them all in one database. A folder that the user names may hold exports too."""
        from pathlib import Path

        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode")
        return super().transcripts(folder) if folder else sorted(data.glob("opencode*.db"))

    def conversations_in(self, transcript: "Path", from_prompt: str = "") -> "Iterator[Iterator[Event]]":
        from workbench.agents.opencode.transcript import conversations_in

        return conversations_in(transcript)


AGENT = OpenCode()
