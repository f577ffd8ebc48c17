"""`wb graph`: the library's structure, as text, a file or an Obsidian vault."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import write_atomic
from workbench.base.text import count, some
from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Json, Option
from workbench.cli.wording import describe_tie
from workbench.library import Library

if TYPE_CHECKING:
    from workbench.graph.structure import Stage

SHOWN, CLUSTERS_SHOWN = 6, 20

SUFFIXES: dict[str, Literal["json", "graphml", "mermaid"]] = {".json": "json", ".graphml": "graphml", ".mmd": "mermaid"}


def graph_command(
    library: Library,
    format: Annotated[Literal["json", "graphml", "mermaid"] | None, Option("Export the whole graph.")] = None,
    output: Annotated[Path | None, Option("Write the export to this file.", "FILE")] = None,
    start: Annotated[str | None, Option("Find the path from this skill.", "SKILL", "--from")] = None,
    end: Annotated[str | None, Option("Where the path ends.", "SKILL", "--to")] = None,
    upstream: Annotated[str | None, Option("List what feeds this skill, in running order.", "SKILL")] = None,
    downstream: Annotated[str | None, Option("List what this skill feeds, in running order.", "SKILL")] = None,
    obsidian: Annotated[bool, Option("Write _graph/, which makes the library an Obsidian vault.")] = False,
    as_json: Json = False,
) -> None:
    """Show the library's clusters, central skills and data flow, export its graph, or write Obsidian notes.

    Examples:
    wb graph --from user-behavior --to weekly-report
    wb graph --format mermaid
    wb graph --obsidian
    """
    if output and not format:
        format = SUFFIXES.get(output.suffix.lower())
    if sum(choice is not None for choice in (format, start or end, upstream, downstream, obsidian or None)) > 1:
        raise UsageError("choose one of --format, --from with --to, --upstream, --downstream and --obsidian")
    if (start is None) != (end is None):
        raise UsageError("a path needs both --from and --to")
    if output and not format:
        raise UsageError(f"give --format, or an --output that ends in one of {', '.join(SUFFIXES)}")
    if as_json and format not in (None, "json"):
        raise UsageError(f"--json cannot go with --format {format}")
    if format and output and str(output) != "-":
        write_atomic(output, "".join(library.export_graph(format)), durable=False)
    elif format:
        for piece in library.export_graph(format):
            say(piece, end="")
    elif start is not None and end is not None:
        _show_path(library, start, end, as_json)
    elif upstream is not None:
        _show_flow(library, upstream, "upstream", as_json)
    elif downstream is not None:
        _show_flow(library, downstream, "downstream", as_json)
    elif obsidian:
        _make_vault(library, as_json)
    else:
        _show_overview(library, as_json)


def _show_overview(library: Library, as_json: bool) -> None:
    found = library.overview()
    if as_json:
        emit(found)
        return
    say(f"{count(found.skills, 'skill')}. Edges: " + ", ".join(f"{n:,} {basis}" for basis, n in found.edges.items()))
    if found.clusters:
        say()
        rows = [(cluster.name, len(cluster.skills), some(cluster.skills, 4)) for cluster in found.clusters]
        table(("CLUSTER", "SKILLS", "MOST CENTRAL"), rows[:CLUSTERS_SHOWN])
        if rows[CLUSTERS_SHOWN:]:
            say(f"and {count(len(rows) - CLUSTERS_SHOWN, 'more cluster')}; --json has all")
        say()
        table(("CENTRAL SKILL", "STRENGTH", "NEIGHBOURS"), found.central)
    if found.flow:
        say("\nData flows in this order:")
        _say_stages(found.flow, SHOWN)
    if found.alone:
        say(f"\nWithout neighbours: {some(found.alone, SHOWN)}")
    if found.skills and not found.edges["declared"]:
        remark("No two skills declare the same term yet. `wb init --all` drafts their meta.md files.")
    for line in found.left_out:
        remark(line)


def _show_path(library: Library, start: str, end: str, as_json: bool) -> None:
    steps = library.path(start, end)
    if as_json:
        emit(steps)
    if not steps:
        raise WorkbenchError(f"no path joins {start} and {end}; a [[link]] in the meta.md of either makes one")
    if as_json:
        return
    for step in steps:
        say(f"{step.source} -> {step.target}  {describe_tie(step.score, step.basis)}")
        say("\n".join(f"  {line}" for line in step.reasons))


def _show_flow(library: Library, skill: str, side: Literal["upstream", "downstream"], as_json: bool) -> None:
    stages = library.flow(skill, side)
    if as_json:
        emit(stages)
    elif sum(len(stage.skills) for stage in stages) > 1:
        _say_stages(stages, None)
    else:
        remark(f"No skill is {side} of {skill}.")


def _make_vault(library: Library, as_json: bool) -> None:
    vault = library.obsidian()
    if as_json:
        emit(vault)
    else:
        changes = f"{count(vault.written, 'file')} written, {vault.removed:,} removed"
        say(f"{count(vault.notes, 'note')} in {vault.home.parent} ({changes}).")
        say(f"In Obsidian, choose Open folder as vault, pick {vault.path} and start at _graph/{vault.home.stem}.")
    for line in vault.left_out:
        remark(line)


def _say_stages(stages: Iterable["Stage"], limit: int | None) -> None:
    for number, stage in enumerate(stages, 1):
        say(f"{number}. {some(stage.skills, limit)}")
        for cycle in stage.cycles:
            say(f"   in a cycle: {some(cycle, limit)}")
