"""Questions about the whole graph: each builds as much of it as the answer needs."""

from __future__ import annotations

from typing import Literal

import networkx as nx

from workbench.graph.formats import as_networkx
from workbench.graph.network import MAX_EDGES, skill_graph
from workbench.graph.structure import Hop, Overview, Stage, overview, path, stages
from workbench.index import Index


def whole_graph(index: Index) -> nx.Graph[str]:
    return as_networkx(skill_graph(index, MAX_EDGES))


def overview_of(index: Index) -> Overview:
    return overview(skill_graph(index))


def path_between(index: Index, start: str, end: str) -> list[Hop]:
    graph = skill_graph(index)
    return path(graph, graph.position[start], graph.position[end])


def flow_of(index: Index, skill: str, side: Literal["upstream", "downstream"]) -> list[Stage]:
    graph = skill_graph(index, similar=False)
    return stages(graph, graph.position[skill], side)
