"""The `wb` program. A hook goes on its way before anything else is imported."""

import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        from workbench.hooks import main as run
    elif sys.getfilesystemencoding() == "ascii":
        # With Python's UTF-8 mode switched off in the C locale, Chinese arguments and file names cannot be read.
        import os

        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "workbench", *sys.argv[1:]])
    else:
        from workbench.cli import main as run
    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
