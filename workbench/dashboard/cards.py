"""The lessons as the page shows them, wiki by wiki, so that a live page is sent only the wikis that have changed."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from workbench.base.text import shown
from workbench.index import Index
from workbench.index.contents import ListedLesson, listed_on, wiki_checksums
from workbench.index.learned import Learned, learned_on
from workbench.index.served import old_names
from workbench.skills.locate import Place
from workbench.store.refs import ref_to

_STANDING = ("reach", "learned", "time", "source", "followed", "ignored", "wrong", "doubt", "held")
_standing_of = attrgetter(*_STANDING)


class Cards:
    """Unless `private`, such lessons are only counted."""

    def __init__(self, index: Index, private: bool) -> None:
        self.index, self.private = index, private

    def changed(self, versions: Mapping[str, object]) -> list[dict[str, Any]]:
        """Each wiki that applies here and is not at the version given for its id."""
        index, private_pages = self.index, self.index.private_pages()
        index.refresh("wiki")
        checksums = wiki_checksums(index)
        # A wiki with problems has no checksum, so it always counts as changed.
        pages = [*index.places(), *private_pages]
        pages = [page for page in pages if versions.get(page.id, "") != checksums.get(page.number, "unknown")]
        standing = {one.ref: one for one in learned_on(index, [page.number for page in pages])}
        names_here, found = ("", *old_names(index)), []
        with index.counting("Reading lessons", len(pages)) as tell, index.reading():
            for page in pages:
                version = {"id": page.id, "version": checksums.get(page.number)}
                found.append(version | self._shown(page, standing, names_here))
                tell(len(found))
        return found

    def _shown(self, page: Place, standing: dict[str, Learned], names_here: tuple[str, ...]) -> dict[str, Any]:
        cards, withheld = [], []
        for lesson in listed_on(self.index.db, page.number):
            served = standing.get(ref_to(lesson.id, page.id, page.scope))
            if not (served or page.scope or lesson.project in names_here):
                continue
            if self.private or not (page.scope or lesson.project):
                cards.append(self._card(lesson, page, served))
            elif lesson.state != "retired":
                withheld.append(lesson.about)
        return {"lessons": cards, "withheld": withheld}

    def _card(self, lesson: ListedLesson, page: Place, standing: Learned | None) -> dict[str, Any]:
        """What is empty is left out, which halves a large page."""
        card = {"id": lesson.id, "text": shown(lesson.heading, lesson.text), "runs": lesson.runs, "state": lesson.state}
        more = {
            "about": lesson.about if page.scope else "",
            "project": self.index.project if page.scope == "project" else lesson.project,
            "scope": page.scope,
        }
        if standing:
            more.update(zip(_STANDING, _standing_of(standing), strict=True))
        return card | {field: value for field, value in more.items() if value}
