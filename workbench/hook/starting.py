"""A skill that is starting: finding it, choosing its lessons, and opening its run."""

import time

from workbench.base.log import log, log_error
from workbench.base.text import count
from workbench.capture.alarm import is_compiling
from workbench.capture.open_run import OpenRun
from workbench.capture.sessions import Session
from workbench.capture.switches import allows
from workbench.hook.call import Event
from workbench.library import Library

# Claude Code shows only the start of anything over 10,000 UTF-16 units.
MAX_CONTEXT = 9_900
MAX_TASK = 4_000
HURRY_SECONDS = 0.4


class StartingSkill:
    """Leaving it as a context gives the agent its lessons, even if nothing could be saved."""

    def __init__(self, event: Event, name: str) -> None:
        self.event, self.name, self.cwd = event, name.strip().lstrip("/"), event.cwd
        self.text, self.is_early = "", False
        self.lessons: list[str] = []
        self.library, found = self._find()
        self.id, self.is_fork = found or ("", False)
        self.wanted = not event.is_test and allows(self.library.settings, "capture", self.cwd, self.name, self.id)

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
        if self.id and not has_them and allows(settings, "inject", self.cwd, self.name, self.id):
            self.is_early = is_compiling(self.event.home)
            try:
                context = self.library.context(self.id, task[:MAX_TASK], min(settings.budget, room))
                self.text, self.lessons = context.text, [lesson.ref for lesson in context.lessons]
            except Exception as error:  # The run can be captured all the same.
                log_error(self.event.home, f"choosing lessons for {self.id}", error)
        if self.library.index.behind:
            self.event.work = "index"

    def start(self, session: Session, source: str, lane: str, arguments: str) -> OpenRun:
        draft = OpenRun(self.name, source or f"{self.event.file.id}/{time.time()}", lane, time=time.time())
        draft.cwd, draft.fork, draft.wanted = self.cwd, self.is_fork, self.wanted
        draft.skill_id = self.id
        return session.start(draft, arguments)

    def note(self, session: Session, draft: OpenRun, lane: str | None) -> None:
        """Remember that the agent in `lane` has the lessons, and that the run was given them."""
        given = session.shown.get(lane, {}).get(self.id) if lane is not None else None
        if given:  # Perhaps only just now, by a hook that is installed twice.
            self.text, self.lessons = "", given["lessons"]
        elif self.text and lane is not None:
            session.shown.setdefault(lane, {})[self.id] = {"lessons": self.lessons, "turn": session.turn}
        if self.is_early and lane == "" and self.id not in session.early:
            session.early.append(self.id)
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
