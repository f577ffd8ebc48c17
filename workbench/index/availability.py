"""Which skills may be offered: the catalogue and matching leave the others out."""

import json

from workbench.index import Index


def why_unavailable(index: Index, skill: int) -> list[str]:
    """Nothing, for a skill that can be used here. Its `text` must be fresh."""
    query = "SELECT enabled, status, description, requires FROM heads WHERE skill = ?"
    enabled, status, description, requires = index.db.execute(query, (skill,)).fetchone()
    reasons = [] if enabled else ["disabled by `enabled: false`"]
    if status == "error" and not description:
        reasons.append("its SKILL.md cannot be read")
    elif status != "ok" and index.settings.strict:
        reasons.append(f"its status is {status}, and `strict` is set")
    if any(needs := json.loads(requires)):
        from workbench.skills.environment import unmet
        from workbench.skills.records import Requires

        reasons += unmet(Requires(*map(tuple, needs)))
    return reasons
