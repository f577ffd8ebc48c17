"""A skill's neighbours, straight from the index: declared ones by score, then linked, observed and similar ones."""

from __future__ import annotations

import os
from collections.abc import Iterator

from workbench.base.text import fold
from workbench.base.tuples import NamedTuple
from workbench.index import Index, healing
from workbench.index.skills import has_more_than, known_stale
from workbench.index.ties import (
    Link,
    alike,
    file_name,
    files_passed_on,
    has_touched_files,
    in_id_order,
    links_around,
    skills_called,
    term_sharers,
    users_of,
)
from workbench.skills.locate import Place, page_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Literal

    Basis = Literal["declared", "linked", "observed", "similar"]

BASES: tuple[Basis, ...] = ("declared", "linked", "observed", "similar")
MAX_SIMILAR = 10
MAX_INCOMING = 200
# A hook has time to look at the meta.md of this many skills.
CHECKED_IN_A_HURRY = 2000

# A file shows a flow of data only if few skills touch it, and it is not one that any job may read or edit.
MAX_WRITERS = 2
MAX_USERS = 6
_HOUSEKEEPING = """readme.md changelog.md todo.md claude.md claude.local.md agents.md gemini.md memory.md skill.md
wiki.md meta.md settings.json settings.local.json .gitignore .env makefile package.json package-lock.json
pyproject.toml requirements.txt cargo.toml go.mod""".split()

# The score: each term in one skill's field that is also in the other skill's field adds the weight.
MEETINGS = (
    ("data_consumes", "data_produces", 4),
    ("data_produces", "data_consumes", 4),
    ("product_scope", "product_scope", 3),
    ("topics", "topics", 2),
)
# The kinds of tie by which data comes from the other skill, and goes to it.
UPSTREAM = ("data_consumes", "read")
DOWNSTREAM = ("data_produces", "wrote")


class Neighbour(NamedTuple):
    """A related skill. `upstream` means that data flows from it, and `downstream` to it. `wiki` may be None."""

    skill: str
    score: int
    basis: Basis
    reasons: list[str]
    wiki: Path | None
    upstream: bool
    downstream: bool


class Related(list[Neighbour]):
    """A skill's neighbours, strongest first. Like the JSON, it also has `skill` and `related`."""

    def __init__(self, skill: str, neighbours: list[Neighbour]) -> None:
        super().__init__(neighbours)
        self.skill, self.related = skill, neighbours

    def _asdict(self) -> dict[str, object]:
        return {"skill": self.skill, "related": self.related}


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
        return any(tie.kind in UPSTREAM for tie in self.ties)

    @property
    def downstream(self) -> bool:
        return any(tie.kind in DOWNSTREAM for tie in self.ties)


REASONS = {
    "data_consumes": "upstream: {other} produces {what}, which {this} consumes",
    "data_produces": "downstream: {this} produces {what}, which {other} consumes",
    "product_scope": "same product_scope: {what}",
    "topics": "shared topics: {what}",
    "meta out": "{this} links to {other} in meta.md",
    "meta in": "{other} links to {this} in meta.md",
    "text out": "{this} mentions {other} in SKILL.md",
    "text in": "{other} mentions {this} in SKILL.md",
    "read": "upstream: a run of {other} wrote {what}, which a run of {this} read",
    "wrote": "downstream: a run of {this} wrote {what}, which a run of {other} read",
    "similar": "similar text: {what}",
}


def reason(tie: Tie, this: str, other: str, wording: dict[str, str] = REASONS) -> str:
    return wording[tie.kind].format(this=this, other=other, what=", ".join(tie.what)).rstrip(":： ")


@healing
def discover(index: Index, skill: str, limit: int | None) -> Related:
    place = index.resolve(skill)
    index.refresh("tree")
    found = fresh_relations(index, place, limit)
    index.report_errors("meta")
    places = {other.number: other for other in index.places(relation.number for relation in found)}
    neighbours = []
    for relation in found:
        other = places[relation.number]
        reasons = [reason(tie, place.id, other.id) for tie in relation.ties]
        wiki = next((path for path in (other.wiki, page_in(other.folder, "wiki.md")) if path.exists()), None)
        flow = (relation.upstream, relation.downstream)
        neighbours.append(Neighbour(other.id, relation.score, relation.basis, reasons, wiki, *flow))
    return Related(place.id, neighbours)


def fresh_relations(index: Index, place: Place, limit: int | None, similar: bool = True) -> list[Relation]:
    """`relations`, refreshed. A hook has no time to check any runs, or other skills' SKILL.md."""
    index.refresh("meta", "text", only=[place.number])
    if index.hurried and has_more_than(index, CHECKED_IN_A_HURRY):
        # Only new skills and known neighbours, so that a tie which has been cut is never used.
        index.refresh("meta", only=known_stale(index, "meta"))
        known = relations(index, place, limit, similar)
        if not index.refresh("meta", only=[one.number for one in known]):
            return known
    else:
        index.refresh("meta")
    if not index.hurried:
        index.refresh("text")
        index.refresh("runs", only=[place.number])
        if has_touched_files(index, place.number):  # Only then do other skills' runs matter.
            index.refresh("runs")
    return relations(index, place, limit, similar)


def relations(index: Index, place: Place, limit: int | None, similar: bool = True) -> list[Relation]:
    """The strongest `limit`, from the index as last refreshed. Among equal scores, rarer terms come first."""
    scores: dict[int, int] = {}
    rarity: dict[int, float] = {}
    shared = list(_shared_terms(index, place))
    for _, _, weight, others in shared:
        for other in others:
            scores[other] = scores.get(other, 0) + weight
            rarity[other] = rarity.get(other, 0) + weight / len(others)
    ranked = sorted(in_id_order(index, scores), key=lambda other: (-scores[other], -rarity[other]))[:limit]
    ties: dict[int, list[Tie]] = {other: [] for other in ranked}
    for field, term, _, others in shared:
        for other in others & ties.keys():
            if not ties[other] or ties[other][-1].kind != field:
                ties[other].append(Tie("declared", field, []))
            ties[other][-1].what.append(term)

    for other, tie in (*_linked(index, place, limit), *observed(index, place.number)):
        has_room = limit is None or len(ties) < limit
        if other != place.number and (other in ties or has_room):
            ties.setdefault(other, []).append(tie)
    found = [Relation(other, scores.get(other, 0), its_ties) for other, its_ties in ties.items()]
    return with_similar(index, place, found, limit) if similar else found


def with_similar(index: Index, place: Place, related: list[Relation], limit: int | None) -> list[Relation]:
    """These, and then the skills that only read alike, as far as `limit` leaves room."""
    if limit is not None and len(related) >= limit:
        return related
    known = {one.number for one in related}
    others = ((other, words) for other, words in alike(index, place.number, MAX_SIMILAR) if other not in known)
    return [*related, *(Relation(other, 0, [Tie("similar", "similar", words)]) for other, words in others)][:limit]


def _shared_terms(index: Index, place: Place) -> Iterator[tuple[str, str, int, set[int]]]:
    for mine, theirs, weight in MEETINGS:
        for term, others in term_sharers(index, place.number, mine, theirs).items():
            yield mine, term, weight, others


def _meant(named: list[Place], source: Place, target: str) -> int | None:
    if (":" in target or "/" in target) and (exact := [place for place in named if fold(place.id) == target]):
        named = exact
    elif ":" in target:
        named = [place for place in named if _has_prefix(place, source, target.partition(":")[0])]
    elif "/" in target:
        named = [place for place in named if fold(place.folder.replace(os.sep, "/")).endswith(f"/{target}")] or named
    if len(named) < 2:
        return named[0].number if named else None
    nearness = sorted(((_nearness(place, source), fold(place.id) == target), place.number) for place in named)
    return nearness[-1][1] if nearness[-1][0] > nearness[-2][0] else None


def _has_prefix(place: Place, source: Place, prefix: str) -> bool:
    """Whether `prefix:name` can mean `place`: by a folder above it, or as the short name of the pack of both."""
    packed = place.plugin or place.category.rpartition("/")[2] == "skills"
    is_beside = os.path.dirname(place.folder) == os.path.dirname(source.folder)
    return prefix in fold(place.category).split("/") or bool(packed and is_beside)


def _nearness(place: Place, source: Place) -> int:
    """Folders in common count only within one library. Above it, they say nothing of which skill is meant."""
    if place.root != source.root:
        return 0
    return len(os.path.commonpath([place.folder, source.folder]))


def resolved(index: Index, links: list[Link]) -> list[tuple[int, int, str]]:
    """Each link's source, target and aspect, less the links that mean no one other skill."""
    named = {base: skills_called(index, base) for base in {link.base for link in links}}
    sources = {source.number: source for source in index.places({link.skill for link in links})}
    found = ((link.skill, _meant(named[link.base], sources[link.skill], link.target), link.aspect) for link in links)
    return list(dict.fromkeys((skill, meant, aspect) for skill, meant, aspect in found if meant and meant != skill))


def _linked(index: Index, place: Place, limit: int | None) -> list[tuple[int, Tie]]:
    """Links in meta.md before mentions, and the skill's own before those to it."""
    links = links_around(index, place, None if limit is None else limit + MAX_INCOMING)
    return [
        (target, Tie("linked", f"{aspect} out", []))
        if source == place.number
        else (source, Tie("linked", f"{aspect} in", []))
        for source, target, aspect in sorted(resolved(index, links), key=lambda link: link[2])
        if place.number in (source, target)
    ]


def observed(index: Index, skill: int) -> Iterator[tuple[int, Tie]]:
    """The skills whose runs read what this one's wrote, or wrote what they read. Most files first."""
    files: dict[tuple[int, bool], set[str]] = {}
    for wrote in (False, True):
        for path in files_passed_on(index, skill, wrote):
            name = file_name(path)
            for other in [] if name.lower() in _HOUSEKEEPING else _counterparts(index, path, wrote):
                files.setdefault((other, wrote), set()).add(name)
    others = in_id_order(index, {other for other, _ in files} - {skill})
    pairs = [(other, wrote) for other in others for wrote in (False, True)]
    for other, wrote in sorted(filter(files.__contains__, pairs), key=lambda pair: -len(files[pair])):
        yield other, Tie("observed", "wrote" if wrote else "read", sorted(files[other, wrote])[:3])


def _counterparts(index: Index, path: str, wrote: bool) -> list[int]:
    """The readers of a file for its writer, or the writers for its reader. None for a file that many use."""
    readers, writers = (users_of(index, path, writing, MAX_USERS + 1) for writing in (False, True))
    if len({*readers, *writers}) > MAX_USERS or len(writers) > MAX_WRITERS:
        return []
    return readers if wrote else writers
