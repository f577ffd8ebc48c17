"""Everyday topics, by which `slides`, `deck` and `幻灯片` meet. Each line of topics.txt holds the words of one."""

import os
from functools import cache

from workbench.ranking.words import TOPIC_MARK, starts, stem, terms, triples


def with_kin(found: list[str]) -> list[str]:
    """The terms of these `words`, their first letters, and their topics."""
    return terms(found) + starts(found) + topics(found)


def topics(found: list[str]) -> list[str]:
    return list(filter(None, map(_known().get, terms(found) + triples(found))))


def topic(term: str) -> str | None:
    return _known().get(term)


@cache
def _known() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "topics.txt"), encoding="utf-8") as file:
        lines = [line.split() for line in file]
    return {stem(word): TOPIC_MARK + line[0] for line in lines for word in line}
