"""The MCP server, for agents that have no hooks. Each tool opens the library, makes one call and answers."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from workbench.agents import provider_here
from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.errors import WorkbenchError
from workbench.base.files import StrPath
from workbench.base.records import to_json
from workbench.base.text import shown
from workbench.library import Library
from workbench.skills.roots import Root

INSTRUCTIONS = """These tools give skills a memory. `match` finds the skill for a request, and `show` loads it.
Call `context` before you follow a skill, and `recall` when a tool fails. When the work is done, call `archive`; then
call `compile_prompt`, answer that prompt yourself, and pass your answer to `compile_apply`.
When the user asks, `remember` and `retract` change what is known, and `lessons` and `search` show it."""

SkillName = Annotated[str, Field(description="The skill's name.")]
LessonId = Annotated[str, Field(description="A lesson's id.")]
LessonScope = Annotated[
    Literal["skill", "project", "me"] | None,
    Field(description="Whose lesson: the skill's, which may be committed; or privately the project's or the user's."),
]
Cwd = Annotated[str | None, Field(description="The folder that you are working in, which decides the project.")]


def build_server(*paths: StrPath | Root) -> MCPServer:
    """`paths` are the libraries, as for `Library`."""
    server = MCPServer("skill-workbench", instructions=INSTRUCTIONS, log_level="WARNING")
    reads = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    writes = server.tool(annotations=ToolAnnotations(destructive_hint=False), structured_output=False)
    told: dict[str, set[str]] = {}  # For each skill, the refs of the lessons that its latest run has been given.

    def answer(cwd: str | None, call: Callable[[Library], Any]) -> list[str]:
        """The result, as it is if text and otherwise as JSON, and then any remarks."""
        remarks: list[str] = []
        try:
            with Library(*paths, cwd=cwd, remark=remarks.append) as library:
                result = call(library)
        except (WorkbenchError, OSError) as error:
            raise ToolError(str(error)) from None
        return [result if isinstance(result, str) else to_json(result), *remarks]

    @reads
    def match(request: str, limit: int = 5, cwd: Cwd = None) -> list[str]:
        """Rank the user's skills for a request. Use one only if it is `confident` or plainly fits."""
        return answer(cwd, lambda library: library.match(request, limit))

    @reads
    def show(skill: SkillName, cwd: Cwd = None) -> list[str]:
        """A skill's instructions, with the path of its folder."""
        return answer(cwd, lambda library: {"path": (found := library.skill(skill)).path, "body": found.body})

    @reads
    def context(skill: SkillName, task: str = "", budget: int | None = None, cwd: Cwd = None) -> list[str]:
        """What earlier runs of a skill and its neighbours learned. Read it before running the skill on `task`."""

        def begin(library: Library) -> str:
            block = library.context(skill, task, budget)
            told[library.place(skill).id] = {lesson.ref for lesson in block.lessons}
            return block.text or "Nothing is known yet."

        return answer(cwd, begin)

    @reads
    def recall(
        skill: SkillName,
        prompt: Annotated[str, Field(description="What the user has asked since, or a question of yours.")] = "",
        command: Annotated[str, Field(description="A command that failed, or that you are about to run.")] = "",
        error: Annotated[str, Field(description="The error that a tool gave.")] = "",
        cwd: Cwd = None,
    ) -> list[str]:
        """Lessons that `context` left out. Call it when a tool fails, or the user asks for something new."""

        def bring(library: Library) -> str:
            given = told.setdefault(library.place(skill).id, set())
            block = library.recall(skill, prompt, command=command, error=error, told=given)
            given.update(lesson.ref for lesson in block.lessons)
            return block.text or "Nothing more is known about that."

        return answer(cwd, bring)

    @reads
    def search(words: str, limit: int = 10, cwd: Cwd = None) -> list[str]:
        """Find lessons in the wikis of all skills, in Chinese or English."""

        def find(library: Library) -> object:
            return [one._replace(text=shown(one.heading, one.text)) for one in library.search(words, limit)]

        return answer(cwd, find)

    @reads
    def discover(skill: SkillName, limit: int = 10, cwd: Cwd = None) -> list[str]:
        """The skills related to one, with the reasons and which way data flows."""
        return answer(cwd, lambda library: library.discover(skill, limit))

    @writes
    def archive(
        skill: SkillName,
        input: Annotated[str, Field(description="What the user asked.")],
        summary: Annotated[str, Field(description="What happened. Make each thing worth remembering a list item.")],
        topic: str = "",
        outcome: Literal["success", "partial", "failure", "interrupted"] = "success",
        scope: Annotated[Literal["project", "me"] | None, Field(description="Keeps its lessons private.")] = None,
        cwd: Cwd = None,
    ) -> list[str]:
        """Record one finished run of a skill. Secrets are removed."""

        def record(library: Library) -> dict[str, Any]:
            provider = provider_here() or UNKNOWN_PROVIDER
            given = sorted(told.pop(library.place(skill).id, ()))
            details: dict[str, Any] = {"topic": topic, "outcome": outcome, "provider": provider, "scope": scope or ""}
            run = library.archive(skill, input, summary, injected=given, **details)
            return {"run": run.id, "path": run.path}

        return answer(cwd, record)

    @reads
    def lessons(
        skill: Annotated[str | None, Field(description="Only those about this skill.")] = None,
        since: Annotated[str | None, Field(description="A date, or a span such as 7d.")] = None,
        scope: LessonScope = None,
        doubtful: bool = False,
        limit: Annotated[int, Field(ge=1)] = 50,
        cwd: Cwd = None,
    ) -> list[str]:
        """What has been learned, newest first, with ids. To look for a subject, use `search`."""
        only: dict[str, Any] = {"skill": skill, "since": since, "scope": scope, "doubtful": doubtful}
        return answer(cwd, lambda library: library.learned(**only)[:limit])

    @writes
    def remember(
        text: Annotated[str, Field(description="One sentence, as near to the user's words as you can.")] = "",
        skill: Annotated[str | None, Field(description="The skill that it is about, if any.")] = None,
        scope: LessonScope = None,
        always: Annotated[bool | None, Field(description="True tells it on every run; false unpins it.")] = None,
        replace: Annotated[str, Field(description="The id of the lesson to reword, move or pin.")] = "",
        cwd: Cwd = None,
    ) -> list[str]:
        """Add or change a lesson. Only when the user asks you to remember something, since it counts as their word."""
        wish: dict[str, Any] = {"skill": skill, "scope": scope, "always": always, "replace": replace}
        return answer(cwd, lambda library: library.remember(text, **wish))

    @writes
    def accept(id: LessonId, cwd: Cwd = None) -> list[str]:
        """Let a lesson that is held for review be told, when the user says so."""
        return answer(cwd, lambda library: library.accept(id))

    @server.tool(annotations=ToolAnnotations(destructive_hint=True), structured_output=False)
    def retract(id: LessonId, cwd: Cwd = None) -> list[str]:
        """Forget a lesson, when the user asks you to."""
        return answer(cwd, lambda library: library.retract(id))

    @writes
    def undo(token: Annotated[str, Field(description="A result's `undo`.")] = "", cwd: Cwd = None) -> list[str]:
        """Take back a `remember`, `accept` or `retract`: by default the latest."""
        return answer(cwd, lambda library: library.undo(token))

    @reads
    def compile_prompt(skill: SkillName, cwd: Cwd = None) -> list[str]:
        """A prompt that asks for the lessons in a skill's new runs. Answer it, and call `compile_apply`."""
        provider = provider_here() or UNKNOWN_PROVIDER
        return answer(cwd, lambda library: library.compile_prompt(skill, provider=provider) or "Nothing is pending.")

    @writes
    def compile_apply(skill: SkillName, reply: dict[str, Any], cwd: Cwd = None) -> list[str]:
        """Check your answer to `compile_prompt`, and write it to the wiki. A rejected one changes nothing."""
        return answer(cwd, lambda library: library.apply(skill, reply))

    return server
