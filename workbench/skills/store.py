"""Parsed skills in memory, by id, for programs that embed them. Nothing here writes to a library."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.base.errors import Diagnostic, WorkbenchError
from workbench.base.files import StrPath, size_text
from workbench.base.settings import Settings, load_settings
from workbench.skills.category import Category, read_category
from workbench.skills.finding import find_skills
from workbench.skills.parse import parse_place, parse_skill
from workbench.skills.records import Skill
from workbench.skills.roots import named_roots


class SkillStore:
    """The skills in `folders`, flat or in categories; with no folder, an empty store.

    Of two folders that hold the same id, the first wins. `settings` gives `max_skills`, `max_skill_bytes` and
    `strict`, under which only skills whose status is `ok` get in. `diagnostics` lists every fault met in loading,
    and `categories` maps each category folder's path within its library to what it says of itself.
    """

    def __init__(self, *folders: StrPath, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self.diagnostics: list[Diagnostic] = []
        self.categories: dict[str, Category] = {}
        self._skills: dict[str, Skill] = {}
        self._ids: dict[Path, str] = {}
        for place in find_skills(named_roots(folders), self.settings):
            if place.shadowed:
                message = f"an earlier library also has `{place.id}`, so this one is left out; rename one of them"
                self.diagnostics.append(Diagnostic(place.folder, 0, "warning", message))
                continue
            skill = parse_place(place, self.settings)
            self._ids[place.path] = place.id
            self.diagnostics += skill.diagnostics
            if self._admits(skill):
                self._skills[place.id] = skill
            if place.category and place.category not in self.categories:
                self.categories[place.category] = read_category(place.path.parent)
                self.diagnostics += self.categories[place.category].diagnostics

    def __len__(self) -> int:
        return len(self._skills)

    def __contains__(self, skill_id: object) -> bool:
        return skill_id in self._skills

    def __iter__(self) -> Iterator[str]:
        return iter(self.list())

    def get(self, skill_id: str) -> Skill | None:
        """The skill with this id, or else the only one that declares it as its name."""
        if skill_id in self._skills:
            return self._skills[skill_id]
        named = [skill for skill in self._skills.values() if skill.name == skill_id]
        return named[0] if len(named) == 1 else None

    def upsert(self, skill: Skill | StrPath, skill_id: str | None = None) -> str:
        """Add or replace a skill, given parsed or as its folder, and return its id.

        The id defaults to the one that this folder already has here, or else the folder's name.
        Past a limit, for an unreadable file, or under `strict` for a skill that is not `ok`, it raises.
        """
        if not isinstance(skill, Skill):
            skill = parse_skill(Path(skill).absolute(), self.settings.max_skill_bytes)
            if skill.status == "error" and not skill.body:
                raise WorkbenchError(str(skill.diagnostics[0]))
        skill_id = skill_id or self._ids.get(skill.path, skill.path.name)
        if not self._admits(skill):
            raise WorkbenchError(f"{skill.path}: refused under `strict`: {'; '.join(skill.reasons)}")
        if len(skill.body.encode("utf-8", "replace")) > self.settings.max_skill_bytes:
            limit = size_text(self.settings.max_skill_bytes)
            raise WorkbenchError(f"{skill.path}: is over the limit of {limit}; shorten it, or raise `max_skill_bytes`")
        if skill_id not in self._skills and len(self) >= self.settings.max_skills:
            raise WorkbenchError(f"{skill.path}: the store is at its limit of {len(self):,}; raise `max_skills`")
        self._skills[skill_id], self._ids[skill.path] = skill, skill_id
        return skill_id

    def remove(self, skill_id: str) -> Skill | None:
        """Take a skill out of the store and return it, if it was there. Its files stay."""
        return self._skills.pop(skill_id, None)

    def split_primary(self, primary: Sequence[str] | None = None) -> tuple[list[str], list[str]]:
        """Those of `primary` that exist, in that order, and the sorted rest. With no list, all are primary."""
        wanted = self.list() if primary is None else primary
        first = [skill_id for skill_id in dict.fromkeys(wanted) if skill_id in self._skills]
        return first, sorted(self._skills.keys() - first)

    def list(self) -> list[str]:
        """The ids, sorted."""
        return sorted(self._skills)

    def _admits(self, skill: Skill) -> bool:
        return skill.status == "ok" or not self.settings.strict
