"""Lessons from format 1 that are served nowhere, because this folder's name is another project's too."""

from workbench.base.text import count
from workbench.index import Index, healing
from workbench.index.pages import numbered
from workbench.index.served import lesson_counts, lesson_facts
from workbench.store.namesakes import name_of
from workbench.store.private import project_page
from workbench.store.projects import checkout_at, key_of


@healing
def unclaimed(index: Index) -> int:
    """How many have been set aside, or are in the wikis as last refreshed."""
    name = name_of(checkout_at(index.cwd, index.settings))
    marked = index.column("SELECT number FROM lessons WHERE project = ? AND project != ''", name)
    waiting = len(marked) - len(lesson_facts(index, marked)) if marked else 0
    has_projects = (index.settings.home / "private" / "projects").exists()
    if has_projects and (aside := project_page(key_of("name", name), index.settings)).wiki.exists():
        number = numbered(index, aside).number
        index.refresh("wiki", only=[number])
        waiting += lesson_counts(index, [number]).get(number, 0)
    return waiting


def remark_on_unclaimed(index: Index) -> None:
    if not index.hurried and (waiting := unclaimed(index)):
        index.remark(waiting_notice(waiting))


def waiting_notice(lessons: int) -> str:
    return f"{count(lessons, 'lesson')} may be this project's or another's of the same name; `wb project` lists them"
