"""Checking and adopting skills."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.callbacks import Approve, Progress
from workbench.knowledge.index import Index
from workbench.library.learning import Learning
from workbench.skills.locate import Place

if TYPE_CHECKING:
    from workbench.authoring.adopt import Adopted
    from workbench.authoring.lint import Report
    from workbench.models import Model


class Linting(Learning):
    def lint(self, *skills: str, rules: Sequence[str] = (), ignore: Sequence[str] = (), fix: bool = False) -> Report:
        """Every problem of the skills named, or of the whole library. One skill may be a folder outside it.

        `rules` keeps only those rules, and `ignore` drops some. `fix` first mends the findings marked `fixable`.
        """
        from workbench.authoring.lint import lint
        from workbench.skills.client import listing_budget_in

        if len(skills) != 1:
            budget = None if skills else listing_budget_in(self.cwd, self.remark)
            return lint(self.index, [*skills], [*rules], [*ignore], fix, budget)
        with self._holding(skills[0]) as (index, place):
            return lint(index, [place.id], [*rules], [*ignore], fix)

    def init(
        self,
        skill: str | None = None,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        steps: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> builtins.list[Adopted]:
        """Draft the empty fields of a skill's meta.md or, with no skill, a meta.md for each that declares nothing.

        `steps` adds the opening `wb context` and closing `wb archive` steps to SKILL.md. `dry_run` drafts but writes
        nothing. `approve` is told the number of model calls first. Among all skills, one that fails has `error` set.
        """
        from workbench.authoring.adopt import Adoption
        from workbench.models import Model, choose_model

        chosen = backend if isinstance(backend, Model) else choose_model(self.settings, backend, model)
        results = Adoption(self.index, skill and self.place(skill).id, chosen, steps, dry_run).run(progress, approve)
        if not dry_run and any(result.added for result in results):
            self.refresh_notes()
        return results

    @contextmanager
    def _holding(self, skill: str) -> Iterator[tuple[Index, Place]]:
        """The skill and its index, however broken it is. A skill's folder outside the library is one of its own."""
        from workbench.skills.parse import skill_file

        folder = Path(os.path.abspath(self.cwd / os.path.expanduser(skill)))
        if self.index.find(skill) or not skill_file(folder).exists():
            yield self.index, self.place(skill)
        else:
            with type(self)(folder, home=self.settings.home, cwd=self.cwd, remark=self.remark) as own:
                yield own.index, own.index.resolve(str(folder))
