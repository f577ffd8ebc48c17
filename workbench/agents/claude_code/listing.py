"""What fits in the listing of skills that Claude Code shows the model."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from unicodedata import category, east_asian_width

from workbench.agents.claude_code.folders import skill_folders
from workbench.agents.claude_code.settings import BUDGET, client_settings
from workbench.base.files import MIB, FileFault, read_text
from workbench.base.text import utf16_length
from workbench.skills.header import read_header
from workbench.skills.roots import Root

# Claude Code's listing, in columns: its budget on models with a 1M and a 200K context, and what its own skills take.
LISTING_BUDGET = 30_000
SMALL_LISTING_BUDGET = 8_000
BUNDLED_COST = 6_314
MAX_LISTED_DESCRIPTION = 1_536
MAX_LISTED_FIRST_LINE = 100
USUAL_FRACTION = 0.01


def listed_folders(cwd: Path) -> list[Root]:
    return [root for root in skill_folders(cwd) if os.path.isdir(root.path)]


def counted_uses() -> dict[str, tuple[int, float]]:
    """How often each skill was used, by Claude Code's own count, and when it last was."""
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        counts = json.loads(read_text(path, 64 * MIB))["skillUsage"]
        return {name: (int(used["usageCount"]), used["lastUsedAt"] / 1000) for name, used in counts.items()}
    except (OSError, FileFault, ValueError, LookupError, TypeError, AttributeError):
        return {}  # The file is Claude Code's. Without it, the archived runs decide alone.


def listing_budget_in(cwd: Path, remark: Callable[[str], None]) -> int:
    """Claude Code, too, goes on without settings that it cannot read."""
    try:
        return listing_budget(client_settings(cwd), os.environ)
    except FileFault as error:
        remark(f"{error}; the usual listing budget is assumed")
        return listing_budget({}, os.environ)


def listing_budget(settings: Mapping[str, Any], environment: Mapping[str, str]) -> int:
    """The size of Claude Code's listing under its `settings`, for a model with a 1M context unless they name Haiku."""
    own = settings.get("env")
    variables = {**environment, **(own if isinstance(own, dict) else {})}
    if (fixed := str(variables.get(BUDGET, ""))).isdecimal() and int(fixed):
        return int(fixed)
    model = str(variables.get("ANTHROPIC_MODEL") or settings.get("model"))
    budget = SMALL_LISTING_BUDGET if "haiku" in model.lower() else LISTING_BUDGET
    fraction = settings.get("skillListingBudgetFraction")
    return (
        round(budget * fraction / USUAL_FRACTION) if isinstance(fraction, int | float) and 0 < fraction <= 1 else budget
    )


def listed_as(folder: str, text: str) -> tuple[str, str]:
    """The name and description under which Claude Code lists the SKILL.md with this plain text."""
    header = read_header(text)
    name, description, when = (
        value.strip() if isinstance(value := header.data.get(key), str) else ""
        for key in ("name", "description", "when_to_use")
    )
    description = description or header.body.lstrip().partition("\n")[0].lstrip("# ")[:MAX_LISTED_FIRST_LINE]
    return folder if name in ("", folder) else f"{folder} ({name})", f"{description} - {when}" if when else description


def listing_cost(name: str, description: str = "") -> int:
    """What one skill takes of Claude Code's listing budget, with its description or by name only.

    Claude Code counts terminal columns, so a Chinese character costs two. `listed_as` gives both arguments, with
    the `when_to_use` that it appends.
    """
    listed = re.sub(r"[\t\n\r]+", " ", description.strip()).replace("<", "&lt;").replace(">", "&gt;")
    if utf16_length(listed) > MAX_LISTED_DESCRIPTION:
        units = listed.encode("utf-16-le", "replace")[: 2 * (MAX_LISTED_DESCRIPTION - 1)]
        listed = units.decode("utf-16-le", "ignore") + "…"
    return _columns(f"- {name}: {listed}" if listed else f"- {name}") + 1


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else category(c) not in ("Mn", "Me", "Cf") for c in text)


def described(descriptions: Mapping[str, str], budget: int = LISTING_BUDGET) -> list[str]:
    """The skills that keep their description when all of `descriptions` are installed; the rest get a name only.

    Give them in Claude Code's order: the most used first, then alphabetically. One that does not fit is passed
    over, so a shorter one after it still may.
    """
    kept, room = [], budget - BUNDLED_COST - sum(map(listing_cost, descriptions))
    for name, text in descriptions.items():
        if (extra := listing_cost(name, text) - listing_cost(name)) <= room:
            room -= extra
            kept.append(name)
    return kept
