"""A run while it is being gathered. Text is redacted on its way in, so a draft may be written to disk."""

TYPE_CHECKING = False  # Importing typing for this would slow every hook.
if TYPE_CHECKING:
    from typing import Any

# Under a run's limit of 1 MiB, whatever the script.
MAX_TEXT = 250_000
MAX_FILES = 200
MAX_ERRORS = 20
STEPS_AFTER_ERROR = 4
READING_TOOLS = ("Read",)
WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def kept(text: str, limit: int = MAX_TEXT) -> str:
    """Without secrets, and shortened only after that, since a cut could hide one from the search."""
    if not text:
        return ""
    from workbench.base.secrets import redact

    text = redact(text).strip()
    if len(text) > limit:
        from workbench.base.text import shorten

        return shorten(text, limit)
    return text


def joined(*parts: str) -> str:
    """Kept texts as paragraphs, less those that an earlier one already holds."""
    whole = ""
    for part in parts:
        if part not in whole:
            whole = f"{whole}\n\n{part}" if whole else part
    return whole if len(whole) <= MAX_TEXT else kept(whole)


class OpenRun:
    """One use of a skill.

    `source` identifies it, the same from a hook as from a transcript. `skill` is the name that it was called by, and
    `lane` the subagent that does the work, or empty for the main conversation. It is open until it has an `outcome`.
    """

    def __init__(self, skill: str = "", source: str = "", lane: str = "", turn: int = 0, time: float = 0) -> None:
        self.skill, self.source, self.lane, self.turn, self.time = skill, source, lane, turn, time
        self.skill_id = ""  # If a hook found it in a library.
        self.prompt_id = self.cwd = self.folder = ""
        self.request = self.answer = self.outcome = ""
        self.injected: list[str] = []
        self.files_read: list[str] = []
        self.files_written: list[str] = []
        self.errors: list[list[str]] = []
        self.follow_ups: list[list[str]] = []
        self.steps = self.follow_ups_saved = 0
        self.failed_tool = ""
        self.wanted = True  # False where capture is off: the draft only keeps its place in the conversation.
        self.fork = self.typed = False
        self.certain = True  # False for a fork that is only presumed to have started.
        self.listening = True  # Whether later turns are still its follow-ups.
        self.archived_itself = False
        self.saved = False

    @property
    def is_due(self) -> bool:
        """Whether it has something that should be archived now."""
        return bool(self.wanted and self.certain and self.outcome and (not self.saved or self.follow_ups))

    def step(self, tool: str, arguments: "dict[str, Any]", error: str | None, remark: str) -> None:
        """A tool call ended. After an error, the next steps are noted until the same tool works."""
        self.steps += 1
        path = arguments.get("file_path") or arguments.get("notebook_path")
        if error is None and isinstance(path, str) and tool in READING_TOOLS + WRITING_TOOLS:
            files = self.files_read if tool in READING_TOOLS else self.files_written
            if len(files) < MAX_FILES and (path := kept(path, 1000)) not in files:
                files.append(path)
        command = arguments.get("command")
        if error is None and isinstance(command, str) and "wb archive " in command:
            self.archived_itself |= self.skill.rpartition(":")[2] in command.partition("wb archive ")[2][:200]
        if self.failed_tool and remark:
            self.errors[-1].append(f"  - the agent said: {_line(remark, 300)}")
        if error is not None:
            self.failed_tool = tool if len(self.errors) < MAX_ERRORS else ""
            if self.failed_tool:
                self.errors.append([f"- {_call(tool, arguments)} failed: {_line(error, 600)}"])
        elif self.failed_tool:
            self.errors[-1].append(f"  - then {_call(tool, arguments)} worked")
            if tool == self.failed_tool or len(self.errors[-1]) > STEPS_AFTER_ERROR:
                self.failed_tool = ""

    def finish(self, outcome: str, answer: str) -> None:
        self.outcome = self.outcome or outcome
        self.answer = self.answer or (answer if self.wanted else "")

    def complete_from(self, told: "OpenRun") -> None:
        """Add what the transcript tells of the same run. Hooks hear of no refused call, and not always of a failure."""
        self.request = max(self.request, told.request, key=len)
        self.answer, self.folder = self.answer or told.answer, told.folder
        if self.outcome == "interrupted" and told.outcome:
            self.outcome = told.outcome
        if len(told.errors) >= len(self.errors):
            self.errors = told.errors
        self.files_read = list(dict.fromkeys(self.files_read + told.files_read))
        self.files_written = list(dict.fromkeys(self.files_written + told.files_written))

    def forget_text(self, follow_ups: int) -> None:
        """The run and this many of its follow-ups have been dealt with."""
        self.request = self.answer = ""
        self.errors, self.files_read, self.files_written = [], [], []
        self.follow_ups = self.follow_ups[follow_ups:]
        self.follow_ups_saved += follow_ups


def _line(text: str, limit: int) -> str:
    return " ".join(kept(text, limit).split())


def _call(tool: str, arguments: "dict[str, Any]") -> str:
    """A tool and what it was pointed at. What it would write is left out."""
    keys = ("command", "file_path", "notebook_path", "url", "pattern", "query", "skill", "description")
    target = next((value for key in keys if isinstance(value := arguments.get(key), str) and value), "")
    return _line(tool, 100) + (f" `{_line(target, 300)}`" if target else "")
