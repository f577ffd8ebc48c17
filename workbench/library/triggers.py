"""Trigger evals."""

from workbench.library.learning import Learning


class Triggers(Learning):
    pass
