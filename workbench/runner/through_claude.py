"""Running a skill through `claude -p`, in the user's folder and with the user's permissions: wb adds none."""

import tempfile
from pathlib import Path
from typing import Any

from workbench.models.claude_cli import answer_of
from workbench.models.claude_stream import Event, stream, tool_calls
from workbench.runner.exchange import Exchange

_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def converse(talk: Exchange, cwd: Path) -> None:
    # With attachments on, any `@path` in a lesson would send that file to the model, past every permission rule.
    env = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    if talk.limits.max_tokens:
        env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(talk.limits.max_tokens)
    prompt = talk.plan.prompt
    if prompt.startswith("/"):  # It would be taken for one of the client's own commands.
        prompt = " " + prompt
    with tempfile.TemporaryDirectory(prefix="wb-") as folder:
        system = Path(folder, "system.md")
        system.write_text(talk.plan.system, encoding="utf-8")
        arguments = ["--include-partial-messages", "--no-session-persistence", f"--model={talk.model}"]
        arguments.append(f"--append-system-prompt-file={system}")
        talk.count_call()
        calls: dict[str, dict[str, Any]] = {}
        with stream(prompt, arguments, cwd=cwd, env=env, timeout=talk.limits.timeout) as events:
            for event in events:
                calls |= {call["id"]: call for call in tool_calls(event)}
                if event["type"] == "stream_event" and not event.get("parent_tool_use_id"):
                    _hear(talk, event["event"])
                elif event["type"] == "user":
                    _note_results(talk, event, calls)
                elif event["type"] == "result":
                    _finish(talk, event)


def _hear(talk: Exchange, part: Event) -> None:
    delta = part.get("delta", {})
    if delta.get("type") == "text_delta":
        talk.say(delta["text"])
    elif delta.get("stop_reason") in ("tool_use", "end_turn"):
        talk.pause()


def _note_results(talk: Exchange, event: Event, calls: dict[str, dict[str, Any]]) -> None:
    for block in event.get("message", {}).get("content") or ():
        if not isinstance(block, dict) or not (call := calls.get(block.get("tool_use_id", ""))):
            continue
        path = call["input"].get("file_path") or call["input"].get("notebook_path")
        if block.get("is_error"):
            talk.fail(call["name"], _text_of(block.get("content") or ""))
        elif path and call["name"] == "Read":
            talk.files_read.append(path)
        elif path and call["name"] in _WRITERS:
            talk.files_written.append(path)


def _text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else " ".join(block.get("text", "") for block in content)


def _finish(talk: Exchange, result: Event) -> None:
    answer = answer_of(result)
    talk.count_tokens(answer.input_tokens, answer.output_tokens)
    if not talk.answer.rstrip().endswith(answer.text.strip()):  # The client fell back on a call without streaming.
        talk.pause()
        talk.say(answer.text)
    if refused := sorted({denial["tool_name"] for denial in result.get("permission_denials") or ()}):
        talk.shortfall = f"Claude Code was not allowed to use {', '.join(refused)}; allow that in its settings"
