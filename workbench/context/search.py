"""Finding lessons in every wiki."""

from workbench.index import Index, healing
from workbench.index.served import Served, served
from workbench.ranking import lessons


@healing
def search(index: Index, words: str, limit: int) -> list[Served]:
    """The live lessons that fit, best first."""
    index.refresh("tree", "wiki")
    index.report_errors("wiki")
    wanted = limit
    while True:
        fitting = list(lessons.fit(index.db, words, None, wanted))
        found = served(index, fitting)
        # Lessons of other projects are not served, and may have taken every place.
        if len(found) >= limit or len(fitting) < wanted:
            return found[:limit]
        wanted *= 8
