"""A model in use: what it may be sent, counting its calls, checking a reply, and one round of repair."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.errors import ModelError
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import shorten
from workbench.models import usage
from workbench.models.exchange import Exchange
from workbench.models.protocol import Backend, Completion, Question

if TYPE_CHECKING:
    from workbench.models.replies import Shape

T = TypeVar("T")


class BadReply(ModelError):
    """The reply arrived but cannot be accepted. The message is also what the model is told to mend."""


class _Function(Backend):
    """A caller's own back end."""

    def __init__(self, settings: Settings, send: Callable[[Question], Completion]) -> None:
        super().__init__(settings)
        self._send = send

    def ask(self, question: Question) -> Completion:
        return self._send(question)


class Model:
    """A model behind one back end. `calls` and the token counts add up as it is used.

    `send` is a `Backend`, or a function that does the work of its `ask`. `chosen` says that the user named it, and
    that wb did not merely find it. With `background` set, every call counts against the `daily_calls` setting, across
    processes.
    """

    def __init__(
        self,
        backend: str,
        name: str,
        send: Backend | Callable[[Question], Completion],
        settings: Settings,
        chosen: bool = True,
    ) -> None:
        self.backend, self.name, self.chosen, self._settings = backend, name, chosen, settings
        self._backend = send if isinstance(send, Backend) else _Function(settings, send)
        self.provider, self.background = self._backend.provider(), self._backend.background
        self.calls = self.input_tokens = self.output_tokens = 0

    def __str__(self) -> str:
        return f"{self.name or 'your own model'} through the {self.backend} back end"

    def may_read(self, provider: str) -> bool:
        """Whether a command that the user gave may send it a run from `provider`. Background work is stricter."""
        return self.chosen or provider in ("", UNKNOWN_PROVIDER, self.provider)

    def check_present(self) -> None:
        """Raises ModelError if its key or its program is missing."""
        self._backend.check_present(self.backend)

    def converse(self, exchange: Exchange) -> None:
        try:
            self._backend.converse(exchange)
        finally:
            self._count(usage.Usage(exchange.calls, 0, exchange.input_tokens, exchange.output_tokens))
            exchange.end_line()
        if not exchange.began:
            raise ModelError("the model's answer is empty; try again, or use another model")

    @overload
    def ask(self, system: str, prompt: str, shape: "type[Shape]") -> "Shape": ...
    @overload
    def ask(self, system: str, prompt: str, shape: "type[Shape]", check: "Callable[[Shape], T]") -> T: ...
    def ask(self, system: str, prompt: str, shape: Any, check: Callable[[Any], Any] = lambda reply: reply) -> Any:
        """The reply as the pydantic class `shape`, or what `check` makes of that.

        A reply of another shape, or one for which `check` raises BadReply, earns one more try.
        """
        from workbench.models.replies import read_reply, schema_of

        schema = schema_of(shape)
        text = self._call(system, prompt, schema)
        try:
            return check(read_reply(text, shape))
        except BadReply as problem:
            repair = (
                f"{prompt}\n\nYour earlier reply was rejected: {problem}\n"
                f"It was, as a JSON string: {json.dumps(shorten(text, 20_000), ensure_ascii=False)}\n"
                "Give the whole reply again, mended. Leave out whatever you cannot mend."
            )
        try:
            return check(read_reply(self._call(system, repair, schema), shape))
        except BadReply as problem:
            raise BadReply(f"the model's reply was rejected, also after a repair round: {problem}") from None

    def _call(self, system: str, prompt: str, schema: dict[str, Any]) -> str:
        # Counted before it is made, so that neither a crowd of processes nor a crash gets past the cap.
        self._count(usage.Usage(calls=1, background_calls=self.background))
        answer = self._backend.ask(Question(self.name, redact(system), redact(prompt), schema))
        self._count(usage.Usage(input_tokens=answer.input_tokens, output_tokens=answer.output_tokens))
        return answer.text

    def _count(self, used: usage.Usage) -> None:
        usage.add(self._settings, used)
        self.calls += used.calls
        self.input_tokens += used.input_tokens
        self.output_tokens += used.output_tokens


def is_out_of_reach(error: Exception) -> bool:
    """Whether it is the model that failed, and not one reply of it, so that other work would fail alike."""
    return isinstance(error, ModelError) and not isinstance(error, BadReply)
