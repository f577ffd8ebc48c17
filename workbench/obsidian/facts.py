"""What a note says of a skill itself. No request, answer or path from a run is among it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.text import digest
from workbench.graph.related import observed
from workbench.index import Index
from workbench.obsidian.markup import is_linkable
from workbench.skills.locate import Place, page_in
from workbench.skills.roots import project_name

# Raise this when a note's form changes.
FORM = 1
RUNS_LISTED = 10
LESSONS_INLINE = 200


class Facts(NamedTuple):
    """`linkable` skills are in the vault, where Obsidian can see them, and `embeds` says that their wiki is too.

    `inline` holds the lessons of any other skill, less those kept to another project, with how often each was seen.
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


def facts(index: Index, vault: Path) -> Iterator[Facts]:
    heads = _by_skill(index, "SELECT skill, description, chinese FROM heads")
    runs = _by_skill(index, "SELECT skill, id, outcome FROM run_facts ORDER BY id DESC")
    counts = dict(index.db.execute("SELECT skill, count(*) FROM lessons GROUP BY skill"))
    query = """SELECT ltrim(heading || ': ', ': ') || text, seen FROM lessons
        WHERE skill = ? AND project IN ('', ?) ORDER BY seen DESC, last_seen DESC, text LIMIT ?"""
    root, project = str(vault), project_name(vault)
    for place in index.places():
        ((description, chinese),) = heads[place.number]
        its_runs, lessons = runs.get(place.number, []), counts.get(place.number, 0)
        linkable = place.root == root and is_linkable(place.rel)
        wiki = str(page_in(place.folder, "wiki.md"))
        embeds = linkable and place.store == place.folder and os.path.isfile(wiki) and not os.path.islink(wiki)
        asked = (place.number, project, LESSONS_INLINE)
        inline = index.db.execute(query, asked).fetchall() if lessons and not embeds else []
        history = (len(its_runs), its_runs[:RUNS_LISTED], lessons, inline)
        yield Facts(place, description, bool(chinese), linkable, embeds, *history)


def layout_key(index: Index) -> str:
    """Changes when neighbours or clusters may have. Of SKILL.md's body, only its length and mentions are weighed."""
    queries = (
        "SELECT number, id, folder, description, chinese, tokens FROM skills JOIN heads ON skill = number ORDER BY 1",
        "SELECT * FROM terms",
        "SELECT * FROM links",
        "SELECT skill FROM watched WHERE aspect = 'meta' AND stamp",
    )
    writers = index.db.execute("SELECT DISTINCT skill FROM run_files WHERE wrote ORDER BY 1").fetchall()
    flows = [(skill, ties) for (skill,) in writers if (ties := list(observed(index, skill)))]
    return digest(repr([FORM, flows, *(index.db.execute(query).fetchall() for query in queries)]), 16)


def _by_skill(index: Index, query: str) -> dict[int, list[Any]]:
    rows: dict[int, list[Any]] = {}
    for row in index.db.execute(query):
        rows.setdefault(row[0], []).append(row[1:])
    return rows
