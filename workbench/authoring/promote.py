"""Moving well-confirmed lessons into SKILL.md: choosing them, remembering what was turned down, and applying.

A proposal is kept in `WB_HOME` until the skill changes, so that consent given in a later call is for the very diff
that was shown.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.authoring.instructions import MarkdownFile, open_instructions
from workbench.authoring.patch import MAX_EDITS, LineEdit, diff, model_edits, patched, verbatim_edits
from workbench.base.callbacks import Approve
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault, read_text, write_atomic
from workbench.base.secrets import REDACTED, find_personal_data, find_secrets
from workbench.base.text import digest
from workbench.index import Index
from workbench.index.learned import doubt_about, runs_following
from workbench.index.served import NO_RECORD, records
from workbench.models import Model, choose_model
from workbench.skills.locate import Place, home_key
from workbench.skills.parse import skill_file
from workbench.store.editing import edit_wiki
from workbench.store.namesakes import is_own_name
from workbench.store.refs import id_of
from workbench.store.runs import RunId
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki, read_wiki
from workbench.store.wiki.promotion import PromotedLine, promoted_lines

MAX_OFFERED = 20


class Promoted(NamedTuple):
    """A lesson in a proposal, and the number of runs that bear it out."""

    id: str
    text: str
    runs: int


class Proposal(NamedTuple):
    """`before` and `after` are the whole SKILL.md. With nothing to promote, `lessons` and `diff` are empty."""

    skill: str
    path: Path
    lessons: list[Promoted]
    diff: str
    before: str
    after: str


class Promotion(NamedTuple):
    """What became of a proposal. `gain` is the change in pass rate, or None where `unmeasured` says why not."""

    skill: str
    status: Literal["nothing", "proposed", "applied", "rejected", "regression"]
    lessons: list[Promoted]
    diff: str
    gain: float | None = None
    unmeasured: str = ""


class Promoter:
    def __init__(self, index: Index, place: Place) -> None:
        self.index, self.place = index, place
        self._file = index.settings.home / "promotions" / f"{home_key(place.folder, place.plugin, place.id)}.json"

    def propose(
        self,
        min_runs: int,
        named: Sequence[str],
        backend: str | Model | None,
        model: str | None,
        approve: Approve | None,
    ) -> Proposal:
        if min_runs < 1:
            raise UsageError("--min-runs must be 1 or more")
        page, wiki = self._page(), read_wiki(self.place)
        wiki.lessons |= {name: self._unscoped(lesson) for name, lesson in wiki.lessons.items()}
        present = promoted_lines(page.text)
        lessons = self._named(wiki, present, named) if named else self._confirmed(wiki, present, min_runs)
        edits = (
            self._edits(page, lessons, choose_model(self.index.settings, backend, model), approve) if lessons else []
        )
        after = patched(page, edits)
        taken = [wiki.lessons[edit.lesson] for edit in edits]
        support = self._support(taken)
        promoted = [Promoted(lesson.id, lesson.shown, support[lesson.id]) for lesson in taken]
        path = skill_file(self.place.path)
        return Proposal(self.place.id, path, promoted, diff(page.exact, after, path.name), page.exact, after)

    def reject(self, proposal: Proposal) -> Promotion:
        """Its lessons are still served, but are not proposed again unless they are revised or named."""
        self._remember(rejected=sorted({*self._recall("rejected", []), *(lesson.id for lesson in proposal.lessons)}))
        return Promotion(proposal.skill, "rejected", proposal.lessons, proposal.diff)

    def measure(self, proposal: Proposal, evals: str, bench: Callable[[], float]) -> float:
        """The gain that `bench` finds. One proposal is run on the same `evals` only once."""
        key = digest(repr((proposal.before, proposal.after, evals)), 32)
        if key not in (gains := self._recall("gains", {})):
            self._remember(gains=(gains := {key: bench()}))
        return float(gains[key])

    def apply(self, proposal: Proposal) -> None:
        """SKILL.md is written first, so that no failure can leave a lesson in neither place."""

        def mark(draft: Draft) -> None:
            lessons = [self._unscoped(draft.lessons[one.id]) for one in proposal.lessons if one.id in draft.lessons]
            present = promoted_lines(proposal.before)
            current = [lesson for lesson in lessons if not _why_not(lesson, present)]
            if len(current) < len(proposal.lessons) or self._page().exact not in (proposal.before, proposal.after):
                raise FileFault(proposal.path, "or its wiki changed after the proposal was made; run the command again")
            write_atomic(proposal.path, proposal.after)
            for lesson in current:
                draft.put(lesson._replace(promoted=True))

        edit_wiki(self.place, self.index.settings, mark)

    def _unscoped(self, lesson: Lesson) -> Lesson:
        """In a repository's own skill, a lesson that format 1 marked as that repository's is like any other."""
        is_own = lesson.project and is_own_name(lesson.project, self.place, self.index.settings)
        return lesson.unmarked if is_own else lesson

    def _page(self) -> MarkdownFile:
        return open_instructions(self.place, self.index.settings.max_skill_bytes)

    def _confirmed(self, wiki: Wiki, present: dict[str, PromotedLine], min_runs: int) -> list[Lesson]:
        passed_over = set(self._recall("rejected", []))
        support = self._support(wiki.live())
        ready = [one for one in wiki.live() if support[one.id] >= min_runs and one.id not in passed_over]
        ready = [one for one in ready if not self._is_in_doubt(one)]
        ready.sort(key=lambda lesson: (support[lesson.id], lesson.last_seen), reverse=True)
        return [lesson for lesson in ready if not _why_not(lesson, present)][:MAX_OFFERED]

    def _support(self, lessons: list[Lesson]) -> dict[str, int]:
        """By id, how many runs bear each out: those that taught it, and those that followed it uncorrected."""
        self.index.refresh("tree", "runs")
        followed = runs_following(self.index, [lesson.id for lesson in lessons])
        return {one.id: len({RunId(run).local for run in one.runs} | followed.get(one.id, set())) for one in lessons}

    def _is_in_doubt(self, lesson: Lesson) -> bool:
        """One that agents ignore is not: SKILL.md is where it would be heeded."""
        record = records(self.index, [lesson.id]).get(lesson.id, NO_RECORD)._replace(ignored=0)
        return bool(doubt_about(lesson.basis, len(lesson.runs), lesson.at, record))

    def _named(self, wiki: Wiki, present: dict[str, PromotedLine], named: Sequence[str]) -> list[Lesson]:
        names = list(dict.fromkeys(id_of(name) for name in named))
        if len(names) > MAX_EDITS:
            raise UsageError(f"name at most {MAX_EDITS} lessons at a time")
        for name in names:
            if name not in wiki.lessons and any(name in read_wiki(p).lessons for p in self.index.private_pages()):
                reason = "it belongs to one project or person, and SKILL.md is read by all"
                raise WorkbenchError(f"lesson {name} cannot be promoted: {reason}")
            if name not in wiki.lessons:
                raise WorkbenchError(f"{self.place.wiki}: has no lesson {name!r}; `wb show --lessons` lists them")
            if reason := _why_not(wiki.lessons[name], present):
                raise WorkbenchError(f"lesson {name} cannot be promoted: {reason}")
        return [wiki.lessons[name] for name in names]

    def _edits(
        self, page: MarkdownFile, lessons: list[Lesson], model: Model | None, approve: Approve | None
    ) -> list[LineEdit]:
        self.index.remark(f"Using {model}." if model else "Using the offline back end: lessons go in word for word.")
        if not model:
            return verbatim_edits(lessons)
        key = digest(repr((page.exact, sorted((lesson.id, lesson.shown) for lesson in lessons))), 32)
        if key not in (kept := self._recall("edits", {})):
            if approve and not approve(1):
                raise WorkbenchError("nothing was proposed")
            self._remember(edits=(kept := {key: model_edits(model, page, lessons)}))
        if not kept[key]:
            self.index.remark("The model left every lesson out; `--backend offline` adds them word for word.")
        return [LineEdit(*edit) for edit in kept[key]]

    def _memory(self) -> dict[str, Any]:
        with suppress(FileNotFoundError):
            with suppress(ValueError):
                if isinstance(memory := json.loads(read_text(self._file)), dict):
                    return memory
            raise FileFault(self._file, "is damaged; delete it, which forgets the rejected proposals")
        return {}

    def _recall(self, key: str, default: Any) -> Any:
        return self._memory().get(key, default)

    def _remember(self, **values: object) -> None:
        self.index.settings.folder(self._file.parent.name)
        write_atomic(self._file, json.dumps(self._memory() | values, ensure_ascii=False))


def _why_not(lesson: Lesson, present: dict[str, PromotedLine]) -> str:
    if lesson.project:
        return "it belongs to one project, and SKILL.md is read in all of them"
    if lesson.retired or lesson.id in present:
        return "it is retired" if lesson.retired else "it is in SKILL.md already"
    if lesson.held:
        return "it is waiting for review"
    if REDACTED in lesson.shown or find_secrets(lesson.shown) or find_personal_data(lesson.shown):
        return "it holds a secret or personal data"
    return ""
