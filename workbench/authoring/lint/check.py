"""Every rule over a library. Each file is read once, and no rule compares all pairs of skills."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.agents.listing import listed_as
from workbench.authoring.file_list import read_file_list
from workbench.authoring.instructions import MarkdownFile, is_editable
from workbench.authoring.lint.choosing import Advertised, budget_findings, collisions, name_findings
from workbench.authoring.lint.declared import MetaPages
from workbench.authoring.lint.findings import SEVERITIES, Finding, finding
from workbench.authoring.lint.lessons import LastSeen, promotion_findings, sightings, stale_findings, wiki_findings
from workbench.authoring.lint.links import Links, file_list_findings
from workbench.authoring.lint.specification import field_findings, parser_findings
from workbench.base.files import FileFault, read_exact, read_text
from workbench.base.text import count, fold
from workbench.index import Index, healing
from workbench.index.listing import pending_runs
from workbench.index.memos import memo
from workbench.index.skills import SkillFacts, skill_facts
from workbench.skills.locate import Place, page_in
from workbench.skills.parse import skill_file
from workbench.store.runs import RunId
from workbench.store.wiki.page import read_page, read_wiki

if TYPE_CHECKING:
    from workbench.index.fresh import Aspect

_UNREADABLE: "dict[Aspect, str]" = {"meta": "unreadable-meta", "runs": "unreadable-run"}


@healing
def check(index: Index, skills: list[str], budget: int | None) -> tuple[list[Finding], int]:
    """The findings for the skills named, or with none for all, the gravest first; and how many skills that is."""
    places = index.all_places()
    named = list(dict.fromkeys(index.page(skill) for skill in skills))
    wanted = [place for place in named if not place.scope] if named else places
    pending = pending_runs(index, None, for_model=False)
    index.refresh("text", "meta")
    facts = skill_facts(index)
    links = Links(places, [fold(skill.name) for skill in facts.values()])

    ids, found, heads = {place.id for place in wanted}, [], []
    with index.counting("Checking", len(places)) as tell:
        for place in places:
            path = skill_file(place.path)
            page = _open(path, index) if place.id in ids else None
            heads.append(_head(place, path, page, facts[place.number]))
            if place.id in ids:
                own = [*_indexed(index, place, page), *_in_files(index, place, path, page, links)]
                found += [one._replace(fixable=False) if one.fixable and not is_editable(place) else one for one in own]
                found += _dependencies(index, place, path, page, facts[place.number])
                found += _pending(place, pending.get(place.id, []))
            tell(len(heads))
    found += [one for one in (*name_findings(index, heads), *collisions(heads)) if one.skill in ids]
    for private in (place for place in named or index.private_pages() if place.scope):
        found += _in_wiki(index, private, private.wiki, None, links)
    found += MetaPages(index, places, wanted).findings()
    found += [] if budget is None else budget_findings(heads, budget)
    found.sort(key=lambda one: (SEVERITIES.index(one.severity), one.rule, one.path, one.line, one.message))
    return found, len(wanted)


def _dependencies(
    index: Index, place: Place, path: Path, page: MarkdownFile | None, facts: SkillFacts
) -> Iterator[Finding]:
    line = page.header.lines.get("requires", 0) if page else 0
    for name in facts.missing_skills(index):
        yield finding("missing-skill", place.id, path, line, f"it requires the skill {name!r}, which no library has")


def _open(path: Path, index: Index) -> MarkdownFile | None:
    """The index has the reason why a file cannot be read."""
    with suppress(FileNotFoundError, FileFault):
        return MarkdownFile(read_exact(path, index.settings.max_skill_bytes))
    return None


def _head(place: Place, path: Path, page: MarkdownFile | None, facts: SkillFacts) -> Advertised:
    listed = (place.path.name, facts.description)
    if page and ("when_to_use" in page.header.data or not page.header.found or facts.name != place.path.name):
        listed = listed_as(place.path.name, page.text)
    return Advertised(place, str(path), facts.name, *listed, facts.model_invocable, page.header.lines if page else {})


def _indexed(index: Index, place: Place, page: MarkdownFile | None) -> Iterator[Finding]:
    yield from parser_findings(place, index.problems("text", only=[place.number]), page)
    for aspect, rule in _UNREADABLE.items():
        for path, line, severity, message in index.problems(aspect, only=[place.number]):
            yield finding(
                "meta-field" if (aspect, severity) == ("meta", "warning") else rule, place.id, path, line, message
            )


def _in_files(index: Index, place: Place, path: Path, page: MarkdownFile | None, links: Links) -> Iterator[Finding]:
    if page:
        files = read_file_list(page, place)
        yield from field_findings(place, path, page)
        yield from file_list_findings(place, path, files)
        yield from links.dead(place, path, page.text, skip={*range(page.header.body_line), *files.lines})
    with suppress(FileNotFoundError, FileFault):
        meta = place.meta
        yield from links.dead(place, meta, read_text(meta))
    if any(os.path.lexists(page_in(source, "wiki.md")) for source in place.sources):
        yield from _in_wiki(index, place, path, page, links)


def _in_wiki(index: Index, place: Place, path: Path, page: MarkdownFile | None, links: Links) -> Iterator[Finding]:
    """Read here and not through the index, which would first make every lesson searchable."""

    def examine() -> tuple[list[tuple[Any, ...]], list[LastSeen], bool]:
        """What depends only on these files, and not on the day."""
        wiki = read_wiki(place)
        problems = wiki.diagnostics(place.wiki)
        found = [finding("unreadable-wiki", place.id, one.path, one.line, one.message) for one in problems]
        found += wiki_findings(place, wiki)
        found += promotion_findings(place, path, page, wiki) if page else ()
        return list(map(tuple, found)), sightings(wiki), "[[" in wiki.prose or "](" in wiki.prose

    try:
        texts = [
            read_page(page_in(folder, "wiki.md"), place.root) for folder in dict.fromkeys((place.store, place.folder))
        ]
        made_from = "\0".join([place.id, str(path), page.text if page else "", *texts])
        rows, seen, has_links = memo(index, place.number, "lint", made_from, examine)
        yield from map(Finding._make, rows)
        yield from stale_findings(place, seen)
        if has_links and not place.scope:  # Where they lead depends on other files.
            yield from links.dead(place, place.wiki, read_wiki(place).prose)
    except FileFault as error:
        yield finding("unreadable-wiki", place.id, error.path, 0, error.fault)


def _pending(place: Place, runs: list[str]) -> list[Finding]:
    if not runs:
        return []
    message = f"{count(len(runs), 'run')} not compiled, from {RunId(runs[0]).day} on; run `wb compile-wiki {place.id}`"
    return [finding("pending-runs", place.id, place.raw, 0, message)]
