"""What wb needs of an agent. Every hook loads an agent's class, so its methods import what they use when called."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from pathlib import Path
    from typing import Any

    from workbench.agents.events import Event, Heard
    from workbench.agents.hook_file import HookFile, OwnPlugin, Scope
    from workbench.base.checks import Check
    from workbench.base.files import StrPath
    from workbench.base.settings import Settings
    from workbench.skills.roots import Root

    Fields = dict[str, Any]
    # What each of an agent's hooks means, by the hook's name.
    Readers = dict[str, Callable[[Fields], list[Event]]]


class Agent:
    """A subclass gives the three names and each method that raises here. The rest have defaults."""

    name: str  # As in `--agent`.
    title: str  # As people write it.
    program: str
    # The variable in which the commands that it runs find the conversation's id.
    conversation_variable = ""
    # False if that variable only shows that the agent ran the command.
    names_conversation = True
    # The variables that `hear` reads, which a test conversation must not inherit.
    hook_variables: tuple[str, ...] = ()
    # The settings that can hold hooks, weakest first.
    scopes: "tuple[Scope, ...]" = ("user", "project")
    # Whether a skill that says `context: fork` runs in a subagent of its own.
    has_forks = False
    # Whether its hooks are never told an answer, which is only written to the transcript, and a little later.
    answers_late = False
    # What the user must still confirm in the agent after `wb connect`.
    approval = ""

    def hear(self, payload: "Fields", hook: str) -> "Heard | None":
        """None for a payload that is not this agent's, or means nothing. `hook` is the command's EVENT, if any."""
        raise NotImplementedError

    def reply(self, heard: "Heard", context: str, notice: str) -> str:
        """What to print so that the model gets `context` and the user sees `notice`. One of them may be empty."""
        raise NotImplementedError

    def provider(self, heard: "Heard | None") -> str:
        """Who sees the conversation that this process runs inside, as `base.backends.provider_name` names it.

        Its runs are compiled by the back end that gives the same name. `heard` is None outside a hook.
        """
        return self.name

    def settled_provider(self, provider: str, transcript: str) -> str:
        """A run's provider once its turn has ended, for an agent that cannot tell it as the run starts."""
        return provider

    def is_watched(self) -> bool:
        """Whether a person sees the notices of the conversation that this process runs inside."""
        return True

    def size(self, text: str) -> int:
        """How much of `Heard.room` a text takes: by default, UTF-16 units."""
        from workbench.base.text import utf16_length

        return utf16_length(text)

    def skill_folders(self, cwd: "StrPath") -> "list[Root]":
        """Where it looks for skills, strongest first. They need not exist, and `.agents/skills` is added for all."""
        raise NotImplementedError

    def scattered_skills(self, cwd: str, home: str, search: bool) -> "list[Root]":
        """More such folders, which take a `search` to find. Without one, those remembered in wb's `home`."""
        return []

    def has_new_command(self, name: str, cwd: str, home: str) -> bool:
        """Whether a custom command with this path has come since the last search, and so may hide another."""
        return False

    def skills_home(self, scope: "Scope", cwd: "Path") -> "Path":
        """The folder in which to install a skill for it."""
        from workbench.skills.roots import project_root

        return (cwd.home() if scope == "user" else project_root(cwd)) / ".agents" / "skills"

    def plugin_of(self, skill_folder: "Path") -> str:
        """The name of the plugin whose files this skill lies among, if any."""
        return ""

    def fill_in(self, instructions: str, skill_folder: str, request: str) -> str:
        """A skill's text with its placeholders replaced."""
        return instructions.replace("$ARGUMENTS", request)

    def hook_file(self, scope: "Scope", cwd: "Path") -> "HookFile":
        """Raises `FileFault` if the file is damaged."""
        raise NotImplementedError

    def plugin(self, cwd: "Path") -> "OwnPlugin | None":
        """wb itself, if it is enabled here as a plugin. Its hooks stand aside for those of `wb connect`."""
        return None

    def is_installed(self) -> bool:
        from shutil import which

        return which(self.program) is not None

    def rehearsal(self, conversation: str, cwd: "Path", skill: str, folder: str) -> "list[tuple[str, Fields]]":
        """For `wb doctor`, two payloads with the names of their events: a prompt, and then this skill's start."""
        raise NotImplementedError

    def refusal(self) -> str:
        """Why wb's hooks must not be installed, such as a version that they would break, and what to do."""
        return ""

    def after_connecting(self, settings: "Settings", scope: "Scope", cwd: "Path") -> list[str]:
        """Do what else the hooks need, and return what the user should know."""
        return []

    def after_disconnecting(self, settings: "Settings") -> None:
        """Undo that, now that none of its hooks are left."""

    def checks(self, settings: "Settings", cwd: "Path", is_connected: bool) -> "Iterable[Check]":
        """What keeps hooks from working, such as a setting or a missing approval."""
        return ()

    def transcripts(self, folder: "Path | None" = None) -> "list[Path]":
        """Its conversations under `folder`, or else all that it keeps."""
        return []

    def is_transcript(self, path: "Path") -> bool:
        """Whether this file is one of its own. Another agent's is not."""
        return False

    def events_in(self, transcript: "Path", from_prompt: str = "") -> "Iterator[Event]":
        """From the start, or from the turn with this id if the agent can find it."""
        return iter(())

    def taken_back(self, transcript: "Path") -> set[str]:
        """The ids of the turns that the user has undone. `events_in` leaves them out."""
        return set()

    def conversations_in(self, transcript: "Path", from_prompt: str = "") -> "Iterator[Iterator[Event]]":
        """The events of each conversation in the file. Most agents keep one in a file."""
        yield self.events_in(transcript, from_prompt)

    def prompt_in(self, transcript: "Path", prompt_id: str) -> str:
        """What the user wrote in this turn, if a hook has time to find it."""
        return ""


def text_of(fields: "Fields", key: str) -> str:
    """Payloads and transcripts may hold anything, so a value of another type counts as missing."""
    return value if isinstance(value := fields.get(key), str) else ""


def part_of(fields: "Fields", key: str) -> "Fields":
    return value if isinstance(value := fields.get(key), dict) else {}


def parts_of(value: object) -> "list[Fields]":
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []
