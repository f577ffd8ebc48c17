"""Seeing which project a folder is, and saying otherwise: naming, joining and splitting, and claiming lessons."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault, write_atomic
from workbench.base.repository import repository_at
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import did_you_mean, fold, one_line
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.migration import hand_over, marked_lessons
from workbench.store.editing import edit_wiki
from workbench.store.moving import arrive, leave, with_new_id
from workbench.store.namesakes import is_own_name, name_of, names_meaning
from workbench.store.private import finish_joins, join_projects, project_keys, project_page
from workbench.store.projects import (
    SPLIT_FILE,
    Checkout,
    Project,
    checkout_at,
    checkouts,
    fact,
    key_of,
    project_at,
    project_with,
    set_fact,
)
from workbench.store.refs import id_of
from workbench.store.runs import Run, RunId, read_run, run_folder
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import read_wiki

MAX_NAME = 100
_SHORTEST_KEY = 6


class Waiting(NamedTuple):
    """A lesson from format 1 whose project had this folder's name, as another project has too."""

    id: str
    skill: str
    text: str


class ProjectFacts(NamedTuple):
    """`basis` is what identifies it: its `remote`, its `first commit` or its `path`, and `identity` is that value.

    `folders` are its checkouts on this machine, and `lessons` counts the live ones on its private `page`. `earlier`
    is the key of a project with lessons that this folder once belonged to.
    """

    key: str
    name: str
    basis: str
    identity: str
    folders: list[str]
    page: Path
    lessons: int
    earlier: str
    waiting: list[Waiting]


class Split(NamedTuple):
    """The lessons learned only in this folder were `taken` along, and the rest `left` with the project `other`."""

    project: ProjectFacts
    other: str
    taken: int
    left: int


def describe(index: Index) -> ProjectFacts:
    finish_joins(index.settings)
    return _facts(checkout_at(index.cwd, index.settings), index.settings)._replace(waiting=waiting_lessons(index))


def all_projects(index: Index) -> list[ProjectFacts]:
    """Those that have a private page or a name, and the current one. One from another machine has no folders."""
    settings, current = index.settings, checkout_at(index.cwd, index.settings)
    known = {_project(one, settings).key: one for one in (*checkouts(settings), current)}
    keys = {project_with(key, "", settings).key for key in (*project_keys(settings), current.key)}
    found = [_facts(known.get(key) or Checkout("", key), settings) for key in keys]
    return sorted(found, key=lambda project: (fold(project.name), project.key))


def name_project(index: Index, name: str) -> ProjectFacts:
    if not 0 < len(name := one_line(name)) <= MAX_NAME:
        raise UsageError(f"give a name of 1 to {MAX_NAME} characters")
    set_fact(index.project_key, "name", name, index.settings)
    return describe(index)


def join(index: Index, other: str) -> ProjectFacts:
    """Make the current project part of `other`."""
    target = find_project(index, other)
    if target == index.project_key:
        raise WorkbenchError(f"{other!r} is this project already")
    key, settings = index.project_key, index.settings
    ours, theirs = (read_wiki(project_page(one, settings)).lessons for one in (key, target))
    # So that a split can give each its own back, whether or not this machine has the runs.
    set_fact(key, "brought", " ".join(ours), settings)
    set_fact(key, "in-common", " ".join(name for name in ours if name in theirs), settings)
    join_projects(key, target, settings)
    return describe(index)


def split(index: Index) -> Split:
    """Undo this folder's join, or else give its repository a key of its own."""
    settings, checkout = index.settings, checkout_at(index.cwd, index.settings)
    shared, repository = index.project_key, repository_at(checkout.path)
    was_joined = shared != checkout.key and not fact(checkout.key, "outgrown", settings)
    others = [one for one in checkouts(settings) if one != checkout and _project(one, settings).key == shared]
    if not was_joined and not (repository and others):
        step = "run `wb project split` in the folder that joined it" if others else "there is nothing to split"
        raise WorkbenchError(f"{checkout.path} has joined no other project; {step}")

    def is_ours(run: Run) -> bool:
        if was_joined:
            return run.project_key == checkout.key
        return run.project == name_of(checkout) and run.project not in map(name_of, others)

    page = project_page(shared, settings)
    wiki = read_wiki(page)
    brought, in_common = (
        set(fact(checkout.key, name, settings).split() if was_joined else ()) for name in ("brought", "in-common")
    )

    def was_learned_here(lesson: Lesson) -> bool:
        runs = _runs(index, lesson)
        return bool(runs) and all(map(is_ours, runs))

    ours = [lesson for lesson in wiki.lessons.values() if lesson.id in brought or was_learned_here(lesson)]
    leaving = [lesson for lesson in ours if lesson.id not in in_common]
    key = checkout.key if was_joined else key_of("split", os.urandom(16).hex())
    retractions = sorted(stone for stone in wiki.tombstones if stone.key or stone.kind == "run")
    if was_joined:
        set_fact(key, "joined", "", settings)
    elif repository:
        left = key_of("remote", checkout.remote) if checkout.remote else key_of("commit", checkout.commit)
        write_atomic(os.path.join(repository.git, SPLIT_FILE), f"{key} {left}\n")
    if ours or retractions:
        arrive(project_page(key, settings), settings, list(map(with_new_id, ours)), retractions)
        edit_wiki(page, settings, partial(leave, lessons=leaving))
    taken = sum(not lesson.retired for lesson in ours)
    return Split(describe(index), shared, taken, len(read_wiki(page).live()))


def claim(index: Index, ids: Sequence[str], source: str | None) -> list[Waiting]:
    """Take lessons for the current project: those with these `ids`, or all.

    They come from what format 1 kept under the name `source`, by default this folder's, or else from that project.
    """
    settings, key = index.settings, index.project_key
    name = source or name_of(checkout_at(index.cwd, settings))
    offered = _under_name(index, name)
    if source and not offered and (other := find_project(index, source)) != key:
        offered = [(page, lesson) for page in [project_page(other, settings)] for lesson in read_wiki(page).live()]
    wanted = {id_of(one) for one in ids} or {lesson.id for _, lesson in offered}
    if unknown := sorted(wanted - {lesson.id for _, lesson in offered}):
        raise WorkbenchError(f"{name!r} has no lesson {unknown[0]!r} to claim; `wb project` lists those that wait")
    chosen = [(page, lesson) for page, lesson in offered if lesson.id in wanted]
    for page in dict.fromkeys(page for page, _ in chosen):
        lessons = [lesson for other_page, lesson in chosen if other_page == page]
        if page.scope:
            was_waiting = page == project_page(key_of("name", name), settings)
            arrive(project_page(key, settings), settings, lessons if was_waiting else list(map(with_new_id, lessons)))
            edit_wiki(page, settings, partial(leave, lessons=lessons))
        else:
            hand_over(page, lessons, key, settings)
    return _listed(chosen)


def waiting_lessons(index: Index) -> list[Waiting]:
    """Those that may be this project's, and are served nowhere until they are claimed."""
    name = name_of(checkout_at(index.cwd, index.settings))
    found = _under_name(index, name)
    if any(not page.scope for page, _ in found):
        is_clear = names_meaning(index.project_key, [name], index.settings)
        found = [
            (page, lesson)
            for page, lesson in found
            if page.scope or not (is_clear or is_own_name(name, page, index.settings))
        ]
    return _listed(found)


def find_project(index: Index, words: str) -> str:
    """The key of the project that has this folder, name or key."""
    if not words.strip():
        raise UsageError("give a project's folder, name or key")
    settings, folder = index.settings, index.cwd / os.path.expanduser(words)
    known = [_project(one, settings) for one in checkouts(settings)]
    known += [project_with(key, "", settings) for key in project_keys(settings)]
    is_prefix = len(words) >= _SHORTEST_KEY
    keys = {one.key for one in known if fold(one.name) == fold(words) or (is_prefix and one.key.startswith(words))}
    if folder.is_dir() and (not keys or os.sep in words or words.startswith(".")):
        return project_at(folder, settings).key
    keys = keys - {index.project_key} or keys
    if len(keys) > 1:
        raise WorkbenchError(f"{words!r} names several projects; give its folder, or one of {', '.join(sorted(keys))}")
    if not keys:
        hint = did_you_mean(words, [one.name for one in known if one.name]) or " `wb project list` shows them."
        raise WorkbenchError(f"no project or folder is named {words!r}.{hint}")
    return keys.pop()


def _project(checkout: Checkout, settings: Settings) -> Project:
    return project_with(checkout.key, name_of(checkout), settings)


def _facts(checkout: Checkout, settings: Settings) -> ProjectFacts:
    project = _project(checkout, settings)
    page = project_page(project.key, settings)
    folders = [one.path for one in checkouts(settings) if _project(one, settings).key == project.key]
    earlier = project_with(checkout.earlier, "", settings).key if checkout.earlier else project.key
    has_earlier = earlier != project.key and read_wiki(project_page(earlier, settings)).live()
    return ProjectFacts(
        *project,
        basis=checkout.basis if checkout.path else "",
        identity=checkout.remote or checkout.commit or checkout.path,
        folders=sorted(filter(os.path.isdir, folders)),
        page=page.wiki,
        lessons=len(read_wiki(page).live()),
        earlier=earlier if has_earlier else "",
        waiting=[],
    )


def _under_name(index: Index, name: str) -> list[tuple[Place, Lesson]]:
    """What format 1 kept for a project of this name: set aside, or still in the wikis."""
    aside = project_page(key_of("name", name), index.settings)
    found = [(aside, lesson) for lesson in read_wiki(aside).lessons.values()]
    for place in index.all_places():
        found += [(place, lesson) for lesson in marked_lessons(place, index.settings).get(name, [])]
    return found


def _listed(found: Sequence[tuple[Place, Lesson]]) -> list[Waiting]:
    live = ((page, lesson) for page, lesson in found if not lesson.retired)
    listed = (Waiting(one.id, one.about(page), redact(one.shown)) for page, one in live)
    return list(dict.fromkeys(listed))  # After an interrupted move, a lesson is on both pages.


def _runs(index: Index, lesson: Lesson) -> list[Run]:
    """The runs behind a private lesson, or none unless this machine has them all."""
    runs = []
    for cited in map(RunId, lesson.runs):
        with suppress(FileFault):
            folders = (run_folder(place, cited.local) for place in index.find(cited.skill or lesson.skill))
            runs += [read_run(cited.local, folder) for folder in folders if folder]
    return runs if len(runs) == len(lesson.runs) else []
