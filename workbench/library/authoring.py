"""Creating, improving and packing skills."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath
from workbench.library.benchmarks import Benchmarks
from workbench.library.linting import Linting

if TYPE_CHECKING:
    from workbench.authoring.pack import Packed
    from workbench.authoring.promote import Promotion, Proposal
    from workbench.authoring.scaffold import Created
    from workbench.models import Model


class Authoring(Linting, Benchmarks):
    def new(self, name: str, description: str, *, triggers: Sequence[str] = (), chinese: bool | None = None) -> Created:
        """Scaffold a skill in the first writable library, or in ~/.claude/skills if there is no library yet.

        `triggers` are phrases that should start it. The text is in the description's language, unless `chinese` says.
        """
        from workbench.authoring.scaffold import create

        return create(self.index, name, description, triggers, chinese)

    def propose(
        self,
        skill: str,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        min_runs: int = 3,
        lessons: Sequence[str] = (),
        approve: Approve | None = None,
    ) -> Proposal:
        """A patch that writes up to five lessons into SKILL.md, for `promote` or `reject`. The skill is not changed.

        It takes the lessons that `min_runs` runs bear out and that were never rejected, or else those in `lessons`.
        A lesson that belongs to one project is never taken.
        """
        from workbench.authoring.promote import Promoter
        from workbench.models import Model, choose_model

        if min_runs < 1:
            raise UsageError("--min-runs must be 1 or more")

        def choose() -> Model | None:
            return backend if isinstance(backend, Model) else choose_model(self.settings, backend, model)

        return Promoter(self.index, self.place(skill)).propose(min_runs, lessons, choose, approve or (lambda _: True))

    def reject(self, proposal: Proposal) -> Promotion:
        """Turn a proposal down. Its lessons are still served, and are not proposed again."""
        from workbench.authoring.promote import Promoter, Promotion

        Promoter(self.index, self.place(proposal.skill)).reject(proposal)
        return Promotion(proposal.skill, "rejected", proposal.lessons, proposal.diff)

    def promote(
        self,
        proposal: Proposal,
        consent: Callable[[Promotion], bool | None] | None = None,
        *,
        bench: bool = True,
        runs_per_query: int = 3,
        allowed_tools: Sequence[str] = (),
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Promotion:
        """Apply a proposal, so that its lessons stand in SKILL.md and are no longer injected.

        Where the skill has evals and Claude Code is logged in, it is benchmarked first, and a lower pass rate rejects
        it. Then `consent` is asked, if given: False rejects it too, and None leaves it open.
        """
        from workbench.authoring.promote import Promoter, Promotion

        result = Promotion(proposal.skill, "proposed", proposal.lessons, proposal.diff)
        if not proposal.lessons:
            return result._replace(status="nothing")

        def run_benchmark() -> float:
            found = self.eval_bench(
                proposal.skill,
                candidate_text=proposal.after,
                runs_per_query=runs_per_query,
                allowed_tools=allowed_tools,
                backend="auto",
                analyze=False,
                progress=progress,
                approve=approve,
            )
            self.remark(f"The benchmark is in {found.path}.")
            if not found.complete or found.gain is None:
                raise WorkbenchError(f"{found.path}: some evals were not graded; try again, or pass --no-bench")
            return found.gain

        promoter = Promoter(self.index, self.place(proposal.skill))
        if unmeasured := self._why_no_benchmark(proposal.skill) if bench else "the benchmark was turned off":
            result = result._replace(unmeasured=unmeasured)
        else:
            evals = repr((self.task_evals(proposal.skill), runs_per_query, allowed_tools))
            result = result._replace(gain=promoter.measure(proposal, evals, run_benchmark))
        regressed = (result.gain or 0) < 0
        agreed = False if regressed else consent(result) if consent else True
        if agreed:
            promoter.apply(proposal)
            self.refresh_notes()
            return result._replace(status="applied")
        if agreed is None:
            return result
        promoter.reject(proposal)
        return result._replace(status="regression" if regressed else "rejected")

    def pack(
        self,
        skill: str,
        output: StrPath = ".",
        *,
        with_wiki: bool = False,
        exclude: Sequence[str] = (),
        allow: Sequence[str] = (),
        github: bool = False,
        repo: str | None = None,
        consent: Callable[[str, int], bool] | None = None,
    ) -> Packed:
        """Validate a skill (or any folder with a SKILL.md), check it for secrets, and write its `.skill` package.

        `output` is a folder or a `.skill` file. `exclude` has patterns of paths to leave out, and `allow` the files
        to pack although they seem to hold a secret. `github` also creates the private repository `repo`, by default
        named after the skill, unless `consent`, told that name and the number of files, declines.
        """
        from workbench.authoring.github import publish, require_ready
        from workbench.authoring.pack import checked_contents, write_package

        if repo and not github:
            raise UsageError("--repo goes with --github")
        with self._holding(skill) as (_, place):
            repo = repo or place.path.name
            if github:
                require_ready(repo)
            contents = checked_contents(place, self.settings, with_wiki, exclude, allow, self._path(output))
        packed = write_package(contents, self._path(output))
        if github and (not consent or consent(repo, len(packed.files))):
            return packed._replace(repository=publish(repo, place.path.name, contents.files))
        return packed

    def _why_no_benchmark(self, skill: str) -> str:
        from workbench.models.claude_cli import is_logged_in

        if not self.task_evals(skill):
            return "the skill has no evals"
        return "" if is_logged_in() else "its evals need Claude Code, installed and logged in"
