"""Where a text holds what must not be shared. The value itself is never repeated."""

from collections.abc import Iterable

from workbench.base.secrets import Spot


def by_line(text: str, findings: Iterable[Spot]) -> list[tuple[int, str]]:
    """The line and the kind of each finding, each pair once. The findings are in order."""
    found: dict[tuple[int, str], None] = {}
    line, position = 1, 0
    for kind, start, _ in findings:
        line, position = line + text.count("\n", position, start), start
        found[line, kind] = None
    return list(found)
