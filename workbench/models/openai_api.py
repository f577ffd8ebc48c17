"""The `openai` back end: Chat Completions through OpenAI's SDK, at any endpoint that speaks them."""

import json
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from workbench.base.backends import provider_name
from workbench.base.errors import ModelError
from workbench.base.text import clip
from workbench.models.exchange import READ_FILE, Exchange
from workbench.models.http import connected
from workbench.models.protocol import CUT_OFF, REFUSED, Backend, Completion, Question, strict_schema
from workbench.models.thoughts import ThoughtFilter

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat import ChatCompletionChunk

DEFAULT_MODEL = "gpt-6.2-sol"
_TOOL = {"name": READ_FILE.name, "description": READ_FILE.description, "parameters": READ_FILE.schema}
_WITH_USAGE = {"stream_options": {"include_usage": True}}


@dataclass
class StreamedCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class StreamedReply:
    """A reply, put together from its stream."""

    text: str = ""
    finish_reason: str = ""
    refused: bool = False
    calls: dict[int, StreamedCall] = field(default_factory=dict)
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def answer(self) -> Completion:
        return Completion(self.text, self.input_tokens, self.output_tokens)


class OpenAiApi(Backend):
    """In a run, the model can read the skill's bundled files and nothing else."""

    setup = "set OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key"
    _served_model = ""
    # How many of the ways to ask, best first, the server has refused.
    _refused_ways = 0

    def provider(self) -> str:
        return provider_name("openai", self.environment.get("OPENAI_BASE_URL"), own_host="api.openai.com")

    def is_present(self) -> bool:
        return bool(self.environment.get("OPENAI_API_KEY") or self.environment.get("OPENAI_BASE_URL"))

    def default_model(self) -> str:
        return self.environment.get("OPENAI_MODEL") or (DEFAULT_MODEL if self.provider() == "openai" else "")

    def ask(self, question: Question) -> Completion:
        """The schema is in the system prompt too, since a server may take `response_format` and ignore it."""
        schema = {"name": "reply", "schema": strict_schema(question.schema), "strict": True}
        formats = [{"type": "json_schema", "json_schema": schema}, {"type": "json_object"}]
        ways: list[dict[str, Any]] = [*({"response_format": form, **_WITH_USAGE} for form in formats), _WITH_USAGE, {}]
        with self._client(question.timeout) as client:
            request = self._request(client, question)
            chunks, self._refused_ways = _first_accepted(client, request, ways, self._refused_ways)
            completion = _read(chunks, lambda _: None)
        if completion.finish_reason == "length":
            raise ModelError(CUT_OFF)
        return completion.answer

    def converse(self, exchange: Exchange) -> None:
        ways: list[dict[str, Any]] = [_WITH_USAGE, {}]
        if exchange.files:
            ways.insert(0, {"tools": [{"type": "function", "function": _TOOL}], **_WITH_USAGE})
        with self._client(exchange.question.timeout) as client:
            request, refused = self._request(client, exchange.question), 0
            if exchange.max_tokens:  # OpenAI has renamed the limit, and most other servers have not.
                request["max_completion_tokens" if self.provider() == "openai" else "max_tokens"] = exchange.max_tokens
            for _ in exchange.turns():
                chunks, refused = _first_accepted(client, request, ways, refused)
                spoken = ThoughtFilter(exchange.say)
                completion = _read(chunks, spoken.add)
                spoken.end()
                exchange.count_tokens(completion.answer)
                if completion.finish_reason == "length":
                    exchange.cut_off()
                    return
                if not completion.calls:
                    return
                request["messages"] += _tool_messages(exchange, completion)

    def _client(self, timeout: float) -> "AbstractContextManager[OpenAI]":
        import openai

        key = self.environment.get("OPENAI_API_KEY") or "none"  # The SDK insists on one.
        url = self.environment.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        advice = "check OPENAI_API_KEY"
        return connected(openai, "OpenAI", timeout, "OPENAI_BASE_URL", advice, api_key=key, base_url=url)

    def _request(self, client: "OpenAI", question: Question) -> dict[str, Any]:
        self._served_model = question.model or self._served_model or _only_model(client)
        system = [{"role": "system", "content": question.system_with_schema}] if question.system else []
        return {"model": self._served_model, "messages": [*system, {"role": "user", "content": question.prompt}]}


def _only_model(client: "OpenAI") -> str:
    """A local server often has one model. Among several, wb does not guess."""
    import openai

    names = []
    with suppress(openai.APIStatusError, AttributeError, TypeError):
        names = [model.id for model in client.models.list().data]
    if not names or DEFAULT_MODEL in names:
        return DEFAULT_MODEL
    if len(names) > 1:
        listed = clip(", ".join(names), 300)
        raise ModelError(f"the server has several models ({listed}); name one with --model or `wb config model`")
    return names[0]


def _first_accepted(
    client: "OpenAI", request: dict[str, Any], ways: list[dict[str, Any]], start: int
) -> "tuple[Iterable[ChatCompletionChunk], int]":
    """The reply to the first of `ways`, from number `start`, that the server takes; and that number."""
    import openai

    try:
        return client.chat.completions.create(**request, **ways[start], stream=True), start
    except openai.APIStatusError as error:
        names_an_option = any(option in error.message for option in (*ways[start], "json_schema"))
        if start + 1 == len(ways) or not (error.status_code in (400, 422, 501) or names_an_option):
            raise
    return _first_accepted(client, request, ways, start + 1)


def _read(chunks: "Iterable[ChatCompletionChunk]", hear: Callable[[str], None]) -> StreamedReply:
    completion = StreamedReply()
    try:
        for chunk in chunks:
            _add(completion, chunk, hear)
    except json.JSONDecodeError:
        raise ModelError("the API's reply is not a chat completion; check OPENAI_BASE_URL") from None
    if completion.refused or completion.finish_reason == "content_filter":
        raise ModelError(REFUSED)
    if not completion.finish_reason:
        raise ModelError("the API's reply ended before its message did; try again, or check OPENAI_BASE_URL")
    return completion


def _add(completion: StreamedReply, chunk: "ChatCompletionChunk", hear: Callable[[str], None]) -> None:
    """The SDK checks nothing that it parses, and servers leave out what they please."""
    if used := chunk.usage:
        completion.input_tokens, completion.output_tokens = used.prompt_tokens or 0, used.completion_tokens or 0
    for choice in chunk.choices or ():
        completion.finish_reason = choice.finish_reason or completion.finish_reason
        if not (delta := choice.delta):
            continue
        completion.refused |= bool(delta.refusal)
        completion.text += delta.content or ""
        hear(delta.content or "")
        for part in delta.tool_calls or ():
            call = completion.calls.setdefault(part.index, StreamedCall())
            call.id = part.id or call.id
            if part.function:
                call.name = part.function.name or call.name
                call.arguments += part.function.arguments or ""


def _tool_messages(exchange: Exchange, completion: StreamedReply) -> list[dict[str, Any]]:
    """The model's turn, and then the result of each tool that it called."""
    calls, results = [], []
    for call in completion.calls.values():
        try:
            arguments = json.loads(call.arguments)
        except ValueError:
            arguments = {}
        function = {"name": call.name, "arguments": json.dumps(arguments)}
        calls.append({"id": call.id, "type": "function", "function": function})
        results.append({"role": "tool", "tool_call_id": call.id, "content": exchange.use_tool(call.name, arguments)[0]})
    return [{"role": "assistant", "content": completion.text, "tool_calls": calls}, *results]
