"""Finding lessons in every wiki."""

from workbench.knowledge.index import Index, healing
from workbench.knowledge.ranking import lessons
from workbench.knowledge.served import Served, served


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
