"""Running skills."""

from workbench.library.learning import Learning


class Running(Learning):
    pass
