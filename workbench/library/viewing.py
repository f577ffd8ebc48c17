"""Views: which skills an agent sees at once, and the folder from which it reads them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath
from workbench.library.learning import Learning
from workbench.skills.roots import Root, agent_roots

if TYPE_CHECKING:
    from workbench.runtime.arrange import Arrangement, Classification
    from workbench.runtime.levels import Head
    from workbench.runtime.sync import Synced
    from workbench.skills.views import Views


class Viewing(Learning):
    def views(self) -> Arrangement:
        """The views of the first library that has a views file, or else of the first that has skills."""
        from workbench.runtime.arrange import arrangement

        views, skills = self._views()
        return arrangement(views, skills, self._listing_room([str(views.path.parent)]))

    def view(self, name: str) -> list[str]:
        """The skills in one view."""
        views, skills = self._views()
        return views.members(views.named(name), skills)

    def add_view(self, name: str, skills: Sequence[str] = (), *, description: str = "", default: bool = False) -> Path:
        """Add a view, move `skills` into it, and return the views file. A new default view takes over from the old."""
        from workbench.runtime.arrange import editing
        from workbench.skills.views import add_view

        root, ids = self._library_of(skills)
        with editing(root, self.settings):
            return add_view(root, name, description=description, default=default, skills=ids).path

    def move_to_view(self, skills: Sequence[str], view: str) -> Path:
        """List `skills` in `view` and in no other, and return the views file."""
        from workbench.runtime.arrange import editing
        from workbench.skills.views import move_skills

        root, ids = self._library_of(skills)
        with editing(root, self.settings):
            return move_skills(root, ids, view).path

    def classify_views(
        self,
        *,
        primary_count: int | None = None,
        budget: int | None = None,
        dry_run: bool = False,
        approve: Callable[[Classification], None] | None = None,
    ) -> Classification:
        """Make the default view the most used skills that all keep their description in Claude Code's listing.

        `primary_count` is the most to take. `budget` is the whole listing's size in columns, by default what the
        client's settings make it. `approve` sees the result before it is saved, and may raise.
        """
        from workbench.runtime.arrange import apply, classify, editing
        from workbench.runtime.listing import usage

        if min(primary_count or 0, budget or 0) < 0:
            raise UsageError("--primary-count and --budget cannot be negative")
        views, skills = self._views()
        root = str(views.path.parent)
        result = classify(views, skills, usage(self.runs()), self._listing_room([root], budget), primary_count)
        if not dry_run:
            if approve:
                approve(result)
            with editing(root, self.settings):
                apply(result)
        return result

    def sync_view(self, target: StrPath, *, dry_run: bool = False) -> Synced:
        """Fill `target`, a folder that an agent reads, with the default view and the skill-discover skill.

        The sources are the libraries that were named, or else those that `target` was last filled from. One that an
        agent already reads is refused. Nothing that sync did not write is changed or deleted.
        """
        from workbench.runtime.targets import choose_sources

        folder = self._target(target)
        return self._sync(folder, choose_sources(self.roots, bool(self.named), folder, self.cwd), dry_run)

    def unsync_view(self, target: StrPath, *, dry_run: bool = False) -> Synced:
        """Take out of `target` all that `sync_view` put there."""
        from workbench.runtime.sync import unsync

        return unsync(self.index, self._target(target), dry_run)

    def synced_targets(self) -> list[Path]:
        """The folders that have been filled from these libraries."""
        from workbench.runtime.targets import synced_targets

        return synced_targets(self.settings, self.roots)

    def _sync(self, target: Path, sources: list[str], dry_run: bool = False) -> Synced:
        from contextlib import closing

        from workbench.knowledge.index import Index
        from workbench.runtime.sync import sync

        with closing(Index([Root(source) for source in sources], self.settings, self.cwd, self.remark)) as index:
            return sync(index, target, self._read_by_agent(target), self._listing_room(sources, None, target), dry_run)

    def _target(self, target: StrPath) -> Path:
        folder = Path(os.path.abspath(self.cwd / os.path.expanduser(target)))
        if os.path.lexists(folder) and not folder.is_dir():
            raise WorkbenchError(f"{folder}: is not a folder; name the one that the agent reads its skills from")
        return folder

    def _views(self) -> tuple[Views, dict[str, Head]]:
        from workbench.runtime.arrange import views_root
        from workbench.runtime.levels import heads
        from workbench.skills.views import read_views

        skills = heads(self.index)
        root = views_root(skills, [root.path for root in self.roots])
        views = read_views(root)
        for diagnostic in views.diagnostics:
            self.remark(str(diagnostic))
        return views, {head.place.id: head for head in skills if head.place.root == root}

    def _library_of(self, skills: Sequence[str]) -> tuple[str, list[str]]:
        """The library whose views are meant, and the ids of `skills`, which must be in it."""
        views, known = self._views()
        root = str(views.path.parent)
        places = [known[skill].place if skill in known else self.index.resolve(skill) for skill in skills]
        for place in places:
            if place.root != root:
                raise WorkbenchError(f"{place.id} is not in {root}, whose views these are; pass --library {place.root}")
        return root, [place.id for place in places]

    def _read_by_agent(self, target: Path | None) -> list[Root]:
        """The folders whose skills Claude Code lists, and the target."""
        roots = [root for root in agent_roots(self.cwd) if Path(root.path).parent.name != ".agents"]
        return list(dict.fromkeys([*roots, *([Root(str(target))] if target else [])]))

    def _listing_room(self, sources: list[str], budget: int | None = None, target: Path | None = None) -> int:
        """What the listing has left for the skills of `sources`, after skill-discover and everyone else's."""
        from workbench.runtime.discover_skill import LISTING_RESERVE
        from workbench.runtime.listing import taken_by_others
        from workbench.skills.client import listing_budget_in

        budget = listing_budget_in(self.cwd, self.remark) if budget is None else budget
        return max(budget - LISTING_RESERVE - taken_by_others(self._read_by_agent(target), sources), 0)
