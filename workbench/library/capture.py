"""Working with Claude Code."""

from workbench.library.learning import Learning


class Capture(Learning):
    pass
