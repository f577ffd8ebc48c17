"""`wb doctor`: whether wb is working, and how to mend it."""

from workbench.base.text import count
from workbench.cli.output import emit, hanging, say
from workbench.cli.spec import Json
from workbench.library import Library

_COLOURS = {"warning": "33", "problem": "31"}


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
        hanging(f"{status:<7}  {name:<{width}}  ", detail, "" if status == "ok" else _COLOURS[status])
        if fix:
            hanging(" " * (width + 11), f"{'tip' if status == 'ok' else 'fix'}: {fix}")
    warnings = sum(check.status == "warning" for check in checks)
    found = [count(number, noun) for number, noun in ((problems, "problem"), (warnings, "warning")) if number]
    say(f"\n{' and '.join(found)} above." if found else "\nAll is well.")
    return int(bool(problems))
