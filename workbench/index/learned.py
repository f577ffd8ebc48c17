"""Every lesson that applies here, served or held, with when it was learned and what has become of it."""

import json
from typing import NamedTuple

from workbench.base.text import shown
from workbench.index import Index, healing
from workbench.index.database import listed
from workbench.index.served import NO_RECORD, Record, is_unconfirmed, records, servable
from workbench.store.ledgers import SAID
from workbench.store.refs import first_id, ref_to

IGNORED_OFTEN = 2


class Learned(NamedTuple):
    """One lesson in a list. `learned` is the day, empty for a note written by hand, and `source` is its basis.

    The source is `person` in place of `user` where the words were not said on this machine.
    A `held` lesson waits for review. `doubt` is `contradicted`, `ignored`, `unconfirmed` or empty.
    With a `scope` it is on that private page, and `skill` is the skill that it is about, if any.
    `time` is the local time on the day that it was learned, as HHMMSS, if that is known.
    """

    id: str
    skill: str
    text: str
    scope: str
    reach: str
    learned: str
    source: str
    runs: int
    followed: int
    ignored: int
    wrong: int
    doubt: str
    held: bool
    promoted: bool
    ref: str
    time: str


class _Stored(NamedTuple):
    learned: str
    at: str
    id: str
    skill: str
    heading: str
    text: str
    scope: str
    project: str
    reach: str
    source: str
    runs: int
    promoted: int
    held: int
    has_rival: int


class Wanted(NamedTuple):
    """`since` is a day and `skill` an id. The `scope` of a lesson on no private page is `skill`."""

    since: str = ""
    skill: str | None = None
    scope: str | None = None
    doubtful: bool = False
    held: bool = False
    limit: int | None = None


EVERYTHING = Wanted()


@healing
def learned(index: Index, wanted: Wanted = EVERYTHING) -> list[Learned]:
    """Newest first."""
    index.refresh("tree")
    index.refresh("wiki", "runs")
    index.report_errors("wiki")
    return learned_on(index, None, wanted)


def learned_on(index: Index, pages: list[int] | None, wanted: Wanted = EVERYTHING) -> list[Learned]:
    """As last refreshed, on every page or on those numbered."""
    condition, values = servable(index)
    condition += "" if pages is None else f" AND skill IN {listed(pages)}"
    if wanted.doubtful:
        condition += """ AND (has_rival OR basis = 'agent'
            OR l.id IN (SELECT lesson FROM verdicts WHERE kind != 'followed'))"""
    is_cut = wanted.limit is not None and not wanted.doubtful
    newest = f"ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT {wanted.limit}" if is_cut else ""
    rows: list[_Stored] = []
    for table in ("held",) if wanted.held else ("held", "lessons"):
        query = f"""SELECT learned, at, l.id, coalesce(skills.id, about), heading, text, coalesce(scope, ''), project,
            reach, CASE WHEN note THEN 'note' ELSE basis END, seen, promoted, {table == "held"},
            {"overtaken" if table == "held" else "contested"} AS has_rival
            FROM {table} l LEFT JOIN skills ON skills.number = skill LEFT JOIN pages ON pages.number = skill
            WHERE learned >= ?1 AND (?2 IS NULL OR ?2 = coalesce(skills.id, about))
            AND (?3 IS NULL OR ?3 = coalesce(scope, CASE project WHEN '' THEN 'skill' ELSE 'project' END))
            AND {condition} {newest}"""
        rows += map(_Stored._make, index.db.execute(query, (wanted.since, wanted.skill, wanted.scope, *values)))
    known = records(index, [row.id for row in rows])
    said = SAID.read(index.settings)
    found = [_listed(row, known.get(row.id, NO_RECORD), said) for row in sorted(rows, reverse=True)]
    return [lesson for lesson in found if lesson.doubt or not wanted.doubtful][: wanted.limit]


def _listed(row: _Stored, record: Record, said: set[str]) -> Learned:
    may_be_anothers = row.source == "user" and not row.scope and first_id(row.id) not in said
    return Learned(
        id=row.id,
        skill=row.skill,
        text=shown(row.heading, row.text),
        scope=row.scope or ("project" if row.project else ""),
        reach=row.reach,
        learned=row.learned.partition("T")[0],
        source="person" if may_be_anothers else row.source,
        runs=row.runs,
        followed=record.followed,
        ignored=record.ignored,
        wrong=record.wrong,
        doubt="contradicted" if row.has_rival else doubt_about(row.source, row.runs, row.at, record),
        held=bool(row.held),
        promoted=bool(row.promoted),
        ref=ref_to(row.id, row.skill, row.scope),
        time=row.learned.partition("T")[2],
    )


def runs_against(index: Index, lesson: str) -> dict[str, str]:
    """The latest few runs that found the lesson with this id wrong, as `RUN|skill`, with what each was asked."""
    query = """SELECT run || '|' || skills.id, request FROM verdicts v JOIN skills ON number = v.skill
        JOIN run_facts f ON f.skill = v.skill AND f.id = run WHERE lesson = ? AND kind = 'wrong'
        ORDER BY at DESC LIMIT 5"""
    return dict(index.db.execute(query, (lesson,)))


def pages_holding(index: Index, lesson: str) -> list[int]:
    """The numbers of the pages on which a lesson with this id is served or held."""
    query = "SELECT skill FROM lessons WHERE id = ?1 UNION SELECT skill FROM held WHERE id = ?1"
    return index.column(query, lesson.encode("utf-8", "replace").decode())


def runs_following(index: Index, ids: list[str]) -> dict[str, set[str]]:
    """By lesson, the runs that followed it and that the user did not correct."""
    query = """SELECT lesson, run FROM verdicts JOIN run_counts USING (skill, run)
        WHERE kind = 'followed' AND NOT corrected AND lesson IN (SELECT value FROM json_each(?))"""
    found: dict[str, set[str]] = {}
    for lesson, run in index.db.execute(query, (json.dumps(ids),)):
        found.setdefault(lesson, set()).add(run)
    return found


def doubt_about(basis: str, runs: int, at: str, record: Record) -> str:
    """`at` is when it was last borne out, by a run or by the user. That settles any doubt from before."""
    if record.is_wrong_since(at):
        return "contradicted"
    if record.ignored >= max(IGNORED_OFTEN, record.followed + 1) and record.ignored_at >= at:
        return "ignored"
    return "unconfirmed" if is_unconfirmed(basis, runs) else ""
