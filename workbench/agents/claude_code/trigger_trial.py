"""A trial that only sees which skill Claude Code's model asks for.

The model has its usual tools, but every call is refused, the Skill call included. So a trial runs no command, reads
and writes no file, and adds nothing to the usage counts by which the client orders the user's skills.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.agents.claude_code.settings import BUDGET, MODEL_SETTINGS, client_settings
from workbench.agents.claude_code.stream import answer_of, message_from, program, stream
from workbench.agents.claude_code.tools import calls_in, results_in
from workbench.agents.claude_code.trial import CustomCommand, Installed, trial
from workbench.base.errors import ModelError, WorkbenchError
from workbench.models.programs import ProgramEvent

# `ask` refuses a call while the tool stays on offer. The `deny` keeps an `@path` in a query from being attached.
REFUSE_ALL = {"ask": ["*"], "deny": ["Read(//**)"]}
# Any of these, inherited from whatever started wb, would take the skill listing away and so make every trial a miss.
KEEP_LISTING = dict.fromkeys(("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"), "")
NAME_ONLY = (
    "Claude Code's skill listing is over its budget, and shows this skill by name only, so its description has no "
    "effect; turn some skills off, or raise `skillListingBudgetFraction` in Claude Code's settings"
)


class TriggerTrials:
    """Trials for the skill called `name`. They may be run from many threads."""

    def __init__(
        self, name: str, commands: Sequence[CustomCommand], cwd: Path, model: str | None, turns: int, timeout: float
    ) -> None:
        try:
            self._program = program()
        except ModelError:
            raise WorkbenchError("`claude` is not on PATH; trigger evals need Claude Code, so install it") from None
        self._name, self._commands, self._model, self._turns, self._timeout = name, commands, model, turns, timeout
        settings = client_settings(cwd)
        if settings.get("skillOverrides", {}).get(name) in ("off", "user-invocable-only"):
            raise WorkbenchError(f"`skillOverrides` in Claude Code's settings hides {name}; remove that entry")
        self._settings = settings | {"permissions": REFUSE_ALL, "env": settings.get("env", {}) | KEEP_LISTING}

    def called(self, query: str, skills: Sequence[Installed], meaning: Callable[[str], str]) -> str:
        """Ours if the model calls it at all, else the first other skill that it calls, if any. Raises ModelError.

        `meaning` gives a skill's listed name from the one that the model used.
        """
        others: dict[str, str] = {}
        # The client itself would act on a leading slash, and the model would get no query or no listing.
        with self._client(f" {query}" if query.startswith("/") else query, skills) as events:
            for event in events:
                others |= {c.id: meaning(c.skill) for c in calls_in(message_from("assistant", event)) if c.skill}
                if self._name in others.values():
                    return self._name
                # The client faults some calls before it comes to refuse them, as of a skill that is not there.
                for result in results_in(message_from("user", event)):
                    if "<tool_use_error>" in result.text:
                        others.pop(result.id, None)
                if event["type"] == "result":
                    if event.get("subtype") != "error_max_turns":
                        answer_of(event)
                    break
        return next(iter(others.values()), "")

    def listed_tokens(self, skills: Sequence[Installed]) -> int | None:
        """What our skill takes of the listing, if the client can say. Asking costs no model call."""
        with suppress(ModelError), self._client("/context", skills) as events:
            listed = (skill for event in events for skill in event.get("context_usage", {}).get("skills", ()))
            return next((skill.get("tokens") for skill in listed if skill.get("name") == self._name), None)
        return None

    def conditions(self) -> list[object]:
        """All about the client that bears on an outcome."""
        client, env = os.stat(self._program), {**os.environ, **self._settings["env"]}
        return [
            (client.st_size, client.st_mtime, self._model, self._turns),
            [self._settings.get(key) for key in MODEL_SETTINGS],
            sorted((name, value) for name, value in env.items() if name.endswith("_MODEL") or name == BUDGET),
        ]

    @contextmanager
    def _client(self, prompt: str, skills: Sequence[Installed]) -> Iterator[Iterator[ProgramEvent]]:
        with trial(skills, self._settings, self._model, self._commands) as fresh:
            arguments = [*fresh.arguments, f"--max-turns={self._turns}"]
            with stream(prompt, arguments, cwd=fresh.project, env=KEEP_LISTING, timeout=self._timeout) as events:
                yield events
