"""Where something that must not be shared sits in a text."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

from workbench.base.text import TERMINAL_CODE
from workbench.base.tuples import NamedTuple

REDACTED = "[REDACTED]"


class Spot(NamedTuple):
    """`text[start:end]` is a `kind` of thing, such as "password" or "phone number"."""

    kind: str
    start: int
    end: int


def narrow(text: str) -> str:
    """The text with full-width letters, digits and joining signs as ASCII. Every character keeps its position.

    Full-width commas, brackets and the like stay, since they tell where a value ends.
    """
    if text.isascii():
        return text
    text = text.replace("\xa0", " ").replace("\u3000", " ")
    if b"\xef" not in text.encode("utf-8", "replace"):  # Each full-width form starts with that byte.
        return text
    return re.sub("[＠-Ｚａ-ｚ－-：＜-＞＿]+", lambda run: normalize("NFKC", run[0]), text)


def small_letters(text: str) -> str:
    """Every character keeps its position. The dotted capital I is the one letter whose small form is longer."""
    return text.replace("İ", "I").lower()


def through_colours(find: Callable[[str], list[Spot]], text: str) -> list[Spot]:
    """What `find` finds in the text as it is, or as a terminal would show it."""
    if "\x1b" not in text:
        return find(text)
    blanked = re.sub(TERMINAL_CODE, lambda code: "\x1b" * len(code[0]), text)
    shown = [position for position, character in enumerate(blanked) if character != "\x1b"]
    found = [spot for spot in find(blanked.replace("\x1b", "")) if spot.start < spot.end]
    return merge([*(Spot(kind, shown[start], shown[end - 1] + 1) for kind, start, end in found), *find(text)])


def merge(findings: Iterable[Spot]) -> list[Spot]:
    """The findings in order, with those that overlap joined under the kind of the first."""
    merged: list[Spot] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
        elif finding.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=finding.end)
    return merged
