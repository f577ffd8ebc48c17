"""All in a vault that depends on the whole graph: notes' names, neighbours, the home note, the canvas and the table."""

from collections.abc import Iterator
from typing import Any

from workbench.base.text import fold
from workbench.graph.labels import short_labels
from workbench.graph.network import Edge, SkillGraph, skill_graph
from workbench.graph.related import reason
from workbench.graph.structure import Overview, overview
from workbench.index import Index
from workbench.index.skills import skill_facts
from workbench.obsidian.canvas import flow_canvas
from workbench.obsidian.folder import FOLDER, NotesFolder
from workbench.obsidian.markup import file_name, inert, link
from workbench.obsidian.notes import SKILL_TAG, Placing, note_link
from workbench.obsidian.words import words_for

# Every link is a line in Obsidian's graph, so a note keeps to the nearest.
NEIGHBOURS = 10
SIMILAR = 3
HOME, CANVAS, TABLE = "Home", "Data flow.canvas", "Skills.base"

_TABLE = f"""filters:
  and:
    - file.inFolder("{FOLDER}")
    - file.hasTag("{SKILL_TAG}")
views:
  - type: table
    name: Skills
    order: [file.name, description, cluster, runs, lessons, last_run]
  - type: table
    name: Data flow
    order: [file.name, data_consumes, data_produces, upstream, downstream]
  - type: table
    name: With lessons
    filters:
      and:
        - lessons > 0
    order: [file.name, lessons, runs, last_run]
"""


def lay_out(index: Index, folder: NotesFolder) -> dict[str, Any]:
    """Write the home note, the canvas and the table, remove stale notes, and give each skill its place."""
    graph = skill_graph(index)
    summary = overview(graph)
    home, *notes = _unique([HOME, *map(file_name, short_labels(graph.places))], folder.users_notes())
    chinese = {skill: facts.chinese for skill, facts in skill_facts(index).items()}
    words = words_for(sum(chinese.values()) * 2 > len(chinese))
    groups = {skill: (n, one.name) for n, one in enumerate(summary.clusters, 1) for skill in one.skills}
    placings = {}
    for skill, place in enumerate(graph.places):
        near = graph.nearest(skill, NEIGHBOURS, SIMILAR)
        upstream = [notes[edge.target] for edge in near if (edge.target, skill) in edge.flows]
        downstream = [notes[edge.target] for edge in near if (skill, edge.target) in edge.flows]
        text = "\n".join(_neighbours(near, notes, words_for(chinese[place.number])))
        terms = graph.declarations.written(skill)
        placings[place.id] = [*Placing(notes[skill], *groups.get(place.id, (0, "")), terms, upstream, downstream, text)]
    folder.remove_notes_but({home, *notes})
    if (canvas := flow_canvas(graph, summary.flow, notes, words, folder.read(CANVAS))) is not None:
        folder.write(CANVAS, canvas)
    if folder.read(TABLE) == "":  # Obsidian saves the user's columns and sorting in it.
        folder.write(TABLE, _TABLE)
    folder.write_note(home, "\n\n".join(_home(graph, summary, notes, words)) + "\n")
    return {"home": home, "skills": placings, "left_out": graph.left_out}


def _unique(names: list[str], taken: set[str]) -> list[str]:
    """Different even on a file system that ignores case, and from the files that every skill has."""
    taken, unique, last = taken | {"skill", "wiki", "meta", "summary", "input"}, [], dict.fromkeys(names, 1)
    for name in names:
        candidate = name
        while fold(candidate) in taken:
            last[name] += 1
            candidate = f"{name} {last[name]}"
        taken.add(fold(candidate))
        unique.append(candidate)
    return unique


def _neighbours(near: list[Edge], notes: list[str], words: dict[str, str]) -> Iterator[str]:
    for edge in near:
        score = f", {words['score'].format(n=edge.score)}" if edge.score else ""
        yield f"- {note_link(notes[edge.target])} ({words[f'basis {edge.basis}']}{score})"
        yield from (f"\t- {inert(reason(tie, notes[edge.source], notes[edge.target], words))}" for tie in edge.ties)
    if len(near) in (0, NEIGHBOURS):
        yield "\n" + words["more neighbours"] if near else words["no neighbours"]


def _home(graph: SkillGraph, summary: Overview, notes: list[str], words: dict[str, str]) -> Iterator[str]:
    def links(skills: list[str]) -> str:
        return " · ".join(note_link(notes[graph.position[skill]]) for skill in skills)

    yield f"# {words['library']}"
    views = (link(f"{FOLDER}/{CANVAS}", words["flow"]), link(f"{FOLDER}/{TABLE}", words["table"]))
    yield " · ".join([words["count"].format(n=summary.skills), *views])
    yield from summary.left_out
    yield f"## {words['flow']}"
    lines = []
    for number, stage in enumerate(summary.flow, 1):
        lines += [
            f"{number}. {links(stage.skills)}",
            *(f"\t- {words['cycle'].format(what=links(c))}" for c in stage.cycles),
        ]
    yield "\n".join(lines) or words["no flow"]
    if summary.clusters:
        yield from (
            f"## {words['central']}",
            links([one.skill for one in summary.central[:5]]),
            f"## {words['clusters']}",
        )
    for cluster in summary.clusters:
        yield from (f"### {inert(cluster.name)} ({len(cluster.skills)})", links(cluster.skills))
    if summary.alone:
        yield from (f"## {words['alone']}", links(summary.alone))
