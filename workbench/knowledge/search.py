"""Finding lessons in every wiki."""

from workbench.knowledge.index import Index, healing
from workbench.knowledge.ranking import lessons
from workbench.knowledge.served import Served, served


@healing
def search(index: Index, words: str, limit: int) -> list[Served]:
    """The live lessons that fit, best first."""
    index.refresh("tree", "wiki")
    index.report_errors("wiki")
    return served(index, list(lessons.fit(index.db, words, None, limit + 200)))[:limit]
