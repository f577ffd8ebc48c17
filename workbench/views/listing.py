"""What skills take of an agent's listing, and which of them have earned a place in it."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from workbench.agents.listing import BUNDLED_COST, counted_uses, listed_as, listing_cost
from workbench.base.files import FileFault, is_inside, read_text
from workbench.index.listing import RunFacts
from workbench.skills.locate import list_folder
from workbench.skills.roots import Root, plugin_name
from workbench.views.levels import Head

HALF_LIFE_DAYS = 90
# The client's own entries differ a little from one set-up and version to the next.
SPARE = 500


def cost_in_listing(head: Head) -> int:
    """Nothing, for a skill that is not listed."""
    if not head.listed:
        return 0
    with suppress(OSError, FileFault):
        text = read_text(head.file)
        if head.status != "ok" or "when_to_use" in text or "[REDACTED]" in head.description:
            return listing_cost(*listed_as(os.path.basename(head.place.folder), text))
    return listing_cost(head.place.id, head.description)


def taken_by_others(folders: Iterable[Root], sources: Sequence[str]) -> int:
    """What the client's own skills take, and those in the `folders` it reads that do not come from `sources`."""
    taken = BUNDLED_COST + SPARE
    for root in folders:
        prefix = root.plugin and plugin_name(root.plugin) + ":"
        for name in filter(root.takes, list_folder(root.path).children):
            folder = os.path.join(root.path, name)
            if list_folder(folder).is_skill and not any(is_inside(folder, source) for source in sources):
                with suppress(OSError, FileFault):
                    taken += listing_cost(*listed_as(prefix + name, read_text(os.path.join(folder, "SKILL.md"))))
    return taken


def usage(runs: Iterable[RunFacts]) -> Counter[str]:
    """How much each skill is used, in thousandths of a use today: by its runs, or by the agent's count if higher."""
    archived: Counter[str] = Counter()
    for run in runs:
        with suppress(ValueError, OverflowError, OSError):
            archived[run.skill] += _weight(datetime.fromisoformat(run.time).timestamp())
    return archived | Counter({name: uses * _weight(last) for name, (uses, last) in counted_uses().items()})


def _weight(moment: float) -> int:
    days = max(time.time() - moment, 0) / 86400
    return 1 + int(999 * 0.5 ** (days / HALF_LIFE_DAYS))
