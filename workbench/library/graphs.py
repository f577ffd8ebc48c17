"""The library as a graph."""

from workbench.library.exploring import Exploring


class Graphs(Exploring):
    def refresh_notes(self) -> None:
        """Bring the Obsidian notes up to date, if the library has them."""
