"""Finding Claude Code for `wb connect`."""

import shutil

from workbench.base.errors import ModelError


def program() -> None:
    if not shutil.which("claude"):
        raise ModelError("`claude` is not on PATH; install Claude Code, or choose another back end")
