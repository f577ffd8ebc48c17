"""One skill's note."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.base.text import clip
from workbench.obsidian.facts import Facts
from workbench.obsidian.folder import FOLDER
from workbench.obsidian.markup import inert, is_linkable, link, properties
from workbench.obsidian.words import words_for
from workbench.store.runs import RunId

SKILL_TAG = "wb/skill"


class Placing(NamedTuple):
    """Where a skill stands in the graph. `group` numbers its cluster from 1, and `neighbours` is Markdown."""

    note: str
    group: int
    cluster: str
    terms: dict[str, list[str]]
    upstream: list[str]
    downstream: list[str]
    neighbours: str


def note_link(note: str) -> str:
    return link(f"{FOLDER}/{note}", note)


def group_tag(group: int) -> str:
    return f"wb/cluster-{group:02}"


def skill_note(skill: Facts, placing: Placing, vault: Path) -> str:
    words = words_for(skill.chinese)
    header = properties(
        {
            "skill": skill.place.id,
            "description": clip(skill.description, 200),
            "category": skill.place.category,
            "cluster": placing.cluster,
            "runs": skill.runs,
            "lessons": skill.lessons,
            "last_run": RunId(skill.latest[0][0]).day if skill.latest else "",
            **placing.terms,
            "tags": [SKILL_TAG, *([group_tag(placing.group)] if placing.group else [])],
        },
        {"upstream": [*map(note_link, placing.upstream)], "downstream": [*map(note_link, placing.downstream)]},
    )
    files = _links(vault, skill.place.rel, "skill.md", "wiki.md", "meta.md") if skill.linkable else []
    sections = {
        words["neighbours"]: placing.neighbours,
        words["lessons"]: "\n".join(_lessons(skill, words)),
        words["private"]: "\n".join(_private_lessons(skill, words)),
        words["runs"]: "\n".join(_runs(skill, words, vault)),
    }
    parts = [
        inert(clip(skill.description, 1100)),
        " · ".join(link(path, path.rpartition("/")[2]) for path in files) or words["outside"],
        *(f"## {title}\n\n{text}" for title, text in sections.items() if text),
    ]
    return header + "\n" + "\n\n".join(filter(None, parts)) + "\n"


def _lessons(skill: Facts, words: dict[str, str]) -> Iterator[str]:
    if skill.embeds:
        yield f"![[{_join(skill.place.rel, 'wiki')}]]"
        return
    for text, seen in skill.inline:
        yield f"- {inert(text)}" + (f" ({words['seen'].format(n=seen)})" if seen else "")
    if more := skill.lessons - len(skill.inline):
        yield "\n" + words["more lessons"].format(n=more)


def _private_lessons(skill: Facts, words: dict[str, str]) -> Iterator[str]:
    for project, page, lessons in skill.private:
        yield f"- {inert(project) or words['mine']}: {words['private count'].format(n=lessons, page=page)}"


def _runs(skill: Facts, words: dict[str, str], vault: Path) -> Iterator[str]:
    for run, outcome in skill.latest:
        folder = _join(skill.place.rel, f"raw/{run}")
        files = _links(vault, folder, "summary.md", "input.md") if skill.linkable and is_linkable(run) else []
        yield f"- {link(files[0], run) if files else RunId(run).day} {inert(clip(outcome, 20))}".rstrip()
    if more := skill.runs - len(skill.latest):
        yield "\n" + words["more runs"].format(n=more)


def _links(vault: Path, folder: str, *wanted: str) -> list[str]:
    """The paths of those `wanted` files that are there, as spelled on disk. Obsidian ignores a symlinked file."""
    try:
        with os.scandir(os.path.join(vault, folder)) as entries:
            found = {entry.name.lower(): entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
    except OSError:
        return []
    return [_join(folder, found[name]) for name in wanted if name in found]


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
