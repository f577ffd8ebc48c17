"""Made-up libraries of any size, with word frequencies, file sizes and hub terms like real ones."""

import itertools
import json
import random

from tests.support import write
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Row

COMMON = "the to and a of for in is with use when that on or it as be this from by not are before each".split()


class Writer:
    """Zipf-distributed text. Each subject also has words of its own, so that skills resemble some more than others."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        syllables = [c + v for c in "bcdfghklmnprstvw" for v in ("a", "e", "i", "o", "u", "an", "er", "ol")]
        self.english = COMMON + ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(30_000)]
        characters = [chr(0x4E00 + number) for number in range(2500)]
        self.chinese = ["".join(rng.choices(characters, k=2)) for _ in self.english]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.english) + 1)))

    def text(self, length, subject):
        chinese = subject % 5 == 0
        pool, start = self.chinese if chinese else self.english, 500 + subject * 37 % 29_000
        words = self.rng.choices(pool, cum_weights=self.weights, k=length)
        words[::4] = self.rng.choices(pool[start : start + 40], k=len(words[::4]))
        return "".join(words) + "。" if chinese else " ".join(words).capitalize() + "."


def skill_name(number):
    return f"skill-{number:05}"


def add_runs(folder, writer, subject, runs, lessons):
    """Compiled runs, some tens a day, and a wiki with that many lessons spread over them."""
    draft, ids = Draft("", None, folder.name, folder.name, chinese=False), []
    for number in range(runs):
        day = number // 30
        ids.append(f"2026-{day // 28 % 12 + 1:02}-{day % 28 + 1:02}/0900{number % 30:02}-{subject:04x}{number:04x}")
        header = f'format: 1\ntime: "{ids[-1][:10]}T09:00:00+00:00"\noutcome: "success"\norigin: "archive"'
        write(folder / "raw" / ids[-1] / "input.md", writer.text(20, subject))
        write(folder / "raw" / ids[-1] / "summary.md", f"---\n{header}\n---\n\n{writer.text(40, subject)}\n")
        draft.put_row(ids[-1], writer.text(3, subject), writer.text(8, subject), Row())
    for number in range(lessons):
        text = writer.text(22, subject)
        draft.put(Lesson(draft.free_id(text, ""), text, (ids[number * runs // lessons],)))
    write(folder / "wiki.md", draft.text())


def build_library(root, size, seed=0):
    """`size` skills with 20 lessons and 2 runs each. Three in ten share one topic."""
    writer = Writer(seed)
    for number in range(size):
        folder, subject, rng = root / skill_name(number), number // 3, writer.rng
        body = "\n\n".join(writer.text(60, subject) for _ in range(10))
        write(
            folder / "SKILL.md", f"---\nname: {folder.name}\ndescription: {writer.text(30, subject)}\n---\n\n{body}\n"
        )
        meta = {
            "topics": [f"topic {rng.randrange(size // 5 + 1)}" for _ in range(3)] + ["reports"] * (number % 10 < 3),
            "product_scope": [f"product {number // 40}"],
            "data_produces": [f"table {number}"],
            "data_consumes": [f"table {rng.randrange(size)}" for _ in range(2)],
        }
        write(folder / "meta.md", "---\n" + "".join(f"{k}: {json.dumps(v)}\n" for k, v in meta.items()) + "---\n")
        add_runs(folder, writer, subject, runs=2, lessons=20)
    return writer
