"""Each agent's side of a conversation, as the payloads that it sends to `wb hook`."""

import json
import os
import uuid
from itertools import count

from tests.support import Wb


class Player:
    """A method gives the arguments of `wb` and the payload for one event."""

    def __init__(self, cwd=None):
        self.id, self.cwd, self.turn = str(uuid.uuid4()), str(cwd or os.getcwd()), ""

    def event(self, name, **fields):
        return ["hook", "--agent", self.agent], {
            "hook_event_name": name,
            "session_id": self.id,
            "cwd": self.cwd,
        } | fields

    def end(self):
        return self.event("SessionEnd", reason="other")

    def heard(self, *events):
        """The context and the notices in the replies to these events."""
        lines = []
        for arguments, payload in events:
            done = Wb()(*arguments, stdin=json.dumps(payload))
            assert not done.stderr
            lines += map(json.loads, done.stdout.splitlines())
        return tuple("\n".join(filter(None, map(read, lines))) for read in (self.context, self.notice))

    def told(self, *events):
        return self.heard(*events)[0]

    def context(self, reply):
        assert reply.keys() <= {"hookSpecificOutput", "systemMessage"}
        return reply.get("hookSpecificOutput", {}).get("additionalContext")

    def notice(self, reply):
        return reply.get("systemMessage")


class ClaudeCode(Player):
    agent = "claude-code"

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        return self.event("UserPromptSubmit", prompt=text, prompt_id=self.turn)

    def skill(self, folder):
        return self.event("PostToolUse", tool_name="Skill", tool_input={"skill": folder.name}, prompt_id=self.turn)

    def command(self, line):
        return self.event("PostToolUse", tool_name="Bash", tool_input={"command": line}, prompt_id=self.turn)

    def answer(self, text):
        return [self.event("Stop", last_assistant_message=text, prompt_id=self.turn)]


class Codex(Player):
    agent = "codex"

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        return self.event("UserPromptSubmit", prompt=text, turn_id=self.turn)

    def skill(self, folder):
        return self.command(f"cat '{folder}/SKILL.md'", (folder / "SKILL.md").read_text("utf-8"))

    def command(self, line, output=""):
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": uuid.uuid4().hex}
        return self.event("PostToolUse", **call, tool_response=output, turn_id=self.turn)

    def answer(self, text):
        return [self.event("Stop", last_assistant_message=text, turn_id=self.turn)]


class Gemini(Player):
    agent = "gemini"

    def prompt(self, text):
        return self.event("BeforeAgent", prompt=text)

    def skill(self, folder):
        result = {"llmContent": "<activated_skill>", "returnDisplay": f"Resources loaded from `{folder}`:"}
        return self.event(
            "AfterTool", tool_name="activate_skill", tool_input={"name": folder.name}, tool_response=result
        )

    def command(self, line):
        return self.event("AfterTool", tool_name="run_shell_command", tool_input={"command": line})

    def answer(self, text):
        return [self.event("AfterAgent", prompt_response=text)]


class Copilot(Player):
    agent, clock = "copilot", count(1)

    def event(self, name, **fields):
        common = {"sessionId": self.id, "cwd": self.cwd, "timestamp": next(self.clock)}
        return ["hook", "--agent", self.agent, name], common | fields

    def prompt(self, text):
        return self.event("userPromptSubmitted", prompt=text)

    def skill(self, folder):
        return self.event("postToolUse", toolName="skill", toolArgs={"skill": folder.name})

    def command(self, line):
        return self.event("postToolUse", toolName="bash", toolArgs={"command": line})

    def answer(self, _):
        return [self.event("agentStop")]

    def end(self):
        return self.event("sessionEnd", reason="complete")

    def context(self, reply):
        return reply.get("additionalContext")

    def notice(self, reply):
        return reply.get("type") == "progress" and reply["message"]


class OpenCode(Player):
    agent = "opencode"

    def event(self, name, **fields):
        return ["hook", "--agent", self.agent, name], {"sessionID": self.id, "cwd": self.cwd} | fields

    def prompt(self, text):
        return self.event("message", id=uuid.uuid4().hex, parts=[{"type": "text", "text": text}])

    def skill(self, folder):
        state = {"input": {"name": folder.name}, "metadata": {"dir": str(folder)}}
        return self.event("tool", part={"tool": "skill", "callID": uuid.uuid4().hex, "state": state})

    def command(self, line):
        return self.event("tool", part={"tool": "bash", "state": {"input": {"command": line}}})

    def answer(self, text):
        return [self.event("idle", text=text)]

    def end(self):
        return self.event("end")

    def context(self, reply):
        return reply["context"]

    def notice(self, reply):
        return reply["notice"]


class Cursor(Player):
    """As its documentation has them."""

    agent = "cursor"

    def event(self, name, **fields):
        common = {"conversation_id": self.id, "generation_id": self.turn, "workspace_roots": [self.cwd]}
        return ["hook", "--agent", self.agent], {"hook_event_name": name, "cursor_version": "2.1"} | common | fields

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        return self.event("beforeSubmitPrompt", prompt=text)

    def skill(self, folder):
        return self.event("postToolUse", tool_name="Read", tool_input={"file_path": str(folder / "SKILL.md")})

    def command(self, line):
        return self.event("postToolUse", tool_name="Shell", tool_input={"command": line}, tool_output='{"exitCode":0}')

    def answer(self, text):
        return [self.event("afterAgentResponse", text=text), self.event("stop", status="completed")]

    def end(self):
        return self.event("sessionEnd")

    def context(self, reply):
        assert reply.keys() <= {"additional_context"}
        return reply.get("additional_context")


PLAYERS = {player.agent: player for player in (ClaudeCode, Codex, Gemini, Copilot, OpenCode, Cursor)}
OTHERS = [name for name in PLAYERS if name != "claude-code"]
