"""Checking and adopting skills."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from workbench.library.benchmarks import Benchmarks
from workbench.library.core import Progress
from workbench.skills.locate import Place

if TYPE_CHECKING:
    from workbench.authoring.adopt import Adopted
    from workbench.authoring.lint import Report
    from workbench.models import Model


class Linting(Benchmarks):
    def lint(self, *skills: str, rules: Sequence[str] = (), ignore: Sequence[str] = (), fix: bool = False) -> Report:
        """Every problem of the skills named, or of the whole library. One skill may be a folder outside it.

        `rules` keeps only those rules, and `ignore` drops some. `fix` first mends the findings marked `fixable`.
        """
        from workbench.authoring.lint import lint

        if len(skills) != 1:
            return lint(self.index, [*skills], [*rules], [*ignore], fix)
        with self._holding(skills[0]) as (library, place):
            return lint(library.index, [place.id], [*rules], [*ignore], fix)

    def init(
        self,
        skill: str | None = None,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        steps: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Callable[[int], bool] | None = None,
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

    def _holding(self, skill: str) -> AbstractContextManager[tuple[Benchmarks, Place]]:
        """The skill and its library, for a name that may also be any folder with a SKILL.md."""
        is_folder = not self.index.find(skill) and self._path(skill).exists()
        return self._subject(None, skill) if is_folder else self._subject(skill, None)
