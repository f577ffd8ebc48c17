"""Commands that check and adopt skills."""

from itertools import groupby
from typing import Annotated

from workbench.authoring.adopt import Adopted
from workbench.authoring.lint import Report
from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.cli.output import call_approver, emit, progress_bar, remark, say
from workbench.cli.spec import Argument, Backend, Json, ModelName, Option, Yes
from workbench.library import Library

# Of a rule with more warnings or notes than this, only the first few are printed.
FOLD_OVER, SHOWN = 10, 3


def lint_command(
    library: Library,
    skills: Annotated[list[str] | None, Argument("The skills to check. By default, all.", "[SKILL]...")] = None,
    fix: Annotated[bool, Option("First mend what can be mended in only one way.")] = False,
    rule: Annotated[list[str] | None, Option("Report only this rule, in full; may be repeated.", "NAME")] = None,
    ignore: Annotated[list[str] | None, Option("Leave this rule out; may be repeated.", "NAME")] = None,
    every: Annotated[bool, Option("Print every finding, however many one rule has.", flag="--all")] = False,
    strict: Annotated[bool, Option("Exit 1 on warnings too.")] = False,
    as_json: Json = False,
) -> int:
    """Report every problem in a library, with its file, line and rule. Exits 1 on errors.

    Examples:
    wb lint
    wb lint user-behavior --fix
    wb lint --rule near-term
    """
    report = library.lint(*skills or (), rules=rule or (), ignore=ignore or (), fix=fix)
    if as_json:
        emit(report)
    else:
        _print_report(report, in_full=every or bool(rule))
    return int(bool(report.errors or (strict and report.warnings)))


def _print_report(report: Report, in_full: bool) -> None:
    for finding in report.fixed:
        say(f"fixed {finding}")
    for rule, group in groupby(report.findings, lambda finding: finding.rule):
        findings = list(group)
        folded = not in_full and len(findings) > FOLD_OVER and findings[0].severity != "error"
        for finding in findings[:SHOWN] if folded else findings:
            say(str(finding))
        if folded:
            say(f"  … and {len(findings) - SHOWN:,} more; `wb lint --rule {rule}` lists them")
    totals = ((report.errors, "error"), (report.warnings, "warning"), (report.notes, "note"))
    found = ", ".join(count(number, kind) for number, kind in totals if number) or "no problems"
    fixable = sum(finding.fixable for finding in report.findings)
    say(f"Checked {count(report.skills, 'skill')}: {found}." + (f" --fix mends {fixable:,}." if fixable else ""))


def init_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill to adopt.", "[SKILL]")] = None,
    every: Annotated[bool, Option("Adopt every skill that declares nothing yet.", flag="--all")] = False,
    steps: Annotated[bool, Option("Also add the opening context and closing archive steps to SKILL.md.")] = False,
    dry_run: Annotated[bool, Option("Show the drafts, and write nothing.")] = False,
    backend: Backend = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Draft meta.md from a skill's text and runs, in the library's own terms. What is declared stays as it is.

    Examples:
    wb init --all --dry-run
    wb init user-behavior --steps
    """
    if bool(skill) == every:
        raise UsageError("name one skill, or pass --all")
    with progress_bar("Drafting") as progress:
        approve = call_approver(yes)
        results = library.init(skill, backend, model, steps=steps, dry_run=dry_run, progress=progress, approve=approve)
    for result in results:
        if result.error:
            remark(f"wb: {result.error}")
        elif not as_json and (result.added or result.steps):
            _print_draft(result)
    if as_json:
        emit(results if every else results[0])
    elif changed := sum(bool(result.added or result.steps) for result in results):
        say(f"Would change {count(changed, 'skill')}." if dry_run else f"Changed {count(changed, 'skill')}.")
    elif not any(result.error for result in results):
        say("Found nothing to add.")
    return int(any(result.error for result in results))


def _print_draft(result: Adopted) -> None:
    say(result.skill)
    for field, terms in result.added.items():
        say(f"  {field}: {', '.join(terms)}")
    if result.steps:
        say("  SKILL.md: the context and archive steps")
