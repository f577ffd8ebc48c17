"""Everyday topics, by which `slides`, `deck` and `幻灯片` meet. Each line of topics.txt holds the words of one."""

import os
from functools import cache, lru_cache

from workbench.ranking.words import TOPIC_MARK, starts, stem, terms, triples


def with_kin(found: list[str]) -> list[str]:
    """The terms of these `words`, their first letters, and their topics."""
    return terms(found) + starts(found) + topics(found)


def topics(found: list[str]) -> list[str]:
    return list(filter(None, map(topic, terms(found) + triples(found))))


@lru_cache(maxsize=1 << 16)
def topic(term: str) -> str | None:
    return _known(term[:2]).get(term)


@lru_cache(maxsize=1 << 12)
def _known(start: str) -> dict[str, str]:
    """Stemming keeps a word's first two letters, so only the words that could give a term are stemmed."""
    return {stem(word): TOPIC_MARK + name for word, name in _listed().get(start, ())}


@cache
def _listed() -> dict[str, list[tuple[str, str]]]:
    """Each word with its topic's name, by its first two letters."""
    listed: dict[str, list[tuple[str, str]]] = {}
    with open(os.path.join(os.path.dirname(__file__), "topics.txt"), encoding="utf-8") as file:
        for line in map(str.split, file):
            for word in line:
                listed.setdefault(word[:2], []).append((word, line[0]))
    return listed
