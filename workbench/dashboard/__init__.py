"""The library as one HTML page that loads nothing. It holds no request, answer or path of any run."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from workbench.base.files import FileFault, write_atomic
from workbench.base.text import clip, digest
from workbench.graph.labels import short_labels
from workbench.graph.network import SkillGraph, skill_graph
from workbench.graph.related import Tie
from workbench.graph.structure import overview
from workbench.index import Index, healing
from workbench.index.listing import known_runs
from workbench.index.served import lesson_counts
from workbench.index.skills import skill_facts
from workbench.skills.locate import Place
from workbench.steering.history import lesson_records
from workbench.web.page import Page

NEIGHBOURS = 24
SIMILAR = 5
SCRIPTS = ("layout.js", "painting.js", "map.js", "timeline.js", "panel.js", "main.js")
PAGE = Page(Path(__file__).parent, "page.html.j2", "words.toml", "page.css", SCRIPTS)


def write_dashboard(index: Index, output: Path | None) -> Path:
    """Without `output`, in the private home, where `retract --erase` deletes it."""
    page = PAGE.html(["title"], _library(index, private=output is None))
    output = output or index.settings.folder("pages") / f"dashboard-{digest(repr(index.roots))}.html"
    write_atomic(output, page, durable=False)
    return output


@healing
def _library(index: Index, private: bool) -> dict[str, Any]:
    graph = skill_graph(index)
    index.refresh("wiki")
    index.report_errors("wiki")
    summary = overview(graph)
    groups = {skill: number for number, cluster in enumerate(summary.clusters) for skill in cluster.skills}
    stages = {skill: number for number, stage in enumerate(summary.flow) for skill in stage.skills}
    facts, learned = skill_facts(index), lesson_counts(index)
    runs, injected = _runs(index)
    ties: dict[tuple[Any, ...], int] = {}
    skills = [
        {
            "id": place.id,
            "label": label,
            "description": clip(facts[place.number].description, 600),
            "group": groups.get(place.id, len(summary.clusters)),
            "stage": stages.get(place.id),
            "terms": {field: terms for field, terms in graph.declarations.written(skill).items() if terms},
            "near": _near(graph, skill, ties),
            "runs": runs.get(place.id, []),
            **_lessons(index, place, place.number in learned or place.id in runs, injected, private),
        }
        for skill, (place, label) in enumerate(zip(graph.places, short_labels(graph.places), strict=True))
    ]
    return {
        "made": date.today().isoformat(),
        "skills": skills,
        "ties": list(ties),
        "groups": [cluster.name for cluster in summary.clusters],
        "leftOut": graph.left_out,
    }


def _near(graph: SkillGraph, skill: int, known: dict[tuple[Any, ...], int]) -> list[tuple[int, int, int]]:
    """Each neighbour with its score and the number of its ties in `known`, since many pairs have the same."""

    def number(ties: tuple[Tie, ...]) -> int:
        return known.setdefault(tuple((tie.basis, tie.kind, ", ".join(tie.what)) for tie in ties), len(known))

    return [(edge.target, edge.score, number(edge.ties)) for edge in graph.nearest(skill, NEIGHBOURS, SIMILAR)]


def _runs(index: Index) -> tuple[dict[str, list[tuple[str, str]]], Counter[str]]:
    """Each skill's runs with their outcomes, oldest first, and how many runs were given each lesson."""
    runs: dict[str, list[tuple[str, str]]] = {}
    injected: Counter[str] = Counter()
    for run in known_runs(index):
        runs.setdefault(run.skill, []).append((run.id, clip(run.outcome, 20)))
        injected.update(set(run.injected))
    return runs, injected


def _lessons(index: Index, place: Place, has_wiki: bool, injected: Counter[str], private: bool) -> dict[str, Any]:
    try:
        records = lesson_records(index, place) if has_wiki else []
    except FileFault:  # Already remarked on.
        records = []
    shown = [
        {"id": one.id, "text": one.shown, "runs": one.runs, "state": one.state, "project": one.project}
        | {"injected": injected[f"{place.id}^{one.id}"]}
        for one in records
        if private or one.project in ("", index.project)
    ]
    return {"lessons": shown, "withheld": len(records) - len(shown)}
