"""What a run sends to the model: the skill's instructions, then its lessons, then the request. No secret is in it."""

from pathlib import Path
from typing import NamedTuple

from workbench import agents
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import plain, size_text
from workbench.base.secrets import redact
from workbench.base.templates import render
from workbench.context.choosing import Context
from workbench.index import Index
from workbench.index.match import Match
from workbench.skills.header import read_header
from workbench.store.runs import MAX_TEXT
from workbench.views.bundle import bundled_files
from workbench.views.levels import Head, compiled, heads

FILES_NAMED = 50


class Plan(NamedTuple):
    """One run, before any model is called.

    `reasons` say why the skill was matched, and are empty if it was named. `prompt` is the lessons and the request.
    `injected` names those lessons, and `files` are the bundled files in the folder `path`. If it `recalls`,
    a failed tool or a matching command may bring more lessons.
    """

    skill: str
    reasons: list[str]
    request: str
    system: str
    prompt: str
    injected: list[str]
    path: Path
    files: list[str]
    recalls: bool = True


class NoSkill(WorkbenchError):
    """No skill may be run for this request without asking. `nearest` are the candidates, best first."""

    def __init__(self, message: str, nearest: list[Match]) -> None:
        super().__init__(message)
        self.nearest = nearest


def checked_request(request: str) -> str:
    """The request as a model may see it."""
    data = request.encode("utf-8", "replace")
    if len(data) > MAX_TEXT:
        raise WorkbenchError(f"the request is over the limit of {size_text(MAX_TEXT)}; shorten it")
    if not (request := redact(plain(data.decode())).strip()):
        raise UsageError("the request is empty; say what you want done")
    return request


def chosen(index: Index, matches: list[Match]) -> Match:
    """The best match, if it is sure and its skill lets anything but a person start it."""
    if not matches:
        raise NoSkill("no skill fits this request; name one with --skill (`wb list` shows them)", [])
    best = matches[0]
    if not best.confident:
        nearest = ", ".join(match.skill for match in matches)
        raise NoSkill(f"no skill clearly fits this request (nearest: {nearest}); name one with --skill", matches)
    if not heads(index, best.skill)[0].model_invocable:
        raise NoSkill(f"{best.skill} fits, but only a person may start it; name it with --skill", matches)
    return best


def make_plan(index: Index, head: Head, request: str, context: Context, reasons: list[str]) -> Plan:
    place = head.place
    if head.unavailable:
        raise WorkbenchError(f"{head.file}: this skill cannot be run here: {'; '.join(head.unavailable)}")
    text, diagnostics, _ = compiled(head, index)
    for diagnostic in diagnostics:
        index.remark(str(diagnostic))
    body = redact(read_header(plain(text)).body).strip() or head.description
    files = list(bundled_files(place.folder))
    system = render(
        __file__,
        "run.md.j2",
        instructions=agents.named().fill_in(body, place.folder, request),
        chinese=head.chinese,
        folder=place.folder,
        files=files[:FILES_NAMED],
        unnamed=len(files[FILES_NAMED:]),
        has_steps="wb context " in body or "wb archive " in body,
    )
    prompt = f"{context.text}\n\n{request}" if context.text else request
    injected = [lesson.ref for lesson in context.lessons]
    return Plan(place.id, reasons, request, redact(system).strip(), redact(prompt), injected, place.path, files)
