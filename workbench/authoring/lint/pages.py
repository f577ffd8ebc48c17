"""The rules that need one skill's own pages and no index, so that a large library can be shared among workers."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from workbench.agents.listing import listed_as
from workbench.authoring.file_list import read_file_list
from workbench.authoring.instructions import MarkdownFile, is_editable
from workbench.authoring.lint.choosing import Advertised
from workbench.authoring.lint.findings import Finding, finding
from workbench.authoring.lint.lessons import LastSeen, promotion_findings, sightings, stale_findings, wiki_findings
from workbench.authoring.lint.links import Links, file_list_findings
from workbench.authoring.lint.specification import field_findings, parser_findings
from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault, read_exact, read_text
from workbench.index.memos import Memo, recalled
from workbench.index.skills import SkillFacts
from workbench.skills.locate import Place, page_in
from workbench.skills.parse import skill_file
from workbench.store.wiki.page import Wiki, read_page


class Known(NamedTuple):
    """What the index has of a skill: the `problems` of its SKILL.md, and the `memo` of its wiki's last check."""

    place: Place
    facts: SkillFacts
    problems: list[Diagnostic]
    memo: Memo | None


class Checked(NamedTuple):
    """There is a `memo` if the wiki had to be read anew."""

    head: Advertised
    findings: list[Finding]
    memo: Memo | None


def check_pages(links: Links, max_bytes: int, skills: list[Known]) -> list[Checked]:
    return [_check(skill, links, max_bytes) for skill in skills]


def _check(skill: Known, links: Links, max_bytes: int) -> Checked:
    place, page = skill.place, None
    path = skill_file(place.path)
    with suppress(FileNotFoundError, FileFault):  # The index has the reason why a file cannot be read.
        page = MarkdownFile(read_exact(path, max_bytes))
    found, memo = check_wiki(place, path, page, links, skill.memo)
    found += parser_findings(place, skill.problems, page)
    found += _in_instructions(place, path, page, links) if page else ()
    with suppress(FileNotFoundError, FileFault):
        meta = place.meta
        found += links.dead(place, meta, read_text(meta))
    found = [one._replace(fixable=False) if one.fixable and not is_editable(place) else one for one in found]
    return Checked(advertised(place, skill.facts, path, page), found, memo)


def advertised(place: Place, facts: SkillFacts, path: Path, page: MarkdownFile | None) -> Advertised:
    label, text = os.path.basename(place.folder), facts.description
    if page and ("when_to_use" in page.header.data or not page.header.found or facts.name != label):
        label, text = listed_as(label, page.text)
    return Advertised(
        place, str(path), facts.name, label, text, facts.model_invocable, page.header.lines if page else {}
    )


def _in_instructions(place: Place, path: Path, page: MarkdownFile, links: Links) -> Iterator[Finding]:
    files = read_file_list(page, place)
    yield from field_findings(place, path, page)
    yield from file_list_findings(place, path, files)
    yield from links.dead(place, path, page.text, skip={*range(page.header.body_line), *files.lines})


def check_wiki(
    place: Place, path: Path, page: MarkdownFile | None, links: Links, kept: Memo | None
) -> tuple[list[Finding], Memo | None]:
    """`path` and `page` are the skill's SKILL.md. The index is no help here, as it has no secret and no line."""
    own = place.wiki

    def examine() -> tuple[list[tuple[Any, ...]], list[LastSeen], bool]:
        """What depends only on these files, and not on the day."""
        wiki = read()
        found = [finding("unreadable-wiki", place.id, one.path, one.line, one.message) for one in wiki.diagnostics(own)]
        found += wiki_findings(place, own, wiki)
        found += promotion_findings(place, path, page, wiki) if page else ()
        return list(map(tuple, found)), sightings(wiki), "[[" in wiki.prose or "](" in wiki.prose

    def read() -> Wiki:
        return Wiki(text, Wiki(shipped) if shipped else None)

    try:
        text = read_page(own, place.root)
        shipped = read_page(page_in(place.folder, "wiki.md"), place.root) if place.store != place.folder else ""
    except FileFault as error:
        return [finding("unreadable-wiki", place.id, error.path, 0, error.fault)], None
    if not (text or shipped):
        return [], None
    made_from = "\0".join([place.id, str(path), page.text if page else "", text, shipped])
    (rows, seen, has_links), memo = recalled(kept, made_from, examine)
    found = [*map(Finding._make, rows), *stale_findings(place, own, seen)]
    if has_links and not place.scope:  # Where they lead depends on other files.
        found += links.dead(place, own, read().prose)
    return found, memo
