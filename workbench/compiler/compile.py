"""Compiling one skill. The model is called without the lock, and its reply is applied to the page as it is by then."""

import html
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, write_if_changed
from workbench.base.text import count, digest
from workbench.compiler.edits import apply_reply, forget_runs, rebuildable
from workbench.compiler.offline import offline_reply
from workbench.compiler.prompt import Prompt, batches, build_prompt
from workbench.compiler.reply import Reply
from workbench.index import Index
from workbench.index.listing import pending_runs, run_facts
from workbench.models import BadReply, Model
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki, in_chinese, open_draft
from workbench.store.runs import Run, find_run
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.page import read_wiki

OFFLINE_BATCH = 1000


class Compiled(NamedTuple):
    """What compiling did to one skill.

    `runs` were indexed and `pending` still wait for this back end. `skipped` edits were echoes, retracted, or
    outdated. In a dry run nothing is done: `pending` and `calls` say what would be.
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
        self.chinese = in_chinese(place, index.settings)
        self._lessons_of = cache(self._read_lessons)

    def plan(self) -> Compiled:
        calls = sum(1 for _ in batches(self._read(self._planned))) if self.model else 0
        return Compiled(self.place.id, self.backend, pending=len(self._planned), calls=calls)

    @cached_property
    def _planned(self) -> list[str]:
        return [run for run in self._due(for_model=bool(self.model)) if self.only is None or run in self.only]

    def run(self, advance: Callable[[int], None]) -> Compiled:
        """Each batch is saved as it is done. A rebuild saves once, at the end, so a failure changes nothing."""
        due, spent = self._planned, self._spent()
        counts: Counter[str] = Counter()
        replies: list[Reply] = []
        scratch = self._draft() if self.rebuild else None
        if scratch:
            forget_runs(scratch, set(due))
        try:
            for batch in batches(self._read(due)) if self.model else self._large_batches(due):
                reply = self._propose(batch, scratch)
                if scratch:
                    replies.append(reply)
                    apply_reply(scratch, reply, self)
                else:
                    counts += self._save([reply])
                advance(len(batch))
            if replies:
                counts = self._save(replies, forget={row.run.id for reply in replies for row in reply.runs})
        except WorkbenchError as error:
            left = "the wiki is unchanged" if not counts else f"{count(counts['runs'], 'run')} compiled before that"
            waiting = "" if self.rebuild else f", and {count(len(due) - counts['runs'], 'run')} still pending"
            error.args = (f"{self.place.id}: {error} ({left}{waiting})",)
            raise
        calls, tokens = (now - before for now, before in zip(self._spent(), spent, strict=True))
        return self._result(counts, bool(self.model))._replace(calls=calls, tokens=tokens)

    def prompt(self) -> Prompt | None:
        """The request for the next batch, or None if no run waits for a model."""
        if not (batch := next(batches(self._read(self._due(for_model=True))), None)):
            return None
        write_if_changed(self._shown_file, json.dumps({run.id: len(run.follow_ups) for run in batch}))
        return build_prompt(self.index, self.place, self._draft(), batch, self)

    def apply(self, data: Any) -> Compiled:
        """Take a reply that was written elsewhere. It may cover any of the pending runs."""
        from workbench.compiler.checking import Proposed, check_reply
        from workbench.models.replies import read_reply

        try:
            proposed = read_reply(data, Proposed)
            named = html.unescape(proposed.model_dump_json().replace('\\"', '"'))
            runs = {run.id: run for run in self._read([run for run in self._due(for_model=True) if run in named])}
            reply = check_reply(proposed, runs, self._draft(), whole_batch=False)
        except BadReply as problem:
            raise BadReply(f"{self.place.id}: the reply was rejected and the wiki is unchanged: {problem}") from None
        # A follow-up that came after the prompt was printed has not been read, so its run stays pending.
        shown = json.loads(self._shown_file.read_bytes()) if self._shown_file.exists() else {}
        read = {name: run._replace(follow_ups=run.follow_ups[: shown.get(name)]) for name, run in runs.items()}
        counts = self._save([reply._replace(runs=[row._replace(run=read[row.run.id]) for row in reply.runs])])
        self._shown_file.unlink(missing_ok=True)
        return self._result(counts, for_model=True)._replace(backend="apply")

    @property
    def _shown_file(self) -> Path:
        return self.index.settings.folder("prompts") / f"{digest(self.place.store)}.json"

    def _due(self, for_model: bool) -> list[str]:
        if not self.rebuild:
            return pending_runs(self.index, self.place.id, for_model).get(self.place.id, [])
        return rebuildable(self._draft(), self._projects, for_model)

    @cached_property
    def _projects(self) -> dict[str, str]:
        return {run.id: run.project for run in run_facts(self.index, self.place.id)}

    def project_of(self, run: str) -> str | None:
        return self._projects.get(run)

    def _read(self, runs: list[str]) -> Iterator[Run]:
        for run in runs:
            try:
                yield find_run(self.place, run)
            except WorkbenchError as error:  # It changed or went since it was listed; the others are still good.
                self.index.remark(str(error))

    def _large_batches(self, runs: list[str]) -> Iterator[list[Run]]:
        for start in range(0, len(runs), OFFLINE_BATCH):
            yield list(self._read(runs[start : start + OFFLINE_BATCH]))

    def _propose(self, batch: list[Run], scratch: Draft | None) -> Reply:
        if not self.model:
            is_second_look = scratch or any(run.follow_ups for run in batch)
            return offline_reply(batch, (scratch or self._draft()).rows if is_second_look else {}, self.chinese)
        from workbench.compiler.checking import Proposed, check_reply

        wiki = scratch or self._draft()
        batch = [run for run in batch if wiki.is_pending(run.id, len(run.follow_ups), for_model=True)]
        if not batch:  # Another process has compiled them since the work was planned.
            return Reply([], [])
        check = partial(check_reply, runs={run.id: run for run in batch}, wiki=wiki, whole_batch=True)
        return self.model.ask(*build_prompt(self.index, self.place, wiki, batch, self), Proposed, check)

    def _save(self, replies: list[Reply], forget: set[str] | None = None) -> Counter[str]:
        def change(draft: Draft) -> Counter[str]:
            self._refuse_conflicts(draft)
            if forget:
                forget_runs(draft, set(rebuildable(draft, forget, bool(self.model))))
            return sum((apply_reply(draft, reply, self) for reply in replies), Counter[str]())

        runs = [(row.run.id, row.run.path) for reply in replies for row in reply.runs]
        SafetyCopy(self.place, self.index.settings).keep_runs(runs)
        return edit_wiki(self.place, self.index.settings, change)

    def _draft(self) -> Draft:
        return self._refuse_conflicts(open_draft(self.place, self.index.settings, self.chinese))

    def _refuse_conflicts(self, draft: Draft) -> Draft:
        if draft.conflicts:
            raise WorkbenchError(str(draft.diagnostics(self.place.wiki)[0]))
        return draft

    def _result(self, counts: Counter[str], for_model: bool) -> Compiled:
        pending = pending_runs(self.index, self.place.id, for_model, deep=False).get(self.place.id, [])
        edits = [counts[kind] for kind in ("runs", "added", "confirmed", "revised", "retired", "skipped")]
        return Compiled._make((self.place.id, self.backend, *edits, len(pending), 0, 0, ""))

    def _spent(self) -> tuple[int, int]:
        return (self.model.calls, self.model.input_tokens + self.model.output_tokens) if self.model else (0, 0)

    def given(self, run: Run) -> dict[str, str]:
        refs = (ref.rpartition("^") for ref in run.injected)
        texts = {
            skill + caret + name: self._lessons_of(skill or self.place.id).get(name) for skill, caret, name in refs
        }
        return {ref: text for ref, text in texts.items() if text}

    def _read_lessons(self, skill: str) -> dict[str, str]:
        try:
            wikis = [read_wiki(place) for place in self.index.find(skill)]
        except FileFault:
            return {}
        return {name: lesson.text for wiki in wikis for name, lesson in wiki.lessons.items()}
