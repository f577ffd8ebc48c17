"""A reply to the tidying prompt: its shape, its checks, and what code lets it change."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from workbench.base.text import clip
from workbench.compiler.pages import Located, Pages
from workbench.compiler.reply import clean_cues
from workbench.compiler.tidy.journal import TidyChange
from workbench.compiler.timing import last_taught
from workbench.models import BadReply
from workbench.models.replies import PROBLEMS_TOLD, ModelReply
from workbench.store.runs import RunId

# Tidying sees no run, so it may make only a few of a skill's lessons ones that are always told.
MAX_ALWAYS = 5
# Numbers, options and code: two lessons that differ in one of these are not rewordings.
_PARTICULARS = r"`[^`]+`|(?<![\w-])--?[a-zA-Z][\w-]*|[0-9]+(?:\.[0-9]+)*"


class ProposedChange(ModelReply):
    op: Literal["merge", "retire", "cues"]
    lesson: str
    others: list[str] = Field(default_factory=list)
    by: str = ""
    cues: list[str] = Field(default_factory=list)
    reach: Literal["skill", ""] = ""


class ProposedTidying(ModelReply):
    edits: list[ProposedChange]


def named_in(edit: ProposedChange) -> list[str]:
    """The lesson, then the others that the edit is about."""
    more = {"merge": edit.others, "retire": [edit.by], "cues": []}[edit.op]
    return [html.unescape(ref) for ref in (edit.lesson, *more)]


def check_tidying(pages: Pages, proposed: ProposedTidying) -> ProposedTidying:
    def faults(edit: ProposedChange) -> Iterator[str]:
        refs = named_in(edit)
        yield from (f"unknown lesson id {clip(ref, 60)!r}" for ref in refs if not pages.locate(ref, None))
        if edit.op != "cues" and len(set(refs)) < 2:
            yield f'it must name another lesson in "{"others" if edit.op == "merge" else "by"}"'

    if problems := [f"edit {n}: {fault}" for n, edit in enumerate(proposed.edits, 1) for fault in faults(edit)]:
        raise BadReply("; ".join(problems[:PROBLEMS_TOLD]))
    return proposed


def apply_tidying(proposed: ProposedTidying, pages: Pages) -> tuple[Counter[str], list[TidyChange]]:
    """How many lessons were `merged`, `retired` or `cued`, or `skipped`; and what changed."""
    tidier, outcomes = _Tidier(pages), Counter[str]()
    for edit in proposed.edits:
        first, *others = named_in(edit)
        if edit.op == "merge":
            outcomes.update(tidier.merge(other, into=first) for other in others)
        elif edit.op == "retire":
            outcomes[tidier.retire(first, by=others[0])] += 1
        else:
            outcomes[tidier.cue(first, edit)] += 1
    for change in tidier.changes:
        change.project = pages.index.current_project.key if change.ref.startswith("@project^") else ""
    return outcomes, tidier.changes


class _Tidier:
    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.changes: list[TidyChange] = []

    def merge(self, ref: str, into: str) -> str:
        """The one that is kept gains the evidence, and may not be the weaker or say less."""
        gone, kept = self._live(ref), self._live(into)
        if not (gone and kept):
            return "skipped"
        if gone.ref == kept.ref or gone.page != kept.page or kept.lesson.held:
            return "skipped"
        says_less = not _particulars(gone) <= _particulars(kept)
        loses_a_persons_words = gone.lesson.promoted or (_is_a_persons(gone) and not _is_a_persons(kept))
        if says_less or loses_a_persons_words or (kept.lesson.basis == "agent" and gone.lesson.basis != "agent"):
            return "skipped"
        gained = sorted(set(_cited_for(kept, gone)) - set(kept.lesson.runs))
        got_reach = bool(gone.lesson.reach and not kept.lesson.reach)
        reach = kept.lesson.reach or gone.lesson.reach
        self.pages.draft(kept.page).put(kept.lesson.borne_out_by(gained)._replace(reach=reach))
        self._put_away(gone, kept, merged_into=kept.ref)
        self.changes.append(TidyChange(kept.ref, runs=gained, got_reach=got_reach))
        return "merged"

    def retire(self, ref: str, by: str) -> str:
        """Only a lesson that is no older, no weaker and no narrower settles a contradiction."""
        old, new = self._live(ref), self._live(by)
        if not (old and new) or old.ref == new.ref or new.lesson.held:
            return "skipped"
        then, now = (last_taught(one.lesson.at, one.lesson.runs, one.skill, self.pages) for one in (old, new))
        is_deliberate = new.lesson.is_users or new.lesson.basis == "stated"
        is_weaker = new.lesson.basis == "agent" or (old.lesson.is_users and not is_deliberate)
        is_projects = [one.page.scope == "project" or self.pages.index.owns(one.page) for one in (old, new)]
        is_narrower = new.page.scope or (is_projects[1] and not is_projects[0])
        is_exception = bool(is_narrower) and new.page != old.page and old.page.scope != "project"
        is_older = now < then and not new.lesson.note  # A note has no date.
        if is_weaker or is_exception or is_older:
            return "skipped"
        self._put_away(old, new)
        return "retired"

    def cue(self, ref: str, edit: ProposedChange) -> str:
        one = self._live(ref)
        if not one or one.skill not in (self.pages.own.id, ""):
            return "skipped"
        draft, lesson = self.pages.draft(one.page), one.lesson
        has_room = bool(edit.reach) and sum(bool(other.reach) for other in draft.live()) < MAX_ALWAYS
        reach = lesson.reach or (edit.reach if has_room and one.skill and lesson.basis != "agent" else "")
        marks = self.pages.marks(None)
        cues = tuple(cue for cue in clean_cues(edit.cues) if one.page.scope == "project" or not marks.found_in(cue))
        changed = lesson._replace(cues=lesson.cues or cues, reach=reach)
        if changed == lesson:
            return "skipped"
        draft.put(changed)
        self.changes.append(TidyChange(one.ref, got_cues=not lesson.cues, got_reach=reach != lesson.reach))
        return "cued"

    def _put_away(self, old: Located, new: Located, merged_into: str = "") -> None:
        """On the word of the other's runs, so that it returns if they are retracted."""
        retired_by = tuple(sorted(_cited_for(old, new))) or old.lesson.runs
        draft, is_heir = self.pages.draft(old.page), new.page == old.page and not new.lesson.replaces
        with draft.with_its_rivals():
            draft.put(old.lesson._replace(retired=True, retired_by=retired_by))
            if is_heir:  # So it meets a correction of the old one from elsewhere, and stands in for the same rule.
                draft.put(draft.lessons[new.lesson.id]._replace(replaces=old.lesson.id))
        self.changes.append(TidyChange(old.ref, was_retired=True, runs=list(retired_by), merged_into=merged_into))

    def _live(self, ref: str) -> Located | None:
        one = self.pages.locate(ref, None)
        return one if one and not one.lesson.retired and not one.lesson.project else None


def _cited_for(one: Located, other: Located) -> list[str]:
    """The runs of `other`, as `one` would cite them."""
    return list(dict.fromkeys(RunId(run).with_skill(other.skill).seen_from(one.skill) for run in other.lesson.runs))


def _is_a_persons(one: Located) -> bool:
    return one.lesson.by_hand or one.lesson.dictated or not one.lesson.runs


def _particulars(one: Located) -> set[str]:
    return {found.strip("`") for found in re.findall(_PARTICULARS, one.lesson.text)}
