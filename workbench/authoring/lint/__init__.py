"""Checking a library, and mending what can be mended in only one way."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.agents.listing import listing_budget_in
from workbench.authoring.file_list import read_file_list, refreshed
from workbench.authoring.instructions import MarkdownFile, open_instructions
from workbench.authoring.lint.check import check
from workbench.authoring.lint.findings import RULES, Finding
from workbench.authoring.lint.lessons import lost_promotions
from workbench.authoring.lint.specification import repaired
from workbench.authoring.offered import OFFERED_SKILLS
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import write_atomic
from workbench.base.text import did_you_mean
from workbench.index import Index
from workbench.index.outside import holding
from workbench.skills.locate import Place
from workbench.skills.parse import FILE_NAME, skill_file
from workbench.store.editing import edit_wiki
from workbench.store.wiki.draft import Draft

# A skill is complete without these files, so their absence is reported only when its rule is named.
_ON_REQUEST = {"no-meta"}
_FOR_SKILLS_ONLY = ("frontmatter", "name", "description", "portability", "unknown-key", "orphan")


class Report(NamedTuple):
    """`findings` are what is wrong now, the gravest first. `fixed` are those that were mended."""

    skills: int
    errors: int
    warnings: int
    notes: int
    findings: list[Finding]
    fixed: list[Finding]


def lint(index: Index, skills: Sequence[str], rules: Sequence[str], ignore: Sequence[str], fix: bool) -> Report:
    """With no `skills`, all are checked, and so is their listing. One skill may be a folder outside the library."""
    for rule in (*rules, *ignore):
        if rule not in RULES:
            hint = did_you_mean(rule, list(RULES)) or f" The rules are {', '.join(RULES)}."
            raise UsageError(f"there is no rule {rule!r}.{hint}")
    chosen = set(rules or RULES.keys() - _ON_REQUEST) - set(ignore)
    if len(skills) != 1:
        return _report(index, [*skills], chosen, fix)
    with holding(index, skills[0]) as (own, place):
        return _report(own, [place.id], chosen, fix)


def _report(index: Index, skills: list[str], chosen: set[str], fix: bool) -> Report:
    budget = None if skills else listing_budget_in(index.cwd, index.remark)
    places = index.all_places()
    # The user cannot mend a plugin's own files. What wb keeps for the plugin lies elsewhere, and is theirs.
    plugins = {} if skills else {place.id: place for place in places if place.plugin}
    # A custom command is not held to the specification of skills.
    commands = {place.id for place in places if place.is_command(index.settings.home_folder)}
    # Whether a skill is linked to the others is a matter for whoever wrote it.
    by_others = set() if skills else {*plugins, *OFFERED_SKILLS}

    def look() -> tuple[list[Finding], int]:
        found, checked = check(index, skills, budget)
        found = [one for one in found if not (one.skill in commands and one.rule in _FOR_SKILLS_ONLY)]
        found = [one for one in found if not (one.skill in by_others and one.rule == "orphan")]
        return [one for one in found if one.rule in chosen and not _lies_in(one, plugins.get(one.skill))], checked

    findings, checked = look()
    fixed: list[Finding] = []
    if fix and (fixable := [one for one in findings if one.fixable]):
        _fix_all(index, fixable)
        findings, checked = look()
        left = {(one.skill, one.message) for one in findings}
        fixed = [one for one in fixable if (one.skill, one.message) not in left]
    errors, warnings, notes = (sum(one.severity == kind for one in findings) for kind in ("error", "warning", "note"))
    return Report(checked, errors, warnings, notes, findings, fixed)


def _lies_in(finding: Finding, place: Place | None) -> bool:
    return place is not None and Path(finding.path).is_relative_to(place.folder)


def _fix_all(index: Index, findings: list[Finding]) -> None:
    by_skill: dict[str, list[Finding]] = defaultdict(list)
    for one in findings:
        by_skill[one.skill].append(one)
    for place in index.all_places():
        if place.id in by_skill:
            try:
                _fix(index, place, by_skill[place.id])
            except WorkbenchError as error:
                index.remark(str(error))


def _fix(index: Index, place: Place, findings: list[Finding]) -> None:
    rules, path = {one.rule for one in findings}, skill_file(place.path)
    before = open_instructions(place, index.settings.max_skill_bytes)
    page = MarkdownFile(repaired(place, before, findings))
    text = refreshed(page, place, read_file_list(page, place)) if "file-list" in rules else page.exact
    if text != before.exact:
        write_atomic(path, text)
    if "portability" in rules and path.name != FILE_NAME:
        path.rename(path.with_name(FILE_NAME))

    def serve_again(draft: Draft) -> None:
        for lesson in lost_promotions(page, draft):
            draft.put(lesson._replace(promoted=False))

    if "stale-promotion" in rules:
        edit_wiki(place, index.settings, serve_again)
