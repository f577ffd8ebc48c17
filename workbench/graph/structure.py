"""What the graph as a whole shows: clusters, central skills, paths, and the order in which data flows.

Paths and order go from skill to term to skill, so they are exact even where the graph leaves edges out.
"""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from typing import Literal, NamedTuple

import networkx as nx

from workbench.base.errors import UsageError
from workbench.base.text import fold
from workbench.graph.network import SkillGraph
from workbench.graph.related import BASES
from workbench.ranking.everyday import chinese_runs, english_runs, names_a_subject
from workbench.ranking.words import singular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.graph.related import Basis

CENTRAL = 10
_BACKBONE = 4
# A cluster is named from its most central skills, by a mark that has at least this weight for each of them.
_NAMERS, _NAME_WEIGHT = 30, 0.33
_Node = int | tuple[str, str] | str  # A skill, a term in a field, or a kind of data.


class Cluster(NamedTuple):
    """Skills that belong together, the most central first. `name` is a term or words that many of them share."""

    name: str
    skills: list[str]


class Central(NamedTuple):
    """`strength` sums a skill's ties, with common terms and mere likeness counting for less."""

    skill: str
    strength: float
    neighbours: int


class Stage(NamedTuple):
    """Skills that need data only from earlier stages, except that those in one of `cycles` feed each other."""

    skills: list[str]
    cycles: list[list[str]]


class Hop(NamedTuple):
    source: str
    target: str
    score: int
    basis: Basis
    reasons: list[str]


class Overview(NamedTuple):
    """`edges` counts pairs by their strongest basis. `alone` are the skills with no neighbour."""

    skills: int
    edges: dict[str, int]
    clusters: list[Cluster]
    central: list[Central]
    flow: list[Stage]
    alone: list[str]
    left_out: list[str]


def overview(graph: SkillGraph) -> Overview:
    counts = Counter(edge.basis for edge in graph.edges())
    counts["declared"] = graph.scored_pairs
    strength: dict[int, float] = dict(graph.network.degree(weight="pull"))
    ranked = sorted((skill for skill in strength if strength[skill]), key=lambda skill: -strength[skill])
    central = [Central(graph.places[n].id, round(strength[n], 1), len(graph.network[n])) for n in ranked[:CENTRAL]]
    alone = [graph.places[skill].id for skill in nx.isolates(graph.network)]
    edges: dict[str, int] = {basis: counts[basis] for basis in BASES}
    return Overview(len(graph.places), edges, _clusters(graph, strength), central, stages(graph), alone, graph.left_out)


def _clusters(graph: SkillGraph, strength: dict[int, float]) -> list[Cluster]:
    """Largest first. Only each skill's closest ties are weighed, which is quicker and draws sharper borders."""
    backbone: nx.Graph[int] = nx.Graph()
    for skill, around in graph.network.adjacency():
        closest = sorted((-known["pull"], (other - skill) % len(strength), other) for other, known in around.items())
        backbone.add_weighted_edges_from((skill, other, -pull) for pull, _, other in closest[:_BACKBONE])
    # At the usual resolution, a large library's small clusters are merged with unrelated ones.
    resolution = 1.5 if len(backbone) > 200 else 1
    found = (
        nx.community.louvain_communities(backbone, resolution=resolution, threshold=1e-3, seed=0) if backbone else []
    )
    groups = [sorted(group, key=lambda skill: (-strength[skill], skill)) for group in found]
    groups.sort(key=lambda group: (-len(group), group[0]))
    marks = [[_marks(graph, skill) for skill in group[:_NAMERS]] for group in groups]
    overall = Counter(mark for group in marks for its in group for mark in its)
    return [
        Cluster(_name(its_marks, overall) or graph.places[group[0]].path.name, [graph.places[n].id for n in group])
        for group, its_marks in zip(groups, marks, strict=True)
    ]


class _Mark(NamedTuple):
    """Something that a cluster could be named after. `weight` is greater the more deliberately it was chosen."""

    written: str
    weight: float


def _marks(graph: SkillGraph, skill: int) -> dict[str, _Mark]:
    """By folded form: the subjects in its description and in its folder's name, and those that it declares."""
    described = _subjects(graph.descriptions[skill][:300])
    named = _subjects(graph.places[skill].path.name.replace("_", "-"))
    terms = graph.declarations.terms[skill].items()
    declared = [written for (field, _), written in terms if field in ("topics", "product_scope")]
    found: dict[str, _Mark] = {}
    for weight, subjects in ((1, described), (2, named), (3, declared)):
        found |= {singular(fold(subject)): _Mark(subject, weight) for subject in subjects}
    return found


def _subjects(text: str) -> list[str]:
    english = [word if word[1:] != word[1:].lower() else word.lower() for run in english_runs(text) for word in run]
    # Most Chinese words have two characters.
    chinese = [run[at : at + 2] for run in chinese_runs(text) if len(run) % 2 == 0 for at in range(0, len(run), 2)]
    return list(filter(names_a_subject, [*(word for word in english if len(word) > 2), *chinese]))


def _name(skills: list[dict[str, _Mark]], overall: Counter[str]) -> str:
    """One or two marks that are common in the cluster and rare in the rest of the library."""
    uses: dict[str, list[_Mark]] = {}
    for marks in skills:
        for key, mark in marks.items():
            uses.setdefault(key, []).append(mark)
    weights = {key: sum(mark.weight for mark in marks) for key, marks in uses.items() if len(marks) > 1}
    least = max(3, _NAME_WEIGHT * len(skills))
    own = [key for key in weights if weights[key] >= least and 3 * len(uses[key]) > overall[key]]
    own.sort(key=lambda key: -weights[key] * len(uses[key]) / overall[key])
    covers_most = own and len(uses[own[0]]) > 0.6 * len(skills)
    return " · ".join(max(uses[key], key=lambda mark: mark.weight).written for key in own[: 1 if covers_most else 2])


def path(graph: SkillGraph, start: int, end: int) -> list[Hop]:
    """The fewest steps, and of those the ones with the firmest bases. Empty when nothing joins the two."""
    if start == end:
        raise UsageError(f"both ends of the path are {graph.places[start].id}; name two skills")
    ways: nx.DiGraph[_Node] = nx.DiGraph()
    ways.add_nodes_from((start, end))
    for skill, meets in enumerate(graph.declarations.meets):
        ways.add_weighted_edges_from((skill, term, 1000 - weight) for term, (_, _, weight) in meets.items())
        ways.add_weighted_edges_from((term, skill, 0) for term in graph.declarations.terms[skill])
    for edge in graph.edges():
        cost = 1000 - min(edge.score, 20) + BASES.index(edge.basis)
        ways.add_weighted_edges_from([(edge.source, edge.target, cost), (edge.target, edge.source, cost)])
    try:
        skills = [node for node in nx.dijkstra_path(ways, start, end) if isinstance(node, int)]
    except nx.NetworkXNoPath:
        return []
    edges = [graph.edge(*pair) for pair in pairwise(skills)]
    return [
        Hop(graph.places[e.source].id, graph.places[e.target].id, e.score, e.basis, graph.reasons(e)) for e in edges
    ]


def stages(
    graph: SkillGraph, of: int | None = None, side: Literal["upstream", "downstream"] = "upstream"
) -> list[Stage]:
    """Every skill that takes part in a flow of data, sources first; or the skill `of` with all on one `side` of it."""
    flow = _flow(graph)
    if of is not None:
        flow.add_node(of)
        reached = nx.ancestors(flow, of) if side == "upstream" else nx.descendants(flow, of)
        flow.remove_nodes_from(set(flow) - reached - {of})
    condensed = nx.condensation(flow)
    depth: dict[int, int] = {}
    found: dict[int, Stage] = {}
    for part in nx.topological_sort(condensed):
        members = sorted(node for node in condensed.nodes[part]["members"] if isinstance(node, int))
        before = max((depth[earlier] for earlier in condensed.predecessors(part)), default=0)
        depth[part] = before + bool(members)
        if ids := [graph.places[skill].id for skill in members]:
            stage = found.setdefault(before, Stage([], []))
            stage.skills.extend(ids)
            stage.cycles.extend([ids] * (len(ids) > 1))
    return [Stage(sorted(found[n].skills, key=fold), sorted(found[n].cycles)) for n in sorted(found)]


def _flow(graph: SkillGraph) -> nx.DiGraph[_Node]:
    flow: nx.DiGraph[_Node] = nx.DiGraph()
    holders = graph.declarations.holders
    for (field, term), producers in holders.items():
        consumers = holders.get(("data_consumes", term), [])
        if field == "data_produces" and consumers and len({*producers, *consumers}) > 1:
            flow.add_edges_from([*((skill, term) for skill in producers), *((term, skill) for skill in consumers)])
    flow.add_edges_from(pair for edge in graph.edges() if edge.ties[-1].basis == "observed" for pair in edge.flows)
    return flow
