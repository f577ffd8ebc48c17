"""Commands that create, improve and pack a skill."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from workbench.authoring.promote import Promotion
from workbench.base.errors import UsageError
from workbench.base.text import clip, count
from workbench.cli.output import call_approver, emit, has_terminal, offer, progress_bar, remark, require_consent, say
from workbench.cli.spec import Argument, Backend, Json, ModelName, Option, Skill, Yes
from workbench.library import Library


def new_command(
    library: Library,
    name: Annotated[str, Argument("Lower-case words joined by hyphens. It also names the folder.", "NAME")],
    description: Annotated[str, Option("What the skill does, and when to use it.", "TEXT")],
    trigger: Annotated[
        list[str] | None, Option("A phrase that should start it, in Chinese or English; may be repeated.", "TEXT")
    ] = None,
    language: Annotated[Literal["en", "zh"] | None, Option("Of its text. By default, the description's.")] = None,
    as_json: Json = False,
) -> None:
    """Scaffold a skill that is valid, learns from its runs and has starter evals.

    Example:
    wb new churn-report --description "Explains last month's churn by plan." --trigger churn --trigger 流失分析
    """
    created = library.new(name, description, triggers=trigger or (), chinese=language and language == "zh")
    if as_json:
        emit(created)
    else:
        say(str(created.path))
        remark(f"Write its steps in SKILL.md, then link it to your other skills with `wb init {created.skill}`.")


def promote_command(
    library: Library,
    skill: Skill,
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
    backend: Backend = None,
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
        "nothing": f"Nothing to promote: no lesson is general, untried and seen in {count(min_runs, 'run')}. "
        "--lesson ID promotes one anyway.",
        "proposed": "Nothing was changed. Pass --yes to apply this, or --reject to turn it down.",
        "applied": f"Promoted {lessons} into SKILL.md; what stands there is no longer injected into this skill.",
        "rejected": f"Rejected {lessons}: still injected, and not proposed again.",
        "regression": f"{_measurement(result)} It is refused, and is not proposed again.",
    }[result.status]


def pack_command(
    library: Library,
    skill: Skill,
    output: Annotated[Path, Option("A folder, or a file that ends in .skill.", "PATH")] = Path(),
    with_wiki: Annotated[bool, Option("Include the lessons, except those that belong to one project.")] = False,
    exclude: Annotated[list[str] | None, Option("Leave out what matches; may be repeated.", "PATTERN")] = None,
    allow: Annotated[
        list[str] | None,
        Option("Pack this file of the skill though it seems to hold a secret; may be repeated.", "FILE"),
    ] = None,
    github: Annotated[bool, Option("Also create a private GitHub repository of the same files, with gh.")] = False,
    repo: Annotated[str | None, Option("That repository, if not named after the skill.", "OWNER/NAME")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Validate a skill, check it for secrets, and write a reproducible .skill package without its runs.

    Examples:
    wb pack user-behavior
    wb pack user-behavior --with-wiki --github
    """

    def consent(name: str, files: int) -> bool:
        require_consent(f"Create the private GitHub repository {name}, with the package's {count(files, 'file')}?", yes)
        return True

    packed = library.pack(
        skill,
        output,
        with_wiki=with_wiki,
        exclude=exclude or (),
        allow=allow or (),
        github=github,
        repo=repo,
        consent=consent,
    )
    if as_json:
        emit(packed)
        return
    say("\n".join(filter(None, [str(packed.path), packed.repository])))
    left_out = f" Left out: {clip(', '.join(packed.left_out), 300)}" if packed.left_out else ""
    remark(f"Packed {count(len(packed.files), 'file')}.{left_out}")
