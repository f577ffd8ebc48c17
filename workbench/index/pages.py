"""The private pages in the index. They share the lessons' tables with the skills, and no other."""

import os

from workbench.base.stamps import ABSENT
from workbench.index.database import FIRST_PAGE, Database, listed
from workbench.index.stamps import watch
from workbench.skills.locate import Place
from workbench.store.private import private_page


def numbered(index: Database, page: Place) -> Place:
    """The page with its number, which it is given on first use."""
    query = "SELECT number FROM pages WHERE folder = ?"
    if not (found := index.column(query, page.folder)):
        with index.writing() as db:
            insert = f"INSERT OR IGNORE INTO pages SELECT coalesce(max(number) + 1, {FIRST_PAGE}), ?, ? FROM pages"
            is_new = db.execute(insert, (page.scope, page.folder)).rowcount
            found = index.column(query, page.folder)
            if is_new:  # Most projects have no page, and then nothing is ever read.
                watch(db, "wiki", found[0], {os.path.join(page.folder, "wiki.md"): ABSENT})
    return page._replace(number=found[0])


def pages_among(index: Database, numbers: list[int]) -> list[Place]:
    if not (wanted := [number for number in numbers if number >= FIRST_PAGE]):
        return []
    rows = index.db.execute(f"SELECT number, scope, folder FROM pages WHERE number IN {listed(wanted)}")
    return [private_page(scope, folder)._replace(number=number) for number, scope, folder in rows]
