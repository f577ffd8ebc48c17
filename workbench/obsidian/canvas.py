"""The flow of data as a JSON Canvas: a column for each stage, and an arrow labelled with what it carries."""

import json
from typing import Any

from workbench.base.text import clip, digest
from workbench.graph.network import SkillGraph
from workbench.graph.structure import Stage
from workbench.obsidian.folder import FOLDER
from workbench.obsidian.markup import unlinked

MAX_ARROWS = 600
WIDTH, HEIGHT, COLUMN, ROW = 340, 180, 640, 260
_OURS = "wb-"
CanvasItem = dict[str, Any]


def flow_canvas(
    graph: SkillGraph, flow: list[Stage], notes: list[str], words: dict[str, str], present: str | None
) -> str | None:
    """The text to write, or None if the `present` file is to stay.

    While the flow is the same, cards stay where the user has moved them. What the user added is always kept.
    """
    if present is None:
        return None
    nodes, edges = _draw(graph, flow, notes, words)
    try:
        old = json.loads(present or "{}")
        was = {kind: {item["id"]: item for item in old.get(kind, [])} for kind in ("nodes", "edges")}
        own = {kind: [item for name, item in was[kind].items() if not name.startswith(_OURS)] for kind in was}
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if {item["id"] for item in (*nodes, *edges, *own["nodes"], *own["edges"])} == {*was["nodes"], *was["edges"]}:
        return None
    nodes += own["nodes"]
    ids = {node["id"] for node in nodes}
    edges += [edge for edge in own["edges"] if edge.get("fromNode") in ids and edge.get("toNode") in ids]
    return json.dumps({"nodes": nodes, "edges": edges}, ensure_ascii=False, indent="\t") + "\n"


def _draw(
    graph: SkillGraph, flow: list[Stage], notes: list[str], words: dict[str, str]
) -> tuple[list[CanvasItem], list[CanvasItem]]:
    every = [arrow for edge in sorted(graph.edges(), key=lambda edge: -edge.pull) for arrow in edge.arrows()]
    arrows = sorted(every[:MAX_ARROWS])
    spots = _spots([[graph.position[skill] for skill in stage.skills] for stage in flow], arrows)
    nodes = [
        {"id": _id(notes[skill]), "type": "file", "file": f"{FOLDER}/{notes[skill]}.md", **_box(x, y)}
        for skill, (x, y) in sorted(spots.items())
    ]
    edges = []
    for one, other, what in arrows:
        (x, y), (to_x, to_y) = spots[one], spots[other]
        sides = ("right", "left") if x < to_x else ("right", "right") if y < to_y else ("left", "left")
        ends = {"fromNode": _id(notes[one]), "fromSide": sides[0], "toNode": _id(notes[other]), "toSide": sides[1]}
        edges.append(
            {"id": _id(notes[one], notes[other], what), **ends, "color": "5", "label": unlinked(clip(what, 60))}
        )
    remarks = [words["more arrows"].format(n=len(every) - len(arrows))] * (len(every) > len(arrows))
    if text := "\n\n".join([*remarks, *graph.left_out] if arrows else [words["no flow"]]):
        nodes.append({"id": _id("", text), "type": "text", "text": text, **_box(-COLUMN if arrows else 0, 0)})
    return nodes, edges


def _spots(columns: list[list[int]], arrows: list[tuple[int, int, str]]) -> dict[int, tuple[int, int]]:
    """Each skill goes near the height of those that feed it, so that few arrows cross."""
    feeders: dict[int, list[int]] = {}
    for one, other, _ in arrows:
        feeders.setdefault(one, [])
        feeders.setdefault(other, []).append(one)
    spots: dict[int, tuple[int, int]] = {}

    def height(skill: int) -> float:
        known = [spots[feeder][1] for feeder in feeders[skill] if feeder in spots]
        return sum(known) / max(len(known), 1)

    for column, skills in enumerate(filter(None, ([n for n in column if n in feeders] for column in columns))):
        # Odd columns stand half a row lower, which lets an arrow pass between cards on its way to a later stage.
        top = (column % 2 * ROW // 2) - len(skills) // 2 * ROW
        spots |= {skill: (column * COLUMN, top + row * ROW) for row, skill in enumerate(sorted(skills, key=height))}
    return spots


def _id(*parts: str) -> str:
    return _OURS + digest("\n".join(parts), 12)


def _box(x: int, y: int) -> dict[str, int]:
    return {"x": x, "y": y, "width": WIDTH, "height": HEIGHT}
