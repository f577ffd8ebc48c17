"""A skill that is starting: finding it, choosing its lessons, and opening its run."""

from __future__ import annotations

import os
import time

from workbench.agents.libraries import choose_roots
from workbench.base.log import log, log_error
from workbench.base.text import count, utf16_length
from workbench.capture.alarm import is_compiling
from workbench.capture.called import find_called, is_fork
from workbench.capture.open_run import OpenRun
from workbench.capture.sessions import Briefing, Session
from workbench.capture.switches import allows, excludes
from workbench.context.choosing import choose
from workbench.hook.call import HookCall
from workbench.index import Index
from workbench.index.opening import open_index
from workbench.index.served import newest_number, wiki_stamps
from workbench.notices.language import note_language
from workbench.skills.locate import Place
from workbench.steering.attending import attend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_TASK = 4_000
HURRY_SECONDS = 0.4


class StartingSkill:
    """Leaving it as a context adds its lessons to the reply, even if nothing could be saved."""

    def __init__(self, call: HookCall, name: str, folder: str = "") -> None:
        self.call, self.name, self.folder, self.cwd = call, name.strip().lstrip("/"), folder, call.project
        self.text, self.is_early = "", False
        self.reserve, self.overflow = "", 0
        self.lessons: list[str] = []
        self.index, place = self._find()
        self.id = place.id if place else ""
        self.briefing = Briefing(self.id, self.cwd, newest=0, told=[], watched={})
        self.is_fork = bool(place) and call.agent.has_forks and is_fork(self.index, self.id)
        self.wanted = not call.is_test and allows(self.index.settings, "capture", self.cwd, self.name, self.id)

    def _find(self) -> tuple[Index, Place | None]:
        index = open_index(cwd=self.cwd, hurry=HURRY_SECONDS)
        place, below = find_called(index, self.name, self.folder), self.call.heard.cwd
        is_replaced = place and place.is_command(self.call.home) and self._is_replaced(place, index.here)
        if (is_replaced or not place) and not self.call.is_test:  # The one meant may take a search to find.
            if choose_roots((), index.here, index.settings) != index.roots or is_replaced:
                index = open_index(cwd=self.cwd, hurry=HURRY_SECONDS)
            place = find_called(index, self.name, self.folder)
        if not place and below and below != self.cwd:  # An agent also loads the skills of a folder that it works in.
            other = open_index(cwd=below, hurry=HURRY_SECONDS / 2)
            if other.roots != index.roots and (place := find_called(other, self.name, self.folder)):
                self.cwd, index = below, other
        return index, place

    def _is_replaced(self, command: Place, cwd: str) -> bool:
        """Whether the name may mean another command by now."""
        is_deleted = not os.path.exists(f"{command.folder}/SKILL.md")
        return is_deleted or self.call.agent.has_new_command(command.rel, cwd, self.call.home)

    def look_up(self, session: Session | None, lane: str, task: str, share: float = 1) -> None:
        """Choose its lessons, for a `share` of the reply's room, unless this lane of `session` has them."""
        if not self.call.is_test:
            note_language(self.index.settings, task)
        has_them = session and self._block_in(session, lane)
        if self.id and not has_them and allows(self.index.settings, "inject", self.cwd, self.name, self.id):
            self.is_early = not self.call.room or is_compiling(self.call.home)
            try:
                self._choose(task[:MAX_TASK], int(self.call.room * share))
            except Exception as error:  # The run can be captured all the same.
                log_error(self.call.home, f"choosing lessons for {self.id}", error)
                self.call.notices(self.index.settings).say_daily("hook")
        if self.index.behind:
            self.call.work = "index"

    def _choose(self, task: str, room: int) -> None:
        """The budget is in UTF-16 units, and the room may be in smaller ones, such as bytes."""
        budget = min(self.index.settings.budget, room)
        for doubt in attend(self.index, self.index.resolve(self.id)):
            self.call.add_notice(f"wb: {doubt}")
        while budget:
            choice = choose(self.index, self.id, task, budget)
            context = choice.context
            if (size := self.call.agent.size(context.text)) <= room:
                self.text, self.lessons = context.text, [lesson.ref for lesson in context.lessons]
                self.overflow = choice.overflow
                pages = [choice.sources.own.number, *choice.sources.private, *(one.lesson.skill for one in choice.told)]
                told, watched = [(one.ref, one.wording) for one in choice.told], dict(wiki_stamps(self.index, pages))
                self.briefing = Briefing(self.id, self.cwd, newest_number(self.index), told, watched)
                if choice.untold:
                    from workbench.context.reserve import keep_if_small

                    self.reserve, is_ready = keep_if_small(self.index, choice.sources)
                    self.call.lacks_reserve |= not is_ready
                return
            budget = min(utf16_length(context.text), budget) * room // size

    def _block_in(self, session: Session, lane: str) -> dict[str, Any] | None:
        """The skill's mark in this lane, if the agent there has been given its block."""
        mark = session.shown.get(lane, {}).get(self.id)
        return mark if mark and mark.get("has_block", True) else None

    def mark(self, turn: int) -> dict[str, Any]:
        """What a conversation remembers of the lessons that were chosen, and needs in order to recall the others."""
        recalling = {"reserve": self.reserve, "cwd": self.cwd, "started": turn, "commands": 0, "by_command": 0}
        recalling["newest"] = self.briefing.newest
        recalling["language"] = self.call.notices(self.index.settings).language
        return {"lessons": self.lessons, "turn": turn, "has_block": bool(self.text), **recalling}

    def start(self, session: Session, source: str, lane: str, arguments: str, by_reading: bool = False) -> OpenRun:
        run = OpenRun(self.name, source or f"{self.call.file.id}/{time.time()}", lane, time=time.time())
        run.cwd, run.fork, run.wanted = self.cwd, self.is_fork, self.wanted
        run.skill_id, run.folder = self.id, self.folder
        run.excluded = excludes(self.index.settings, self.name, self.id)
        run.by_reading = by_reading
        run.provider = self.call.agent.provider(self.call.heard)
        return session.start(run, arguments)

    def note(self, session: Session, run: OpenRun, lane: str | None) -> None:
        """Remember that the agent in `lane` has the lessons, and that the run was given them."""
        given = self._block_in(session, lane) if lane is not None else None
        if given:  # Perhaps only just now, by a hook that is installed twice.
            self.text, self.lessons = "", given["lessons"]
            given["started"] = session.turn
        elif (self.text or self.reserve or session.shown.get(lane or "")) and lane is not None:
            session.shown.setdefault(lane, {})[self.id] = self.mark(session.turn) | {"prompt_id": session.prompt_id}
            session.brief(lane, self.briefing)
        if self.is_early and lane == "" and self.id not in session.early:
            session.early.append(self.id)
        run.was_told(self.lessons)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        notices = self.call.notices(self.index.settings)
        notices.faulty_settings()
        if self.overflow:
            notices.say_daily("overflow", skill=self.id, n=self.overflow)
        if self.text:
            self.call.add_context(self.text)
            if self.lessons:
                notices.say("given", skill=self.id, n=len(self.lessons))
            if not self.call.is_test:
                log(self.call.home, "injected", f"{self.id}: {count(len(self.lessons), 'lesson')}")
