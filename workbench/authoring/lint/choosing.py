"""What keeps an agent from choosing the right skill: shared names, look-alike descriptions and a full listing."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import NamedTuple

from workbench.agents.listing import BUNDLED_COST, described, listing_cost
from workbench.authoring.lint.findings import Finding, finding
from workbench.base.files import text_or_nothing
from workbench.base.text import count, fold, some
from workbench.index import Index
from workbench.index.skills import shadowed_folders
from workbench.ranking.words import is_unspaced, sayings, terms
from workbench.skills.locate import Place

ALIKE = 0.7
# A description is compared with at most so many others, found through its rarest words.
_RARE_WORDS, _PER_WORD, _COMPARED = 12, 12, 4


class Advertised(NamedTuple):
    """How an agent meets a skill. The client lists it as `label` and `listed`. `lines` says where each key is."""

    place: Place
    path: str
    name: str
    label: str
    listed: str
    invocable: bool
    lines: dict[str, int]


def name_findings(index: Index, heads: list[Advertised]) -> Iterator[Finding]:
    """Plugins' skills carry their plugin's name, so they clash only within it."""
    by_name: dict[tuple[str, str], list[Advertised]] = defaultdict(list)
    for head in heads:
        for name in {fold(head.name), fold(os.path.basename(head.place.folder))}:
            by_name[head.place.plugin, name].append(head)
    for (_, name), namesakes in by_name.items():
        for head in namesakes if len(namesakes) > 1 else []:
            other = namesakes[namesakes[0] is head].place.folder
            others = other + (f" and {len(namesakes) - 2:,} more" if len(namesakes) > 2 else "")
            message = f"`{name}` is also the name of {others}; rename one, so that the name means one skill"
            yield finding("duplicate-name", head.place.id, head.path, head.lines.get("name", 0), message)
    winners = {head.place.id: head.place.folder for head in heads}
    for skill, folder in shadowed_folders(index):
        hidden, used = (text_or_nothing(Path(one, "SKILL.md")) for one in (folder, winners[skill]))
        if hidden != used:  # An exact copy is there for an agent that reads other folders.
            message = f"is hidden by {winners[skill]}, which has its name and comes first; rename or remove one"
            yield finding("shadowed", skill, folder, 0, message)


def collisions(heads: list[Advertised]) -> Iterator[Finding]:
    """Both skills of a pair get a finding. Of many that read alike, each is paired with the first."""
    heads = [head for head in heads if head.invocable and head.listed]
    paired: set[int] = set()
    for later, first, likeness in _alike([_wording(head.listed) for head in heads]):
        if heads[later].place.path.name == heads[first].place.path.name:
            continue
        for one, other in ((later, first), (first, later)):
            if one not in paired:
                paired.add(one)
                head, rival = heads[one], heads[other].place.id
                message = f"the description is {likeness:.0%} like that of {rival}; say when to use which"
                yield finding(
                    "similar-description", head.place.id, head.path, head.lines.get("description", 0), message
                )


def budget_findings(heads: list[Advertised], budget: int) -> Iterator[Finding]:
    listed = {
        head.place.id + head.label.removeprefix(head.place.path.name): head.listed for head in heads if head.invocable
    }
    if lost := len(listed) - len(described(listed, budget)):
        costs = Counter({skill: listing_cost(skill, text) for skill, text in listed.items()})
        message = (
            f"the descriptions take {costs.total():,} columns and Claude Code has room for "
            f"{max(budget - BUNDLED_COST, 0):,}, so it lists {count(lost, 'skill')} by name only; install fewer with "
            f"`wb views`, or shorten the longest: {some([skill for skill, _ in costs.most_common(3)])}"
        )
        yield finding("listing-budget", "", heads[0].place.root, 0, message)


def _wording(text: str) -> set[str]:
    """Every word, and of Chinese every two characters. Its particles come and go with no change of meaning."""
    return {term for term in terms(sayings(re.sub("[的了]", "", text))) if len(term) > 1 or not is_unspaced(term)}


def _alike(texts: list[set[str]]) -> Iterator[tuple[int, int, float]]:
    """Each text that is like an earlier one, with that one and their share of common words, weighted by rarity."""
    users = Counter(word for text in texts for word in text)
    # What only the two share must weigh as much as what only one has, or a small library could have no pair.
    weight = {word: log(1 + len(texts) / max(number, 2)) for word, number in users.items()}
    totals = [sum(map(weight.__getitem__, text)) for text in texts]
    holders: dict[str, list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        rare = sorted((word for word in text if users[word] > 1), key=lambda word: (users[word], word))[:_RARE_WORDS]
        candidates = Counter(other for word in rare for other in holders[word][-_PER_WORD:])
        for other, _ in candidates.most_common(_COMPARED):
            shared = sum(map(weight.__getitem__, text & texts[other]))
            if (likeness := shared / (totals[number] + totals[other] - shared)) >= ALIKE:
                yield number, other, likeness
                break
        else:
            for word in rare:
                holders[word].append(number)
