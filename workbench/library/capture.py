"""Working with Claude Code: connecting to it, importing what it has kept, and checking that all is well."""

from __future__ import annotations

import builtins
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from workbench.base.callbacks import Progress
from workbench.library.correcting import Correcting
from workbench.library.learning import Learning

if TYPE_CHECKING:
    from datetime import date
    from pathlib import Path

    from workbench.base.files import StrPath
    from workbench.capture.client_settings import Scope
    from workbench.capture.connecting import Connection
    from workbench.capture.doctor import Check
    from workbench.capture.importing import Imported
    from workbench.knowledge.runs import Run


class Capture(Correcting, Learning):
    def connect(self, scope: Scope = "user", backend: str | None = None, model: str | None = None) -> Connection:
        """Install the hooks in Claude Code's settings: the `user`'s, the `project`'s, or its uncommitted `local` ones.

        The hooks will see this home and these libraries. The back end and model for background work are pinned:
        those given, else those pinned before, else a logged-in `claude`, else an API key.
        """
        from workbench.capture.connecting import connect

        connection = connect(self.index, self._named_libraries(), scope, backend, model)
        self.catch_up()
        return connection

    def disconnect(self, scope: Scope = "user") -> builtins.list[Path]:
        """Take the hooks out again, and name the files that had them. Runs and lessons stay."""
        from workbench.capture.connecting import disconnect

        return disconnect(self.cwd, scope)

    def catch_up(self) -> dict[str, builtins.list[str]]:
        """Bring the index and the safety copies up to date, as no hook has time to. Returns the `losses`."""
        self.index.refresh("tree", "text", "meta", "wiki", "runs")
        return self.losses()

    def called(self, name: str) -> tuple[str, bool] | None:
        """The id of the skill that the client calls `name`, and whether it runs in a fork; None if there is none."""
        from workbench.capture.called import find_called, is_fork

        place = find_called(self.index, name)
        return (place.id, is_fork(self.index, place.id)) if place else None

    def was_given(self, skill: str) -> bool:
        """Whether this runs inside a Claude Code conversation that has the skill's lessons from a hook."""
        if not os.environ.get("CLAUDE_CODE_SESSION_ID"):
            return False
        from workbench.capture.by_hand import was_given

        return was_given(self.index, self.place(skill))

    def archive_open_run(self, skill: str, input: str = "", summary: str = "", **details: Any) -> Run | None:
        """Like `archive`, as the very run that hooks are gathering in the conversation that this runs inside.

        The hooks then add its follow-ups, and archive no second run. None if they are gathering none.
        """
        if not os.environ.get("CLAUDE_CODE_SESSION_ID") or not summary.strip():
            return None
        from workbench.capture.by_hand import open_run
        from workbench.capture.draft import joined, kept
        from workbench.capture.saving import run_of

        place = self.place(skill)
        if not (draft := open_run(self.index, place)):
            return None
        run = run_of(draft, self.seen_from(draft.cwd).index, place, "archive")
        facts = {key: getattr(run, key) for key in ("project", "errors", "files_read", "files_written", "injected")}
        return self.archive(skill, joined(run.input, kept(input)), summary, source=draft.source, **facts, **details)

    def import_transcripts(
        self,
        paths: Sequence[StrPath] = (),
        *,
        since: date | str | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Archive the runs in Claude Code's transcripts that are not archived yet. No model is called.

        `paths` are transcripts or folders of them, by default all that it keeps. `since` is the first day wanted.
        """
        from functools import lru_cache

        from workbench.base.dates import moment
        from workbench.capture.importing import Importer, transcripts_under

        start = moment(since).replace(hour=0, minute=0, second=0, microsecond=0).timestamp() if since else 0
        index_at = lru_cache(8)(lambda cwd: self.seen_from(cwd).index)
        return Importer(index_at, start, dry_run).run(transcripts_under(paths), progress)

    def doctor(self) -> builtins.list[Check]:
        """Check the libraries, the hooks, the back end, recent activity and the machine. No model is called."""
        from workbench.capture import doctor
        from workbench.capture.hook_check import check_hooks
        from workbench.capture.switches import allows

        with self.seen_from(self.cwd) as quiet:  # Its remarks would only repeat the checks.
            losses, entries = quiet.losses(), quiet.list()
            learned = (e.id for e in entries if e.lessons and allows(self.settings, "inject", self.cwd, e.id))
            skill = next((skill for skill in learned if quiet.context(skill).text), "")
        return [
            *doctor.check_libraries(self.index, entries, losses),
            *check_hooks(self.index, self._named_libraries(), skill),
            *doctor.check_model(self.settings),
            *doctor.check_activity(self.settings, entries),
            *doctor.check_environment(self.index),
        ]

    def seen_from(self, cwd: StrPath) -> Self:
        """This library as a conversation in another folder has it: with that project, and that project's skills."""
        return type(self)(*self.named, home=self.settings.home, cwd=cwd or self.cwd)

    def _named_libraries(self) -> builtins.list[str]:
        return [root.path for root in self.roots] if self.named else []
