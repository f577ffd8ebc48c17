"""Claude Code's tools, and the blocks in which its messages call them. Hooks, transcripts and streams all use this."""

from workbench.agents.events import Event, SkillStarted, Step
from workbench.agents.protocol import part_of, parts_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields

SKILL, ASKING = "Skill", "AskUserQuestion"
READING = ("Read",)
WRITING = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Those whose success is worth a hook.
WATCHED = (SKILL, ASKING, "Bash", "PowerShell", *READING, *WRITING)
_TARGETS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "skill", "description")


class ToolCall:
    def __init__(self, id: str, tool: str, arguments: "Fields", remark: str = "") -> None:
        self.id, self.tool, self.arguments, self.remark = id, tool, arguments, remark

    @property
    def skill(self) -> str:
        """The name that a call of a skill asks for."""
        return text_of(self.arguments, "skill") if self.tool == SKILL else ""

    def ended(self, details: "Fields", error: str | None) -> Event:
        """What the call came to, given the `details` of its result."""
        if self.tool == SKILL and error is None and details.get("success", True):
            is_fork = details.get("status") == "forked"
            return SkillStarted(
                name=self.skill or text_of(details, "commandName"),
                source=self.id,
                arguments=text_of(self.arguments, "args"),
                fork=is_fork,
                fork_lane=(text_of(details, "agentId") or self.id) if is_fork else "",
            )
        path = text_of(self.arguments, "file_path") or text_of(self.arguments, "notebook_path")
        return Step(
            tool=self.tool,
            call=self.id,
            target=next(filter(None, (text_of(self.arguments, key) for key in _TARGETS)), ""),
            command=text_of(self.arguments, "command"),
            read=(path,) if path and self.tool in READING else (),
            wrote=(path,) if path and self.tool in WRITING else (),
            error=error,
            remark=self.remark,
            answers=_answers(details) if self.tool == ASKING else (),
        )


class ToolResult:
    def __init__(self, block: "Fields") -> None:
        self.id, self.text = str(block.get("tool_use_id")), text_in(block)
        self.error = self.text if block.get("is_error") else None


def text_in(holder: "Fields", key: str = "content") -> str:
    """The text of a message or of a tool's result."""
    return text_of(holder, key) or "\n\n".join(str(block.get("text", "")) for block in _blocks(holder, "text", key))


def calls_in(message: "Fields") -> list[ToolCall]:
    blocks = _blocks(message, "tool_use")
    return [ToolCall(str(block.get("id")), str(block.get("name")), part_of(block, "input")) for block in blocks]


def results_in(message: "Fields") -> list[ToolResult]:
    return [ToolResult(block) for block in _blocks(message, "tool_result")]


def _answers(details: "Fields") -> tuple[tuple[str, str], ...]:
    """A choice may come with a note."""
    answers, notes = part_of(details, "answers"), part_of(details, "annotations")
    said = {asked: (text_of(answers, asked), text_of(part_of(notes, asked), "notes")) for asked in answers}
    return tuple((asked, "\n".join(filter(None, parts))) for asked, parts in said.items())


def _blocks(holder: "Fields", kind: str, key: str = "content") -> "list[Fields]":
    return [block for block in parts_of(holder.get(key)) if block.get("type") == kind]
