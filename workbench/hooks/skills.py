"""The events that start a skill: its run is opened, and its lessons are given once to each agent that runs it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.base.log import log, log_error
from workbench.base.text import count, utf16_length
from workbench.capture.draft import Draft, kept
from workbench.capture.sessions import Session
from workbench.hooks.event import Event, text_of
from workbench.library import Library

# Claude Code shows only the start of anything over 10,000 UTF-16 units.
MAX_CONTEXT = 9_900
SMALLEST_BLOCK = 1_000
MAX_TASK = 4_000
HURRY_SECONDS = 0.4


def typed(event: Event) -> None:
    skill = _Skill(event, event.text("command_name"))
    session, arguments = event.file.read(), event.text("command_args")
    # A fork begins with an empty context, so it is told every time.
    skill.look_up(None if skill.is_fork else session, "", arguments)
    with skill, event.edit() as session:
        session.enter(event.prompt_id)
        session.prompt = session.prompt or (kept(event.text("prompt")) if skill.wanted else "")
        draft = skill.start(session, event.prompt_id, "", arguments)
        draft.typed = True
        skill.note(session, draft, None if skill.is_fork else "")


def called(event: Event) -> None:
    """The skill's text has been loaded; or, for a fork, its subagent has been started or has even finished."""
    name, arguments = (text_of(event.part("tool_input"), key) for key in ("skill", "args"))
    response, call = event.part("tool_response"), event.text("tool_use_id")
    fork = text_of(response, "agentId") or call if response.get("status") == "forked" else ""
    skill, session = _Skill(event, name or text_of(response, "commandName")), event.file.read()
    if not event.lane:
        session.enter(event.prompt_id)
    if not fork:  # What is said now would go to the fork's parent.
        skill.look_up(session, event.lane, session.request(event.lane, arguments) or _last_prompt(event))
    with skill, event.edit() as session:
        if not event.lane:
            session.enter(event.prompt_id)
        session.calls.pop(call, None)
        skill.is_fork = bool(fork)
        draft = skill.start(session, call, fork or event.lane, arguments)
        draft.certain = True
        if not fork:
            skill.note(session, draft, event.lane)
            return
        if draft.lane != fork:  # The subagent that was presumed to be this fork was another.
            draft.lane, draft.outcome, draft.answer = fork, "", ""
        if not response.get("background"):
            session.end_agent(fork, "success", text_of(response, "result"))


def forked(event: Event, session: Session, draft: Draft | None) -> None:
    """A subagent has started: for `draft`, or else perhaps for a fork skill whose call has been announced."""
    calls = {draft.source: (draft.skill, draft.request)} if draft else session.calls
    for call, (name, arguments) in calls.items():
        skill = _Skill(event, name)
        if not skill.is_fork:
            continue
        skill.look_up(session, event.lane, session.request(event.lane, arguments))
        with skill, event.edit() as session:
            is_unclaimed = session.calls.pop(call, None) is not None
            started = skill.start(session, call, event.lane, arguments)
            started.certain = not is_unclaimed
            skill.note(session, started, event.lane)
        return


def after_compaction(event: Event) -> None:
    """The client puts the skills back and drops their lessons. The latest skills get theirs again, as room allows."""
    with event.edit() as session:
        shown = session.shown.pop(event.lane, {})
    names = list(shown)[-(MAX_CONTEXT // SMALLEST_BLOCK) :]
    room, skills = MAX_CONTEXT, []
    for left, name in zip(range(len(names), 0, -1), names, strict=True):
        skill, task = _Skill(event, name), session.prompt
        if shown[name].get("run"):
            with suppress(OSError), open(Path(shown[name]["run"], "input.md"), encoding="utf-8") as file:
                task = f"{file.read(MAX_TASK)}\n{task}"
        skill.look_up(None, event.lane, task, room // left - 1)
        room -= utf16_length(skill.text) + 1
        skills += [skill] if skill.text else []
    if skills:
        event.add_context("\n".join(skill.text for skill in skills))
    with event.edit() as session:
        for skill in skills:
            session.shown.setdefault(event.lane, {})[skill.id] = shown[skill.id] | {"lessons": skill.lessons}
            skill.log()


def _last_prompt(event: Event) -> str:
    """Where capture is off no prompt is held, so lessons are ranked for the one in the client's own transcript."""
    with suppress(OSError):
        if event.prompt_id and os.path.isfile(path := event.text("transcript_path")):
            from workbench.capture.transcript import prompt_of

            return prompt_of(Path(path), event.prompt_id)
    return ""


class _Skill:
    """A skill that is starting. Leaving it as a context gives the agent its lessons, even if nothing could be saved."""

    def __init__(self, event: Event, name: str) -> None:
        self.event, self.name, self.cwd = event, name.strip().lstrip("/"), event.cwd
        self.text = ""
        self.lessons: list[str] = []
        self.library, found = self._find()
        self.id, self.is_fork = found or ("", False)
        self.wanted = not event.is_test and self.library.settings.allows("capture", self.cwd, self.name, self.id)

    def _find(self) -> tuple[Library, tuple[str, bool] | None]:
        library = Library(cwd=self.cwd, hurry=HURRY_SECONDS)
        found, below = library.called(self.name), self.event.text("cwd")
        if not found and below and below != self.cwd:  # The client also loads the skills of a folder that it works in.
            other = Library(cwd=below, hurry=HURRY_SECONDS / 2)
            if other.roots != library.roots and (found := other.called(self.name)):
                self.cwd, library = below, other
        return library, found

    def look_up(self, session: Session | None, lane: str, task: str, room: int = MAX_CONTEXT) -> None:
        """Choose its lessons, unless the agent in this lane of `session` has them."""
        settings = self.library.settings
        has_them = session and self.id in session.shown.get(lane, {})
        if self.id and not has_them and settings.allows("inject", self.cwd, self.name, self.id):
            try:
                context = self.library.context(self.id, task[:MAX_TASK], min(settings.budget, room))
                self.text, self.lessons = context.text, [lesson.ref for lesson in context.lessons]
            except Exception as error:  # The run can be captured all the same.
                log_error(self.event.home, f"choosing lessons for {self.id}", error)
        if self.library.index.behind:
            self.event.work = "index"

    def start(self, session: Session, source: str, lane: str, arguments: str) -> Draft:
        draft = Draft(self.name, source or f"{self.event.file.id}/{time.time()}", lane, time=time.time())
        draft.cwd, draft.fork, draft.wanted = self.cwd, self.is_fork, self.wanted
        return session.start(draft, arguments)

    def note(self, session: Session, draft: Draft, lane: str | None) -> None:
        """Remember that the agent in `lane` has the lessons, and that the run was given them."""
        given = session.shown.get(lane, {}).get(self.id) if lane is not None else None
        if given:  # Perhaps only just now, by a hook that is installed twice.
            self.text, self.lessons = "", given["lessons"]
        elif self.text and lane is not None:
            session.shown.setdefault(lane, {})[self.id] = {"lessons": self.lessons}
        draft.injected = self.lessons or draft.injected

    def log(self) -> None:
        if not self.event.is_test:
            log(self.event.home, "injected", f"{self.id}: {count(len(self.lessons), 'lesson')}")

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self.text:
            self.event.add_context(self.text)
            self.log()
