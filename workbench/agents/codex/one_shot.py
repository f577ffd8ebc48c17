"""The `codex` back end: `codex exec` as a model, so that a ChatGPT subscription is enough."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from workbench.agents.codex.provider import provider
from workbench.base.errors import ModelError, WorkbenchError
from workbench.base.files import read_text
from workbench.models.programs import Program, ProgramBackend, disarmed, rearmed, scratch_folder
from workbench.models.protocol import CUT_OFF, REFUSED, Completion, Question, strict_schema

CODEX = Program(
    "codex",
    "install Codex CLI and run `codex login`",
    is_last=lambda event: event.get("type") in ("turn.completed", "turn.failed"),
)
_FEATURES = "hooks shell_tool unified_exec multi_agent goals view_image apps plugins sleep_tool image_generation"
_OVERRIDES = ("web_search=disabled", "skills.include_instructions=false", "project_doc_max_bytes=0", "notify=[]")


class CodexBackend(ProgramBackend):
    """Codex cannot be left with no tool at all, so it also gets an empty folder and its read-only sandbox."""

    program = CODEX

    def provider(self) -> str:
        return provider(self.environment, self.route)

    def default_model(self) -> str:
        return self.route.partition("/")[2]

    def ask(self, question: Question) -> Completion:
        files = {"system.md": question.system_with_schema, "schema.json": json.dumps(strict_schema(question.schema))}
        with scratch_folder(files) as folder:
            overrides = [*_OVERRIDES, *(f"mcp_servers.{name}.enabled=false" for name in self._mcp_servers())]
            if question.system:
                overrides.append(f"model_instructions_file={json.dumps(str(folder / 'system.md'))}")
            if self.route:
                overrides.append(f"model_provider={json.dumps(self.route.partition('/')[0])}")
            arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
            arguments += [f"--config=features.{feature}=false" for feature in _FEATURES.split()]
            arguments += [f"--config={override}" for override in overrides]
            arguments += ["--output-schema=schema.json"] if question.schema else []
            # `$name` would load that skill.
            events = self.call(arguments, question._replace(prompt=disarmed(question.prompt, "$")), folder)
        ending = CODEX.ending(events)
        if ending["type"] == "turn.failed":
            raise _failure(str(ending.get("error", {}).get("message")))
        items = [event["item"] for event in events if event["type"] == "item.completed"]
        texts = [item["text"] for item in items if item.get("type") == "agent_message"]
        used = ending.get("usage", {})
        return Completion(
            rearmed(texts[-1] if texts else ""), used.get("input_tokens", 0), used.get("output_tokens", 0)
        )

    def _mcp_servers(self) -> list[str]:
        """They can be turned off only by name."""
        folder = Path(self.environment.get("CODEX_HOME") or Path.home() / ".codex")
        with suppress(OSError, WorkbenchError, tomllib.TOMLDecodeError):
            return list(tomllib.loads(read_text(folder / "config.toml")).get("mcp_servers", ()))
        return []


def _failure(message: str) -> ModelError:
    if "reason: max_output_tokens" in message:
        return ModelError(CUT_OFF)
    if "reason: content_filter" in message:
        return ModelError(REFUSED)
    status = re.search(r"status:? (\d{3})\b", message)
    return CODEX.failure(message, int(status[1]) if status else None)
