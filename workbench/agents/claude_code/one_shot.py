"""The `claude` back end: Claude Code's `claude -p` as a model, so that a subscription is enough."""

import json
import os
from functools import cached_property

from workbench.agents.claude_code.folders import claude_home, read_json
from workbench.agents.claude_code.login import TOKEN, kept_token
from workbench.agents.claude_code.provider import provider
from workbench.agents.claude_code.stream import CLAUDE, STREAMING, answer_of, message_from
from workbench.agents.claude_code.tools import ToolCall, calls_in, results_in
from workbench.agents.claude_code.version import WITH_SAFE_MODE, older_than, reply_to
from workbench.agents.events import Step
from workbench.agents.protocol import part_of
from workbench.base.settings import Settings
from workbench.models.anthropic_api import DEFAULT_MODEL
from workbench.models.exchange import Exchange
from workbench.models.programs import ProgramBackend, ProgramEvent, model_option, scratch_folder
from workbench.models.protocol import Completion, Question

# With attachments on, any `@path` in a run or a lesson would send that file to the model, past every permission rule.
_NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


class ClaudeCodeBackend(ProgramBackend):
    """A run happens in the user's folder and with the user's permissions: wb adds none."""

    program = CLAUDE

    def __init__(self, settings: Settings, route: str = "", background: bool = False) -> None:
        super().__init__(settings, route, background)
        if settings.claude_folder and background:
            self.environment["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), settings.claude_folder])
        if background and TOKEN not in self.environment and (token := kept_token(settings)):
            self.environment[TOKEN] = token

    def provider(self) -> str:
        return provider(self._configured)

    def is_ready(self) -> bool:
        return _is_logged_in(self.environment)

    def default_model(self) -> str:
        """Another provider has other models, so the client is left to ask for the one that it was set up with."""
        names_a_model = any(self._configured.get(f"ANTHROPIC_{key}") for key in ("MODEL", "DEFAULT_SONNET_MODEL"))
        return "" if names_a_model or self.provider() != "anthropic" else DEFAULT_MODEL

    def ask(self, question: Question) -> Completion:
        arguments = [*self._isolation, "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
        arguments += ["--system-prompt-file", "system.md", "--json-schema", json.dumps(question.schema)]
        with scratch_folder({"system.md": question.system}) as folder:
            events = self.call([*STREAMING, *arguments], question, folder, self._for_calls)
        return answer_of(CLAUDE.ending(events))

    def converse(self, exchange: Exchange) -> None:
        from workbench.agents.claude_code.run_hooks import recalling

        question, environment = exchange.question, self._for_calls
        if exchange.max_tokens:
            environment = environment | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(exchange.max_tokens)}
        # One that starts with a slash would be taken for a command of the client's own.
        prompt = " " + question.prompt if question.prompt.startswith("/") else question.prompt
        calls: dict[str, ToolCall] = {}
        with scratch_folder({"system.md": question.system}) as folder, recalling(exchange.recall, folder) as hooks:
            arguments = [*STREAMING, "--include-partial-messages", "--no-session-persistence", *model_option(question)]
            arguments += [*hooks, f"--append-system-prompt-file={folder / 'system.md'}"]
            exchange.calls += 1
            with CLAUDE.events(arguments, prompt, exchange.cwd, environment, question.timeout) as events:
                for event in events:
                    calls |= {call.id: call for call in calls_in(message_from("assistant", event))}
                    if event["type"] == "stream_event" and not event.get("parent_tool_use_id"):
                        _hear(exchange, event["event"])
                    elif event["type"] == "user":
                        _note_results(exchange, event, calls)
                    elif event["type"] == "result":
                        _finish(exchange, event)

    @cached_property
    def _isolation(self) -> list[str]:
        """The arguments that keep the user's hooks, skills and instructions out of a call."""
        if not older_than(WITH_SAFE_MODE, self.environment):
            return ["--safe-mode"]
        settings = {"disableAllHooks": True, "autoMemoryEnabled": False, "claudeMdExcludes": ["**"]}
        return ["--disable-slash-commands", "--settings", json.dumps(settings)]

    @cached_property
    def _configured(self) -> dict[str, str]:
        """The environment as the client will have it: the `env` of the user's settings outranks what it inherits."""
        added = part_of(read_json(claude_home("settings.json")), "env")
        return self.environment | {key: str(value) for key, value in added.items()}

    @cached_property
    def _for_calls(self) -> dict[str, str]:
        """The client bills an exported key even when it is logged in, which background work must not do unseen.

        A key that goes with a gateway is meant to be used.
        """
        environment = self.environment | _NO_ATTACHMENTS
        if self.background and environment.get("ANTHROPIC_API_KEY") and not environment.get("ANTHROPIC_BASE_URL"):
            keyless = {key: value for key, value in environment.items() if key != "ANTHROPIC_API_KEY"}
            return keyless if _is_logged_in(keyless) else environment
        return environment


def _is_logged_in(environment: dict[str, str]) -> bool:
    return reply_to(["auth", "status"], environment) is not None


def _hear(exchange: Exchange, part: ProgramEvent) -> None:
    delta = part.get("delta", {})
    if delta.get("type") == "text_delta":
        exchange.say(delta["text"])
    elif delta.get("stop_reason") in ("tool_use", "end_turn"):
        exchange.pause()


def _note_results(exchange: Exchange, event: ProgramEvent, calls: dict[str, ToolCall]) -> None:
    for result in results_in(message_from("user", event)):
        if not (call := calls.get(result.id)):
            continue
        if result.error is not None:
            exchange.fail(call.tool, result.error)
        elif isinstance(step := call.ended({}, None), Step):
            exchange.files_read += step.read
            exchange.files_written += step.wrote


def _finish(exchange: Exchange, result: ProgramEvent) -> None:
    answer = answer_of(result)
    exchange.count_tokens(answer)
    if not exchange.answer.rstrip().endswith(answer.text.strip()):  # The client fell back on a call without streaming.
        exchange.pause()
        exchange.say(answer.text)
    if refused := sorted({denial["tool_name"] for denial in result.get("permission_denials") or ()}):
        exchange.shortfall = f"Claude Code was not allowed to use {', '.join(refused)}; allow that in its settings"
