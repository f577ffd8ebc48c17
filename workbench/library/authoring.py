"""Creating, improving and packing skills."""

from workbench.library.learning import Learning


class Authoring(Learning):
    pass
