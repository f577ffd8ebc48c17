"""The library as a graph: its shape, its exports, the Obsidian vault and the dashboard."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from workbench.base.errors import UsageError
from workbench.base.files import StrPath
from workbench.library.exploring import Exploring

if TYPE_CHECKING:
    import networkx as nx

    from workbench.export.vault import Vault
    from workbench.knowledge.structure import Overview, Stage, Step


class Graphs(Exploring):
    def graph(self) -> nx.Graph[str]:
        """Every skill and every pair that `discover` relates.

        An edge has `weight`, which is the declared score, and `basis`, `reasons` and `flows`. Only in a very large
        library are weak edges dropped, and then `graph.graph["left_out"]` says which.
        """
        from workbench.export.formats import as_networkx
        from workbench.knowledge.graph import MAX_EDGES, skill_graph

        return as_networkx(skill_graph(self.index, MAX_EDGES))

    def export_graph(self, format: Literal["json", "graphml", "mermaid"]) -> Iterator[str]:
        """The graph as a file's text, piece by piece. Remarks on whatever the file leaves out."""
        from workbench.export.formats import FORMATS
        from workbench.knowledge.graph import skill_graph

        if format not in FORMATS:
            raise UsageError(f"{format!r} is not a graph format; choose one of {', '.join(FORMATS)}")
        write, max_edges = FORMATS[format]
        graph = skill_graph(self.index, max_edges)
        yield from write(graph)
        for line in graph.left_out:
            self.remark(line)

    def overview(self) -> Overview:
        """The clusters, the central skills and the stages of the data flow."""
        from workbench.knowledge.graph import skill_graph
        from workbench.knowledge.structure import overview

        return overview(skill_graph(self.index))

    def path(self, start: str, end: str) -> list[Step]:
        """The shortest chain of neighbours from one skill to another, or nothing if there is none."""
        from workbench.knowledge.graph import skill_graph
        from workbench.knowledge.structure import path

        ends = self.place(start).id, self.place(end).id
        if ends[0] == ends[1]:
            raise UsageError(f"both ends of the path are {ends[0]}; name two skills")
        graph = skill_graph(self.index)
        return path(graph, *(graph.position[skill] for skill in ends))

    def flow(self, skill: str, side: Literal["upstream", "downstream"]) -> list[Stage]:
        """The skill and all that feed it, or that it feeds, in the order in which to run them."""
        from workbench.knowledge.graph import skill_graph
        from workbench.knowledge.structure import stages

        name, graph = self.place(skill).id, skill_graph(self.index, similar=False)
        return stages(graph, graph.position[name], side)

    def obsidian(self) -> Vault:
        """Write `_graph/` in the first writable library, which makes that folder a vault to open in Obsidian."""
        from workbench.export.vault import make_vault

        return make_vault(self.index)

    def dashboard(self, output: StrPath | None = None) -> Path:
        """Write one self-contained HTML page, by default under `WB_HOME`, and say where.

        A page written to `output` may be passed on, so it lacks the lessons that are kept to other projects.
        """
        from workbench.export.dashboard import write_dashboard

        return write_dashboard(self.index, None if output is None else self.cwd / os.path.expanduser(output))

    def refresh_notes(self) -> None:
        """Bring up to date every vault that shows these libraries. A failure is a remark, never an error."""
        signs = (
            os.path.join(self.settings.home, "vaults"),
            *(os.path.join(root.path, "_graph") for root in self.roots),
        )
        if not any(map(os.path.isdir, signs)):
            return
        from workbench.export.vault import refresh_vaults

        refresh_vaults(self.index)
