"""Text as the words that are indexed."""

import re

from workbench.base.text import fold


def words(text: str) -> list[str]:
    found = []
    for run in re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]+", fold(text)):
        found += [run] if run.isascii() else [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return found


def any_of(text: str) -> str:
    return " OR ".join(f'"{word}"' for word in list(dict.fromkeys(words(text)))[:64]) or '""'
