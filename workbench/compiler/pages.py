"""The wikis that compiling one skill may read and change: its own, its neighbours' and the private pages."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeGuard, TypeVar

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault
from workbench.index import Index
from workbench.index.served import old_names
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki, in_chinese, open_draft
from workbench.store.privacy import Marks, marks_of
from workbench.store.runs import Run, RunId
from workbench.store.strays import strays
from workbench.store.trust import may_speak
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson

T = TypeVar("T")


class Located(NamedTuple):
    """A lesson and the page that it is on."""

    page: Place
    lesson: Lesson

    @property
    def ref(self) -> str:
        return f"{self.page.id}^{self.lesson.id}"

    @property
    def skill(self) -> str:
        """The skill that it is about, if any."""
        return self.lesson.about(self.page)


class Pages:
    """Each page is read once, when it is first needed. Changes stay in memory unless they are made in `saving`."""

    def __init__(self, index: Index, own: Place) -> None:
        self.index, self.own = index, own
        self._drafts: dict[str, Draft] = {}
        self._named: dict[str, list[Place]] = {}
        self._private: dict[tuple[str, str], dict[str, Place]] = {}
        self._strays: dict[Place, dict[str, str]] = {}

    def draft(self, page: Place) -> Draft:
        if (key := _file_of(page)) not in self._drafts:
            settings = self.index.settings
            self._hold(page, open_draft(page, settings, in_chinese(page, settings)))
        return self._drafts[key]

    def _hold(self, page: Place, draft: Draft) -> None:
        if draft.conflicts:
            raise FileFault(f"{page.wiki}:{draft.conflicts[0] + 1}", draft.diagnostics(page.wiki)[0].message)
        self._drafts[_file_of(page)] = draft

    def private(self, run: Run | None) -> dict[str, Place]:
        """By scope: the user's page, and that of the project where `run` was, or with no run of the current one."""
        if not run:
            return {page.scope: page for page in self.index.private_pages()}
        if (project := (run.project, run.project_key)) not in self._private:
            self._private[project] = self.index.pages_for(run)
        return self._private[project]

    def marks(self, run: Run | None) -> Marks:
        """Of the project where `run` was, or with no run of the current one."""
        name, key = (run.project, run.project_key) if run else (self.index.project, self.index.project_key)
        return marks_of(name, key, self.index.settings).apart_from(self.own.id)

    def named(self, name: str, run: Run | None) -> Place | None:
        """The page called `name`, if it is open to the work on `run`."""
        if name in (self.own.id, ""):
            return self.own
        if name.startswith("@"):
            return self.private(run).get(name[1:])
        if name not in self._named:
            self._named[name] = self.index.find(name)
        found = self._named[name]
        return found[0] if len(found) == 1 and self.is_open_to(found[0], run) else None

    def is_open_to(self, skill: Place, run: Run | None) -> bool:
        """A repository's wikis hold its project's lessons, so a run from elsewhere neither reads nor writes them."""
        index = self.index
        is_foreign = bool(run) and index.owns(skill) and not index.owns(skill, run) and not index.owns(self.own)
        return not is_foreign and may_speak(skill, self.own, index.settings)

    def may_change(self, page: Place) -> bool:
        """A repository can bring runs of its own. Until the user has run the skill, they teach only that repository."""
        return page == self.own or page.scope == "project" or may_speak(self.own, page, self.index.settings)

    def applies(self, one: Located, run: Run | None) -> bool:
        """Whether it is open to `run`. A skill's page may have lessons of one project only."""
        if not one.lesson.is_local:
            return True
        if one.page not in self._strays:
            self._strays[one.page] = strays(one.page, self.draft(one.page).lessons.values(), self.index.settings)
        only_in = one.lesson.project or self._strays[one.page].get(one.lesson.id)
        project = self.index.project_of(run) if run else self.index.current_project
        return not only_in or (project is not None and only_in in (project.key, *old_names(self.index, project)))

    def locate(self, ref: str, run: Run | None) -> Located | None:
        """`ref` is `page^id`, or an id on the skill's own page or a private one. The lesson may be retired."""
        name, _, lesson_id = ref.rpartition("^")
        for page in filter(None, (self.named(name, run), *self.private(run).values())):
            if lesson := self.readable(page).get(lesson_id):
                return Located(page, lesson)
        return None

    def readable(self, page: Place) -> dict[str, Lesson]:
        """Its lessons by id. A neighbour's page that cannot be read has none, and stops nothing."""
        return self.draft(page).lessons if page == self.own or page.scope or self.is_sound(page) else {}

    def is_sound(self, page: Place | None) -> TypeGuard[Place]:
        with suppress(WorkbenchError):
            return bool(page and self.draft(page))
        return False

    def cited(self, run: str, about: str) -> str:
        """A run of the skill being compiled, as evidence for a lesson about the skill `about`."""
        return RunId.of(run, self.own.id).seen_from(about)

    def own_runs(self, cited: Iterable[str], about: str) -> set[str]:
        """Which of the runs that a lesson about the skill `about` cites are runs of the skill being compiled."""
        return {run.local for run in map(RunId, cited) if (run.skill or about) == self.own.id}

    def saving(self, pages: Iterable[Place], change: Callable[["Pages"], T]) -> T:
        """Make `change` to these pages as they are now, with all of them locked, and save those that changed."""
        order = sorted({_file_of(page): page for page in pages}.items())  # One order for all, so no two can deadlock.

        def lock_next(held: list[tuple[Place, Draft]]) -> T:
            if len(held) < len(order):
                page = order[len(held)][1]
                return edit_wiki(page, self.index.settings, lambda draft: lock_next([*held, (page, draft)]))
            fresh = Pages(self.index, self.own)
            for page, draft in held:
                fresh._hold(page, draft)
            return change(fresh)

        return lock_next([])


def _file_of(page: Place) -> str:
    return os.path.realpath(page.wiki)
