"""Trigger evals: measuring when a skill fires, drafting the cases, and improving its description.

Each method takes the skill's name, or the `Path` of a skill folder that need not be in any library. `eval_set`
defaults to evals/triggers.json in the skill. `approve` is told the number of calls first, and may decline.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath
from workbench.library.learning import Learning
from workbench.skills.locate import Place

if TYPE_CHECKING:
    from workbench.evals.server import LocalServer
    from workbench.evals.triggers.drafting import Drafted
    from workbench.evals.triggers.eval_set import Case
    from workbench.evals.triggers.probe import Method, Probe
    from workbench.evals.triggers.scores import Measured
    from workbench.evals.triggers.search import Optimized, Plan


class Triggers(Learning):
    def eval_triggers(
        self,
        skill: str | Path,
        eval_set: StrPath | None = None,
        method: Method | None = None,
        *,
        description: str | None = None,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Measured:
        """Measure through Claude Code which queries trigger the skill, with its own description or another.

        Trials that fail are counted, not raised; if all do, the result's `has_signal` is false.
        """
        from workbench.evals.triggers.scores import measure

        if description is not None and not description.strip():
            raise UsageError("--description is empty")
        probe, cases = self._probe(self._skill_on_trial(skill), eval_set, method)
        return measure(probe, cases, description, progress, approve)

    def draft_cases(
        self,
        skill: str | Path,
        eval_set: StrPath | None = None,
        count: int = 20,
        backend: str | None = None,
        model: str | None = None,
        *,
        share: bool = False,
        approve: Approve | None = None,
    ) -> Drafted:
        """Fill a trigger set up to `count` cases, keeping those that it has.

        Archived requests go into a private file that git ignores, unless `share` or the `share_runs` setting is on.
        """
        from workbench.evals.triggers.drafting import Source, draft
        from workbench.models import choose_model
        from workbench.skills.parse import parse_skill

        place = self._skill_on_trial(skill)
        parsed = parse_skill(place.path, self.settings.max_skill_bytes)
        # A copy from outside has the history of the library's skill of that name, and is no neighbour of it.
        known = [place] if place.root else (self.index.find(place.id) or self.index.find(parsed.name))[:1]
        if known:
            own, near = Source(known[0], parsed, self.runs(known[0].id)), [n.skill for n in self.discover(known[0].id)]
        else:
            own, near = Source(place, parsed, []), [match.skill for match in self.match(parsed.description, 10)]
        neighbours = [Source(self.place(name), self.skill(name), self.runs(name)) for name in near]
        path, writer = self._editable_set(place, eval_set), choose_model(self.settings, backend, model)
        return draft(path, own, neighbours, count, writer, share or self.settings.share_runs, approve)

    def cases_editor(self, skill: str | Path, eval_set: StrPath | None = None, port: int = 0) -> LocalServer:
        """A loopback server for the page that edits a trigger set. Use it in a `with` block, and call `run`."""
        from workbench.evals.triggers.editor import editor

        place = self._skill_on_trial(skill)
        return editor(place.id, self._editable_set(place, eval_set), port)

    def optimize_description(
        self,
        skill: str | Path,
        eval_set: StrPath | None = None,
        method: Method | None = None,
        plan: Plan | None = None,
        *,
        backend: str | None = None,
        rewriter_model: str | None = None,
        report: StrPath | None = None,
        apply: bool = False,
        fresh: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Optimized:
        """Search for a description that triggers better, and write an HTML report.

        Trials and rewrites from an earlier call are used again, unless `fresh`. With `apply` the winner goes into
        SKILL.md, unless it did worse than the original on the holdout; the result's `applied` says which.
        """
        from workbench.evals.triggers.optimize import apply_winner, optimize, work_folder
        from workbench.evals.triggers.report import write_report
        from workbench.evals.triggers.search import Plan
        from workbench.models import choose_model

        place = self._skill_on_trial(skill)
        if apply and (place.plugin or not os.access(place.folder, os.W_OK)):
            raise WorkbenchError(f"{place.folder}: is read-only or a plugin's; leave out --apply, or work on a copy")
        probe, cases = self._probe(place, eval_set, method)
        if not (model := choose_model(self.settings, backend, rewriter_model)):
            raise WorkbenchError("rewriting needs a model; log in to `claude`, or set ANTHROPIC_API_KEY")
        folder = work_folder(self.settings, probe.lineup)
        result = optimize(
            probe,
            cases,
            plan or Plan(),
            model,
            folder,
            fresh=fresh,
            remark=self.remark,
            progress=progress,
            approve=approve,
        )
        path = self.cwd / report if report else folder / "report.html"
        write_report(result := result._replace(report=path), path)
        return apply_winner(result, place.path, self.settings.max_skill_bytes) if apply else result

    def _skill_on_trial(self, skill: str | Path) -> Place:
        """A folder that is in no library gets a place with no `root`."""
        from workbench.skills.parse import parse_skill, skill_file

        if isinstance(skill, str):
            place = self.place(skill)
        else:
            folder = Path(os.path.abspath(self.cwd / skill.expanduser()))
            folder = folder.parent if folder.name.lower() == "skill.md" else folder
            if not skill_file(folder).is_file():
                raise WorkbenchError(f"{folder}: has no SKILL.md; give --skill-path a skill's folder")
            known = (p for p in self.index.all_places() if os.path.realpath(p.folder) == os.path.realpath(folder))
            place = next(known, Place(folder.name, str(folder), str(folder), "", ""))
        parsed = parse_skill(place.path, self.settings.max_skill_bytes)
        if parsed.status == "error" and not parsed.description:
            raise WorkbenchError(str(parsed.diagnostics[0]))
        return place

    def _probe(self, place: Place, eval_set: StrPath | None, method: Method | None) -> tuple[Probe, list[Case]]:
        from workbench.evals.triggers.eval_set import default_path, measurable_cases
        from workbench.evals.triggers.lineup import line_up
        from workbench.evals.triggers.probe import Method, Probe

        method = method or Method()
        method.check()
        cases = measurable_cases(self.cwd / eval_set if eval_set else default_path(place))
        return Probe(line_up(self.index, place, bool(self.named)), method, self.cwd), cases

    def _editable_set(self, place: Place, eval_set: StrPath | None) -> Path:
        from workbench.evals.triggers.eval_set import own_path

        return self.cwd / eval_set if eval_set else own_path(place)
