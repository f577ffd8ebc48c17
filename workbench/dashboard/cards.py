"""The lessons as the page shows them, wiki by wiki, so that a live page is sent only the wikis that have changed."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from workbench.base.files import FileFault
from workbench.index import Index
from workbench.index.learned import Learned, learned_on
from workbench.index.memos import memo, wiki_checksums
from workbench.index.served import old_names
from workbench.skills.locate import Place
from workbench.steering.history import LessonRecord, lesson_records

_STANDING = ("reach", "learned", "source", "followed", "ignored", "wrong", "doubt", "held")


class Cards:
    """`injected` counts the runs that were given each id. Unless `private`, such lessons are only counted."""

    def __init__(self, index: Index, injected: Counter[str], private: bool) -> None:
        self.index, self.injected, self.private = index, injected, private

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
        with index.counting("Reading lessons", len(pages)) as tell:
            for page in pages:
                records = self._records(page, checksums.get(page.number))
                here = [one for one in records if one.scope or one.project in names_here or one.ref in standing]
                version = {"id": page.id, "version": checksums.get(page.number)}
                found.append(version | self._shown(here, standing))
                tell(len(found))
        return found

    def _records(self, page: Place, checksum: int | None) -> list[LessonRecord]:
        """Only a wiki that has changed since the last dashboard is read."""

        def rows() -> list[tuple[Any, ...]]:
            try:
                return list(map(tuple, lesson_records(self.index, page)))
            except FileFault:  # Already remarked on.
                return []

        is_kept = checksum is not None and not page.scope
        known = memo(self.index, page.number, "dashboard", str(checksum), rows) if is_kept else rows()
        return list(map(LessonRecord._make, known))

    def _shown(self, records: list[LessonRecord], standing: dict[str, Learned]) -> dict[str, Any]:
        withheld = [one for one in records if not self.private and (one.scope or one.project)]
        cards = [self._card(one, standing.get(one.ref)) for one in records if self.private or one not in withheld]
        return {"lessons": cards, "withheld": [one.skill for one in withheld if one.state != "retired"]}

    def _card(self, record: LessonRecord, standing: Learned | None) -> dict[str, Any]:
        """What is empty is left out, which halves a large page."""
        card = {
            "about": record.skill if record.scope else "",
            "project": record.project,
            "scope": record.scope,
            "injected": self.injected[record.id],
            **({field: getattr(standing, field) for field in _STANDING} if standing else {}),
        }
        always = {"id": record.id, "text": record.shown, "runs": record.runs, "state": record.state}
        return always | {field: value for field, value in card.items() if value}
