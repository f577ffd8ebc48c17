"""Compiling one skill. The model is called without the lock, and its reply is applied to the page as it is by then."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault
from workbench.base.text import count
from workbench.compiler.edits import apply_reply, forget_runs, sealed_runs
from workbench.compiler.offline import offline_reply
from workbench.compiler.prompt import Prompt, batches, build_prompt
from workbench.compiler.reply import SCHEMA, Reply, check_reply
from workbench.knowledge.editing import edit_wiki, in_chinese, open_draft
from workbench.knowledge.index import Index
from workbench.knowledge.listing import pending_runs, run_facts
from workbench.knowledge.runs import Run, find_run, run_key
from workbench.knowledge.safety import SafetyCopy
from workbench.knowledge.wiki.draft import Draft
from workbench.knowledge.wiki.page import read_wiki
from workbench.models import BadReply, Model
from workbench.models.model import parse_json
from workbench.skills.locate import Place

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
        self.chinese = in_chinese(index, place.id)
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
                    apply_reply(scratch, reply, self._given)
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
        batch = next(batches(self._read(self._due(for_model=True))), None)
        return build_prompt(self.index, self.place, self._draft(), batch, self._given) if batch else None

    def apply(self, data: Any) -> Compiled:
        """Take a reply that was written elsewhere. It may cover any of the pending runs."""
        try:
            data = parse_json(data) if isinstance(data, str) else data
            named = json.dumps(data, ensure_ascii=False)
            runs = {run.id: run for run in self._read([run for run in self._due(for_model=True) if run in named])}
            reply = check_reply(data, runs, self._draft(), whole_batch=False)
        except BadReply as problem:
            raise BadReply(f"{self.place.id}: the reply was rejected and the wiki is unchanged: {problem}") from None
        return self._result(self._save([reply]), for_model=True)._replace(backend="apply")

    def _due(self, for_model: bool) -> list[str]:
        if not self.rebuild:
            return pending_runs(self.index, self.place.id, for_model).get(self.place.id, [])
        # A rebuild without a model leaves alone what a model compiled, and none reopens a run that was corrected.
        draft = self._draft()
        sealed = sealed_runs(draft)
        runs = [run.id for run in run_facts(self.index, self.place.id) if run_key(run.id) not in sealed]
        return [run for run in runs if for_model or run not in draft.rows or draft.rows[run].offline]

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
            return offline_reply(batch, self.chinese)
        wiki = scratch or self._draft()
        batch = [run for run in batch if wiki.is_pending(run.id, len(run.follow_ups), for_model=True)]
        if not batch:  # Another process has compiled them since the work was planned.
            return Reply([], [])
        check = partial(check_reply, runs={run.id: run for run in batch}, wiki=wiki, whole_batch=True)
        return self.model.ask(*build_prompt(self.index, self.place, wiki, batch, self._given), SCHEMA, check)

    def _save(self, replies: list[Reply], forget: set[str] | None = None) -> Counter[str]:
        def change(draft: Draft) -> Counter[str]:
            self._refuse_conflicts(draft)
            if forget:
                sealed = sealed_runs(draft)
                forget_runs(draft, {run for run in forget if run_key(run) not in sealed})
            return sum((apply_reply(draft, reply, self._given) for reply in replies), Counter[str]())

        runs = [(row.run.id, row.run.path) for reply in replies for row in reply.runs]
        SafetyCopy(self.place, self.index.settings).keep_runs(runs)
        return edit_wiki(self.index, self.place, change)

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

    def _given(self, run: Run) -> dict[str, str]:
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
