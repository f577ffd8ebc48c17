"""What the user does with views: look at them, edit them, and fill an agent's folder from them."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from workbench.agents.listing import listed_folders, listing_budget_in
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath, absolute
from workbench.index import Index
from workbench.index.listing import run_facts
from workbench.skills.roots import Root
from workbench.skills.views import Views, add_view, move_skills, read_views
from workbench.views.arrange import Arrangement, Classification, apply, classify, editing, views_root
from workbench.views.discover_skill import LISTING_RESERVE
from workbench.views.levels import Head, heads
from workbench.views.listing import cost_in_listing, taken_by_others, usage
from workbench.views.sync import Synced, sync, unsync
from workbench.views.targets import choose_sources


def arranged(index: Index) -> Arrangement:
    views, skills = _read(index)
    filled = [view._replace(skills=tuple(views.members(view, skills))) for view in views.views]
    visible, room = views.visible(skills), _listing_room(index, [str(views.path.parent)])
    listing = sum(cost_in_listing(skills[skill]) for skill in visible)
    return Arrangement(views.path, filled, visible, views.unassigned(skills), views.missing(skills), listing, room)


def members(index: Index, view: str) -> list[str]:
    views, skills = _read(index)
    return views.members(views.named(view), skills)


def add(index: Index, view: str, skills: Sequence[str], description: str, default: bool) -> Path:
    root, ids = _library_of(index, skills)
    with editing(root, index.settings):
        return add_view(root, view, description=description, default=default, skills=ids).path


def move(index: Index, skills: Sequence[str], view: str) -> Path:
    root, ids = _library_of(index, skills)
    with editing(root, index.settings):
        return move_skills(root, ids, view).path


def classify_by_use(
    index: Index, most: int | None, budget: int | None, dry_run: bool, approve: Callable[[Classification], None] | None
) -> Classification:
    if min(most or 0, budget or 0) < 0:
        raise UsageError("--primary-count and --budget cannot be negative")
    views, skills = _read(index)
    root = str(views.path.parent)
    result = classify(views, skills, usage(run_facts(index, None)), _listing_room(index, [root], budget), most)
    if not dry_run:
        if approve:
            approve(result)
        with editing(root, index.settings):
            apply(result)
    return result


def fill(index: Index, target: StrPath, named: bool = False, dry_run: bool = False) -> Synced:
    """From the libraries of `index` if the user `named` them, else from those that filled `target` last time."""
    folder = _folder(index, target)
    sources = choose_sources(index.roots, named, folder, index.cwd)
    room = _listing_room(index, sources, target=folder)
    with closing(Index([Root(source) for source in sources], index.settings, index.cwd, index.remark)) as of_sources:
        return sync(of_sources, folder, _read_by_agent(index.cwd, folder), room, dry_run)


def empty(index: Index, target: StrPath, dry_run: bool) -> Synced:
    return unsync(index, _folder(index, target), dry_run)


def _folder(index: Index, target: StrPath) -> Path:
    folder = absolute(target, index.cwd)
    if os.path.lexists(folder) and not folder.is_dir():
        raise WorkbenchError(f"{folder}: is not a folder; name the one that the agent reads its skills from")
    return folder


def _read(index: Index) -> tuple[Views, dict[str, Head]]:
    """The views that are meant, and the skills of their library by id."""
    skills = heads(index)
    root = views_root(skills, [root.path for root in index.roots])
    views = read_views(root)
    for diagnostic in views.diagnostics:
        index.remark(str(diagnostic))
    return views, {head.place.id: head for head in skills if head.place.root == root}


def _library_of(index: Index, skills: Sequence[str]) -> tuple[str, list[str]]:
    """The library whose views are meant, and the ids of `skills`, which must be in it."""
    views, known = _read(index)
    root = str(views.path.parent)
    places = [known[skill].place if skill in known else index.resolve(skill) for skill in skills]
    for place in places:
        if place.root != root:
            raise WorkbenchError(f"{place.id} is not in {root}, whose views these are; pass --library {place.root}")
    return root, [place.id for place in places]


def _read_by_agent(cwd: Path, target: Path | None) -> list[Root]:
    """The folders whose skills the agent lists, and the target."""
    return list(dict.fromkeys([*listed_folders(cwd), *([Root(str(target))] if target else [])]))


def _listing_room(index: Index, sources: list[str], budget: int | None = None, target: Path | None = None) -> int:
    """What the listing has left for the skills of `sources`, after skill-discover and everyone else's."""
    budget = listing_budget_in(index.cwd, index.remark) if budget is None else budget
    return max(budget - LISTING_RESERVE - taken_by_others(_read_by_agent(index.cwd, target), sources), 0)
