"""Names that a SKILL.md uses in a way that can only mean another skill."""

import re

from workbench.base.text import fold


def mentioned_names(text: str) -> set[str]:
    """Candidates, folded. The index keeps those that turn out to be a skill's name."""
    return {fold(a or b) for a, b in re.findall(r"([\w-]+)/SKILL\.md|`/?([\w-]+)` skill", text)}
