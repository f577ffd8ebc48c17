"""What each agent sends a hook for a prompt, a command and an answer. Each gives its hook's name and the payload."""

import json
from pathlib import Path

from workbench import agents


class Conversation:
    def __init__(self, agent, session, cwd):
        self.agent, self.session, self.cwd = agent, session, cwd

    def skill(self, name, folder):
        return agents.named(self.agent).rehearsal(self.session, Path(self.cwd), name, folder)[-1]

    def typed(self, name, arguments):
        """In Claude Code."""
        line = f"/{name} {arguments}"
        return self._event("UserPromptExpansion", command_name=name, command_args=arguments, prompt=line)

    def prompt(self, text):
        """The rehearsal has the agent's own shape of a prompt."""
        hook, payload = agents.named(self.agent).rehearsal(self.session, Path(self.cwd), "", "")[0]
        return hook, payload | ({"parts": [{"type": "text", "text": text}]} if "parts" in payload else {"prompt": text})

    def command(self, line, error=""):
        given, code = {"command": line}, int(bool(error))
        match self.agent:
            case "claude-code":
                hook = "PostToolUseFailure" if error else "PostToolUse"
                return self._event(hook, tool_name="Bash", tool_input=given, tool_use_id="b", error=error)
            case "codex" if error:
                failure = f"Exit code: 1\n{error}"
                return self._event("PostToolUse", tool_name="apply_patch", tool_input=given, tool_response=failure)
            case "codex":
                return self._event("PostToolUse", tool_name="Bash", tool_input=given, tool_response="")
            case "gemini":
                result = {"llmContent": f"{error}\nExit Code: 1" if error else ""}
                return self._event("AfterTool", tool_name="run_shell_command", tool_input=given, tool_response=result)
            case "copilot":
                result = {"textResultForLlm": f"{error}\n<shellId: 0 completed with exit code {code}>"}
                return self._event("postToolUse", toolName="bash", toolArgs=given, toolResult=result)
            case "cursor":
                output = json.dumps({"exitCode": code, "stderr": error})
                return self._event("postToolUse", tool_name="Shell", tool_input=given, tool_output=output)
        state = {"input": given, "metadata": {"exit": code, "output": error}}
        return self._event("tool", part={"tool": "bash", "state": state})

    def answer(self, text):
        hooks = {"gemini": "AfterAgent", "copilot": "agentStop", "cursor": "stop", "opencode": "idle"}
        return self._event(hooks.get(self.agent, "Stop"), last_assistant_message=text, prompt_response=text, text=text)

    def _event(self, hook, **fields):
        prompt = self.prompt("")[1]
        common = {key: value for key, value in prompt.items() if key not in ("prompt", "parts")}
        return hook, common | {"hook_event_name": hook} | fields
