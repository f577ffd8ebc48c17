"""Agreeing to keep a plugin's lessons in this project's repository."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault
from workbench.index import Index
from workbench.skills.locate import Place, kept_name
from workbench.skills.roots import project_root
from workbench.store.editing import edit_wiki, in_chinese, save_wiki, set_merge_attribute, skill_lock
from workbench.store.projects import fact, set_fact
from workbench.store.runs import RunId, find_run
from workbench.store.team import is_real, team_folder
from workbench.store.wiki.draft import blank_page
from workbench.store.wiki.page import read_wiki


class Shared(NamedTuple):
    """`wiki` is the file to commit. It has `lessons`, of which the user has just `brought` some."""

    skill: str
    wiki: Path
    lessons: int
    brought: int


def share_with_team(index: Index, place: Place) -> Shared:
    """What the user has learned with the skill in this project alone is brought along. The rest stays theirs."""
    settings = index.settings
    if not place.plugin:
        raise UsageError(f"{place.id} is no plugin's skill; keep its folder in the repository, and commit its wiki.md")
    if not (project_root(index.cwd) / ".git").exists():
        raise UsageError(f"{index.cwd} is in no git repository; run this in the team's")
    store = team_folder(index.cwd, settings) / kept_name(place)
    if not is_real(store):
        raise FileFault(store, "lies behind a link; replace the link with a real folder")
    page = place._replace(store=str(store))
    with skill_lock(page, settings):
        if not page.wiki.exists():
            save_wiki(page, blank_page(place.id, in_chinese(place, settings)))
        set_merge_attribute(page.wiki)
    had = read_wiki(page)
    mine = [] if place.in_team else read_wiki(place).live()
    new = [lesson for lesson in mine if lesson.id not in had.written and not had.forbids(lesson.text)]
    compiled = [lesson for lesson in new if lesson.runs and not lesson.note and not lesson.project]
    brought = [lesson for lesson in compiled if all(_is_from_here(index, place, run) for run in lesson.runs)]
    edit_wiki(page, settings, lambda draft: list(map(draft.put, brought)))
    key = index.project_key
    set_fact(key, "team", " ".join(sorted({*fact(key, "team", settings).split(), store.name})), settings)
    return Shared(place.id, page.wiki, len(read_wiki(page).live()), len(brought))


def _is_from_here(index: Index, place: Place, run: str) -> bool:
    with suppress(WorkbenchError):
        project = None if RunId(run).skill else index.project_of(find_run(place, run))
        return project is not None and project.key == index.project_key
    return False
