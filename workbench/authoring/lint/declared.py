"""What the meta.md files say, taken together: terms that link too much, too little, or not quite."""

from collections import defaultdict
from collections.abc import Iterator

from workbench.authoring.lint.findings import Finding, finding
from workbench.authoring.terms import hub_size, kind_of, near_pairs
from workbench.base.files import read_text
from workbench.base.text import fold, some
from workbench.graph.related import MEETINGS, relations
from workbench.index import Index
from workbench.index.ties import DeclaredTerm, declared_terms
from workbench.ranking.everyday import is_generic
from workbench.skills.locate import Place
from workbench.skills.meta import read_meta

_COUNTERPART = {mine: theirs for mine, theirs, _ in MEETINGS}


class MetaPages:
    """Findings are made for the skills in `wanted` only, but judged against every skill."""

    def __init__(self, index: Index, places: list[Place], wanted: list[Place]) -> None:
        self.index, self.places = index, {place.number: place for place in places}
        self.wanted = {place.number for place in wanted}
        self.all = declared_terms(index)
        self.by_kind: dict[str, dict[str, list[DeclaredTerm]]] = defaultdict(lambda: defaultdict(list))
        self.by_field: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._pages: dict[int, tuple[dict[str, int], list[str]]] = {}
        for one in self.all:
            self.by_kind[kind_of(one.field)][one.term].append(one)
            self.by_field[one.field, one.term].append(one.skill)

    def findings(self) -> Iterator[Finding]:
        for check in (self._too_broad, self._near, self._never_produced, self._orphans):
            yield from check()

    def _too_broad(self) -> Iterator[Finding]:
        most = hub_size(len(self.places))
        for terms in self.by_kind.values():
            for term, uses in terms.items():
                own = [one for one in uses if one.skill in self.wanted]
                if own and is_generic(term):
                    advice = "could be said of any skill, so it links unrelated ones; say which, or of what"
                    yield from (self._at("generic-term", one, advice) for one in own)
                elif own and (users := len({one.skill for one in uses})) > most:
                    yield self._at("hub-term", own[0], f"links {users:,} skills to each other; use narrower terms")

    def _near(self) -> Iterator[Finding]:
        """A data term with a word more at one end counts only where it keeps a consumer from its producer."""
        for kind, terms in self.by_kind.items():
            pairs = dict.fromkeys(near_pairs(terms, at_the_ends=False))
            if kind == "data":
                pairs |= {pair: None for pair in near_pairs(terms, at_the_ends=True) if self._would_feed(*pair)}
            for pair in pairs:
                rare, usual = sorted(pair, key=lambda term: (len(terms[term]), self._is_produced(term)))
                for mine, theirs in ((rare, usual), (usual, rare)):
                    one = next((one for one in terms[mine] if one.skill in self.wanted), None)
                    if one and (others := self._names(terms[theirs], but=one.skill)):
                        said = f"nearly matches `{terms[theirs][0].written}` of {others}"
                        yield self._at("near-term", one, f"{said}, and only equal terms link; if they are one, use one")
                        break

    def _never_produced(self) -> Iterator[Finding]:
        for one in self.all:
            if one.field == "data_consumes" and one.skill in self.wanted and not self._is_produced(one.term):
                yield self._at("never-produced", one, "is consumed, but no skill has it in `data_produces`")

    def _orphans(self) -> Iterator[Finding]:
        declaring = {one.skill for one in self.all}
        tied = {
            one.skill
            for one in self.all
            if any(other != one.skill for other in self.by_field.get((_COUNTERPART[one.field], one.term), ()))
        }
        # Where few skills declare anything, standing alone is the rule and no finding.
        suspects = self.places if 2 * len(declaring) > len(self.places) else declaring
        suspects = suspects if len(declaring) > 1 else set()  # No neighbour has a term to reuse.
        for place in (self.places[number] for number in self.wanted - tied):
            if not (has_meta := place.meta.exists()):
                message = "has no meta.md, so nothing is declared of it; `wb init` drafts one"
                yield finding("no-meta", place.id, place.folder, 0, message)
            if place.number in suspects and len(self.places) > 1 and not relations(self.index, place, 1, False):
                message = "shares no term, link or file with another skill; reuse a neighbour's terms, or link to it"
                line = min(read_meta(place.meta).lines.values(), default=0)
                yield finding("orphan", place.id, place.meta if has_meta else place.folder, line, message)

    def _is_produced(self, term: str) -> bool:
        return ("data_produces", term) in self.by_field

    def _would_feed(self, one: str, other: str) -> bool:
        return self._is_produced(one) != self._is_produced(other)

    def _names(self, uses: list[DeclaredTerm], but: int) -> str:
        return some(list(dict.fromkeys(self.places[one.skill].id for one in uses[:4] if one.skill != but))[:3])

    def _at(self, rule: str, one: DeclaredTerm, message: str) -> Finding:
        place = self.places[one.skill]
        return finding(rule, place.id, place.meta, self._line_of(one), f"`{one.written}` {message}")

    def _line_of(self, one: DeclaredTerm) -> int:
        """The field's line, or the term's own in a list of several lines."""
        if one.skill not in self._pages:
            path = self.places[one.skill].meta
            self._pages[one.skill] = (read_meta(path).lines, [fold(line) for line in read_text(path).split("\n")])
        fields, lines = self._pages[one.skill]
        first = fields.get(one.field, 1)
        last = min((line for line in fields.values() if line > first), default=len(lines) + 1)
        holding = [number for number in range(first, last) if one.term in lines[number - 1].removeprefix(one.field)]
        alone = [number for number in holding if lines[number - 1].strip("-,，'\" ") == one.term]
        return [*alone, *holding, first][0]
