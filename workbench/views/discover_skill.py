"""`skill-discover`, the generated skill that leads an agent to the skills it is not shown."""

import shlex
import shutil
import sys
from collections.abc import Sequence

from workbench.agents.listing import listing_cost
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.views.levels import Head, catalogue

NAME = "skill-discover"
# The most columns that it takes of Claude Code's listing.
LISTING_RESERVE = 900
_NOTHING_HIDDEN = "Looks up which installed skill fits a request. All are listed now, so use it only when asked to."
_LEADS = {
    False: "Finds and loads the right one of {count} more installed skills, which are not listed here. Use it first "
    "whenever no listed skill fits the task, or the user names a skill that is not listed. They cover: ",
    True: "查找并加载另外 {count} 个已安装但未列出的 skill。已列出的 skill 都不适合当前任务，"
    "或用户提到未列出的 skill 时，先用它。涵盖：",
}


def discover_files(hidden: Sequence[Head], subjects: Sequence[str], sources: Sequence[str]) -> dict[str, bytes]:
    """Its files. `subjects` are the hidden views' descriptions, which tell a model more than names do."""
    from workbench.base.templates import render
    from workbench.skills.header import as_yaml

    chinese = 2 * sum(head.chinese for head in hidden) > len(hidden)
    text = render(
        __file__,
        "discover.zh.md.j2" if chinese else "discover.md.j2",
        description=as_yaml(_description(hidden, subjects, chinese) if hidden else _NOTHING_HIDDEN),
        wb="wb" if shutil.which("wb") else shlex.join([sys.executable, "-m", "workbench"]),
        libraries=shlex.join(word for source in sources for word in ("--library", source)),
    )
    return {"SKILL.md": text.encode(), "catalogue.md": catalogue(list(hidden), "markdown").encode()}


def _description(hidden: Sequence[Head], subjects: Sequence[str], chinese: bool) -> str:
    covered = redact(", ".join([*subjects, *_spread([head.place.id.rpartition("/")[2] for head in hidden], 30)]))
    text = _LEADS[chinese].format(count=len(hidden)) + covered.replace("<", "(").replace(">", ")")
    text = clip(text, LISTING_RESERVE)
    while listing_cost(NAME, text) > LISTING_RESERVE:
        text = clip(text, len(text) - 10)
    return text


def _spread(names: list[str], most: int) -> list[str]:
    """A sample from all over the list, since neighbours in the alphabet tend to share a subject."""
    return names[:: max(-(-len(names) // most), 1)]
