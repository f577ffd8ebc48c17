"""What a back end does: it answers one question, and it holds the conversation of `wb run`."""

import json
import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.base.errors import ModelError
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import clip
from workbench.models.thoughts import without_thoughts

if TYPE_CHECKING:
    from workbench.models.exchange import Exchange

TIMEOUT = 600
CUT_OFF = "the model's reply was cut off at its length limit; try again, or use another model"
REFUSED = "the model refused the request; look for what it objects to in the text, or use another model"


class Question(NamedTuple):
    """An empty `model` is the back end's own. With an empty `schema` the answer is plain text."""

    model: str
    system: str
    prompt: str
    schema: dict[str, Any]
    timeout: float = TIMEOUT

    @property
    def system_with_schema(self) -> str:
        """For a provider that takes no schema, or may ignore it."""
        if not self.schema:
            return self.system
        schema = json.dumps(self.schema, ensure_ascii=False)
        return f"{self.system}\n\nReply with one JSON object, and nothing else. It must fit this JSON Schema:\n{schema}"


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Backend(ABC):
    """One way to reach a model. A failure raises ModelError, with the cause and the next step.

    `route` asks an agent that has several providers for the one that a run came from, as in `provider_name`.
    `environment` is this back end's own copy, so that the caller's is never changed.
    """

    # What sets it up, to end a sentence with.
    setup = ""

    def __init__(self, settings: Settings, route: str = "", background: bool = False) -> None:
        self.settings, self.route, self.background = settings, route, background
        self.environment = dict(os.environ)

    @abstractmethod
    def ask(self, question: Question) -> Completion:
        """With no tools, skills or hooks, and with nothing in the prompt taken for a command or a file to attach."""

    def converse(self, exchange: "Exchange") -> None:
        """Hold a run's conversation. By default that is one question, and the answer comes all at once."""
        exchange.calls += 1
        answer = self.ask(exchange.question)
        exchange.count_tokens(answer)
        exchange.say(without_thoughts(answer.text))

    def provider(self) -> str:
        """The `provider_name` of whoever would be sent a question now."""
        return ""

    def is_present(self) -> bool:
        """Whether there is a key or a program to try."""
        return True

    def check_present(self, name: str) -> None:
        if not self.is_present():
            raise ModelError(f"the {name} back end is not set up; {self.setup}, or choose another with --backend")

    def is_ready(self) -> bool:
        """Whether it is also logged in, as far as that can be told without calling a model."""
        return self.is_present()

    def default_model(self) -> str:
        """The model when the user names none. Empty leaves that to the agent or the server."""
        return ""


def quoted(said: object) -> str:
    """What a provider or a program said, fit for a message."""
    return clip(redact(str(said or "")), 300) or "it said nothing"


def status_advice(status: int, setup: str) -> str:
    """What an HTTP status means, and what to do."""
    if status in (401, 403):
        return f"the key or login was not accepted; {setup}"
    if status == 404:
        return "there is no such model; check --model and the `model` setting"
    if status == 429:
        return "the rate limit is reached; try again later"
    return "the service is overloaded or down; try again later" if status >= 500 else "the request was refused"


def strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """As OpenAI's strict mode wants it: every key is required, and one that may be left out may be null."""
    if "items" in schema:
        return schema | {"items": strict_schema(schema["items"])}
    if "anyOf" in schema:
        return schema | {"anyOf": [strict_schema(choice) for choice in schema["anyOf"]]}
    if "properties" not in schema:
        return schema
    properties = {key: strict_schema(child) for key, child in schema["properties"].items()}
    for key in properties.keys() - schema.get("required", ()):
        properties[key] = {"anyOf": [properties[key], {"type": "null"}]}
    return schema | {"properties": properties, "required": list(properties)}
