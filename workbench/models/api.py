"""The Anthropic API, through its SDK."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from workbench.base.errors import ModelError
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.models.model import Answer, Question

if TYPE_CHECKING:
    from anthropic.types import Message

MAX_TOKENS = 16_000
_STOPPED = {
    "max_tokens": "the model's reply was cut off at its length limit; try again, or use another model",
    "model_context_window_exceeded": "the model's reply was cut off: its context is full; use a larger model",
    "refusal": "the model refused the request; look for what it objects to in the text, or use another model",
}


def ask(question: Question) -> Answer:
    import anthropic

    with explained_errors(), anthropic.Anthropic() as client:
        message = client.messages.create(
            model=question.model,
            max_tokens=MAX_TOKENS,
            system=question.system,
            messages=[{"role": "user", "content": question.prompt}],
            output_config={"format": {"type": "json_schema", "schema": question.schema}},
        )
    return answer_of(message)


def answer_of(message: "Message") -> Answer:
    """A reply that was cut off or refused is an error, whatever its text."""
    if isinstance(message, str):
        raise ModelError("the API's reply is not a message; check ANTHROPIC_BASE_URL")
    if message.stop_reason in _STOPPED:
        raise ModelError(_STOPPED[message.stop_reason or ""])
    used = message.usage
    read = used.input_tokens + (used.cache_read_input_tokens or 0) + (used.cache_creation_input_tokens or 0)
    return Answer("".join(block.text for block in message.content if block.type == "text"), read, used.output_tokens)


def status_advice(status: int | None) -> str:
    """What an HTTP status from the API means, and what to do."""
    if status in (401, 403):
        return "the key or login was not accepted; check ANTHROPIC_API_KEY, or log in to `claude` again"
    if status == 404:
        return "there is no such model; check --model and the `model` setting"
    if status == 429:
        return "the rate limit is reached; try again later"
    return "the service is overloaded or down; try again later" if (status or 0) >= 500 else "the request was refused"


@contextmanager
def explained_errors() -> Iterator[None]:
    import anthropic

    try:
        yield
    except anthropic.APIStatusError as error:
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        said = clip(redact(str(detail.get("message") if isinstance(detail, dict) else error.message)), 200)
        raise ModelError(f"the API answered {error.status_code} ({said}): {status_advice(error.status_code)}") from None
    except anthropic.APIError as error:
        raise ModelError(f"the API could not be reached ({error}); check the network and ANTHROPIC_BASE_URL") from None
