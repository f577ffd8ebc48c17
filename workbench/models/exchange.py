"""The conversation of one run. What the model has said and done is kept, however the conversation ends."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import ModelError, WorkbenchError
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.models.protocol import Completion, Question

MAX_CALLS = 20
# Given a tool's command or target, its error if any, and the subagent that used it if any, the lessons to tell now.
Recall = Callable[[str, str, str], str]


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


READ_FILE = Tool(
    "read_file",
    "Read one of this skill's files, or list one of its folders.",
    {
        "type": "object",
        "properties": {"path": {"type": "string", "description": "The path within the skill's folder."}},
        "required": ["path"],
    },
)


class Exchange:
    """`show` is given the answer piece by piece. `shortfall` says why a finished answer is less than was asked.

    `files` does the work of READ_FILE, if the skill has files, and `recall` is set unless lessons are off.
    `max_tokens` bounds each reply.
    """

    def __init__(self, question: Question, cwd: Path, max_tokens: int | None, show: Callable[[str], None]) -> None:
        self.question, self.cwd, self.max_tokens, self._show = question, cwd, max_tokens, show
        self.files: Callable[[str], str] | None = None
        self.recall: Recall | None = None
        self.errors: list[str] = []
        self.files_read: list[str] = []
        self.files_written: list[str] = []
        self.shortfall = ""
        self.calls = self.input_tokens = self.output_tokens = 0
        self._pieces: list[str] = []
        self._gap = ""

    @property
    def answer(self) -> str:
        return "".join(self._pieces)

    @property
    def began(self) -> bool:
        """Whether the model did anything. If not, the skill has not run."""
        return bool(self._pieces or self.errors or self.files_read or self.files_written)

    def say(self, text: str) -> None:
        if text:
            self._pieces.append(self._gap + text)
            self._gap = ""
            self._show(self._pieces[-1])

    def pause(self) -> None:
        """The model has turned to a tool, so what it says next is a new paragraph."""
        self._gap = "\n\n" if self._pieces else ""

    def end_line(self) -> None:
        if self._pieces and not self._pieces[-1].endswith("\n"):
            self._show("\n")

    def fail(self, tool: str, message: str) -> None:
        self.errors.append(f"- {tool}: {clip(redact(message), 500)}")

    def cut_off(self) -> None:
        self.shortfall = "the answer was cut off at its length limit; allow more with --max-tokens"

    def count_tokens(self, answer: Completion) -> None:
        self.input_tokens += answer.input_tokens
        self.output_tokens += answer.output_tokens

    def turns(self) -> Iterator[None]:
        """One for each call that a back end makes, if it runs the tools itself."""
        while self.calls < MAX_CALLS:
            self.calls += 1
            yield
            self.pause()
        raise ModelError(f"the model was still reading files after {MAX_CALLS} calls; narrow the request")

    def use_tool(self, name: str, arguments: object) -> tuple[str, bool]:
        """The result for the model, and whether it is an error. An error comes with the lessons that answer it."""
        path = str(arguments.get("path") if isinstance(arguments, dict) else None)
        try:
            if name != READ_FILE.name or not self.files:
                raise WorkbenchError("there is no such tool; answer without it")
            return self.files(path), False
        except (WorkbenchError, OSError) as error:
            self.fail(name, str(error))
            lessons = self.recall(path if name == READ_FILE.name else name, str(error), "") if self.recall else ""
            return f"{redact(str(error))}\n\n{lessons}".rstrip(), True
