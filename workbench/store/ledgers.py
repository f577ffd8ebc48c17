"""Lists in wb's home that only grow, a line at a time. They hold ids and keys, and never text."""

from collections.abc import Iterable

from workbench.base.files import text_or_nothing
from workbench.base.settings import Settings
from workbench.base.tuples import NamedTuple


class Ledger(NamedTuple):
    """`path` is from the home."""

    path: str

    def add(self, settings: Settings, lines: Iterable[str]) -> None:
        settings.folder("private")
        with open(settings.home / self.path, "a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)

    def read(self, settings: Settings) -> set[str]:
        return set(text_or_nothing(settings.home / self.path).splitlines())


# The `first_id` of each lesson that this user has said. A shared wiki records that a person said it, but not who.
SAID = Ledger("private/said")
# For each erasure: a mark of its own, then the ids of its lessons and the keys of its runs. `wb sync` carries it on.
ERASURES = Ledger("private/erased")
