"""The page and its data. It holds no request, answer or path of any run."""

import os
import shlex
from collections import Counter
from collections.abc import Container
from datetime import date
from pathlib import Path
from typing import Any, Literal

from workbench import agents
from workbench.agents.libraries import shared_roots
from workbench.base.files import write_atomic
from workbench.base.text import clip, digest
from workbench.dashboard.cards import Cards
from workbench.graph.labels import short_labels
from workbench.graph.network import SkillGraph, skill_graph
from workbench.graph.related import Tie
from workbench.graph.structure import overview
from workbench.index import Index, healing
from workbench.index.listing import known_runs
from workbench.index.skills import skill_facts
from workbench.steering.history import ids_given, outcome_of
from workbench.steering.stats import answer, stats
from workbench.web.page import Page

NEIGHBOURS = 24
SIMILAR = 5
_MAP = ("layout.js", "painting.js", "map.js")
_PANEL = ("text.js", "library.js", "search.js", "timeline.js", "trend.js", "lesson.js", "steering.js", "panel.js")
PAGE = Page(Path(__file__).parent, "page.html.j2", "words.toml", "page.css", (*_MAP, *_PANEL, "main.js"))

# A `shared` page may be committed or passed on, so it has nothing private.
Kind = Literal["live", "private", "shared"]


def write_dashboard(index: Index, named: bool, output: Path | None) -> Path:
    """Without `output`, in the private home, where `retract --erase` deletes it and it may hold private lessons."""
    html = draw(index, named, "shared" if output else "private")
    if not output:
        folder = index.settings.folder("pages")
        write_atomic(folder / ".gitignore", "*\n", durable=False)  # Some keep their whole home folder in git.
        output = folder / f"dashboard-{digest(repr((index.roots, index.project_key)))}.html"
    write_atomic(output, html, durable=False)
    return output


@healing
def draw(index: Index, named: bool, kind: Kind) -> bytes:
    """The libraries were `named` by the user, or else found, and the page's commands must reach the same."""
    graph = skill_graph(index)
    index.refresh("wiki")
    index.report_errors("wiki")
    pages = Cards(index, private=kind != "shared").changed({})
    libraries = [_as_typed(root.path, index.cwd, kind) for root in index.roots]
    data = _graph(index, graph) | {
        "kind": kind,
        "made": date.today().isoformat(),
        "project": index.project if kind != "shared" else "",
        "pages": pages,
        "activity": activity(index, kind, {lesson["id"] for page in pages for lesson in page["lessons"]}),
        "wb": " ".join(["wb", *(f"--library {path}" for path in libraries if named)]),
        "looked": libraries if named else [] if graph.places else _usual_folders(index, kind),
    }
    return PAGE.encoded(["title"], data)


@healing
def activity(index: Index, kind: Kind, shown: Container[str] = ()) -> dict[str, Any]:
    """What runs change on the page. A snapshot counts only the lessons whose ids are `shown`."""
    trend = _trend(index)  # First, since it refreshes the skills and their runs.
    runs: dict[str, list[tuple[str, str, str]]] = {}
    injected: Counter[str] = Counter()
    for run in known_runs(index):
        topic = "" if kind == "shared" else run.topic
        runs.setdefault(run.skill, []).append((run.id, clip(outcome_of(run), 20), topic))
        injected.update(ids_given(run))
    found = {
        "skills": digest(repr(sorted(place.id for place in index.places()))),
        "runs": list(runs.items()),
        "injected": [(lesson, times) for lesson, times in injected.items() if kind == "live" or lesson in shown],
        "trend": trend,
    }
    return found | {"version": digest(repr(found)) if kind == "live" else ""}


def _graph(index: Index, graph: SkillGraph) -> dict[str, Any]:
    summary, facts = overview(graph), skill_facts(index)
    groups = {skill: number for number, cluster in enumerate(summary.clusters) for skill in cluster.skills}
    stages = {skill: number for number, stage in enumerate(summary.flow) for skill in stage.skills}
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
        }
        for skill, (place, label) in enumerate(zip(graph.places, short_labels(graph.places), strict=True))
    ]
    names = [cluster.name for cluster in summary.clusters]
    return {"skills": skills, "ties": list(ties), "groups": names, "leftOut": graph.left_out}


def _near(graph: SkillGraph, skill: int, known: dict[tuple[Any, ...], int]) -> list[tuple[int, int, int]]:
    """Each neighbour with its score and the number of its ties in `known`, since many pairs have the same."""

    def number(ties: tuple[Tie, ...]) -> int:
        return known.setdefault(tuple((tie.basis, tie.kind, ", ".join(tie.what)) for tie in ties), len(known))

    return [(edge.target, edge.score, number(edge.ties)) for edge in graph.nearest(skill, NEIGHBOURS, SIMILAR)]


def _usual_folders(index: Index, kind: Kind) -> list[str]:
    roots = [root for agent in agents.every() for root in agent.skill_folders(index.cwd)] + shared_roots(index.cwd)
    paths = [*(root.path for root in roots), *map(os.path.expanduser, index.settings.more_libraries)]
    return sorted({_as_typed(path, index.cwd, kind) for path in paths})


def _trend(index: Index) -> dict[str, Any]:
    found = stats(index, None, "")
    return {
        "direction": found.trend.direction,
        "answer": [answer(found.trend), answer(found.trend, chinese=True)],
        "weeks": {monday: (tally.judged, tally.corrected) for monday, tally in found.weeks.items()},
    }


def _as_typed(path: str, cwd: Path, kind: Kind) -> str:
    """For a shell. A shared page does not tell the user's name, nor where a project lies."""
    if kind == "shared" and Path(path).is_relative_to(cwd):
        return shlex.quote(os.path.relpath(path, cwd))
    if Path(path).is_relative_to(Path.home()):
        return "~/" + shlex.quote(Path(path).relative_to(Path.home()).as_posix())
    return shlex.quote(os.path.relpath(path, cwd) if kind == "shared" else path)
