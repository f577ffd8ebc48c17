"""Checking and adopting skills."""

from workbench.library.learning import Learning


class Linting(Learning):
    pass
