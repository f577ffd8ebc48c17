"""Compiling one skill: which runs are due, asking for a reply to each batch, and saving it."""

import html
import json
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.errors import WorkbenchError
from workbench.base.files import write_if_changed
from workbench.base.text import count, digest
from workbench.compiler.batching import in_batches
from workbench.compiler.offline import offline_reply
from workbench.compiler.pages import Pages
from workbench.compiler.rebuilding import forget_runs, rebuildable
from workbench.compiler.reply import Judged, Reply
from workbench.compiler.rows import Rows
from workbench.compiler.saving import NOTHING, Applied, apply_reply, save_replies
from workbench.index import Index
from workbench.index.listing import pending_runs, run_facts
from workbench.models import Model
from workbench.skills.locate import Place
from workbench.store.editing import in_chinese
from workbench.store.runs import Run, find_run

OFFLINE_BATCH = 1000


class Compiled(NamedTuple):
    """What compiling did to one skill.

    `runs` were indexed and `pending` still wait for this back end. `skipped` edits were echoes, retracted, or
    outdated. `learned` has the refs of the new lessons. In a dry run nothing is done: `pending` and `calls` say what
    would be.
    """

    skill: str
    backend: str
    runs: int = 0
    added: int = 0
    confirmed: int = 0
    revised: int = 0
    retired: int = 0
    skipped: int = 0
    pending: int = 0
    calls: int = 0
    tokens: int = 0
    error: str = ""
    learned: tuple[str, ...] = ()


class Compilation:
    """The work on one skill, with `model` or, if that is None, offline."""

    def __init__(
        self,
        index: Index,
        place: Place,
        model: Model | None,
        rebuild: bool = False,
        only: Collection[str] | None = None,
    ) -> None:
        self.index, self.place, self.model, self.rebuild, self.only = index, place, model, rebuild, only
        self.backend = model.backend if model else "offline"

    def plan(self) -> Compiled:
        calls = sum(1 for _ in self._batches(self._planned)) if self.model else 0
        return Compiled(self.place.id, self.backend, pending=len(self._planned), calls=calls)

    def run(self, advance: Callable[[int], None]) -> Compiled:
        """Each batch is saved as it is done. A rebuild saves once, at the end, so a failure changes nothing."""
        before, done = self._spent(), NOTHING
        try:
            if self.rebuild:
                done = self._rebuild(advance)
            for batch in () if self.rebuild else self._batches(self._planned):
                done = done.plus(self._compile(batch))
                advance(len(batch))
        except WorkbenchError as error:
            left = f"{count(len(done.judged), 'run')} compiled before that" if done.judged else "the wiki is unchanged"
            waiting = f", and {count(len(self._planned) - len(done.judged), 'run')} still pending"
            error.args = (f"{self.place.id}: {error} ({left}{'' if self.rebuild else waiting})",)
            raise
        calls, tokens = (now - then for now, then in zip(self._spent(), before, strict=True))
        return self._result(done, bool(self.model))._replace(calls=calls, tokens=tokens)

    def prompt(self, reader: str) -> str:
        """The request for the next batch, or nothing if no run waits. `reader` is the asking agent's provider."""
        from workbench.compiler.prompt import batches, build_prompt

        pending = self._pending(for_model=True)
        readable = self._readable_by(reader, pending) if reader else pending
        if not (batch := next(batches(self._read(self._in_order(readable))), None)):
            return ""
        write_if_changed(self._shown_file, json.dumps({run.id: len(run.follow_ups) for run in batch}))
        pages = self._pages()
        return "\n".join(build_prompt(pages, Rows(pages), batch))

    def apply(self, data: Any) -> Compiled:
        """Take a reply that was written elsewhere. It may cover any of the pending runs."""
        from workbench.compiler.checking import Proposed, check_reply, rejecting
        from workbench.models.replies import read_reply

        pages = self._pages()
        with rejecting(self.place.id):
            proposed = read_reply(data, Proposed)
            named = [row.run for row in proposed.runs] + [edit.run for edit in proposed.edits]
            named += map(html.unescape, list(named))
            runs = self._read([run for run in self._pending(for_model=True) if run in named])
            reply = check_reply(proposed, {run.id: run for run in runs}, pages, whole_batch=False)
        # A follow-up that came after the prompt was printed has not been read, so its run stays pending.
        shown = json.loads(self._shown_file.read_bytes()) if self._shown_file.exists() else {}
        read = [
            Judged(run, verdict._replace(follow_ups=shown.get(run.id, verdict.follow_ups)))
            for run, verdict in reply.runs
        ]
        done = save_replies([reply._replace(runs=read)], pages, [])
        self._shown_file.unlink(missing_ok=True)
        return self._result(done, for_model=True)._replace(backend="apply")

    def _compile(self, batch: list[Run]) -> Applied:
        """Without a model, an edited run is read as if for the first time. A model compares it with its lessons."""
        pages = self._pages()
        rows = Rows(pages)
        edited = [] if self.model else [run for run in batch if rows.was_edited(run)]
        return save_replies([self._propose(batch, pages, rows)], pages, edited)

    def _rebuild(self, advance: Callable[[int], None]) -> Applied:
        """Each batch is shown the pages as the batches before it have left them."""
        scratch, replies = self._pages(), []
        runs = list(self._read(self._planned))
        forget_runs(runs, scratch)
        rows = Rows(scratch, frozenset(self._planned))
        for batch in self._batches(self._planned):
            replies.append(self._propose(batch, scratch, rows))
            apply_reply(replies[-1], scratch, rows)
            advance(len(batch))
        return save_replies(replies, scratch, runs) if replies else NOTHING

    def _propose(self, batch: list[Run], pages: Pages, rows: Rows) -> Reply:
        if not self.model:
            progress = ((run, None if rows.was_edited(run) else rows.of(run)) for run in batch)
            return offline_reply(progress, pages, in_chinese(self.place, self.index.settings))
        from workbench.compiler.checking import Proposed, check_reply
        from workbench.compiler.prompt import build_prompt

        batch = [run for run in batch if rows.is_pending(run, for_model=True)]
        if not batch:  # Another process has compiled them since the work was planned.
            return Reply([], [])
        check = partial(check_reply, runs={run.id: run for run in batch}, pages=pages, whole_batch=True)
        _, before = self._spent()
        reply = self.model.ask(*build_prompt(pages, rows, batch), Proposed, check)
        share = (self._spent()[1] - before) // len(batch)
        return reply._replace(runs=[Judged(run, verdict._replace(tokens=share)) for run, verdict in reply.runs])

    @cached_property
    def _planned(self) -> list[str]:
        def wanted(runs: list[str]) -> list[str]:
            return self._sendable([run for run in runs if self.only is None or run in self.only])

        if not self.rebuild:
            return self._in_order(wanted(self._pending(bool(self.model))))
        runs = list(self._read(wanted([run.id for run in run_facts(self.index, self.place.id)])))
        return self._in_order([run.id for run in rebuildable(runs, self._pages(), bool(self.model))])

    def _sendable(self, ids: list[str]) -> list[str]:
        """Without the runs that came from another provider than the model's, unless the user chose the model."""
        if not ids or not self.model or self.model.chosen:
            return ids
        providers = {run.id: run.provider for run in run_facts(self.index, self.place.id)}
        held = {run for run in ids if not self.model.may_read(providers.get(run, ""))}
        if held:
            origins = ", ".join(sorted({providers[run] for run in held}))
            self.index.remark(
                f"{self.place.id}: left out {count(len(held), 'run')} from {origins}, since the model found here is "
                f"at {self.model.provider}. To send them, name a back end with --backend."
            )
        return [run for run in ids if run not in held]

    def _readable_by(self, reader: str, ids: list[str]) -> list[str]:
        """What is printed in a conversation goes to its provider, and stays in its project's transcript."""
        here = self.index.current_project.key
        readable = [
            run.id
            for run in self._read(ids)
            if run.provider in ("", UNKNOWN_PROVIDER, reader)
            and (not run.project or ((project := self.index.project_of(run)) and project.key == here))
        ]
        if held := len(ids) - len(readable):
            self.index.remark(
                f"{self.place.id}: left out {count(held, 'run')} from another provider or project than this "
                f"conversation's. The user can compile them with `wb compile-wiki {self.place.id}` in a terminal."
            )
        return readable

    def _pending(self, for_model: bool, deep: bool = True) -> list[str]:
        return pending_runs(self.index, self.place.id, for_model, deep).get(self.place.id, [])

    def _in_order(self, ids: list[str]) -> list[str]:
        """By instant, but each project's together, since a call sees only one."""
        if len(ids) < 2:
            return ids
        wanted = set(ids)
        runs = sorted(
            (run for run in run_facts(self.index, self.place.id) if run.id in wanted), key=lambda r: r.instant
        )
        by_project: dict[tuple[str, str], list[str]] = {}
        for run in runs:
            by_project.setdefault((run.project, run.project_key), []).append(run.id)
        return [run for group in by_project.values() for run in group]

    def _batches(self, ids: list[str]) -> Iterator[list[Run]]:
        if not self.model:
            return in_batches(self._read(ids), OFFLINE_BATCH)
        from workbench.compiler.prompt import batches

        return batches(self._read(ids))

    def _read(self, ids: list[str]) -> Iterator[Run]:
        for run in ids:
            try:
                yield find_run(self.place, run)
            except WorkbenchError as error:  # It changed or went since it was listed; the others are still good.
                self.index.remark(str(error))

    def _pages(self) -> Pages:
        return Pages(self.index, self.place)

    @property
    def _shown_file(self) -> Path:
        return self.index.settings.folder("prompts") / f"{digest(self.place.store)}.json"

    def _result(self, done: Applied, for_model: bool) -> Compiled:
        pending = len(self._pending(for_model, deep=False))
        result = Compiled(self.place.id, self.backend, len(done.judged), pending=pending, learned=tuple(done.learned))
        outcomes: dict[str, Any] = dict(done.outcomes)
        return result._replace(**outcomes)

    def _spent(self) -> tuple[int, int]:
        return (self.model.calls, self.model.input_tokens + self.model.output_tokens) if self.model else (0, 0)
