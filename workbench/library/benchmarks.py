"""Task evals."""

from workbench.library.learning import Learning


class Benchmarks(Learning):
    pass
