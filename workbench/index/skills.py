"""What each SKILL.md says of its skill, as last refreshed, and which skills may be offered."""

import json
from collections.abc import Iterable

from workbench.base.errors import Diagnostic
from workbench.base.settings import Settings
from workbench.base.tuples import NamedTuple
from workbench.index import Index, healing
from workbench.index.database import listed
from workbench.skills.locate import Place


class SkillFacts(NamedTuple):
    """`fork` says that it runs in a subagent, and `tokens` is the cost of its instructions. `requires` is JSON."""

    name: str
    description: str
    status: str
    enabled: bool
    model_invocable: bool
    fork: bool
    chinese: bool
    requires: str
    tokens: int

    def unmet_needs(self) -> list[str]:
        if not any(needs := json.loads(self.requires)):
            return []
        from workbench.skills.environment import unmet
        from workbench.skills.records import Requires

        return unmet(Requires(*map(tuple, needs)))

    def missing_skills(self, index: Index) -> list[str]:
        """Those that it says it requires, and that no library has."""
        from workbench.skills.records import Requires

        return [name for name in Requires(*json.loads(self.requires)).skills if not index.find(name)]

    def why_unavailable(self, settings: Settings) -> list[str]:
        """Nothing, for a skill that can be used here. The catalogue and matching leave the others out."""
        reasons = [] if self.enabled else ["disabled by `enabled: false`"]
        if self.status == "error" and not self.description:
            reasons.append("its SKILL.md cannot be read")
        elif self.status != "ok" and settings.strict:
            reasons.append(f"its status is {self.status}, and `strict` is set")
        return reasons + self.unmet_needs()


def skill_facts(index: Index, only: Iterable[int] | None = None) -> dict[int, SkillFacts]:
    """By number, for every skill whose `text` has been read or `only` for these."""
    condition = "" if only is None else f"WHERE skill IN {listed(only)}"
    rows = index.db.execute(f"SELECT skill, {', '.join(SkillFacts._fields)} FROM heads {condition}")
    return {
        skill: SkillFacts(name, description, status, bool(enabled), bool(invocable), bool(fork), bool(chinese), *rest)
        for skill, name, description, status, enabled, invocable, fork, chinese, *rest in rows
    }


@healing
def fresh_facts(index: Index, skill: str) -> SkillFacts:
    """Of the skill named, as its SKILL.md is now."""
    number = index.resolve(skill).number
    index.refresh("text", only=[number])
    return skill_facts(index, [number])[number]


def problems_by_skill(index: Index, aspect: str) -> dict[int, list[Diagnostic]]:
    found: dict[int, list[Diagnostic]] = {}
    query = "SELECT skill, path, line, severity, message FROM problems WHERE aspect = ? ORDER BY path, line"
    for skill, *problem in index.db.execute(query, (aspect,)):
        found.setdefault(skill, []).append(Diagnostic(*problem))
    return found


def skills_with_ids(index: Index, ids: Iterable[str]) -> dict[int, str]:
    """By number, those of these ids that a skill has."""
    query = "SELECT number, id FROM skills WHERE id IN (SELECT value FROM json_each(?))"
    return dict(index.db.execute(query, (json.dumps(list(ids)),)))


def has_more_than(index: Index, skills: int) -> bool:
    return bool(index.column("SELECT 1 FROM skills LIMIT 1 OFFSET ?", skills))


def known_stale(index: Index, aspect: str) -> list[int]:
    """The skills of which this must be read, as far as is known without a look at any file. New ones are among them."""
    return index.column("SELECT skill FROM watched INDEXED BY known_stale WHERE aspect = ? AND stamp < 0", aspect)


def shadowed_folders(index: Index) -> list[tuple[str, str]]:
    """The id and folder of each skill that an earlier one of its name hides."""
    return index.db.execute("SELECT id, folder FROM shadowed").fetchall()


def has_chinese_skills(index: Index) -> bool:
    return bool(index.column("SELECT 1 FROM heads WHERE chinese LIMIT 1"))


def project_skills(index: Index) -> list[int]:
    """The numbers of the skills that live in the current project's repository. A library does whole or not at all."""
    numbers = []
    for root in (root.path for root in index.roots if not root.plugin):
        if index.owns(Place("", root, root, root, "")):
            numbers += index.column("SELECT number FROM skills WHERE root = ?", root)
    return numbers
