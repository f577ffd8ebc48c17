"""Obsidian's own settings for its graph view, which wb fills in only where the user has chosen nothing."""

import json
from collections.abc import Callable
from pathlib import Path

from workbench.base.files import FileFault, is_inside, read_text, write_if_changed
from workbench.obsidian.folder import FOLDER
from workbench.obsidian.notes import SKILL_TAG, group_tag

COLOURS = (0x4C7BE8, 0xE8833A, 0x25A584, 0xD65C9A, 0x8F6BE0, 0xC9A227, 0x2FA7C9, 0xDD5A55, 0x72A83B, 0xA5785A)
FILTER = f"path:{FOLDER} tag:#{SKILL_TAG}"


def offer_graph_settings(vault: Path, remark: Callable[[str], None]) -> bool:
    """Says whether it wrote. Obsidian makes the file with an empty filter and no colours when the view first opens."""
    path = vault / ".obsidian" / "graph.json"
    try:
        present = json.loads(read_text(path))
    except FileNotFoundError:
        present = {"search": "", "colorGroups": [], "showArrow": False, "showTags": False, "hideUnresolved": True}
    except (FileFault, ValueError):
        present = None
    if not isinstance(present, dict) or not is_inside(path, vault):
        present = {}
    if present.get("search") != "" or present.get("colorGroups") != []:
        if present.get("search") != FILTER:
            remark(f"{path} is yours, and stays as it is. To see only skills, filter the graph view by: {FILTER}")
        return False
    groups = [
        {"query": f"tag:#{group_tag(number)}", "color": {"a": 1, "rgb": colour}}
        for number, colour in enumerate(COLOURS * 3, 1)
    ]
    return write_if_changed(path, json.dumps(present | {"search": FILTER, "colorGroups": groups}, indent=2) + "\n")
