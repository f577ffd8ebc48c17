"""A run's header reads the same by the short path as by YAML, as wb wrote it and as a person has edited it."""

import random
from pathlib import Path

import pytest

from workbench.skills.header import read_header
from workbench.store import runs
from workbench.store.archive import _frontmatter

PIECES = ["May", "五月", '"', "'", "\\", ": ", " #", "---", "\n", "\t", "[a]", "true", "12", " ", "😀", "C:\\a b"]
EDITS = ["topic: plain words", "topic: 12", "topic: 1.5", "scope: null", "Outcome: 'failure'", "", "# x", "a: [[]]"]


@pytest.mark.parametrize("seed", range(10))
def test_both_paths_agree(seed):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices(PIECES, k=rng.randrange(5)))

    for _ in range(30):
        run = runs.Run("", Path(), topic=text(), project=text(), files_read=[text() for _ in range(rng.randrange(3))])
        lines = _frontmatter(run).split("\n")
        assert runs._as_written("\n".join(lines[:-3]))["topic"] == run.topic
        for _ in range(rng.randrange(3)):
            lines.insert(rng.randrange(2, len(lines) - 2), rng.choice(EDITS))
        summary = "\n".join(lines) + text()
        header = read_header(summary)
        assert runs._split_summary(summary) == ((header.data, header.body) if header.data else ({}, summary))
