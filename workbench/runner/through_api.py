"""Running a skill through the Anthropic API. The model can read the skill's bundled files, and nothing else."""

import posixpath
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock

from workbench.base.errors import ModelError, WorkbenchError
from workbench.base.files import MIB, read_text
from workbench.base.secrets import redact
from workbench.base.text import shorten
from workbench.models.api import MAX_TOKENS, answer_of, explained_errors
from workbench.runner.exchange import Exchange
from workbench.runner.plan import Plan

MAX_CALLS = 20
MAX_FILE_TEXT = 100_000
READ_FILE: ToolParam = {
    "name": "read_file",
    "description": "Read one of this skill's files, or list one of its folders.",
    "input_schema": {
        "type": "object",
        "properties": {"path": {"type": "string", "description": "The path within the skill's folder."}},
        "required": ["path"],
    },
}


def converse(talk: Exchange) -> None:
    messages: list[MessageParam] = [{"role": "user", "content": talk.plan.prompt}]
    with explained_errors(), anthropic.Anthropic(timeout=anthropic.Timeout(talk.limits.timeout, connect=5)) as client:
        for _ in range(MAX_CALLS):
            reply = _stream(client, talk, messages)
            used = answer_of(reply.model_copy(update={"stop_reason": None}))
            talk.count_tokens(used.input_tokens, used.output_tokens)
            if reply.stop_reason == "max_tokens":  # A tool call in such a reply may be cut too, so none is made.
                talk.shortfall = "the answer was cut off at its length limit; allow more with --max-tokens"
                return
            answer_of(reply)
            if not (calls := [block for block in reply.content if block.type == "tool_use"]):
                return
            talk.pause()
            messages.append({"role": "assistant", "content": reply.content})
            messages.append({"role": "user", "content": [_result(talk, call) for call in calls]})
    raise ModelError(f"the model was still reading files after {MAX_CALLS} calls; narrow the request")


def _stream(client: anthropic.Anthropic, talk: Exchange, messages: list[MessageParam]) -> Message:
    talk.count_call()
    with client.messages.stream(
        model=talk.model,
        max_tokens=talk.limits.max_tokens or MAX_TOKENS,
        system=talk.plan.system or anthropic.omit,
        messages=messages,
        tools=[READ_FILE] if talk.plan.files else anthropic.omit,
    ) as stream:
        finished = False
        try:
            for event in stream:
                finished |= event.type == "message_stop"
                if event.type == "text":
                    talk.say(event.text)
        except httpx2.TransportError as error:  # The SDK explains these only until a reply has begun.
            raise ModelError(f"the API's reply broke off ({error}); try again") from None
        if not finished:
            raise ModelError("the API's reply ended before its message did; try again, or check ANTHROPIC_BASE_URL")
        return stream.get_final_message()


def _result(talk: Exchange, call: ToolUseBlock) -> ToolResultBlockParam:
    try:
        if call.name != READ_FILE["name"]:
            raise WorkbenchError("there is no such tool; answer without it")
        return {"type": "tool_result", "tool_use_id": call.id, "content": _read(talk, call.input.get("path"))}
    except (WorkbenchError, OSError) as error:
        talk.fail(call.name, str(error))
        return {"type": "tool_result", "tool_use_id": call.id, "content": redact(str(error)), "is_error": True}


def _read(talk: Exchange, path: Any) -> str:
    name = _within(talk.plan, str(path))
    if name in talk.plan.files:
        text = read_text(talk.plan.path / name, 8 * MIB)
        talk.files_read.append(str(talk.plan.path / name))
    elif not (text := "\n".join(file for file in talk.plan.files if name == "." or file.startswith(name + "/"))):
        raise WorkbenchError(f"{path!r} is not one of this skill's files; the path `.` lists them")
    return shorten(redact(text), MAX_FILE_TEXT) or "(empty)"


def _within(plan: Plan, path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/").replace(plan.path.as_posix(), ".", 1))
