"""The `wb` program. A hook goes on its way before anything else is imported."""

import os
import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"] or sys.argv[1::2] == ["--library", "hook"]:
        from workbench.hook import main as answer

        answer(sys.argv[1:])
        # All is written and closed by now, and taking the interpreter apart would add a tenth to the hook's time.
        os._exit(0)
    if sys.getfilesystemencoding() == "ascii":
        # With Python's UTF-8 mode switched off in the C locale, Chinese arguments and file names cannot be read.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "workbench", *sys.argv[1:]])
    from contextlib import suppress

    from workbench.cli import main as run

    code = run(sys.argv[1:])
    if not sys.modules.keys() & {"atexit", "threading"}:  # Then nothing waits for the interpreter's end, which is slow.
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
