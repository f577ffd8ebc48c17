"""What the back ends share: counting calls, checking a reply, and one round of repair."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

from workbench.base.errors import ModelError
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import shorten
from workbench.models import usage

if TYPE_CHECKING:
    from workbench.models.replies import Shape

T = TypeVar("T")


class BadReply(ModelError):
    """The reply arrived but cannot be accepted. The message is also what the model is told to mend."""


class Question(NamedTuple):
    model: str
    system: str
    prompt: str
    schema: dict[str, Any]


class Answer(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Model:
    """A model behind one back end. `calls` and the token counts add up as it is used.

    With `background` set, every call counts against the `daily_calls` setting, across processes.
    """

    def __init__(self, backend: str, name: str, send: Callable[[Question], Answer], settings: Settings) -> None:
        self.backend, self.name, self._send, self._settings = backend, name, send, settings
        self.background = False
        self.calls = self.input_tokens = self.output_tokens = 0

    def __str__(self) -> str:
        return f"{self.name} through the {self.backend} back end"

    @overload
    def ask(self, system: str, prompt: str, shape: "type[Shape]") -> "Shape": ...
    @overload
    def ask(self, system: str, prompt: str, shape: "type[Shape]", check: "Callable[[Shape], T]") -> T: ...
    @overload
    def ask(self, system: str, prompt: str, shape: dict[str, Any], check: Callable[[Any], T]) -> T: ...
    def ask(self, system: str, prompt: str, shape: Any, check: Callable[[Any], Any] = lambda reply: reply) -> Any:
        """The reply as the pydantic class `shape`, or what `check` makes of that.

        A reply of another shape, or one for which `check` raises BadReply, earns one more try.
        """
        from workbench.models.replies import find_json, read_reply, schema_of

        def read(text: str) -> Any:
            return find_json(text, shape["properties"]) if isinstance(shape, dict) else read_reply(text, shape)

        schema = shape if isinstance(shape, dict) else schema_of(shape)
        text = self._call(system, prompt, schema)
        try:
            return check(read(text))
        except BadReply as problem:
            repair = (
                f"{prompt}\n\nYour earlier reply was rejected: {problem}\n"
                f"It was, as a JSON string: {json.dumps(shorten(text, 20_000), ensure_ascii=False)}\n"
                "Give the whole reply again, mended. Leave out whatever you cannot mend."
            )
        try:
            return check(read(self._call(system, repair, schema)))
        except BadReply as problem:
            raise BadReply(f"the model's reply was rejected, also after a repair round: {problem}") from None

    def _call(self, system: str, prompt: str, schema: dict[str, Any]) -> str:
        usage.start_call(self._settings, self.background)
        self.calls += 1
        answer = self._send(Question(self.name, redact(system), redact(prompt), schema))
        self.input_tokens += answer.input_tokens
        self.output_tokens += answer.output_tokens
        usage.add_tokens(self._settings, answer.input_tokens, answer.output_tokens)
        return answer.text
