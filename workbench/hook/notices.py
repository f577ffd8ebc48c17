"""What a hook tells the user. It is loaded only when there is something to say."""

import os
from collections import Counter
from contextlib import suppress

from workbench.base.settings import load_settings, setting_faults
from workbench.base.text import clip
from workbench.hook.call import HookCall
from workbench.notices import mailbox
from workbench.notices.language import language_of
from workbench.notices.wording import phrase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from workbench.base.settings import Settings
    from workbench.library import Library

QUOTED = 90


class Notices:
    """The lines of one reply. What is said where no person watches, as in a script, is said again to a person."""

    def __init__(self, call: HookCall, settings: "Settings | None" = None) -> None:
        self.call, self.settings = call, settings or load_settings(call.home)
        self.are_on = self.settings.notices and not call.is_test

    @property
    def language(self) -> str:
        """Empty while notices are off."""
        return language_of(self.settings) if self.are_on else ""

    def say(self, kind: str, **details: "Any") -> None:
        if self.are_on:
            self.call.say(self.language, kind, **details)

    def say_daily(self, kind: str, **details: "Any") -> None:
        if self._is_first_today(f"{kind} {details.get('skill', '')}"):
            self.say(kind, **details)

    def faulty_settings(self) -> None:
        if faults := setting_faults(self.call.home):
            worst = max(faults, key=lambda fault: fault.stops_capture)
            where = f"`{clip(worst.key, 40)}`" if worst.key else self._phrase("line", n=worst.line)
            kind = "setting stops capture" if worst.stops_capture else "setting"
            self.say_daily(kind, where=where, path=self.settings.home / "config.toml")

    def deliver(self, names: list[str]) -> None:
        """These letters of the mailbox. With notices off they are thrown away."""
        learned = []
        for name in names:
            kind, _, subject = name.removesuffix(mailbox.UNSEEN).partition(".")
            if kind == mailbox.REVIEW and self.settings.review:  # It stays, as a daily reminder.
                continue
            if (letter := mailbox.take(self.call.home, name)) is None or not self.are_on:
                continue
            if not self.call.agent.is_watched():
                mailbox.post(self.call.home, name + mailbox.UNSEEN, letter)
            if kind == mailbox.LEARNED:
                learned.append(letter)
            elif kind == mailbox.TROUBLE:
                with suppress(KeyError):  # Another version of wb wrote it.
                    self.say_daily(subject, **letter)
        has_new_held = bool(learned) and self._learned(learned)
        is_reminder_due = (has_new_held or mailbox.REVIEW in names) and self._is_first_today("review")
        if (has_new_held or is_reminder_due) and (held := self._library().learned(held=True)):
            self.say("review", n=len(held))

    def _learned(self, letters: "list[dict[str, Any]]") -> bool:
        """Says whether any of the lessons is held for review, and so was not announced."""
        from workbench.notices.learned import read_learned

        index = self._library().index
        found = [one for letter in letters for one in read_learned(index, letter)]
        if here := [one for one in found if not one.elsewhere and not one.lesson.held]:
            page, lesson, _ = max(here, key=lambda one: (one.lesson.basis == "user", one.lesson.at))
            page = self._phrase(page) if page in ("@me", "@project") else self._phrase("skill", skill=page)
            kind = "learned several" if here[1:] else "learned"
            self.say(kind, n=len(here), page=page, text=clip(lesson.text, QUOTED), id=lesson.id)
        # Another project's lesson is not quoted, since the agent keeps notices in this one's transcript.
        for folder, number in Counter(one.elsewhere for one in found if one.elsewhere and not one.lesson.held).items():
            self.say("learned elsewhere", n=number, folder=os.path.basename(folder))
        return any(one.lesson.held for one in found)

    def _is_first_today(self, subject: str) -> bool:
        suffix = "" if self.call.agent.is_watched() else mailbox.UNSEEN
        return self.are_on and mailbox.is_first_today(self.call.home, suffix + subject)

    def _library(self) -> "Library":
        from workbench.hook.starting import HURRY_SECONDS
        from workbench.library import Library

        return Library(cwd=self.call.project, hurry=HURRY_SECONDS)

    def _phrase(self, kind: str, **details: "Any") -> str:
        return phrase(language_of(self.settings), kind, **details)
