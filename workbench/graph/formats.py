"""The graph as networkx, node-link JSON, GraphML and Mermaid. Each says within itself what it leaves out."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import networkx as nx

from workbench.base.errors import UsageError
from workbench.base.text import clip, one_line
from workbench.graph.network import MAX_EDGES, OVERVIEW_EDGES, Edge, SkillGraph, skill_graph
from workbench.graph.related import BASES
from workbench.index import Index

# networkx builds GraphML in memory, at several kilobytes an edge.
GRAPHML_EDGES = 50_000
# Past these, Mermaid's default settings refuse to draw.
MERMAID_EDGES = 500
MERMAID_CHARACTERS = 50_000


def as_networkx(graph: SkillGraph) -> nx.Graph[str]:
    """With skills' ids as nodes."""
    named = _nodes(graph)
    named.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in _edges(graph))
    return named


def as_json(graph: SkillGraph) -> Iterator[str]:
    """An edge a line, so that half a million of them are never in memory as text."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    yield encode(nx.node_link_data(_nodes(graph), edges="edges")).removesuffix("]}")
    for number, edge in enumerate(_edges(graph)):
        yield (",\n" if number else "\n") + encode(edge)
    yield "\n]}\n"


def as_graphml(graph: SkillGraph) -> Iterator[str]:
    """GraphML has no lists and XML no control characters, so a list is one clean line an item."""

    def flat(attributes: dict[str, Any]) -> dict[str, Any]:
        return {key: _flat(value) for key, value in attributes.items() if value or value == 0}

    plain: nx.Graph[str] = nx.Graph(**flat({"left_out": graph.left_out}))
    plain.add_nodes_from((one_line(skill), flat(its)) for skill, its in _nodes(graph).nodes(data=True))
    plain.add_edges_from((_flat(edge.pop("source")), _flat(edge.pop("target")), flat(edge)) for edge in _edges(graph))
    file = io.BytesIO()
    nx.write_graphml_xml(plain, file, named_key_ids=True)
    yield file.getvalue().decode()


def _flat(value: Any) -> Any:
    if isinstance(value, list):
        return "\n".join(one_line(item if isinstance(item, str) else " -> ".join(item)) for item in value)
    return one_line(value) if isinstance(value, str) else value


def _nodes(graph: SkillGraph) -> nx.Graph[str]:
    named: nx.Graph[str] = nx.Graph(left_out=graph.left_out)
    for skill, place in enumerate(graph.places):
        named.add_node(place.id, category=place.category, **graph.declarations.written(skill))
    return named


def _edges(graph: SkillGraph) -> Iterator[dict[str, Any]]:
    ids = [place.id for place in graph.places]
    for edge in graph.edges():
        yield {
            "source": ids[edge.source],
            "target": ids[edge.target],
            "weight": edge.score,
            "basis": edge.basis,
            "reasons": graph.reasons(edge),
            "flows": [[ids[one], ids[other]] for one, other in edge.flows],
        }


def as_mermaid(graph: SkillGraph) -> Iterator[str]:
    """As much as Mermaid will draw, data flow first. Adds what it drops to `graph.left_out`."""
    room, arrows = MERMAID_CHARACTERS - 1000, 0
    nodes: dict[int, str] = {}
    lines: list[str] = []

    def take(skills: list[int], drawn: list[str]) -> bool:
        nonlocal room, arrows
        new = {n: f'  n{n}["{_mermaid_text(graph.places[n].id, 80)}"]\n' for n in skills if n not in nodes}
        size = sum(map(len, [*new.values(), *drawn]))
        if fits := size <= room and arrows + len(drawn) <= MERMAID_EDGES:
            room, arrows = room - size, arrows + len(drawn)
            nodes.update(new)
            lines.extend(drawn)
        return fits

    kept = 0
    for edge in sorted(graph.edges(), key=lambda e: (not e.flows, -e.score, BASES.index(e.basis), -e.pull)):
        if edge.basis != "similar" or edge.source not in nodes or edge.target not in nodes:
            if not take([edge.source, edge.target], _mermaid_edge(edge)):
                break
            kept += 1
    for skill in range(len(graph.places)):
        take([skill], [])
    if weak := graph.network.number_of_edges() - kept:
        graph.left_out.append(f"{weak:,} weaker edges are left out of the diagram; `--format json` has them.")
    if hidden := len(graph.places) - len(nodes):
        graph.left_out.append(f"{hidden:,} skills are left out, since Mermaid draws no more.")
    yield "flowchart LR\n"
    yield from (f"  %% {line}\n" for line in graph.left_out)
    yield from (*(nodes[skill] for skill in sorted(nodes)), *lines)


def _mermaid_edge(edge: Edge) -> list[str]:
    if arrows := edge.arrows():
        return [f'  n{one} ==>|"{_mermaid_text(what, 60)}"| n{other}\n' for one, other, what in arrows]
    line = f'---|"score {edge.score}"|' if edge.score else f'-.-|"{edge.basis}"|'
    return [f"  n{edge.source} {line} n{edge.target}\n"]


def _mermaid_text(text: str, limit: int) -> str:
    return re.sub(r"^-|[^A-Za-z0-9 ,/\x80-\U0010ffff-]", lambda mark: f"#{ord(mark[0])};", clip(text, limit))


# Each format's writer, and the most scored pairs that it takes whole.
FORMATS = {
    "json": (as_json, MAX_EDGES),
    "graphml": (as_graphml, GRAPHML_EDGES),
    "mermaid": (as_mermaid, OVERVIEW_EDGES),
}


def export(index: Index, format: str) -> Iterator[str]:
    """The graph as a file's text, piece by piece. Remarks on whatever the file leaves out."""
    if format not in FORMATS:
        raise UsageError(f"{format!r} is not a graph format; choose one of {', '.join(FORMATS)}")
    write, max_edges = FORMATS[format]
    graph = skill_graph(index, max_edges)
    yield from write(graph)
    for line in graph.left_out:
        index.remark(line)
