"""The `api` back end: Anthropic's Messages API, through its SDK."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from workbench.base.backends import provider_name
from workbench.base.errors import ModelError
from workbench.models.exchange import READ_FILE, Exchange
from workbench.models.http import connected
from workbench.models.protocol import CUT_OFF, REFUSED, Backend, Completion, Question

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock

DEFAULT_MODEL = "claude-sonnet-5-6"
MAX_TOKENS = 16_000
_STOPPED = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": "the model's reply was cut off: its context is full; use a larger model",
    "refusal": REFUSED,
}


class AnthropicApi(Backend):
    """In a run, the model can read the skill's bundled files and nothing else."""

    setup = "set ANTHROPIC_API_KEY"

    def provider(self) -> str:
        return provider_name("anthropic", self.environment.get("ANTHROPIC_BASE_URL"), own_host="api.anthropic.com")

    def is_present(self) -> bool:
        return bool(self.environment.get("ANTHROPIC_API_KEY") or self.environment.get("ANTHROPIC_AUTH_TOKEN"))

    def default_model(self) -> str:
        return _configured_model(self.environment) or DEFAULT_MODEL

    def ask(self, question: Question) -> Completion:
        import anthropic

        # Another server that speaks this API may ignore the schema, or refuse it.
        is_gateway = self.provider() != "anthropic"

        def create(structured: bool) -> "Message":
            return client.messages.create(
                model=question.model,
                max_tokens=MAX_TOKENS,
                system=question.system_with_schema if is_gateway else question.system,
                messages=[{"role": "user", "content": question.prompt}],
                output_config={"format": {"type": "json_schema", "schema": question.schema}}
                if structured
                else anthropic.omit,
            )

        with self._client(question.timeout) as client:
            try:
                message = create(structured=True)
            except (anthropic.BadRequestError, anthropic.UnprocessableEntityError):
                if not is_gateway:
                    raise
                message = create(structured=False)
        answer = _answer_of(message)
        _check_stop(message)
        return answer

    def converse(self, exchange: Exchange) -> None:
        messages: list[MessageParam] = [{"role": "user", "content": exchange.question.prompt}]
        with self._client(exchange.question.timeout) as client:
            for _ in exchange.turns():
                reply = _stream(client, exchange, messages)
                exchange.count_tokens(_answer_of(reply))
                if reply.stop_reason == "max_tokens":  # A tool call in such a reply may be cut too, so none is made.
                    exchange.cut_off()
                    return
                _check_stop(reply)
                if not (calls := [block for block in reply.content if block.type == "tool_use"]):
                    return
                messages.append({"role": "assistant", "content": reply.content})
                messages.append({"role": "user", "content": [_result(exchange, call) for call in calls]})

    def _client(self, timeout: float) -> "AbstractContextManager[Anthropic]":
        import anthropic

        return connected(anthropic, "Anthropic", timeout, "ANTHROPIC_BASE_URL", "check ANTHROPIC_API_KEY")


def _configured_model(environment: Mapping[str, str]) -> str:
    """The model that the endpoint was set up with. An alias such as `opus`, or a mark such as `[1m]`, is no id."""
    for variable in ("ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL"):
        name = environment.get(variable, "").partition("[")[0].strip()
        if name not in ("", "default", "best", "sonnet", "opus", "opusplan", "haiku", "fable"):
            return name
    return ""


def _answer_of(message: "Message") -> Completion:
    if not hasattr(message, "content") or message.content is None or message.usage is None:
        raise ModelError("the API's reply is not a message; check ANTHROPIC_BASE_URL")
    used = message.usage
    read = used.input_tokens + (used.cache_read_input_tokens or 0) + (used.cache_creation_input_tokens or 0)
    return Completion(
        "".join(block.text for block in message.content if block.type == "text"), read, used.output_tokens
    )


def _check_stop(message: "Message") -> None:
    """A reply that was cut off or refused is an error, whatever its text."""
    if problem := _STOPPED.get(message.stop_reason or ""):
        raise ModelError(problem)


def _stream(client: "Anthropic", exchange: Exchange, messages: "list[MessageParam]") -> "Message":
    from anthropic import omit

    tool: ToolParam = {"name": READ_FILE.name, "description": READ_FILE.description, "input_schema": READ_FILE.schema}
    with client.messages.stream(
        model=exchange.question.model,
        max_tokens=exchange.max_tokens or MAX_TOKENS,
        system=exchange.question.system or omit,
        messages=messages,
        tools=[tool] if exchange.files else omit,
    ) as stream:
        finished = False
        for event in stream:
            finished |= event.type == "message_stop"
            if event.type == "text":
                exchange.say(event.text)
        if not finished:
            raise ModelError("the API's reply ended before its message did; try again, or check ANTHROPIC_BASE_URL")
        return stream.get_final_message()


def _result(exchange: Exchange, call: "ToolUseBlock") -> "ToolResultBlockParam":
    text, failed = exchange.use_tool(call.name, call.input)
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}
