"""One trigger trial: give the client a query, and see which skill the model asks for.

The model has its usual tools, but every call is refused, the Skill call included. So a trial runs no command, reads
and writes no file, and adds nothing to the usage counts by which the client orders the user's skills.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from workbench.agents.claude_code.settings import BUDGET, MODEL_SETTINGS, client_settings
from workbench.agents.claude_code.stream import answer_of, program, stream, tool_calls
from workbench.base.errors import ModelError, UsageError, WorkbenchError
from workbench.base.text import digest
from workbench.evals.trial import trial
from workbench.evals.triggers.lineup import Lineup
from workbench.models.programs import Event
from workbench.skills.header import replace_value

# `ask` refuses a call while the tool stays on offer. The `deny` keeps an `@path` in a query from being attached.
REFUSE_ALL = {"ask": ["*"], "deny": ["Read(//**)"]}
# Any of these, inherited from whatever started wb, would take the skill listing away and so make every trial a miss.
KEEP_LISTING = dict.fromkeys(("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"), "")
NAME_ONLY = (
    "Claude Code's skill listing is over its budget, and shows this skill by name only, so its description has no "
    "effect; turn some skills off, or raise `skillListingBudgetFraction` in Claude Code's settings"
)


class Method(NamedTuple):
    """How to measure. A query counts as triggered when its share of triggering trials reaches `threshold`.

    `model` defaults to the one that the user's Claude Code would use. A trial ends after `max_turns` model turns.
    """

    runs_per_query: int = 3
    num_workers: int = 10
    threshold: float = 0.5
    timeout: float = 120
    max_turns: int = 4
    model: str | None = None

    def check(self) -> None:
        for name in ("runs_per_query", "num_workers", "max_turns", "timeout"):
            if not getattr(self, name) > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be above 0")
        if not 0 < self.threshold <= 1:
            raise UsageError("--trigger-threshold must be above 0 and at most 1")


class Outcome(NamedTuple):
    """`instead` is the skill that was called when ours was not. With an `error`, nothing is known."""

    triggered: bool = False
    instead: str = ""
    error: str = ""


class Probe:
    """Runs trials of one lineup. It may be called from many threads."""

    def __init__(self, lineup: Lineup, method: Method, cwd: Path) -> None:
        try:
            self._program = program()
        except ModelError:
            raise WorkbenchError("`claude` is not on PATH; trigger evals need Claude Code, so install it") from None
        self.lineup, self.method = lineup, method
        settings = client_settings(cwd)
        if settings.get("skillOverrides", {}).get(lineup.name) in ("off", "user-invocable-only"):
            raise WorkbenchError(f"`skillOverrides` in Claude Code's settings hides {lineup.name}; remove that entry")
        self._settings = settings | {"permissions": REFUSE_ALL, "env": settings.get("env", {}) | KEEP_LISTING}

    def run(self, query: str, description: str | None = None) -> Outcome:
        """One trial, with the skill's own description or another."""
        # The client itself would act on a leading slash, and the model would get no query or no listing.
        prompt = f" {query}" if query.startswith("/") else query
        try:
            with self._client(prompt, description) as events:
                return self._watch(events)
        except ModelError as error:
            return Outcome(error=str(error))

    def lists_name_only(self, description: str | None = None) -> bool:
        """Whether the listing is so full that the model is not shown the description. Asking costs no model call.

        `/context` gives each skill's tokens in the listing. If the client cannot say, the answer is no.
        """
        name, text = self.lineup.name, description or self.lineup.skill.description
        for_the_name, too_few_for_both = len(name.encode()) / 3 + 2, (len(name) + min(len(text), 100)) / 5
        with suppress(ModelError), self._client("/context", description) as events:
            skills = (skill for event in events for skill in event.get("context_usage", {}).get("skills", ()))
            tokens = next((skill.get("tokens") for skill in skills if skill.get("name") == name), None)
            return tokens is not None and tokens < min(for_the_name, too_few_for_both)
        return False

    def conditions(self) -> str:
        """A name for all that bears on an outcome, apart from the query and the description."""
        client, env = os.stat(self._program), {**os.environ, **self._settings["env"]}
        skills = [(e.name, e.shelf, e.text) for e in self.lineup.entries if e.name != self.lineup.name]
        facts = (
            (client.st_size, client.st_mtime, self.method.model, self.method.max_turns),
            [self._settings.get(key) for key in MODEL_SETTINGS],
            sorted((name, value) for name, value in env.items() if name.endswith("_MODEL") or name == BUDGET),
            (self.lineup.name, replace_value(self.lineup.text, "description", "-"), skills, self.lineup.commands),
        )
        return digest(json.dumps(facts), 16)

    @contextmanager
    def _client(self, prompt: str, description: str | None) -> Iterator[Iterator[Event]]:
        method, lineup = self.method, self.lineup
        with trial(lineup.described(description), self._settings, method.model, lineup.commands) as fresh:
            arguments = [*fresh.arguments, f"--max-turns={method.max_turns}"]
            with stream(prompt, arguments, cwd=fresh.project, env=KEEP_LISTING, timeout=method.timeout) as events:
                yield events

    def _watch(self, events: Iterator[Event]) -> Outcome:
        others: dict[str, str] = {}
        for event in events:
            for call in tool_calls(event):
                if call.get("name") == "Skill" and isinstance(call.get("input"), dict):
                    name = self.lineup.meaning(str(call["input"].get("skill", "")))
                    if name == self.lineup.name:
                        return Outcome(triggered=True)
                    others[call.get("id", "")] = name
            for call_id in _invalid_calls(event):
                others.pop(call_id, None)
            if event["type"] == "result":
                if event.get("subtype") != "error_max_turns":
                    answer_of(event)
                break
        return Outcome(instead=next(iter(others.values()), ""))


def _invalid_calls(event: Event) -> list[str]:
    """Calls that the client found fault with before it came to refuse them, such as of a skill that does not exist."""
    blocks = event.get("message", {}).get("content") if event["type"] == "user" else None
    results = [block for block in blocks or () if isinstance(block, dict) and "tool_use_id" in block]
    return [result["tool_use_id"] for result in results if "<tool_use_error>" in str(result.get("content"))]
