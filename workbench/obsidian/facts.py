"""What a note says of a skill itself. No request, answer or path from a run is among it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.base.files import FileFault
from workbench.base.text import digest, shown
from workbench.graph.related import observed
from workbench.index import Index
from workbench.index.listing import known_runs
from workbench.index.served import best_attested, lesson_counts, lesson_facts
from workbench.index.skills import skill_facts
from workbench.index.ties import all_links, declared_terms, file_writers, skills_with_meta
from workbench.obsidian.markup import is_linkable
from workbench.skills.locate import Place, page_in
from workbench.store.private import every_page
from workbench.store.projects import Project, home_project, known_project
from workbench.store.wiki.page import read_wiki

# Raise this when a note's form changes.
FORM = 2
RUNS_LISTED = 10
LESSONS_INLINE = 200


class PrivatePage(NamedTuple):
    """`project` is empty for the user's own page. `path` is from wb's home."""

    project: str
    path: str
    lessons: int


class Facts(NamedTuple):
    """`linkable` skills are in the vault, where Obsidian can see them, and `embeds` says that their wiki is too.

    `inline` holds the lessons of any other skill, less those kept to another project, with how often each was seen.
    `private` gives the pages that have lessons learned with it. Their text stays there: agents can open the vault.
    """

    place: Place
    description: str
    chinese: bool
    linkable: bool
    embeds: bool
    runs: int
    latest: list[tuple[str, str]]
    lessons: int
    inline: list[tuple[str, int]]
    private: list[PrivatePage]


def facts(index: Index, vault: Path) -> Iterator[Facts]:
    skills, counts = skill_facts(index), lesson_counts(index)
    runs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for run in reversed(known_runs(index)):
        runs[run.skill].append((run.id, run.outcome))
    root, private = str(vault), _private_pages(index)
    for place in index.places():
        skill, its_runs, lessons = skills[place.number], runs[place.id], counts.get(place.number, 0)
        linkable = place.root == root and is_linkable(place.rel)
        wiki = str(page_in(place.folder, "wiki.md"))
        embeds = linkable and place.store == place.folder and os.path.isfile(wiki) and not os.path.islink(wiki)
        inline = _inline(index, place) if lessons and not embeds else []
        history = (len(its_runs), its_runs[:RUNS_LISTED], lessons, inline, private[place.id])
        yield Facts(place, skill.description, skill.chinese, linkable, embeds, *history)


def layout_key(index: Index) -> str:
    """Changes when neighbours or clusters may have. Of SKILL.md's body, only its length and mentions are weighed."""
    facts = skill_facts(index)
    skills = [(place, facts[place.number]) for place in index.places()]
    flows = [(skill, ties) for skill in file_writers(index) if (ties := list(observed(index, skill)))]
    return digest(repr([FORM, skills, flows, declared_terms(index), all_links(index), skills_with_meta(index)]), 16)


def _inline(index: Index, place: Place) -> list[tuple[str, int]]:
    home = Project(home_project(place, index.settings), "")
    lessons = lesson_facts(index, best_attested(index, place.number, LESSONS_INLINE, home), home)
    lessons.sort(key=lambda lesson: (-lesson.seen, lesson.age or 0, lesson.text))
    return [(shown(lesson.heading, lesson.text), lesson.seen) for lesson in lessons]


def _private_pages(index: Index) -> dict[str, list[PrivatePage]]:
    """By the skill that their lessons were learned with."""
    found: dict[str, list[PrivatePage]] = defaultdict(list)
    for page in every_page(index.settings):
        project = known_project(page.path.name, index.settings).name if page.scope == "project" else ""
        path = page.wiki.relative_to(index.settings.home).as_posix()
        with suppress(FileFault):
            for skill, lessons in Counter(lesson.skill for lesson in read_wiki(page).live()).items():
                found[skill].append(PrivatePage(project, path, lessons))
    return found
