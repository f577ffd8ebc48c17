"""A run while it is being gathered. Text is redacted on its way in, so it may be written to disk."""

from workbench.agents.events import Step
from workbench.base.voices import AGENT_SAID

# Under a run's limit of 1 MiB, whatever the script.
MAX_TEXT = 250_000
MAX_FILES = 200
MAX_ERRORS = 20
STEPS_AFTER_ERROR = 4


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
        self.prompt_id = self.cwd = self.folder = self.provider = ""
        self.request = self.answer = self.outcome = ""
        self.injected: list[str] = []
        self.files_read: list[str] = []
        self.files_written: list[str] = []
        self.errors: list[list[str]] = []
        # Those not archived yet: what the user said, the answer, and the turn's id.
        self.follow_ups: list[list[str]] = []
        # Those that are: the turn's id, and a digest of what the user said.
        self.archived: list[list[str]] = []
        self.steps = 0
        self.copy_id = ""
        self.failed_tool = ""
        self.wanted = True  # False where capture is off: the run only keeps its place in the conversation.
        self.excluded = False  # Capture is off by name for its skill, or for another in its turn.
        self.fork = self.typed = self.by_reading = False
        self.certain = True  # False for a fork that is only presumed to have started.
        self.listening = True  # Whether later turns are still its follow-ups.
        self.archived_itself = False
        self.saved = False

    @property
    def is_due(self) -> bool:
        """Whether it has something that should be archived now."""
        has_news = not self.saved or self.follow_ups
        return bool(self.wanted and self.certain and self.outcome and has_news)

    def step(self, step: Step) -> None:
        """After an error, the next steps are noted until the same tool works."""
        self.steps += 1
        if step.error is None:
            _add_paths(self.files_read, step.read)
            _add_paths(self.files_written, step.wrote)
            if "archive" in step.command or "archive" in step.tool:
                from workbench.capture.own_steps import archives

                self.archived_itself |= archives(step, self.skill)
        if self.failed_tool and step.remark:
            self.errors[-1].append(AGENT_SAID + _line(step.remark, 300))
        if step.error is not None:
            self.failed_tool = step.tool if len(self.errors) < MAX_ERRORS else ""
            if self.failed_tool:
                self.errors.append([f"- {_described(step)} failed: {_line(step.error, 600)}"])
        elif self.failed_tool:
            self.errors[-1].append(f"  - then {_described(step)} worked")
            if step.tool == self.failed_tool or len(self.errors[-1]) > STEPS_AFTER_ERROR:
                self.failed_tool = ""

    def is_edited_by(self, step: Step) -> bool:
        """Whether the step writes the SKILL.md whose reading was taken for the start of this run."""
        name = self.folder.replace("\\", "/").rstrip("/").rpartition("/")[2] or self.skill
        paths = ("/" + path.replace("\\", "/") for path in step.wrote)
        return self.by_reading and any(path.endswith(f"/{name}/SKILL.md") for path in paths)

    def drop(self) -> None:
        """It is not to be archived after all."""
        self.wanted, self.follow_ups = False, []
        self.forget_text([])

    def was_told(self, lessons: list[str]) -> None:
        self.injected = list(dict.fromkeys(self.injected + lessons))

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

    def forget_text(self, archived: list[list[str]]) -> None:
        """The run has been dealt with, and so have its first follow-ups, which are given as `archived` has them."""
        self.request = self.answer = ""
        self.errors, self.files_read, self.files_written = [], [], []
        self.follow_ups = self.follow_ups[len(archived) :]
        self.archived += archived

    def take_back(self, prompt_ids: set[str]) -> None:
        self.follow_ups = [turn for turn in self.follow_ups if turn[-1] not in prompt_ids]
        self.archived = [turn for turn in self.archived if turn[0] not in prompt_ids]
        self.wanted &= self.prompt_id not in prompt_ids


def _line(text: str, limit: int) -> str:
    return " ".join(kept(text, limit).split())


def _described(step: Step) -> str:
    return _line(step.tool, 100) + (f" `{_line(step.target, 300)}`" if step.target else "")


def _add_paths(paths: list[str], more: tuple[str, ...]) -> None:
    for path in more:
        if len(paths) < MAX_FILES and (path := kept(path, 1000)) not in paths:
            paths.append(path)
