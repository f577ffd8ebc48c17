"""The whole library as one weighted networkx graph, with the same edges that `discover` gives skill by skill.

An edge's `weight` is exactly the declared score. Only past `max_edges` is anything left out, and then it says so.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx

from workbench.graph.declared import Declarations
from workbench.graph.related import BASES, DOWNSTREAM, MAX_SIMILAR, UPSTREAM, Tie, observed, reason, resolved
from workbench.index import Index, healing
from workbench.index.skills import skill_facts
from workbench.index.ties import all_links, declared_terms, file_writers
from workbench.ranking.likeness import Likeness
from workbench.skills.locate import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.graph.related import Basis

# Scored pairs: as many as 1,000 skills make when all share a term, and as many as a picture or a summary needs.
MAX_EDGES = 500_000
OVERVIEW_EDGES = 30_000
KEPT = 8
# In a larger library, similar skills are sought only for those that would otherwise stand alone.
SIMILAR_FOR_ALL = 2000

_OPPOSITES = {"data_consumes": "data_produces", "meta out": "meta in", "text out": "text in", "read": "wrote"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Edge(NamedTuple):
    """Two related skills, with `ties` as `source` sees them. `pull` is how closely they belong together."""

    source: int
    target: int
    score: int
    pull: float
    ties: tuple[Tie, ...]

    @property
    def basis(self) -> Basis:
        return self.ties[0].basis

    @property
    def flows(self) -> list[tuple[int, int]]:
        """From whom to whom data flows: neither way, one or both."""
        return [(one, other) for one, other, _ in self.arrows()]

    def arrows(self) -> list[tuple[int, int, str]]:
        """The flows, each with the terms that it carries or, failing those, the files."""
        ways = ((self.source, self.target, DOWNSTREAM), (self.target, self.source, UPSTREAM))
        return [
            (one, other, ", ".join(ties[0].what))
            for one, other, kinds in ways
            if (ties := [tie for tie in self.ties if tie.kind in kinds])
        ]

    def reversed(self) -> Edge:
        return Edge(self.target, self.source, self.score, self.pull, tuple(map(_from_other_end, self.ties)))


def _from_other_end(tie: Tie) -> Tie:
    return tie._replace(kind=_OPPOSITES[tie.kind]) if tie.kind in _OPPOSITES else tie


class SkillGraph:
    """The nodes of `network` are positions in `places`, which are sorted by id. `left_out` says what it lacks."""

    def __init__(self, places: list[Place], descriptions: list[str], declarations: Declarations) -> None:
        self.places, self.descriptions, self.declarations = places, descriptions, declarations
        self.position = {place.id: at for at, place in enumerate(places)}
        self.network: nx.Graph[int] = nx.empty_graph(len(places))
        self.left_out: list[str] = []
        self.scored_pairs = declarations.count_pairs()

    def edge(self, source: int, target: int) -> Edge:
        """What ties two skills, even if the network leaves their edge out."""
        known = self.network.get_edge_data(source, target)
        if not known:
            return Edge(source, target, *self.declarations.between(source, target))
        edge = Edge(min(source, target), max(source, target), known["weight"], known["pull"], known["ties"])
        return edge if source < target else edge.reversed()

    def edges(self) -> Iterator[Edge]:
        for source, target, known in self.network.edges(data=True):
            yield Edge(source, target, known["weight"], known["pull"], known["ties"])

    def nearest(self, skill: int, limit: int, similar: int) -> list[Edge]:
        """A skill's edges by score and then basis, with no more than `similar` of that basis."""
        around, size = self.network.adj[skill], len(self.places)
        ranked = sorted(
            (-known["weight"], BASES.index(known["ties"][0].basis), -known["pull"], (other - skill) % size, other)
            for other, known in around.items()
        )
        firm = sum(entry[1] != BASES.index("similar") for entry in ranked[:limit])
        return [self.edge(skill, entry[-1]) for entry in ranked[: min(limit, firm + similar)]]

    def reasons(self, edge: Edge) -> list[str]:
        """In words that hold from either end."""
        ends = self.places[edge.source].id, self.places[edge.target].id
        return [reason(tie, *ends).removeprefix("upstream: ").removeprefix("downstream: ") for tie in edge.ties]

    def join(self, one: int, other: int, tie: Tie | None = None, pull: float = 0) -> None:
        """Make the edge, with its declared score, and add `tie` as `one` sees it."""
        first, second = min(one, other), max(one, other)
        if not self.network.has_edge(first, second):
            declared = self.declarations.between(first, second)
            self.network.add_edge(first, second, weight=declared.score, pull=declared.pull, ties=declared.ties)
        if tie:
            known = self.network.get_edge_data(first, second)
            known["pull"] += pull
            if tie.basis != "similar" or not known["ties"]:
                known["ties"] += (tie if one == first else _from_other_end(tie),)


@healing
def skill_graph(index: Index, max_edges: int = OVERVIEW_EDGES, similar: bool = True) -> SkillGraph:
    index.refresh("tree", "meta", "text", "runs")
    index.report_errors("meta")
    places = index.places()
    position = {place.number: at for at, place in enumerate(places)}
    terms = (term._replace(skill=position[term.skill]) for term in declared_terms(index))
    facts = skill_facts(index)
    graph = SkillGraph(places, [facts[place.number].description for place in places], Declarations(len(places), terms))
    whole = graph.scored_pairs <= max_edges
    with index.counting("Relating skills", len(places)) as tell, index.reading():
        for skill in range(len(places)):
            for other in graph.declarations.partners(skill) if whole else graph.declarations.strongest(skill, KEPT):
                graph.join(skill, other)
            tell(skill + 1)
        undeclared = list(_undeclared(index, position))
    fan_out = Counter(one for one, _, _ in undeclared)
    for one, other, tie in undeclared:  # A skill that lists forty others is not close to each of them.
        graph.join(one, other, tie, 3 / math.sqrt(fan_out[one]))
    if similar:
        _add_similar(index, graph, position)
    if not whole:
        kept = sum(edge.score > 0 for edge in graph.edges())
        graph.left_out.append(
            f"{graph.scored_pairs - kept:,} of {graph.scored_pairs:,} declared edges are left out: each skill keeps "
            f"its {KEPT} strongest. `wb discover SKILL --all` lists all of a skill's."
        )
    return graph


def _undeclared(index: Index, position: dict[int, int]) -> Iterator[tuple[int, int, Tie]]:
    found = resolved(index, all_links(index))
    for aspect, source, target in sorted((aspect, position[one], position[other]) for one, other, aspect in found):
        yield source, target, Tie("linked", f"{aspect} out", [])
    for writer in sorted(file_writers(index), key=position.__getitem__):
        yield from ((position[writer], position[n], tie) for n, tie in observed(index, writer) if tie.kind == "wrote")


def _add_similar(index: Index, graph: SkillGraph, position: dict[int, int]) -> None:
    likeness, for_all = Likeness(index.db), len(graph.places) <= SIMILAR_FOR_ALL
    with index.counting("Comparing skills", len(graph.places)) as tell, index.reading():
        for skill, place in enumerate(graph.places):
            if for_all or not graph.network[skill]:
                for rank, alike in enumerate(likeness.similar(place.number, MAX_SIMILAR)):
                    graph.join(skill, position[alike.skill], Tie("similar", "similar", alike.words), 1 / (rank + 1))
            tell(skill + 1)
    if not for_all:
        graph.left_out.append(
            f"Most `similar` edges are left out: past {SIMILAR_FOR_ALL:,} skills, only a lone skill looks for them."
        )
