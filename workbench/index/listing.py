"""The library at a glance, and which runs are waiting to be compiled."""

import json
import marshal
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from workbench.index import Index, healing
from workbench.index.database import listed
from workbench.index.served import lesson_counts, private_counts
from workbench.index.skills import skill_facts
from workbench.store.runs import RunId, instant_of
from workbench.store.wiki.lines import Row
from workbench.store.wiki.page import needs_compiling


class Entry(NamedTuple):
    """One skill in a list.

    `pending` runs have never been compiled as they now are; `offline` ones only without a model. `unavailable`
    says why the skill is left out of the catalogue and of matching. `tokens` is the cost of its instructions.
    """

    id: str
    name: str
    description: str
    status: str
    path: Path
    runs: int
    pending: int
    offline: int
    lessons: int
    last_run: str
    category: str
    reasons: list[str]
    unavailable: list[str]
    model_invocable: bool
    tokens: int


@healing
def entries(index: Index, skill: str | None = None) -> list[Entry]:
    """Every skill by id, or the one named."""
    places = [index.resolve(skill)] if skill else index.all_places()
    only = [places[0].number] if skill else None
    index.refresh("text", "meta", "wiki", only=only)
    index.refresh("runs", only=only, deep=True)
    index.report_errors("meta", "wiki", "runs", only=only)
    skills, lessons, found = skill_facts(index, only), lesson_counts(index, only), []
    private = private_counts(index)
    for place in places:
        key, facts = (place.number,), skills[place.number]
        runs, last = index.db.execute("SELECT count(*), max(id) FROM runs WHERE skill = ?", key).fetchone()
        pending, for_model = (len(_pending(index, place.number, model)) if runs else 0 for model in (False, True))
        reasons = [problem.message for problem in index.problems("text", only=key)] if facts.status != "ok" else []
        about = (place.id, facts.name, facts.description, facts.status, place.path)
        learned = lessons.get(place.number, 0) + private.get(place.id, 0)
        counts = (runs, pending, for_model - pending, learned, RunId(last or "").day)
        state = (reasons, facts.why_unavailable(index.settings), facts.model_invocable, facts.tokens)
        found.append(Entry(*about, *counts, place.category, *state))
    return found


@healing
def pending_runs(index: Index, skill: str | None, for_model: bool, deep: bool = True) -> dict[str, list[str]]:
    """The readable runs that wait, oldest first, for every skill that has any or for the one named."""
    places = [index.resolve(skill)] if skill else index.all_places()
    only = [places[0].number] if skill else None
    index.refresh("runs", only=only, deep=deep)
    places = [p for p in places if index.db.execute("SELECT 1 FROM runs WHERE skill = ?", (p.number,)).fetchone()]
    index.refresh("wiki", only=[place.number for place in places])
    return {place.id: runs for place in places if (runs := _pending(index, place.number, for_model))}


@healing
def unreadable_runs(index: Index, skill: str | None) -> list[str]:
    """Why some runs cannot be compiled."""
    only = _refresh_runs(index, skill)
    return [str(problem) for problem in index.problems("runs", only=only)]


class RunFacts(NamedTuple):
    """What the index knows of a run. `request` is the start of its input. The user `corrected` some.

    `topic` is what compiling called it.
    """

    skill: str
    id: str
    time: str
    outcome: str
    project: str
    origin: str
    injected: list[str]
    request: str
    project_key: str = ""
    provider: str = ""
    corrected: bool = False
    topic: str = ""

    @property
    def instant(self) -> datetime:
        return instant_of(self.id, self.time)


@healing
def run_facts(index: Index, skill: str | None = None) -> list[RunFacts]:
    """The runs of every skill, or of the one named, oldest first. Retracted runs are left out."""
    return known_runs(index, _refresh_runs(index, skill))


def known_runs(index: Index, only: list[int] | None = None, origin: str | None = None) -> list[RunFacts]:
    """As last refreshed, oldest first: those of every skill or `only` of these, and of any origin or of one."""
    skills = "" if only is None else f"AND skill IN {listed(only)}"
    query = f"""SELECT skills.id, run_facts.id, time, outcome, project, origin, injected, request,
        project_key, provider, corrected, topic
        FROM run_facts JOIN skills ON number = skill WHERE origin = coalesce(?, origin) {skills} ORDER BY 2"""
    stored = map(RunFacts._make, index.db.execute(query, (origin,)))
    return [run._replace(injected=json.loads(str(run.injected)), corrected=bool(run.corrected)) for run in stored]


def _refresh_runs(index: Index, skill: str | None) -> list[int] | None:
    only = [index.resolve(skill).number] if skill else None
    index.refresh(*(() if skill else ("tree",)), "runs", only=only)
    return only


def _pending(index: Index, skill: int, for_model: bool) -> list[str]:
    (rows,) = index.db.execute("SELECT rows FROM wikis WHERE skill = ?", (skill,)).fetchone()
    shared = marshal.loads(rows)
    # A captured run has its row in its own folder, and most are done with.
    query = """SELECT id, follow_ups, content FROM runs WHERE skill = ? AND fault = ''
        AND (compiled IS NULL OR compiled < follow_ups OR (? AND offline)) ORDER BY id"""
    return [
        run
        for run, follow_ups, content in index.db.execute(query, (skill, for_model))
        if (row := shared.get(run)) != (follow_ups, False, content)
        and needs_compiling(row and Row(*row), follow_ups, for_model, content)
    ]
