"""Taking knowledge back, and getting it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.library.graphs import Graphs

if TYPE_CHECKING:
    from workbench.knowledge.restore import Restored
    from workbench.knowledge.retraction import Retraction


class Correcting(Graphs):
    def retract(self, skill: str, id: str, erase: bool = False) -> Retraction:
        """Withdraw a lesson, or a run and the lessons that rest only on it. Nothing brings them back.

        `erase` also deletes the run from raw/, the safety copies and the index, or a note's own lines from the wiki.
        """
        from workbench.knowledge.retraction import retract

        retraction = retract(self.index, self.place(skill), id, erase)
        if erase and retraction.kind == "run":
            from workbench.evals.triggers.drafting import forget_run
            from workbench.evals.triggers.optimize import forget_searches

            if forget_run(self.index.all_places(), f"{retraction.skill}/{retraction.id}"):
                forget_searches(self.settings)
        self.refresh_notes()
        return retraction

    def losses(self) -> dict[str, list[str]]:
        """Bring every safety copy up to date, and say what has vanished from which skill."""
        from workbench.knowledge.safety import SafetyCopy

        copies = (SafetyCopy(place, self.settings) for place in self.index.all_places())
        return {copy.place.id: lost for copy in copies if (lost := copy.keep(deep=True))}

    def restore(self, skill: str | None = None, discard: bool = False) -> list[Restored]:
        """Bring back the runs, wiki and meta that vanished from one skill or from any, merged with anything newer.

        With `discard`, they were deleted on purpose, and the safety copy lets them go too.
        """
        from workbench.knowledge.restore import restore

        places = [self.index.resolve(skill)] if skill else self.index.all_places()
        restored = [result for place in places if (result := restore(self.index, place, discard))]
        if restored:
            self.refresh_notes()
        return restored
