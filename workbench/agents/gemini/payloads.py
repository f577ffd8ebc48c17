"""What Gemini CLI sends a hook, and what it takes in reply. Payloads have no id for a turn or a call."""

import os

from workbench.agents.events import Answer, Compacted, End, Event, Heard, Prompt, SkillStarted, Start
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.replies import reply as reply
from workbench.agents.steps import Tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields, Readers

SKILL, SHELL = "activate_skill", "run_shell_command"
TOOLS = Tools(shells=(SHELL,), reading=("read_file",), writing=("write_file", "replace"))
ROOM = 30_000
_WITH_ROOM = ("SessionStart", "BeforeAgent", "AfterTool")
_OVER = ("success", "error", "cancelled")
_NO_ANSWER = "[no response text]"
# The prompt for a skill that is typed with nothing after it.
_BARE_SKILL = "Use the skill "
_OPENING, _CLOSING = "<hook_context>", "</hook_context>"


def hear(payload: "Fields", _: str) -> Heard | None:
    hook = text_of(payload, "hook_event_name")
    if hook not in _READERS:
        return None
    return Heard(
        conversation=text_of(payload, "session_id"),
        events=_READERS[hook](payload),
        hook=hook,
        project=os.environ.get("GEMINI_PROJECT_DIR", ""),
        cwd=text_of(payload, "cwd"),
        # On resuming, this event names a file that the conversation does not go on in.
        transcript="" if hook == "SessionStart" else text_of(payload, "transcript_path"),
        room=ROOM if hook in _WITH_ROOM else 0,
    )


def call_ended(tool: str, arguments: "Fields", output: str, shown: str, error: str | None) -> Event:
    """`output` is what the model gets, and `shown` what the user sees."""
    if tool == SKILL and error is None and "<activated_skill" in output:
        folder = shown.partition("loaded from `")[2].partition("`:")[0]
        return SkillStarted(name=text_of(arguments, "name"), folder=folder)
    if tool == SHELL and error is None and "\nExit Code: " in output:
        error = without_context(output).removeprefix("<untrusted_context>").partition("\nProcess Group PGID")[0]
    return TOOLS.step(tool, arguments, error and without_context(error))


def without_context(text: str) -> str:
    """What hooks added is not the user's words, nor a tool's."""
    first, *rest = text.split(_OPENING)
    return "".join([first, *(part.partition(_CLOSING)[2] for part in rest)]).strip()


def _prompt(payload: "Fields") -> list[Event]:
    text = without_context(text_of(payload, "prompt"))
    name = text.removeprefix(_BARE_SKILL)
    return [Prompt(text=f"/{name}" if name != text and " " not in name else text)]


def _after_tool(payload: "Fields") -> list[Event]:
    result = part_of(payload, "tool_response")
    output, shown = text_of(result, "llmContent"), text_of(result, "returnDisplay")
    error = (text_of(part_of(result, "error"), "message") or output) if result.get("error") else None
    event = call_ended(text_of(payload, "tool_name"), part_of(payload, "tool_input"), output, shown, error)
    if isinstance(event, SkillStarted) and _is_typed(text_of(payload, "transcript_path")):
        return [Answer(outcome="interrupted"), event]  # Esc fires no hook, so a turn may have been left open.
    return [event]


def _is_typed(transcript: str) -> bool:
    """A typed skill starts before its prompt is heard. For any other, some call in the transcript is under way."""
    from workbench.agents.last_row import last_row_with

    message = last_row_with(transcript, '"timestamp":')
    return bool(message) and all(call.get("status") in _OVER for call in parts_of(message.get("toolCalls")))


def _after_agent(payload: "Fields") -> list[Event]:
    text = text_of(payload, "prompt_response")
    if text == _NO_ANSWER:
        return [Answer(outcome="failure")]
    return [Answer(text=text, sent_back=bool(payload.get("stop_hook_active")))]


def _before_compression(payload: "Fields") -> list[Event]:
    """The `auto` kind comes before every request, whether or not anything is then compressed."""
    return [Compacted()] if payload.get("trigger") == "manual" else []


_READERS: "Readers" = {
    "SessionStart": lambda _: [Start()],
    "BeforeAgent": _prompt,
    "AfterTool": _after_tool,
    "AfterAgent": _after_agent,
    "PreCompress": _before_compression,
    "SessionEnd": lambda _: [End()],
}
HOOKS = tuple(_READERS)
