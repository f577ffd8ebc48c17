"""The `gemini` back end: Gemini CLI as a model, so that a Google login is enough."""

import json
import uuid
from pathlib import Path

from workbench.agents.gemini.provider import provider
from workbench.base.files import write_if_changed
from workbench.models.programs import Program, ProgramBackend, disarmed, rearmed, scratch_folder
from workbench.models.protocol import Completion, Question

GEMINI = Program("gemini", "install Gemini CLI and log in", is_last=lambda event: event.get("type") == "result")
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "tools": {"core": []},
    "context": {"fileName": "no-context.md"},
}


class GeminiBackend(ProgramBackend):
    program = GEMINI

    def provider(self) -> str:
        return provider(self.environment)

    def ask(self, question: Question) -> Completion:
        """It lists every folder that it has run in as a project, so all calls share one, which only wb writes to."""
        workspace, session = self.settings.folder("calls", "gemini", ".gemini").parent, str(uuid.uuid4())
        write_if_changed(workspace / ".gemini" / "settings.json", json.dumps(_SETTINGS))
        arguments = ["--extensions=none", "--allowed-mcp-server-names=none", "--output-format=stream-json"]
        # `@path` would send that file, and `${Name}` in the system prompt would be filled in.
        disarmed_question = question._replace(prompt=disarmed(question.prompt, "@"))
        with scratch_folder({"system.md": disarmed(question.system_with_schema, "${")}) as folder:
            environment = self.environment | {
                "GEMINI_CLI_TRUST_WORKSPACE": "true",
                "GEMINI_SYSTEM_MD": str(folder / "system.md"),
                # After an error it leaves the whole request in the temporary folder.
                **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder)),
            }
            try:
                events = self.call([*arguments, f"--session-id={session}"], disarmed_question, workspace, environment)
            finally:
                self._delete_transcript(session)
        result = GEMINI.ending(events)
        if result.get("status") != "success":
            problems = [event.get("message") for event in events if event["type"] == "error"]
            raise GEMINI.failure(result.get("error", {}).get("message") or "; ".join(map(str, problems)))
        text = "".join(event["content"] for event in events if event.get("role") == "assistant")
        used = result.get("stats", {})
        return Completion(rearmed(text), used.get("input_tokens", 0), used.get("output_tokens", 0))

    def _delete_transcript(self, session: str) -> None:
        """It cannot be told to keep none, and a copy of a run there would outlive `wb retract --erase`."""
        home = Path(self.environment.get("GEMINI_CLI_HOME") or Path.home())
        for transcript in home.glob(f".gemini/tmp/*/chats/session-*-{session[:8]}.json*"):
            transcript.unlink(missing_ok=True)
