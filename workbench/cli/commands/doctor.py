"""The command that says whether wb is working."""

from workbench.base.text import count, one_line
from workbench.cli.output import emit, say, styled
from workbench.cli.spec import Json
from workbench.library import Library

_COLOURS = {"ok": "32", "warning": "33", "problem": "31"}


def doctor_command(library: Library, as_json: Json = False) -> int:
    """Check the libraries, hooks and back end, and say how to fix what is wrong. Exits 1 on a problem.

    Example:
    wb doctor
    """
    checks = library.doctor()
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        emit({"ok": not problems, "checks": checks})
        return int(bool(problems))
    width = max(len(check.name) for check in checks)
    for name, status, detail, fix in checks:
        print(styled(f"{status:<7}", _COLOURS[status]), f"{name:<{width}}", one_line(detail), sep="  ")
        if fix:
            say(f"{'':<{width + 9}}  {'tip' if status == 'ok' else 'fix'}: {one_line(fix)}")
    say(f"\n{count(problems, 'problem')} found." if problems else "\nNo problem found.")
    return int(bool(problems))
