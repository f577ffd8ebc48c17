"""The rows of `wb list`: each skill's entry, with what it costs in context and what its category says of itself."""

import os
from pathlib import Path
from typing import Any

from workbench.index import Index
from workbench.index.listing import entries
from workbench.skills.category import read_category
from workbench.views.levels import cost, heads


def skill_rows(index: Index, skill: str | None = None) -> list[dict[str, Any]]:
    """Of every skill, or of the one with that id."""
    listed = entries(index, skill)
    known = {head.place.id: head for head in heads(index, skill)}
    folders = {name: os.path.dirname(head.place.folder) for name, head in known.items() if head.place.category}
    categories = {folder: read_category(Path(folder)) for folder in dict.fromkeys(folders.values())}
    for category in categories.values():
        for problem in category.diagnostics:
            index.remark(str(problem))
    rows = []
    for entry in listed:
        if entry.id in known:  # A skill may be deleted between the two questions.
            name, description, _ = categories[folders[entry.id]] if entry.id in folders else ("", "", ())
            about = {"category_name": name, "category_description": description}
            rows.append(entry._asdict() | cost(known[entry.id])._asdict() | about)
    return rows
