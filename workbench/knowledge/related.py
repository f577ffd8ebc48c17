"""A skill's neighbours, straight from the index: declared ones by score, then linked, observed and similar ones."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.text import fold
from workbench.knowledge.index import Index, healing
from workbench.knowledge.ranking import skills
from workbench.skills.locate import Place

Basis = Literal["declared", "linked", "observed", "similar"]
BASES: tuple[Basis, ...] = ("declared", "linked", "observed", "similar")
MAX_SIMILAR = 10

# The score: each term in one skill's field that is also in the other skill's field adds the weight.
MEETINGS = (
    ("data_consumes", "data_produces", 4),
    ("data_produces", "data_consumes", 4),
    ("product_scope", "product_scope", 3),
    ("topics", "topics", 2),
)


class Neighbour(NamedTuple):
    """A related skill. `upstream` means that data flows from it, and `downstream` to it. `wiki` may be None."""

    skill: str
    score: int
    basis: Basis
    reasons: list[str]
    wiki: Path | None
    upstream: bool
    downstream: bool


class Tie(NamedTuple):
    """One reason why two skills are related. `what` is the terms, words or files that they share."""

    basis: Basis
    kind: str
    what: list[str]


class Relation(NamedTuple):
    """Everything that ties the skill numbered `number` to the one asked about, strongest basis first."""

    number: int
    score: int
    ties: list[Tie]

    @property
    def basis(self) -> Basis:
        return self.ties[0].basis

    @property
    def upstream(self) -> bool:
        return any(tie.kind in ("data_consumes", "read") for tie in self.ties)

    @property
    def downstream(self) -> bool:
        return any(tie.kind in ("data_produces", "wrote") for tie in self.ties)


_REASONS = {
    "data_consumes": "upstream: {other} produces {what}, which {this} consumes",
    "data_produces": "downstream: {this} produces {what}, which {other} consumes",
    "product_scope": "same product_scope: {what}",
    "topics": "shared topics: {what}",
    "meta out": "{this} links to it in meta.md",
    "meta in": "its meta.md links to {this}",
    "text out": "{this} mentions it in SKILL.md",
    "text in": "its SKILL.md mentions {this}",
    "read": "upstream: a run of {other} wrote {what}, which a run of {this} read",
    "wrote": "downstream: a run of {this} wrote {what}, which a run of {other} read",
    "similar": "similar text: {what}",
}


def reason(tie: Tie, this: str, other: str) -> str:
    return _REASONS[tie.kind].format(this=this, other=other, what=", ".join(tie.what)).removesuffix(": ")


@healing
def discover(index: Index, skill: str, limit: int | None) -> list[Neighbour]:
    place = index.resolve(skill)
    index.refresh("meta", "text", "runs")
    index.report_errors("meta")
    found = relations(index, place, limit)
    places = {other.number: other for other in index.places(relation.number for relation in found)}
    neighbours = []
    for relation in found:
        other = places[relation.number]
        reasons = [reason(tie, place.id, other.id) for tie in relation.ties]
        wiki = next((path for path in (other.wiki, other.path / "wiki.md") if path.exists()), None)
        flow = (relation.upstream, relation.downstream)
        neighbours.append(Neighbour(other.id, relation.score, relation.basis, reasons, wiki, *flow))
    return neighbours


def relations(index: Index, place: Place, limit: int | None, similar: bool = True) -> list[Relation]:
    """The strongest `limit`, from the index as last refreshed. Among equal scores, rarer terms come first."""
    scores: dict[int, int] = {}
    rarity: dict[int, float] = {}
    shared = list(_shared_terms(index, place))
    for _, _, weight, others in shared:
        for other in others:
            scores[other] = scores.get(other, 0) + weight
            rarity[other] = rarity.get(other, 0) + weight / len(others)
    ranked = sorted(scores, key=lambda other: (-scores[other], -rarity[other], other))[:limit]
    ties: dict[int, list[Tie]] = {other: [] for other in ranked}
    for field, term, _, others in shared:
        for other in others & ties.keys():
            if not ties[other] or ties[other][-1].kind != field:
                ties[other].append(Tie("declared", field, []))
            ties[other][-1].what.append(term)

    def has_room() -> bool:
        return limit is None or len(ties) < limit

    for other, tie in (*_linked(index, place), *_observed(index, place)):
        if other != place.number and (other in ties or has_room()):
            ties.setdefault(other, []).append(tie)
    for other, _, words in skills.similar(index.db, place.number, MAX_SIMILAR) if similar and has_room() else []:
        if other not in ties and has_room():
            ties[other] = [Tie("similar", "similar", words)]
    return [Relation(other, scores.get(other, 0), its_ties) for other, its_ties in ties.items()]


def _shared_terms(index: Index, place: Place) -> Iterator[tuple[str, str, int, set[int]]]:
    query = """SELECT mine.written, group_concat(theirs.skill) FROM terms AS mine
        JOIN terms AS theirs ON theirs.field = ? AND theirs.term = mine.term AND theirs.skill != mine.skill
        WHERE mine.skill = ? AND mine.field = ? GROUP BY mine.term"""
    for mine, theirs, weight in MEETINGS:
        for term, others in index.db.execute(query, (theirs, place.number, mine)).fetchall():
            yield mine, term, weight, set(map(int, others.split(",")))


def link_target(index: Index, source: Place, target: str, base: str) -> int | None:
    """The skill that a link or mention means. Of several with its name, the nearest to `source`, if there is one."""
    rows = index.db.execute("SELECT number, key, rel, folder FROM skills WHERE base = ?", (base,)).fetchall()
    rows = [row for row in rows if target in (row[1], fold(row[2]))] or rows
    above = set(source.path.parents)
    nearness = sorted((len(above.intersection(Path(row[3]).parents)), row[0]) for row in rows)
    return nearness[-1][1] if len(rows) == 1 or (rows and nearness[-1][0] > nearness[-2][0]) else None


def _linked(index: Index, place: Place) -> Iterator[tuple[int, Tie]]:
    query = """SELECT skill, aspect, target, base FROM links WHERE skill = ?1 AND base IN (SELECT base FROM skills)
        UNION SELECT * FROM (SELECT skill, aspect, target, base FROM links WHERE base = ?2 ORDER BY aspect LIMIT 200)"""
    rows = index.db.execute(query, (place.number, fold(os.path.basename(place.folder)))).fetchall()
    sources = {source.number: source for source in index.places({row[0] for row in rows})}
    found: dict[tuple[int, str], None] = {}
    for skill, aspect, target, base in sorted(rows, key=lambda row: (row[1], row[0] != place.number)):
        meant = link_target(index, sources[skill], target, base)
        if meant and skill == place.number:
            found[meant, f"{aspect} out"] = None
        elif meant == place.number:
            found[skill, f"{aspect} in"] = None
    return ((other, Tie("linked", kind, [])) for other, kind in found)


def _observed(index: Index, place: Place) -> Iterator[tuple[int, Tie]]:
    query = """SELECT DISTINCT theirs.skill, mine.wrote, mine.path
        FROM (SELECT DISTINCT path, wrote FROM run_files WHERE skill = ?1) AS mine
        JOIN run_files AS theirs ON theirs.path = mine.path AND theirs.wrote != mine.wrote AND theirs.skill != ?1"""
    files: dict[tuple[int, int], list[str]] = {}
    for other, wrote, path in index.db.execute(query, (place.number,)):
        files.setdefault((other, wrote), []).append(os.path.basename(path))
    for (other, wrote), names in sorted(files.items(), key=lambda item: -len(item[1])):
        yield other, Tie("observed", "wrote" if wrote else "read", sorted(set(names))[:3])
