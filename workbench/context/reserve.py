"""Laying out a skill's reserve, from which lessons are recalled. Like the index, it can always be made again."""

import os
from contextlib import suppress

from workbench.base.files import FileFault, write_atomic
from workbench.base.home import file_key
from workbench.base.text import one_line
from workbench.base.tuples import NamedTuple
from workbench.context.candidates import candidates
from workbench.context.choosing import Context
from workbench.context.frame import frame_for
from workbench.context.recall import Reserve, plain_words, read_reserve, reserved_pages
from workbench.context.sources import Sources, sources_for
from workbench.index import Index, healing
from workbench.index.database import RESERVES
from workbench.index.served import best_attested, cues_of, lesson_facts, lesson_ids, servable_count, served, wiki_stamps
from workbench.ranking import lessons

MAX_LESSONS = 3000
FAR_PAGES = 40
# A hook has time to lay out this many lessons.
SMALL = 60


class Kept(NamedTuple):
    """A reserve, and the file from which `read_reserve` gives it."""

    path: str
    reserve: Reserve


@healing
def reserve_of(index: Index, skill: str) -> Kept:
    return keep_reserve(index, sources_for(index, index.resolve(skill)))


@healing
def recalled(index: Index, skill: str, told: set[str], prompt: str, command: str, error: str) -> Context:
    """What a hook would recall, with the lessons as records."""
    index.refresh("tree")
    reserve = reserve_of(index, skill).reserve
    found = reserve.recall(told, index.settings.budget, prompt, command, error)
    pages = index.places(reserve.pages) if found.refs else []
    numbers = {f"{page.id}^{name}": n for page in pages for n, name in lesson_ids(index, page.number).items()}
    return Context(found.text, served(index, [numbers[ref] for ref in found.refs if ref in numbers]))


def keep_reserve(index: Index, sources: Sources) -> Kept:
    path, pages = _path(index, sources), _pages(sources)
    reserve = read_reserve(path)
    if not reserve or reserve.pages != pages:
        reserve = _lay_out(index, sources, pages)
        with suppress(OSError, FileFault):
            index.settings.folder("index")
            write_atomic(path, reserve.as_bytes(), durable=False)
            if reserved_pages(path) is None:  # What it holds may have been erased meanwhile.
                os.unlink(path)
    return Kept(path, reserve)


def keep_if_small(index: Index, sources: Sources) -> tuple[str, bool]:
    """For a hook: the reserve's path, and whether it is there. If not, no outdated one is left in its place."""
    path, pages = _path(index, sources), _pages(sources)
    if reserved_pages(path) == pages:
        return path, True
    if servable_count(index, pages, sources.own.number) > SMALL:
        with suppress(OSError):  # One that cannot be removed is replaced, as far as that can be done.
            if os.path.lexists(path):
                os.unlink(path)
            return path, False
    return keep_reserve(index, sources).path, True


def _path(index: Index, sources: Sources) -> str:
    name = repr((index.roots, sources.own.id, index.project_key)).encode("utf-8", "replace")
    return index.settings.in_home("index", RESERVES, file_key(name))


def _pages(sources: Sources) -> list[int]:
    return [sources.own.number, *sources.private, *sources.near, *sources.far[:FAR_PAGES]]


def _lay_out(index: Index, sources: Sources, pages: list[int]) -> Reserve:
    numbers: list[int] = []
    for page in pages:
        numbers += best_attested(index, page, (MAX_LESSONS - len(numbers)) * 2 // 3)
    offered = [one for one in candidates(index, sources, lesson_facts(index, numbers)) if not one.is_disputed]
    offered.sort(key=lambda one: -one.nearness * one.standing)
    frame, cues = frame_for(index, sources.own), cues_of(index, numbers)
    entries = []
    for one in offered:
        said = [one.lesson.text, *cues.get(one.lesson.number, ())]
        plain = " | ".join(" ".join(plain_words(text)) for text in said)
        fields = (
            one_line(one.ref),
            str(one.wording),
            frame.heading(one).strip(),
            frame.line(one).strip(),
            f" {plain} ",
        )
        entries.append("\t".join(fields))
    texts = ("\n".join(entries).encode(), lessons.concordance_for(index.db, [one.lesson.number for one in offered]))
    return Reserve(pages, wiki_stamps(index, pages), frame.recalling, frame.closing, *texts)
