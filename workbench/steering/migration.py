"""Format 1 kept a project's lessons in the skills' wikis, marked `project=NAME`. This takes them to where they belong.

Each keeps its id. A name that no folder on this machine has may be a teammate's project, so its lines are left alone.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from workbench.base.files import FileFault, text_or_nothing, write_atomic
from workbench.base.repository import ask_git, small_file
from workbench.base.settings import Settings
from workbench.base.text import count, some
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.withdrawing import blank_rows
from workbench.store.editing import edit_wiki, open_draft
from workbench.store.moving import arrive, leave
from workbench.store.namesakes import is_own_name, namesakes, project_called
from workbench.store.private import every_page, project_page
from workbench.store.projects import home_project, project_at
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Tombstone
from workbench.store.wiki.page import Wiki, read_page, retractions_in

Destination = Literal["private", "unmarked", "waiting", "left"]
_MOVED, _DAYS_TOLD = "moved-lessons", 30


class Move(NamedTuple):
    """What became of one skill's lessons for one project name.

    They went to that project's `private` page, or stay `unmarked` because the skill lives in its repository, or are
    `waiting` to be claimed because several projects have the name, or were `left` because none here has.
    """

    skill: str
    project: str
    lessons: int
    outcome: Destination


def marked_lessons(place: Place, settings: Settings) -> dict[str, list[Lesson]]:
    """By project name, those that stand in the skill's own wiki, retired ones included."""
    found: dict[str, list[Lesson]] = {}
    with suppress(FileFault):
        if " project=" in read_page(place.wiki, place.root):
            draft = open_draft(place, settings, chinese=False)
            for lesson in draft.lessons.values():
                if lesson.project and lesson.id in draft.lesson_lines:
                    found.setdefault(lesson.project, []).append(lesson)
    return found


def _moved_by_a_teammate(place: Place, settings: Settings) -> list[Lesson]:
    """Marked lessons that a pull took out of the wiki before this machine had moved its own. Git still has them."""
    text = text_or_nothing(place.wiki) if place.in_library else ""
    # A move leaves only the id. A retraction also leaves a key for the wording, or one for the run.
    if not (moved := {stone.id for stone in retractions_in(text).tombstones if stone == Tombstone("lesson", stone.id)}):
        return []
    private = "".join(text_or_nothing(page.wiki) for page in every_page(settings))
    changes = ("log", "--patch", "--format=", "--no-color", "--no-ext-diff", "--no-textconv", "-G project=")
    log = ask_git(*changes, "--", place.wiki.name, cwd=place.store)
    lines = log.stdout.decode("utf-8", "replace").split("\n") if log else []
    removed = Wiki("\n".join(line[1:] for line in lines if line.startswith("-") and " project=" in line))
    is_retracted = retractions_in(text).is_retracted
    lessons = (lesson for name, lesson in removed.lessons.items() if name in moved and name not in private)
    return [lesson for lesson in lessons if lesson.project and not any(map(is_retracted, lesson.runs))]


def migrate(index: Index, places: Sequence[Place], dry_run: bool = False) -> list[Move]:
    """One wiki that cannot be written is remarked on, and its lessons are served from it as before."""
    moves: list[Move] = []
    for place in places:
        try:
            moves += _migrate_skill(index, place, dry_run)
        except FileFault as error:
            index.remark(str(error))
    return moves


def migrate_and_tell(index: Index, skills: Iterable[str]) -> None:
    """For a command that has come to write these skills' wikis anyway."""
    wanted = set(skills)
    places = [place for place in index.places() if place.id in wanted]
    moves = [move for move in migrate(index, places) if move.outcome != "left"]
    for move in moves:
        index.remark(described(move))
    if any(move.outcome != "unmarked" for move in moves) and (notice := history_notice(index.settings)):
        index.remark(notice)


def described(move: Move) -> str:
    what = {
        "private": "moved from wiki.md to that project's private page",
        "unmarked": "kept in wiki.md, since the skill lives in that repository",
        "waiting": "set aside, since several projects have that name; run `wb project` in each to claim its own",
        "left": "left as they are, since no folder here has that name; `wb project claim` takes them",
    }
    return f"{move.skill}: {count(move.lessons, 'lesson')} of {move.project!r} {what[move.outcome]}."


def history_notice(settings: Settings) -> str:
    """What to tell a user whose lessons were lately moved out of a library, perhaps in the background."""
    record = settings.home / _MOVED
    wikis = small_file(str(record)).splitlines()
    if not wikis or time.time() - record.stat().st_mtime > _DAYS_TOLD * 86400:
        return ""
    return (
        f"Project lessons have left {some(wikis)}. Git history still holds the old lines wherever they were committed."
    )


def hand_over(place: Place, lessons: Sequence[Lesson], key: str, settings: Settings) -> None:
    """Give these marked lessons of a skill to the project `key`."""
    if home_project(place, settings) == key:
        edit_wiki(place, settings, partial(_unmark, lessons, key))
        return
    if place.in_library:  # It may be in git by any route: a link, or dotfiles kept in the home folder.
        _note_history(place, settings)
    _move(place, lessons, project_page(key, settings), settings)


def _migrate_skill(index: Index, place: Place, dry_run: bool) -> Iterator[Move]:
    settings = index.settings
    marked = marked_lessons(place, settings)
    for lesson in _moved_by_a_teammate(place, settings):
        project_at(index.cwd, settings)
        if namesakes(lesson.project, settings):
            marked.setdefault(lesson.project, []).append(lesson)
    for name, lessons in marked.items():
        project_at(index.cwd, settings)  # So that this folder is among those that the name could mean.
        home = home_project(place, settings)
        projects = [home] if is_own_name(name, place, settings) else list(namesakes(name, settings))
        key = projects[0] if len(projects) == 1 else project_called(name, settings).key
        outcome: Destination = "unmarked" if key == home else "private" if key in projects else "waiting"
        if projects and not dry_run:
            hand_over(place, lessons, key, settings)
        yield Move(place.id, name, len(lessons), outcome if projects else "left")


def _unmark(lessons: Sequence[Lesson], key: str, draft: Draft) -> None:
    for name in {lesson.id for lesson in lessons} & draft.lessons.keys():
        draft.put(draft.lessons[name].unmarked._replace(local=key))


def _move(place: Place, lessons: Sequence[Lesson], page: Place, settings: Settings) -> None:
    """Their runs' rows may tell of the project too, so those move as well. Blank ones stay, to mark the runs compiled.

    The two pages are never locked together. A lesson that changes meanwhile stays for the next move.
    """
    before = open_draft(place, settings, chinese=False)
    rows = {run: cells for lesson in lessons for run in lesson.runs if (cells := before.cells(run))}

    def put_rows(private: Draft) -> None:
        for run, cells in rows.items():
            if set(cells) - {"", "—"}:
                private.put_row(run, *cells, before.rows[run])

    def take_out(draft: Draft) -> None:
        now = {lesson._replace(line=0) for lesson in draft.lessons.values()}
        leave(draft, [lesson for lesson in lessons if lesson._replace(line=0) in now])
        blank_rows(draft, rows)

    arrive(page, settings, [lesson.unmarked._replace(skill=place.id) for lesson in lessons])
    edit_wiki(page, settings, put_rows)
    edit_wiki(place, settings, take_out)


def _note_history(place: Place, settings: Settings) -> None:
    path = settings.folder() / _MOVED
    write_atomic(path, "\n".join(sorted({*small_file(str(path)).splitlines(), str(place.wiki)})) + "\n")
