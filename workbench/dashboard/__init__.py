"""The library as one HTML page that loads nothing. It holds no request, answer or path of any run."""

from collections import Counter, defaultdict
from datetime import date
from functools import partial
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
from workbench.index.memos import memo, wiki_checksums
from workbench.index.served import lesson_counts, old_names
from workbench.index.skills import skill_facts
from workbench.skills.locate import Place
from workbench.steering.history import LessonRecord, lesson_records, refs_of
from workbench.store.private import every_page
from workbench.store.runs import RunId
from workbench.web.page import Page

NEIGHBOURS = 24
SIMILAR = 5
SCRIPTS = ("layout.js", "painting.js", "map.js", "timeline.js", "panel.js", "main.js")
PAGE = Page(Path(__file__).parent, "page.html.j2", "words.toml", "page.css", SCRIPTS)


def write_dashboard(index: Index, output: Path | None) -> Path:
    """Without `output`, in the private home, where `retract --erase` deletes it and it may hold private lessons."""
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
    own = _own_lessons(index, [place for place in graph.places if place.number in learned or place.id in runs])
    kept = _private_lessons(index, {place.id for place in graph.places})
    shareable = ("", *old_names(index))
    ties: dict[tuple[Any, ...], int] = {}

    def lessons(records: list[LessonRecord]) -> dict[str, Any]:
        shown = [one for one in records if private or (not one.scope and one.project in shareable)]
        return {"lessons": [_lesson(one, injected) for one in shown], "withheld": len(records) - len(shown)}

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
            **lessons(own.get(place.id, []) + kept[place.id]),
        }
        for skill, (place, label) in enumerate(zip(graph.places, short_labels(graph.places), strict=True))
    ]
    return {
        "made": date.today().isoformat(),
        "skills": skills,
        "general": lessons(kept[""])["lessons"],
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


def _records(index: Index, page: Place) -> list[LessonRecord]:
    try:
        return lesson_records(index, page)
    except FileFault:  # Already remarked on.
        return []


def _own_lessons(index: Index, places: list[Place]) -> dict[str, list[LessonRecord]]:
    """By skill. Only a wiki that has changed since the last dashboard is read."""
    checksums, found = wiki_checksums(index), {}

    def rows(place: Place) -> list[tuple[Any, ...]]:
        return list(map(tuple, _records(index, place)))

    with index.counting("Reading lessons", len(places)) as tell:
        for place in places:
            checksum, read = checksums.get(place.number), partial(rows, place)
            known = read() if checksum is None else memo(index, place.number, "dashboard", str(checksum), read)
            found[place.id] = list(map(LessonRecord._make, known))
            tell(len(found))
    return found


def _private_lessons(index: Index, skills: set[str]) -> dict[str, list[LessonRecord]]:
    """Of every project, by the skill that they were learned with. Those of none of these skills are under no name."""
    found: dict[str, list[LessonRecord]] = defaultdict(list)
    for record in (record for page in every_page(index.settings) for record in _records(index, page)):
        found[record.skill if record.skill in skills else ""].append(record)
    return found


def _lesson(record: LessonRecord, injected: Counter[str]) -> dict[str, Any]:
    return {
        "id": record.id,
        "text": record.shown,
        "runs": [RunId(run).local for run in record.runs],
        "state": record.state,
        "project": record.project,
        "scope": record.scope,
        "injected": sum(injected[ref] for ref in refs_of(record)),
    }
