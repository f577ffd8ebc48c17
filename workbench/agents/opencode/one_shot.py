"""The `opencode` back end: `opencode run` as a model, with whichever provider OpenCode is set up for."""

import json
from contextlib import suppress
from typing import Any

from workbench.base.backends import provider_name
from workbench.base.errors import ModelError
from workbench.models.programs import Program, ProgramBackend, scratch_folder
from workbench.models.protocol import CUT_OFF, REFUSED, Completion, Question

OPENCODE = Program(
    "opencode",
    "install OpenCode and run `opencode auth login`",
    is_last=lambda event: event.get("type") in ("step_finish", "error"),
)
_STOPPED = {"length": CUT_OFF, "content-filter": REFUSED}


class OpenCodeBackend(ProgramBackend):
    """A route, like the name of a model, is `provider/model`."""

    program = OPENCODE

    def provider(self) -> str:
        return provider_name("opencode", route=self.route)

    def default_model(self) -> str:
        return self.route

    def ask(self, question: Question) -> Completion:
        with scratch_folder({"system.md": question.system_with_schema}) as folder:
            # In the configuration itself, `{file:…}` and `{env:…}` in the system prompt would be filled in.
            prompt = f"{{file:{(folder / 'system.md').as_posix()}}}"
            agent = {"mode": "primary", "prompt": prompt, "permission": {"*": "deny"}}
            environment = self.environment | {
                "OPENCODE_DB": ":memory:",
                "OPENCODE_CONFIG_CONTENT": json.dumps(
                    self._given_configuration() | {"agent": {"wb": agent}, "share": "disabled"}, ensure_ascii=False
                ),
            }
            events = self.call(
                ["run", "--pure", "--agent=wb", "--title=wb", "--format=json"], question, folder, environment
            )
        steps = [event["part"] for event in events if event["type"] == "step_finish"]
        if steps and (problem := _STOPPED.get(steps[-1].get("reason"))):
            raise ModelError(problem)
        if errors := [event["error"] for event in events if event["type"] == "error"]:
            details = errors[-1].get("data", {})
            raise OPENCODE.failure(details.get("message") or errors[-1].get("name"), details.get("statusCode"))
        text = "".join(event["part"]["text"] for event in events if event["type"] == "text")
        used = [step["tokens"] for step in steps]
        read = sum(one["input"] + sum(one.get("cache", {}).values()) for one in used)
        return Completion(text, read, sum(one["output"] + one.get("reasoning", 0) for one in used))

    def _given_configuration(self) -> dict[str, Any]:
        """The user may have set their provider in the variable that wb needs too."""
        given = self.environment.get("OPENCODE_CONFIG_CONTENT") or "{}"
        with suppress(ValueError, TypeError):
            return dict(json.loads(given))
        raise ModelError("OPENCODE_CONFIG_CONTENT is not a plain JSON object; mend it, or unset it")
