"""Counting runs by skill and week: how they went, and what they cost."""

import re

from workbench.base.text import digest
from workbench.base.tuples import NamedTuple
from workbench.index import Index
from workbench.index.served import servable

# The block's frame, and the marks on each lesson's line.
FRAME_TOKENS, LINE_TOKENS = 40, 8
USUAL_LESSON_TOKENS = 25


class Tally(NamedTuple):
    """Of the `runs`, those `judged` have been compiled, so it is known whether the user `corrected` them.

    In `repeated` runs the user made a correction again, and `errors_back` met an error that the skill had met before.
    `followed`, `ignored` and `wrong` count verdicts on lessons. `tokens_injected` is estimated from how many lessons
    each run was given. `tokens_spent` is what the back end reported for compiling.
    """

    runs: int = 0
    judged: int = 0
    corrected: int = 0
    repeated: int = 0
    errors_back: int = 0
    followed: int = 0
    ignored: int = 0
    wrong: int = 0
    tokens_injected: int = 0
    tokens_spent: int = 0


class Cell(NamedTuple):
    """`week` is its Monday."""

    skill: str
    week: str
    tally: Tally


def error_keys(errors: str) -> set[str]:
    """A key for each error of a run, the same whatever its numbers and folders. A bare exit code is no known error."""
    keys = set()
    for line in errors.splitlines():
        if not line[:1].isspace():  # Indented lines tell what was done about it.
            message = re.sub(r"(?i)^exit code \d+|\S*/|\b\w*\d\w*", "", line.partition(" failed: ")[2] or line)
            keys.add(" ".join(re.findall(r"\w+", message.casefold())))
    return {digest(key) for key in keys if len(key) > 3}


def cells(index: Index, since: str, skill: int | None) -> list[Cell]:
    """As last refreshed. `since` is a day."""
    query = """WITH first AS (SELECT skill, error, min(run) AS run FROM run_errors GROUP BY skill, error),
        back AS (SELECT DISTINCT skill, run_errors.run FROM run_errors JOIN first USING (skill, error)
            WHERE run_errors.run > first.run),
        counted AS (SELECT skill, date(substr(run, 1, 10), 'weekday 0', '-6 days') AS week, count(*), sum(judged),
            sum(corrected), sum(repeated), sum((skill, run) IN back), sum(followed), sum(ignored), sum(wrong),
            sum(told), sum(told > 0), sum(tokens)
            FROM run_counts WHERE run >= ? AND skill = coalesce(?, skill) GROUP BY skill, week)
        SELECT id, counted.* FROM counted JOIN skills ON number = skill WHERE week IS NOT NULL"""
    sizes, found = _lesson_tokens(index), []
    for name, number, week, *counts, told, blocks, spent in index.db.execute(query, (since, skill)):
        injected = told * (sizes.get(number, USUAL_LESSON_TOKENS) + LINE_TOKENS) + blocks * FRAME_TOKENS
        found.append(Cell(name, week, Tally._make([*counts, round(injected), spent])))
    return found


def corrections(index: Index, since: str, skill: int | None) -> list[int]:
    """For each judged run, oldest first, whether the user corrected it."""
    query = "SELECT corrected FROM run_counts WHERE judged AND run >= ? AND skill = coalesce(?, skill) ORDER BY run"
    return index.column(query, since, skill)


def _lesson_tokens(index: Index) -> dict[int, float]:
    """The mean size of each skill's lessons: a token for four ASCII characters, or for one Chinese character."""
    here, values = servable(index)
    extra_bytes = "length(CAST(text AS BLOB)) - length(text)"
    query = f"SELECT skill, avg(length(text) + 1.5 * ({extra_bytes})) / 4 FROM lessons WHERE {here} GROUP BY skill"
    return dict(index.db.execute(query, values))
