"""Every rule over a library. Each file is read once, and no rule compares all pairs of skills."""

from collections.abc import Iterator
from functools import partial

from workbench.authoring.lint.choosing import Advertised, budget_findings, collisions, name_findings
from workbench.authoring.lint.declared import MetaPages
from workbench.authoring.lint.findings import SEVERITIES, Finding, finding
from workbench.authoring.lint.links import Links
from workbench.authoring.lint.pages import Checked, Known, advertised, check_pages, check_wiki
from workbench.base.text import count, fold
from workbench.index import Index, healing
from workbench.index.listing import pending_runs
from workbench.index.memos import keep_memos, memos_of
from workbench.index.skills import SkillFacts, problems_by_skill, skill_facts
from workbench.index.workers import in_shares
from workbench.skills.locate import Place
from workbench.skills.parse import skill_file
from workbench.store.runs import RunId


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

    found, checked = list(_unreadable(index, wanted)), dict[str, Advertised]()
    for head, in_pages, _ in _in_pages(index, wanted, facts, links):
        place = head.place
        checked[place.id] = head
        found += [*in_pages, *_dependencies(index, head, facts[place.number]), *_pending(place, pending.get(place.id))]
    heads = [checked.get(one.id) or advertised(one, facts[one.number], skill_file(one.path), None) for one in places]
    found += [one for one in (*name_findings(index, heads), *collisions(heads)) if one.skill in checked]
    for private in (place for place in named or index.private_pages() if place.scope):
        in_wiki, _ = check_wiki(private, private.wiki, None, links, None)
        found += in_wiki
    found += MetaPages(index, places, wanted).findings()
    found += [] if budget is None else budget_findings(heads, budget)
    found.sort(key=lambda one: (SEVERITIES.index(one.severity), one.rule, one.path, one.line, one.message))
    return found, len(wanted)


def _in_pages(index: Index, places: list[Place], facts: dict[int, SkillFacts], links: Links) -> Iterator[Checked]:
    problems, memos = problems_by_skill(index, "text"), memos_of(index, [place.number for place in places])
    known = [Known(one, facts[one.number], problems.get(one.number, []), memos.get(one.number)) for one in places]
    with index.counting("Checking", len(places)) as tell:
        for _, checked in in_shares(partial(check_pages, links, index.settings.max_skill_bytes), known, tell):
            keep_memos(index, {one.head.place.number: one.memo for one in checked if one.memo})
            yield from checked


def _unreadable(index: Index, places: list[Place]) -> Iterator[Finding]:
    in_meta, in_runs = problems_by_skill(index, "meta"), problems_by_skill(index, "runs")
    for place in places:
        for path, line, severity, message in in_meta.get(place.number, []):
            yield finding("meta-field" if severity == "warning" else "unreadable-meta", place.id, path, line, message)
        for path, line, _, message in in_runs.get(place.number, []):
            yield finding("unreadable-run", place.id, path, line, message)


def _dependencies(index: Index, head: Advertised, facts: SkillFacts) -> Iterator[Finding]:
    for name in facts.missing_skills(index):
        message = f"it requires the skill {name!r}, which no library has"
        yield finding("missing-skill", head.place.id, head.path, head.lines.get("requires", 0), message)


def _pending(place: Place, runs: list[str] | None) -> list[Finding]:
    if not runs:
        return []
    message = f"{count(len(runs), 'run')} not compiled, from {RunId(runs[0]).day} on; run `wb compile-wiki {place.id}`"
    return [finding("pending-runs", place.id, place.raw, 0, message)]
