"""`wb lint`: a library's problems, and mending those that have one cure."""

from itertools import groupby
from typing import Annotated

from workbench.authoring.lint import Report
from workbench.base.text import count
from workbench.cli.output import emit, say
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library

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
