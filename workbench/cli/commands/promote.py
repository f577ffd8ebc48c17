"""`wb promote`: writing well-confirmed lessons into SKILL.md."""

from contextlib import ExitStack
from typing import Annotated

from workbench.authoring.promote import Promotion
from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.cli.output import call_approver, emit, has_terminal, offer, progress_bar, remark, say
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option, Yes
from workbench.library import Library
from workbench.workflows.looking_up import lesson_named


def promote_command(
    library: Library,
    skill: Annotated[str, Argument("A skill, or the id of the one lesson to promote.", "[SKILL]")] = "",
    min_runs: Annotated[int, Option("How many runs must bear a lesson out.", "N")] = 3,
    lesson: Annotated[
        list[str] | None, Option("Take this lesson, however often seen or rejected; may be repeated.", "ID")
    ] = None,
    dry_run: Annotated[bool, Option("Only show the diff.")] = False,
    reject: Annotated[bool, Option("Turn the proposal down, so that it is not made again.")] = False,
    no_bench: Annotated[bool, Option("Do not run the skill's evals first.")] = False,
    runs_per_query: Annotated[int, Option("Runs of each eval, on each side.", "N")] = 3,
    allowed_tools: Annotated[
        list[str] | None, Option("A permission rule for the evals' runs; may be repeated.", "RULE")
    ] = None,
    backend: BackendOption = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Write well-confirmed lessons into SKILL.md, after showing the diff, running the evals and asking.

    Examples:
    wb promote user-behavior
    wb promote user-behavior --backend offline --dry-run
    """
    if reject and dry_run:
        raise UsageError("give --reject or --dry-run, not both")
    if skill and not lesson and (about := lesson_named(library.index, skill)):
        skill, lesson = about.skill, [about.id]
    elif lesson and not skill:
        skill = library.lesson(lesson[0]).skill
    if not skill or skill.startswith("@"):
        raise UsageError("name a skill, or a lesson in a skill's wiki; private lessons stay out of SKILL.md")
    approve = call_approver(yes)
    proposal = library.propose(skill, backend, model, min_runs=min_runs, lessons=lesson or (), approve=approve)
    if proposal.diff:
        (remark if as_json else say)(proposal.diff.rstrip("\n"))

    bar = ExitStack()

    def consent(promotion: Promotion) -> bool | None:
        bar.close()
        if not dry_run:
            remark(_measurement(promotion))
        if dry_run or not (yes or has_terminal()):
            return None
        return offer("Apply it? If not, it is not proposed again.", yes)

    if reject and proposal.lessons:
        result = library.reject(proposal)
    else:
        with bar:
            result = library.promote(
                proposal,
                consent,
                bench=not (no_bench or dry_run),
                runs_per_query=runs_per_query,
                allowed_tools=allowed_tools or (),
                progress=bar.enter_context(progress_bar("Benchmarking")),
                approve=approve,
            )
    if as_json:
        emit(result)
    remark(_outcome(result, min_runs))
    return int(result.status == "regression")


def _measurement(promotion: Promotion) -> str:
    if promotion.gain is None:
        return f"Not benchmarked: {promotion.unmeasured}."
    return f"With the patch, the pass rate changes by {promotion.gain * 100:+.1f} points."


def _outcome(result: Promotion, min_runs: int) -> str:
    lessons = count(len(result.lessons), "lesson")
    return {
        "nothing": f"Nothing to promote: no lesson is general, untried, undisputed "
        f"and seen or followed in {count(min_runs, 'run')}. "
        "--lesson ID promotes one anyway.",
        "proposed": "Nothing was changed. Pass --yes to apply this, or --reject to turn it down.",
        "applied": f"Promoted {lessons} into SKILL.md; what stands there is no longer injected into this skill.",
        "rejected": f"Rejected {lessons}: still injected, and not proposed again.",
        "regression": f"{_measurement(result)} It is refused, and is not proposed again.",
    }[result.status]
