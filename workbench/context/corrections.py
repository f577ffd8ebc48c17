"""What an agent must hear when lessons that it was told have since been reworded, replaced or withdrawn.

It is known what was told only by each lesson's ref and a checksum, so nothing that was erased can be quoted.
"""

import os
from collections.abc import Callable, Collection
from typing import NamedTuple

from workbench.base.files import text_or_nothing
from workbench.base.text import utf16_length
from workbench.context.candidates import Candidate, candidates
from workbench.context.frame import Frame, frame_for
from workbench.context.recall import AT_A_TIME
from workbench.context.sources import sources_for
from workbench.index import Index, healing
from workbench.index.served import lesson_facts, lessons_on, wiki_stamps
from workbench.skills.locate import Place, page_in
from workbench.store.refs import first_id, id_of, page_of

# In place of its wording, once a lesson has been taken back.
DENIED = 0


class ToldLesson(NamedTuple):
    """`wording` is `Candidate.wording` as it was then, or `DENIED`."""

    ref: str
    wording: int

    @property
    def page(self) -> str:
        return page_of(self.ref)

    @property
    def origin(self) -> str:
        """The id by which its later forms know it."""
        return first_id(id_of(self.ref))

    @property
    def is_warning(self) -> bool:
        return self.wording < 0


class Correction(NamedTuple):
    """`text` is the block, empty when nothing has changed. It takes back what is `gone` and gives the `new` refs.

    `told` is what the agent knows after it, and `watched` has the stamps of the files that this rests on.
    """

    text: str
    gone: list[ToldLesson]
    new: list[str]
    told: list[ToldLesson]
    watched: dict[str, int]
    has_every_page: bool


class Changes(NamedTuple):
    """What was `told`, beside the lessons that are `standing` on the same pages now.

    Those that are `gone` hold no more. Tidying has merged others, unchanged, into those that it `kept`.
    """

    told: list[ToldLesson]
    standing: list[Candidate]
    gone: list[ToldLesson]
    kept: list[Candidate]
    frame: Frame
    watched: dict[str, int]
    has_every_page: bool

    def correction(self, newest: int, budget: int, in_project: bool) -> Correction:
        """`newest` was the highest lesson number at the time. A project's lessons are given only `in_project`."""
        said = {lesson.wording for lesson in self.told}
        unsaid = [one for one in self.standing if one.wording not in said]
        wanted = [
            *_descendants(self.standing, {lesson.origin for lesson in self.gone}),
            *(one for one in self.kept if one in unsaid),
            *self._news(unsaid),
            *self._stand_ins(unsaid, newest),
        ]
        refs, new = [lesson.ref for lesson in self.gone], list[Candidate]()
        for one in {one.lesson.number: one for one in wanted}.values():
            may_be_told = in_project or not (one.lesson.scope == "project" or one.lesson.project)
            if may_be_told and utf16_length(self.frame.correction(refs, [*new, one])) <= budget:
                new.append(one)
        told = [lesson._replace(wording=DENIED) if lesson in self.gone else lesson for lesson in self.told]
        told = list(dict.fromkeys([*told, *(ToldLesson(one.ref, one.wording) for one in new)]))
        text = self.frame.correction(refs, new)
        return Correction(text, self.gone, [one.ref for one in new], told, self.watched, self.has_every_page)

    def _news(self, unsaid: list[Candidate]) -> list[Candidate]:
        """What was taken back and holds again, and new warnings about the skill's lines, with what holds instead."""
        denied = {lesson.origin for lesson in self.told if lesson.wording == DENIED}
        warned_of = {first_id(one.lesson.id) for one in unsaid if one.wording < 0 and one.kinship == "own"}
        return _descendants(unsaid, denied | warned_of)

    def _stand_ins(self, unsaid: list[Candidate], newest: int) -> list[Candidate]:
        """Nothing ties a reworded note, or a lesson that is taught anew, to the old one, but that it has come since.

        A page that is indexed afresh has lost its numbers, so where it has only a few more lessons, all are given.
        """
        pages = {lesson.page for lesson in self.gone if not _descendants(self.standing, {lesson.origin})}
        beside = [one for one in unsaid if one.page in pages]
        private = [one for one in unsaid if one.lesson.scope and one.page not in pages] if pages else []
        recent = [one for one in beside + private if one.lesson.number > newest]
        most = max(AT_A_TIME, len(self.gone))
        return sorted(recent, key=lambda one: -one.lesson.number)[:most] or (beside if len(beside) <= most else [])


@healing
def changes_to(
    index: Index, skill: str, told: list[ToldLesson], files: Collection[str], merges: Callable[[Place], dict[str, str]]
) -> Changes:
    """`told` was read from `files`. `merges` gives, for a page, the ref into which tidying has merged each other."""
    sources = sources_for(index, index.resolve(skill))
    private = index.private_pages()
    pages = {page.id: page for page in (sources.own, *private)}
    named = {lesson.page for lesson in told}
    pages |= {name: place for name in named - pages.keys() for place in index.find(name) if is_among(place, files)}
    numbers = [page.number for page in pages.values()]
    for number in numbers:  # One at a time, or a hook in a hurry might leave one unread.
        index.refresh("wiki", only=[number])
    # One that has been promoted is true all the same, and the agent has the SKILL.md from before.
    lessons = [one._replace(promoted=False) for one in lesson_facts(index, lessons_on(index, numbers))]
    standing = candidates(index, sources, lessons)

    holding = {DENIED, *(one.wording for one in standing)}
    missing = [lesson for lesson in told if lesson.wording not in holding and lesson.page in pages]
    sound = {name for name in {lesson.page for lesson in missing} if _is_sound(index, pages[name], missing)}
    merged_into = {ref: kept for page in pages.values() if sound for ref, kept in merges(page).items()}
    by_ref = {one.ref: one for one in standing}
    gone, kept = [], []
    for lesson in (lesson for lesson in missing if lesson.page in sound):
        if merged_into.get(lesson.ref) in by_ref:
            kept.append(by_ref[merged_into[lesson.ref]])
        # A warning goes when its line leaves SKILL.md, but the agent still has that line.
        elif not lesson.is_warning or _descendants(standing, {lesson.origin}):
            gone.append(lesson)
    watched = dict(wiki_stamps(index, numbers))
    return Changes(told, standing, gone, kept, frame_for(index, sources.own), watched, named <= pages.keys())


def is_among(skill: Place, files: Collection[str]) -> bool:
    """Whether its lessons were read from these files or folders, and it has not merely taken another skill's name."""
    return any(path in skill.sources or os.path.dirname(path) in skill.sources for path in files)


def _is_sound(index: Index, page: Place, missing: list[ToldLesson]) -> bool:
    """Whether what it lacks was taken out on purpose. People delete lines; an accident takes the whole page."""
    if any(problem.severity == "error" for problem in index.problems("wiki", only=[page.number])):
        return False
    lacks_several = sum(lesson.page == page.id for lesson in missing) > 1
    return not lacks_several or any(text_or_nothing(page_in(source, "wiki.md")).strip() for source in page.sources)


def _descendants(lessons: list[Candidate], origins: set[str]) -> list[Candidate]:
    def ancestors(one: Candidate) -> list[str]:
        return [first_id(one.lesson.id), *one.lesson.lineage.split(), one.lesson.overrides]

    return [one for one in lessons if not origins.isdisjoint(ancestors(one))]
