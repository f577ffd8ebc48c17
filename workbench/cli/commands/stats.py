"""`wb stats`: whether lessons help, and what they cost."""

import shlex
from typing import Annotated

from workbench.base.text import count
from workbench.cli.output import emit, hanging, say, table
from workbench.cli.spec import Argument, Json, Option
from workbench.index.tallies import Tally
from workbench.library import Library

ROWS_SHOWN = 12
_COLUMNS = ("RUNS", "CORRECTED", "AGAIN", "ERRORS", "FOLLOWED", "WRONG", "TOKENS TOLD/SPENT")
_KEY = (
    "CORRECTED is a share of the judged runs. AGAIN: you had to repeat a correction. ERRORS: an earlier error came "
    "back. FOLLOWED and WRONG: a model's verdicts on lessons. Tokens told to the agent are estimated; those spent on "
    "compiling are as the back end reported them."
)


def stats_command(
    library: Library,
    skill: Annotated[str | None, Argument("Only this skill.", "[SKILL]")] = None,
    since: Annotated[str | None, Option("From this day on: 2027-01-31, 7d or 3m.", "DATE")] = None,
    every: Annotated[bool, Option(f"List every skill and week, not only {ROWS_SHOWN}.", flag="--all")] = False,
    as_json: Json = False,
) -> None:
    """Say whether lessons help and what they cost, by skill and by week.

    Examples:
    wb stats
    wb stats user-behavior --since 3m
    """
    found = library.stats(skill, since)
    if as_json:
        emit(found)
        return
    hanging("", found.answer)
    if not found.total.runs:
        return
    if unjudged := found.total.runs - found.total.judged:
        hanging("", f"Not judged: {count(unjudged, 'run')}. Those wait to be compiled, or 0.1.0 compiled them.")
    skills, weeks = list(found.skills.items()), list(found.weeks.items())
    if not every:
        skills, weeks = skills[:ROWS_SHOWN], weeks[-ROWS_SHOWN:]
    for title, rows in (("SKILL", skills + [("(all)", found.total)] * (len(skills) > 1)), ("WEEK OF", weeks)):
        say()
        table((title, *_COLUMNS), [(name, *_cells(tally)) for name, tally in rows])
    say()
    if len(skills) + len(weeks) < len(found.skills) + len(found.weeks):
        hanging("", "These are the most used skills and the latest weeks; --all lists the rest.")
    hanging("", _KEY)
    most_corrected = shlex.quote(max(found.skills, key=lambda name: found.skills[name].corrected))
    hanging("", "These are observations, not an experiment. To compare runs with and without the lessons:")
    say(f"  wb eval bench {most_corrected} --baseline no-lessons")


def _cells(tally: Tally) -> list[object]:
    corrected = f"{tally.corrected / tally.judged:.0%}" if tally.judged else "-"
    tokens = f"~{tally.tokens_injected:,} / {tally.tokens_spent:,}"
    return [f"{tally.runs:,}", corrected, tally.repeated, tally.errors_back, tally.followed, tally.wrong, tokens]
