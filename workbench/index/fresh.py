"""The index as its users see it: refresh what you are about to read, and find a skill by name."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence

from workbench.base.errors import Diagnostic, WorkbenchError
from workbench.base.files import StrPath, as_path
from workbench.base.settings import Settings
from workbench.base.text import did_you_mean, fold
from workbench.index.database import LONG_WORK, Database, healing, listed
from workbench.index.pages import numbered, pages_among
from workbench.index.stamps import changed
from workbench.skills.locate import Place, is_as_found
from workbench.skills.roots import Root
from workbench.store.private import ME, PROJECT, my_page, project_page
from workbench.store.projects import Project, home_project, is_key, project_at, project_with
from workbench.store.team import Team, team_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Literal

    from workbench.store.runs import Run

    Aspect = Literal["tree", "text", "meta", "wiki", "runs"]

_PLACE = "SELECT id, folder, store, root, rel, plugin, 0, number FROM skills"
_SECONDS_PER_WRITE = 0.1


class Index(Database):
    """The libraries in `roots`, as seen from the folder `cwd`.

    A hook passes `hurry`, the seconds that it can spare. Then only the folders that hold skills are checked for new
    ones, reading stops when the time is up, and `behind` says that something was left for another process.
    `remark` is told what the user should know but what does not stop the work.
    """

    def __init__(
        self,
        roots: Sequence[Root],
        settings: Settings,
        cwd: StrPath,
        remark: Callable[[str], None],
        hurry: float | None = None,
    ) -> None:
        self.team = team_at(cwd, settings) if any(root.plugin for root in roots) else Team()
        identity = repr((list(roots), self.team, settings.max_skill_bytes, settings.max_skills))
        super().__init__(settings, identity, patience=30 if hurry is None else hurry / 2, is_brief=hurry is not None)
        self.roots, self.here, self.remark = roots, os.fspath(cwd), remark
        self.deadline = None if hurry is None else time.monotonic() + hurry
        self.behind = False
        self.doubts_told: set[str] = set()
        # What `served` has worked out about lessons that format 1 marked with a project's name.
        self.own_marked: dict[tuple[object, ...], list[tuple[int, str]]] = {}
        self.old_names: dict[tuple[object, ...], list[str]] = {}

    @property
    def cwd(self) -> Path:
        return as_path(self.here)

    @property
    def current_project(self) -> Project:
        return self.once("project", lambda: project_at(self.here, self.settings))

    @property
    def project(self) -> str:
        """The current project's name."""
        return self.current_project.name

    @property
    def project_key(self) -> str:
        return self.current_project.key

    def project_of(self, run: Run) -> Project | None:
        """The project that a run came from. One from format 1 has only a name, and one made by hand has none."""
        if is_key(run.project_key):
            return project_with(run.project_key, run.project, self.settings)
        if not run.project:
            return None
        from workbench.store.namesakes import project_called

        project_at(self.cwd, self.settings)  # So that this folder is among those that the name could mean.
        return project_called(run.project, self.settings)

    def owns(self, place: Place, run: Run | None = None) -> bool:
        """Whether the skill lives in the repository of the current project, or of the one that `run` came from."""
        project = self.project_of(run) if run else self.current_project
        return project is not None and home_project(place, self.settings) == project.key

    @healing
    def private_pages(self) -> list[Place]:
        """The user's page and the current project's, whether or not they exist yet."""
        return list(self._pages(self.current_project).values())

    @healing
    def pages_for(self, run: Run) -> dict[str, Place]:
        """The private pages that a run may teach, by scope. Without a project it has only `me`."""
        return self._pages(self.project_of(run))

    @healing
    def page(self, name: str) -> Place:
        """A skill's page, or `@me` or `@project`."""
        if fold(name) in (ME, PROJECT):
            return next(page for page in self.private_pages() if page.id == fold(name))
        return self.resolve(name)

    @property
    def hurried(self) -> bool:
        return self.deadline is not None

    @healing
    def refresh_all(self) -> None:
        self.refresh("tree", "text", "meta", "wiki", "runs")

    def refresh(self, *aspects: Aspect, only: Iterable[int] | None = None, deep: bool = False) -> bool:
        """Read what changed, in every skill or `only` in those numbered. Says whether any file had.

        `tree` is which skills exist; the others are SKILL.md, meta.md, wiki.md and raw/. With `deep`, `runs` looks
        at every run's folder, for a file that something other than wb has added.
        """
        numbers, has_changed = None if only is None else list(only), False
        for aspect in aspects:
            if aspect == "tree":
                self._refresh_tree("shelves", *(() if self.hurried else ("folders",)))
                continue
            if aspect == "wiki" and numbers is None:
                self.private_pages()  # A page is watched only once it has been numbered.
            stale = {skill for skill, _ in changed(self.db, aspect, numbers)}
            if len(stale) >= LONG_WORK and not self.hurried:
                from workbench.index.bulk import read_in_bulk

                read_in_bulk(self)
                stale = {skill for skill, _ in changed(self.db, aspect, numbers)}
            if deep and aspect == "runs":
                from workbench.index.run_reader import mark_changed_runs

                stale |= mark_changed_runs(self, numbers)
            if stale:
                self._read(aspect, sorted(stale), numbers is not None)
                has_changed = True
        return has_changed

    def places(self, numbers: Iterable[int] | None = None) -> list[Place]:
        """The skills as last refreshed, by id. A private page is given only when asked for by number, and last."""
        numbers = None if numbers is None else list(numbers)
        only = "" if numbers is None else f" WHERE number IN {listed(numbers)}"
        skills = [Place(*row) for row in self.db.execute(f"{_PLACE}{only} ORDER BY key, id")]
        return skills + pages_among(self, numbers or [])

    @healing
    def all_places(self) -> list[Place]:
        self.refresh("tree")
        return self.places()

    @healing
    def find(self, name: str) -> list[Place]:
        """The skills that `name` could mean: an id, else a folder's name or path, else a declared name."""
        return self.once(f"skill {name}", lambda: self._look_for(name)) or self._look_for(name)

    def _look_for(self, name: str) -> list[Place]:
        key = fold(name.rstrip("/\\"))
        self._refresh_tree("shelves")
        found = self._named(name, key)
        # The skills' own folders are many. Only a skill that is not where it was calls for a look at them all.
        amiss = [place.folder for place in found if not is_as_found(place)]
        if not found or amiss:
            self._refresh_tree("folders", also=amiss)
            found = self._named(name, key)
        if not found and ("/" in name or os.sep in name or name == "."):
            folder = os.path.realpath(os.path.join(self.here, os.path.expanduser(name)))
            same = self._where("base = ?", fold(os.path.basename(folder)))
            found = [place for place in same if os.path.realpath(place.folder) == folder]
            found = found or [place for place in self.places() if fold(place.rel) == key]
        if not found:
            plugin, _, alias = key.rpartition(":")
            self.refresh("text")
            by_alias = "number IN (SELECT skill FROM heads WHERE alias = ?)"
            found = self._where(by_alias, key)
            found = found or [p for p in self._where(by_alias, alias) if fold(p.id).startswith(plugin + ":")]
        return found

    @healing
    def resolve(self, name: str) -> Place:
        """The one skill that `name` means."""
        found = self.find(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise WorkbenchError(f"{name!r} names several skills; use one of {', '.join(p.id for p in found)}")
        known = [place.id for place in self.places()]
        if not known:
            where = ", ".join(root.path for root in self.roots) or "~/.claude/skills or this project"
            raise WorkbenchError(f"there are no skills in {where}; name their folder with --library, or try `wb demo`")
        raise WorkbenchError(f"no skill is named {name!r}." + (did_you_mean(name, known) or " `wb list` shows them."))

    def problems(self, *aspects: Aspect, only: Iterable[int] | None = None) -> list[Diagnostic]:
        """What was wrong with these files when they were last refreshed."""
        skills = "" if only is None else f" AND skill IN {listed(only)}"
        query = f"SELECT path, line, severity, message FROM problems WHERE aspect = ?{skills} ORDER BY path, line"
        return [Diagnostic(*row) for aspect in aspects for row in self.db.execute(query, (aspect,))]

    def report_errors(self, *aspects: Aspect, only: Iterable[int] | None = None) -> None:
        """Remark on the files that could not be used, since an answer may lack something because of them."""
        errors = [problem for problem in self.problems(*aspects, only=only) if problem.severity == "error"]
        for error in errors[:5]:
            self.remark(str(error))
        if len(errors) > 5:
            self.remark(f"{len(errors) - 5} more files have errors; `wb lint` lists them")

    def _pages(self, project: Project | None) -> dict[str, Place]:
        pages = [my_page(self.settings), *([project_page(project.key, self.settings)] if project else [])]
        return {page.scope: numbered(self, page) for page in pages}

    def _named(self, name: str, key: str) -> list[Place]:
        found = self._where("key = ?", key)
        return [place for place in found if place.id == name] or found or self._where("base = ?", key)

    def _where(self, condition: str, value: str) -> list[Place]:
        text = value.encode("utf-8", "replace").decode()
        return [Place(*row) for row in self.db.execute(f"{_PLACE} WHERE {condition} ORDER BY id", (text,))]

    def _refresh_tree(self, *aspects: str, also: Sequence[str] = ()) -> None:
        stale = [*also, *(path for aspect in aspects for _, path in changed(self.db, aspect))]
        if stale or (self.roots and not self.db.execute("SELECT 1 FROM listings").fetchone()):
            from workbench.index.tree import update_tree

            with self.writing() as db:
                update_tree(db, self.roots, self.settings, stale, dict(self.team.agreed))

    def _read(self, aspect: str, numbers: list[int], urgent: bool) -> None:
        """In short transactions, so that other processes get their turn. The first of named skills is always read."""
        from workbench.index.readers import read_into

        waiting = numbers[::-1]
        with self.counting("Indexing", len(numbers)) as tell:
            while waiting:
                if not urgent and self.deadline is not None and time.monotonic() > self.deadline:
                    self.behind = True
                    return
                urgent, before, pause = False, len(waiting), time.monotonic() + _SECONDS_PER_WRITE
                with self.writing() as db:
                    while waiting and (len(waiting) == before or time.monotonic() < min(pause, self.deadline or pause)):
                        for place in self.places([waiting.pop()]):
                            read_into(db, aspect, place, self.settings)
                tell(len(numbers) - len(waiting))
