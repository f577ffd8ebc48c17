"""A skill's neighbours, straight from the index: declared ones by score, then linked, observed and similar ones."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.text import fold
from workbench.index import Index, healing
from workbench.ranking import skills
from workbench.skills.locate import Place, page_in

Basis = Literal["declared", "linked", "observed", "similar"]
BASES: tuple[Basis, ...] = ("declared", "linked", "observed", "similar")
MAX_SIMILAR = 10
MAX_INCOMING = 200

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
    index.refresh("tree", "meta", "text")
    refresh_observed(index, place)
    index.report_errors("meta")
    found = relations(index, place, limit)
    places = {other.number: other for other in index.places(relation.number for relation in found)}
    neighbours = []
    for relation in found:
        other = places[relation.number]
        reasons = [reason(tie, place.id, other.id) for tie in relation.ties]
        wiki = next((path for path in (other.wiki, page_in(other.folder, "wiki.md")) if path.exists()), None)
        flow = (relation.upstream, relation.downstream)
        neighbours.append(Neighbour(other.id, relation.score, relation.basis, reasons, wiki, *flow))
    return Related(place.id, neighbours)


def refresh_observed(index: Index, place: Place) -> None:
    """Other skills' runs matter only to a skill whose own have read or written a file."""
    index.refresh("runs", only=[place.number])
    if index.db.execute("SELECT 1 FROM run_files WHERE skill = ?", (place.number,)).fetchone():
        index.refresh("runs")


def relations(index: Index, place: Place, limit: int | None, similar: bool = True) -> list[Relation]:
    """The strongest `limit`, from the index as last refreshed. Among equal scores, rarer terms come first."""
    scores: dict[int, int] = {}
    rarity: dict[int, float] = {}
    shared = list(_shared_terms(index, place))
    for _, _, weight, others in shared:
        for other in others:
            scores[other] = scores.get(other, 0) + weight
            rarity[other] = rarity.get(other, 0) + weight / len(others)
    ranked = sorted(_by_id(index, scores), key=lambda other: (-scores[other], -rarity[other]))[:limit]
    ties: dict[int, list[Tie]] = {other: [] for other in ranked}
    for field, term, _, others in shared:
        for other in others & ties.keys():
            if not ties[other] or ties[other][-1].kind != field:
                ties[other].append(Tie("declared", field, []))
            ties[other][-1].what.append(term)

    def has_room() -> bool:
        return limit is None or len(ties) < limit

    for other, tie in (*_linked(index, place, limit), *observed(index, place.number)):
        if other != place.number and (other in ties or has_room()):
            ties.setdefault(other, []).append(tie)
    for other, _, words in skills.similar(index.db, place.number, MAX_SIMILAR) if similar and has_room() else []:
        if other not in ties and has_room():
            ties[other] = [Tie("similar", "similar", words)]
    return [Relation(other, scores.get(other, 0), its_ties) for other, its_ties in ties.items()]


def _by_id(index: Index, numbers: Iterable[int]) -> list[int]:
    """Numbers differ from one index to the next, so they must not decide an order."""
    query = f"SELECT number FROM skills WHERE number IN ({','.join(map(str, numbers))}) ORDER BY key, id"
    return [number for (number,) in index.db.execute(query)]


def _shared_terms(index: Index, place: Place) -> Iterator[tuple[str, str, int, set[int]]]:
    query = """SELECT mine.written, group_concat(theirs.skill) FROM terms AS mine
        JOIN terms AS theirs ON theirs.field = ? AND theirs.term = mine.term AND theirs.skill != mine.skill
        WHERE mine.skill = ? AND mine.field = ? GROUP BY mine.term"""
    for mine, theirs, weight in MEETINGS:
        for term, others in index.db.execute(query, (theirs, place.number, mine)).fetchall():
            yield mine, term, weight, set(map(int, others.split(",")))


def _named(index: Index, base: str) -> list[Place]:
    """The skills in a folder of this name, or else those that declare it as their name."""
    rows = index.db.execute("SELECT number FROM skills WHERE base = ?", (base,)).fetchall()
    rows = rows or index.db.execute("SELECT skill FROM heads WHERE alias = ?", (base,)).fetchall()
    return index.places(number for (number,) in rows) if rows else []


def _meant(named: list[Place], source: Place, target: str) -> int | None:
    if (":" in target or "/" in target) and (exact := [place for place in named if fold(place.id) == target]):
        named = exact
    elif ":" in target:
        named = [place for place in named if _has_prefix(place, source, target.partition(":")[0])]
    elif "/" in target:
        named = [place for place in named if fold(place.path.as_posix()).endswith(f"/{target}")] or named
    if len(named) < 2:
        return named[0].number if named else None
    nearness = sorted(((_nearness(place, source), fold(place.id) == target), place.number) for place in named)
    return nearness[-1][1] if nearness[-1][0] > nearness[-2][0] else None


def _has_prefix(place: Place, source: Place, prefix: str) -> bool:
    """Whether `prefix:name` can mean `place`: by a folder above it, or as the short name of the pack of both."""
    packed = place.plugin or place.category.rpartition("/")[2] == "skills"
    return prefix in fold(place.category).split("/") or bool(packed and place.path.parent == source.path.parent)


def _nearness(place: Place, source: Place) -> int:
    """Folders in common count only within one library. Above it, they say nothing of which skill is meant."""
    if place.root != source.root:
        return 0
    return len({place.path, *place.path.parents} & {source.path, *source.path.parents})


def links(index: Index, rows: list[tuple[int, str, str, str]]) -> list[tuple[int, int, str]]:
    """Rows of the `links` table as source, target and aspect, less those that mean no one other skill."""
    named = {base: _named(index, base) for base in {row[3] for row in rows}}
    sources = {source.number: source for source in index.places({row[0] for row in rows if named[row[3]]})}
    found = (
        (skill, _meant(named[base], sources[skill], target), aspect)
        for skill, aspect, target, base in rows
        if named[base]
    )
    return list(dict.fromkeys((skill, meant, aspect) for skill, meant, aspect in found if meant and meant != skill))


def _linked(index: Index, place: Place, limit: int | None) -> list[tuple[int, Tie]]:
    """Links in meta.md before mentions, and the skill's own before those to it."""
    own = """SELECT * FROM links WHERE skill = ? AND (EXISTS (SELECT 1 FROM skills WHERE base = links.base)
        OR EXISTS (SELECT 1 FROM heads WHERE alias = links.base)) ORDER BY aspect, target"""
    incoming = """SELECT links.* FROM links JOIN skills ON number = skill
        WHERE links.base IN (?, (SELECT alias FROM heads WHERE skill = ?)) ORDER BY aspect, key LIMIT ?"""
    asked = (fold(place.path.name), place.number, -1 if limit is None else limit + MAX_INCOMING)
    rows = [*index.db.execute(own, (place.number,)), *index.db.execute(incoming, asked)]
    return [
        (target, Tie("linked", f"{aspect} out", []))
        if source == place.number
        else (source, Tie("linked", f"{aspect} in", []))
        for source, target, aspect in sorted(links(index, rows), key=lambda link: link[2])
        if place.number in (source, target)
    ]


def observed(index: Index, skill: int) -> Iterator[tuple[int, Tie]]:
    """The skills whose runs read what this one's wrote, or wrote what they read. Most files first."""
    query = """SELECT path, wrote FROM (SELECT DISTINCT path, wrote FROM run_files WHERE skill = ?1) AS own
        WHERE EXISTS (SELECT 1 FROM run_files WHERE path = own.path AND wrote = 1 - own.wrote AND skill != ?1)"""
    files: dict[tuple[int, int], set[str]] = {}
    for path, wrote in index.db.execute(query, (skill,)).fetchall():
        name = path.replace("\\", "/").rpartition("/")[2]
        for other in [] if name.lower() in _HOUSEKEEPING else _counterparts(index, path, wrote):
            files.setdefault((other, wrote), set()).add(name)
    pairs = [(other, wrote) for other in _by_id(index, {pair[0] for pair in files} - {skill}) for wrote in (0, 1)]
    for other, wrote in sorted(filter(files.__contains__, pairs), key=lambda pair: -len(files[pair])):
        yield other, Tie("observed", "wrote" if wrote else "read", sorted(files[other, wrote])[:3])


def _counterparts(index: Index, path: str, wrote: int) -> list[int]:
    """The readers of a file for its writer, or the writers for its reader. None for a file that many use."""
    query = "SELECT DISTINCT skill, wrote FROM run_files WHERE path = ? LIMIT ?"
    uses = index.db.execute(query, (path, 2 * MAX_USERS + 1)).fetchall()
    if len({skill for skill, _ in uses}) > MAX_USERS or sum(wrote for _, wrote in uses) > MAX_WRITERS:
        return []
    return [skill for skill, theirs in uses if theirs != wrote]
