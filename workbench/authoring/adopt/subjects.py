"""Topics and products without a model: what a skill's name and description say, and its text or runs say again."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log

from workbench.authoring.adopt.source import Source
from workbench.authoring.terms import Vocabulary, hub_size, spelling
from workbench.ranking.everyday import (
    chinese_runs,
    english_runs,
    is_everyday,
    is_generic,
    is_vague,
    names_a_subject,
    occurrences,
    searchable,
)
from workbench.ranking.words import singular
from workbench.skills.markdown import without_code
from workbench.skills.triggers import REFUSAL, quoted

MAX_TOPICS = 3
MAX_PRODUCTS = 2
# Topics that no other skill has link nothing yet, so only one is kept.
MAX_UNSHARED = 1
SHORT_BODY = 800
# A shorter word, such as `ad`, `cold` or `site`, has too many meanings, unless it is an abbreviation.
SHORTEST_WORD = 5
_NAME = r"(?:(?<=[a-z,\u4e00-\u9fff] )|(?<=[\u4e00-\u9fff]))([A-Z]++[a-z][A-Za-z]++(?:\.js)?)( [A-Z][A-Za-z]++)?"


class Subjects:
    """`heads` has the folder name and the description of every skill in the library."""

    def __init__(self, heads: list[tuple[str, str]], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.most = vocabulary, hub_size(len(heads))
        # Taken before any draft, so that one guess does not vouch for the next.
        self.declared = {field: set(map(spelling, terms)) for field, terms in vocabulary.uses.items()}
        self.users: Counter[str] = Counter()
        for name, description in heads:
            self.users.update(set(map(spelling, _phrases(f"{name}\n{_own_part(description)}"))))
        self.products = _proper_names([description for _, description in heads])

    def of(self, source: Source) -> tuple[list[str], list[str]]:
        """The topics and the products."""
        description = _own_part(source.description)
        name, head = searchable(source.place.path.name), searchable(description)
        text = searchable("\n".join([without_code(source.body), *source.requests]))
        triggers = {spelling(phrase) for phrase in (*quoted(description), *source.keywords)}
        phrases = list(dict.fromkeys(_phrases(description)))
        weights: dict[str, float] = {}
        for phrase in [*phrases, *_name_as_phrase(source.place.path.name, head)]:
            again = occurrences(phrase, text) + occurrences(phrase, head) - 1 + (spelling(phrase) in triggers)
            if weight := self._weight(phrase, name, again):
                weights.setdefault(_cased(phrase), weight)
        products = self._products(description, phrases, name)
        ranked = [*source.tags, *sorted(weights, key=lambda phrase: -weights[phrase])]
        # A short skill says nothing twice, and then the first phrase of its description is the best guess.
        guesses = [_cased(phrase) for phrase in phrases if _is_long(phrase) and len(source.body) < SHORT_BODY]
        return self._distinct(ranked, products, source.tags) or self._distinct(guesses, products, ())[:1], products

    def _products(self, description: str, phrases: list[str], name: str) -> list[str]:
        """A product that the skill is named after, or one that opens the description and is its only name."""
        opening = re.split(r"\.\s|[。\n]", description, maxsplit=1)[0][:40]
        others = {first for first, _ in re.findall(_NAME, description)}
        found = {
            spelling(phrase): phrase
            for phrase in phrases
            if phrase in self.products or spelling(phrase) in self.declared["product_scope"]
            if occurrences(phrase, name) or (phrase in opening and others <= set(phrase.split()))
        }
        return [product for product in found.values() if self._is_usable("product_scope", product)][:MAX_PRODUCTS]

    def _weight(self, phrase: str, name: str, again: int) -> float:
        """Nothing, unless there is a second sign that the skill is about it. A lone English word needs the most."""
        users, declared = self.users[spelling(phrase)], spelling(phrase) in self.declared["topics"]
        in_name, is_long = bool(occurrences(phrase, name)), _is_long(phrase)
        if declared:
            enough = is_long or in_name or again > 0 or not phrase.isascii()
        elif is_long:
            enough = (in_name and again >= 0) or again >= (1 if users > 1 or not phrase.isascii() else 2)
        elif not phrase.isascii():
            enough = again >= (1 if users > 1 else 2)
        elif phrase[1:] != phrase[1:].lower():  # An abbreviation, or a name such as GitHub.
            enough = len(phrase) > 2 and again >= (1 if in_name else 8)
        else:
            is_the_subject = list(filter(names_a_subject, name.split())) == [singular(phrase.lower())]
            enough = is_the_subject and len(phrase) >= SHORTEST_WORD and again > 0
        return enough * (2 * in_name + log(2 + max(again, 0)) + (users > 1) + 2 * declared) * (1.5 if is_long else 1)

    def _distinct(self, ranked: list[str], products: list[str], tags: tuple[str, ...]) -> list[str]:
        """The best that do not repeat one another."""
        chosen: list[str] = []
        unshared = 0
        for phrase in ranked:
            key = spelling(phrase)
            repeats = any(key in spelling(c) for c in (*chosen, *products)) or any(spelling(c) in key for c in chosen)
            alone = self.users[key] < 2 and phrase not in tags and key not in self.declared["topics"]
            if not repeats and self._is_usable("topics", phrase) and not (alone and unshared == MAX_UNSHARED):
                chosen.append(phrase)
                unshared += alone
        return chosen[:MAX_TOPICS]

    def _is_usable(self, field: str, term: str) -> bool:
        vague = is_vague(term) and spelling(term) not in self.declared[field]
        uses = self.vocabulary.uses[field][self.vocabulary.known(field, term) or term]
        return not (vague or is_generic(term)) and max(uses + 1, self.users[spelling(term)]) <= self.most


def _is_long(phrase: str) -> bool:
    return " " in phrase or (not phrase.isascii() and len(phrase) >= 4)


def _name_as_phrase(name: str, description: str) -> list[str]:
    """`cold-email` may be a topic as it stands, where neither half is, if the `description` uses one of them."""
    parts = re.split("[-_]", name)
    if len(parts) != 2 or not name.isascii() or any(map(is_everyday, parts)) or is_generic(parts[1]):
        return []
    return [" ".join(parts)] if any(occurrences(part, description) for part in parts) else []


def _own_part(description: str) -> str:
    """Without the sentences that say what the skill is not for, or send the reader to another."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。；])", description[:2000])
    return " ".join(one for one in sentences if not re.search(REFUSAL, one) and not re.search(r"[,—] see \S", one))


def _phrases(text: str) -> Iterator[str]:
    """Single English words, and the ends of a run. Most Chinese words have two characters, so it is cut in pairs."""
    for words in english_runs(text):
        yield from words
        if len(words) > 1:
            yield " ".join(words[-2:])
            yield " ".join(words[:2] if words[1].lower() != words[1] or len(words) > 3 else words)
    for run in chinese_runs(text):
        if len(run) <= 6:
            yield run
        if len(run) % 2 == 0 and len(run) > 4:
            yield from (run[:4], run[-4:])


def _proper_names(descriptions: list[str]) -> set[str]:
    """What several descriptions write with a capital in mid-sentence, and hardly any without.

    A word in capitals throughout is an abbreviation. One that seldom stands alone is half a name, as in Power BI.
    """
    alone: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    for description in descriptions:
        found = set(re.findall(_NAME, description))
        alone.update(first for first, second in found if not second)
        pairs.update(first + second for first, second in found if second)
        lower.update(set(re.findall(r"(?<![\w./'\"`@-])[a-z]++(?![\w./-]\w)", description)))
    words = {word for word, uses in alone.items() if uses > max(1, 3 * lower[word.lower()])}
    halves = {pair: pair.split()[0] for pair, uses in pairs.items() if uses > 1}
    return words | {pair for pair, half in halves.items() if half not in words and lower[half.lower()] <= pairs[pair]}


def _cased(phrase: str) -> str:
    """Small letters, but for abbreviations and names such as GitHub."""
    return " ".join(word.lower() if word[1:].islower() else word for word in phrase.split())
