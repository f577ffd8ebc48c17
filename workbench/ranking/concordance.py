"""Which of some texts hold a term, in a form that is ready as soon as it has been read from a file.

A dictionary would take longer to load than a hook has. So the terms lie in drawers of UTF-8, a line each with the
positions of their holders, and a term is looked for only in its own drawer.
"""

from collections import defaultdict
from collections.abc import Iterable

TERMS_IN_A_DRAWER = 24
Concordance = list[bytes]


def concordance_of(texts: Iterable[str]) -> Concordance:
    """Each text is distinct terms with spaces between."""
    holders: defaultdict[bytes, bytes] = defaultdict(bytes)
    for position, text in enumerate(texts):
        mark = b" %d" % position
        for term in text.encode().split():
            holders[term] += mark
    # An odd number of them, so that every byte of a term has a say in its drawer.
    drawers = [[b""] for _ in range(len(holders) // TERMS_IN_A_DRAWER | 1)]
    for term, positions in holders.items():
        drawers[int.from_bytes(term) % len(drawers)].append(term + positions)
    return [b"\n".join(lines) for lines in drawers]


class Lookup:
    """Terms, ready to be looked for in many concordances."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._wanted = [(term, int.from_bytes(term.encode()), f"\n{term} ".encode()) for term in terms]

    def holders_in(self, concordance: Concordance) -> dict[str, Iterable[int]]:
        """The positions of the texts that hold each term, for the terms that any does."""
        size = len(concordance)
        return {
            term: map(int, after.partition(b"\n")[0].split())
            for term, key, opening in self._wanted
            if (after := concordance[key % size].partition(opening)[2])
        }
