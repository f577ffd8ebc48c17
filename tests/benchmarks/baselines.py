"""The simple methods that ranking is measured against: TF-IDF cosine, and SQLite's own BM25."""

import math
import re
import sqlite3
from collections import Counter, defaultdict
from functools import cache


def tokens(text):
    """Words, and Chinese characters singly and in pairs."""
    found = []
    for run in re.findall(r"[\u4e00-\u9fff]+|[^\W_\u4e00-\u9fff]+", text.lower()):
        found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))] if run >= "\u4e00" else [run]
    return found


@cache
def features(text):
    """Words and their character 4-grams."""
    counts = Counter()
    for word, count in Counter(tokens(text)).items():
        counts[word] += count
        for start in range(len(word) - 1 if word.isascii() else 0):
            counts["#" + f" {word} "[start : start + 4]] += count
    return counts


class Cosine:
    """TF-IDF over documents, each a list of texts, by name."""

    def __init__(self, documents):
        counts = {name: Counter() for name in documents}
        for name, texts in documents.items():
            for text in texts:
                counts[name].update(features(text))
        holders = Counter(term for document in counts.values() for term in document)
        self.rarity = {term: 1 + math.log((1 + len(counts)) / (1 + count)) for term, count in holders.items()}
        self.postings = defaultdict(list)
        for name, document in counts.items():
            for term, weight in self.vector(document).items():
                self.postings[term].append((name, weight))

    def vector(self, counts):
        weights = {term: (1 + math.log(n)) * self.rarity[term] for term, n in counts.items() if term in self.rarity}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def scores(self, text):
        scores = defaultdict(float)
        for term, weight in self.vector(features(text)).items():
            for name, its_weight in self.postings[term]:
                scores[name] += weight * its_weight
        return Counter(scores)


class Bm25:
    """FTS5 over texts by name."""

    def __init__(self, texts):
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE texts USING fts5 (name UNINDEXED, text)")
        self.db.executemany("INSERT INTO texts VALUES (?, ?)", [(n, " ".join(tokens(t))) for n, t in texts.items()])

    def scores(self, text):
        query = " OR ".join(f'"{token}"' for token in dict.fromkeys(tokens(text))) or '""'
        return Counter(dict(self.db.execute("SELECT name, -rank FROM texts(?)", (query,))))


def _heads(skills, history):
    heads = {skill.name: [f"{skill.name} {skill.description}"] for skill in skills}
    for request in history:
        heads[request.skills[0]].append(request.text)
    return heads


def tf_idf(skills, history):
    """Scores by the mean of the cosines for the head and for the whole text, both with the history."""
    heads = _heads(skills, history)
    head = Cosine(heads)
    if not any(skill.body for skill in skills):
        return head.scores
    whole = Cosine({skill.name: [*heads[skill.name], skill.body] for skill in skills})
    return lambda text: head.scores(text) + whole.scores(text)


def fts5(skills, history):
    heads = _heads(skills, history)
    return Bm25({skill.name: " ".join([*heads[skill.name], skill.body]) for skill in skills}).scores
