"""The libraries as one conversation saw them."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from workbench.agents.libraries import choose_roots
from workbench.base.settings import Settings
from workbench.index import Index


def opened(settings: Settings, libraries: Sequence[str], cwd: str) -> closing[Index]:
    """Nobody is there to hear remarks."""
    folder = Path(cwd).absolute()
    return closing(Index(choose_roots(libraries, folder, settings), settings, folder, lambda _: None))
