"""The `copilot` back end: GitHub Copilot CLI as a model, so that a Copilot subscription is enough."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from workbench.agents.copilot.provider import provider
from workbench.models.programs import Program, ProgramBackend, disarmed, rearmed, scratch_folder
from workbench.models.protocol import Completion, Question

COPILOT = Program(
    "copilot", "install Copilot CLI and run `copilot login`", is_last=lambda event: event.get("type") == "result"
)
# An empty list of tools would leave them all on.
_ARGUMENTS = (
    "--available-tools=none --no-custom-instructions --disable-builtin-mcps --no-auto-update --no-remote-export"
)


class CopilotBackend(ProgramBackend):
    program = COPILOT

    def provider(self) -> str:
        return provider(self.environment)

    def ask(self, question: Question) -> Completion:
        """It takes no system prompt, so that goes before the prompt."""
        prompt = disarmed(f"{question.system_with_schema}\n\n---\n\n{question.prompt}")
        with scratch_folder({}) as folder:
            environment = self.environment | {"COPILOT_HOME": str(self._home_for_a_call(folder / "home"))}
            arguments = [*_ARGUMENTS.split(), "--output-format=json", "--usage-output-file=usage.json"]
            events = self.call(arguments, question._replace(prompt=prompt), folder, environment)
            tokens = _tokens(folder / "usage.json")
        latest = {event["type"]: event.get("data", event) for event in events}
        if latest["result"].get("exitCode"):
            error = latest.get("session.error", {})
            raise COPILOT.failure(error.get("message"), error.get("statusCode"))
        return Completion(rearmed(latest.get("assistant.message", {}).get("content", "")), *tokens)

    def _home_for_a_call(self, folder: Path) -> Path:
        """The user's login and settings, without their hooks, skills and MCP servers.

        In its own home it would keep the prompt, and that copy of a run would outlive `wb retract --erase`.
        """
        folder.mkdir()
        for file in Path(self.environment.get("COPILOT_HOME") or Path.home() / ".copilot").glob("*.json"):
            if file.name != "mcp-config.json":
                with suppress(OSError):
                    shutil.copyfile(file, folder / file.name)
        return folder


def _tokens(report: Path) -> tuple[int, int]:
    with suppress(OSError, ValueError, KeyError):
        used = [model["usage"] for model in json.loads(report.read_bytes())["modelMetrics"].values()]
        return sum(one["inputTokens"] for one in used), sum(one["outputTokens"] for one in used)
    return 0, 0
