"""One conversation with a model about a plan. What it has said and done is kept, however the conversation ends."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import UsageError
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import clip, shorten
from workbench.models import usage
from workbench.runner.plan import Plan

# Characters that stay within a run's size limit in any script.
_ARCHIVED = 250_000


class Limits(NamedTuple):
    """`max_tokens` bounds each reply. `timeout` is in seconds."""

    max_tokens: int | None
    timeout: float

    def check(self) -> None:
        if (self.max_tokens is not None and self.max_tokens < 1) or not self.timeout > 0:
            raise UsageError("--max-tokens and --timeout must be above zero")


class Ran(NamedTuple):
    """What came of a run. `outcome` is success, or partial with the reason in `shortfall`.

    `run` and `path` are empty if it was not archived. `compiled` has the fields of `compile_wiki`'s result, or is
    None if there was no compiling or it failed.
    """

    skill: str
    answer: str
    outcome: str
    shortfall: str
    injected: list[str]
    tokens: int
    run: str = ""
    path: Path | None = None
    compiled: dict[str, Any] | None = None


class Exchange:
    """`show` is given the answer piece by piece. `shortfall` says why a finished answer is less than was asked."""

    def __init__(self, plan: Plan, model: str, limits: Limits, settings: Settings, show: Callable[[str], None]) -> None:
        self.plan, self.model, self.limits, self._settings, self._show = plan, model, limits, settings, show
        self.errors: list[str] = []
        self.files_read: list[str] = []
        self.files_written: list[str] = []
        self.shortfall = ""
        self.tokens = 0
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

    def count_call(self) -> None:
        usage.start_call(self._settings, background=False)

    def count_tokens(self, read: int, written: int) -> None:
        self.tokens += read + written
        usage.add_tokens(self._settings, read, written)

    def for_archive(self) -> tuple[str, str]:
        """The answer and the errors. Secrets go first, since a cut could leave half of one unrecognised."""
        return shorten(redact(self.answer), _ARCHIVED), shorten("\n".join(self.errors), _ARCHIVED)
