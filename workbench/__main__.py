"""The `wb` program. A hook goes on its way before anything else is imported."""

import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        from workbench.hooks import main as run
    else:
        from workbench.cli import main as run
    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
