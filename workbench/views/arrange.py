"""The views of a library as they stand, and as usage and the listing's budget would have them."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import locked
from workbench.base.settings import Settings
from workbench.base.text import digest, fold
from workbench.skills.views import FILE_NAME, View, Views, add_view, move_skills, read_views
from workbench.views.levels import Head
from workbench.views.listing import cost_in_listing

MAJOR, OTHER = "major", "other"


class Arrangement(NamedTuple):
    """The views in the file `path`, each with the skills that exist; the default view includes the `unassigned`.

    `missing` are listed but do not exist. `listing` is what the `visible` skills take of the client's listing, and
    `room` what it has for them, in columns.
    """

    path: Path
    views: list[View]
    visible: list[str]
    unassigned: list[str]
    missing: list[str]
    listing: int
    room: int


class Classification(NamedTuple):
    """`visible` skills form the default view, the most used first, and `used` of them have been used at all.

    `promoted` and `demoted` are those that the file had placed otherwise.
    """

    path: Path
    visible: list[str]
    hidden: list[str]
    used: int
    promoted: list[str]
    demoted: list[str]
    listing: int
    room: int


def views_root(skills: Sequence[Head], roots: Sequence[str]) -> str:
    """The library whose views are meant: the first with a views file, or else the first with skills of the user's."""
    with_file = [root for root in roots if Path(root, FILE_NAME).exists()]
    owned = {head.place.root for head in skills if not head.place.plugin}
    if not (candidates := with_file or [root for root in roots if root in owned]):
        raise WorkbenchError("there are no skills to put in views; name their folder with --library")
    return candidates[0]


def editing(root: str, settings: Settings) -> AbstractContextManager[None]:
    return locked(settings.folder("locks") / f"views-{digest(str(Path(root).resolve()), 16)}.lock")


def classify(
    views: Views, skills: Mapping[str, Head], usage: Mapping[str, int], room: int, most: int | None
) -> Classification:
    """The used skills that fit in `room`, then the unused ones that the user has not put out of sight.

    A skill that only a person may start takes no room and could not be found again, so it is always visible.
    """
    now = {skill: position for position, skill in enumerate(views.visible(skills))}
    ours = (views.default, _overflow(views))
    kept_away = {skill for view in views.views if view not in ours for skill in view.skills}
    # An id with a slash shares its folder's name with another, so sync could not copy it.
    showable = (skill for skill, head in skills.items() if head.listed and "/" not in skill)
    wanted = [s for s in showable if (usage.get(s) or s in now or s not in kept_away)]
    wanted.sort(key=lambda skill: (-usage.get(skill, 0), now.get(skill, len(now)), skill))
    visible: list[str] = []
    left = room
    for skill in wanted:
        if len(visible) == most:
            break
        # The first test is the quick one: a skill whose own description is too long needs no reading.
        head = skills[skill]
        if (head.status != "ok" or len(head.description) < left) and (cost := cost_in_listing(head)) <= left:
            visible.append(skill)
            left -= cost
    visible += [s for s in now if not skills[s].model_invocable and not skills[s].unavailable]
    chosen, placed = set(visible), skills.keys() - views.unassigned(skills)
    promoted = [skill for skill in visible if skill not in now]
    demoted = [skill for skill in now if skill in placed and skill not in chosen]
    used = sum(bool(usage.get(skill)) for skill in visible)
    return Classification(
        views.path, visible, sorted(skills.keys() - chosen), used, promoted, demoted, room - left, room
    )


def apply(result: Classification) -> None:
    """Skills that stay hidden stay in the view that they are in."""
    root = result.path.parent
    views = read_views(root)
    leaving = views.visible(result.hidden)
    if views.default:
        views = move_skills(root, result.visible, views.default.name)
    else:
        views = add_view(root, _free_name(views, MAJOR), default=True, skills=result.visible)
    if leaving and (overflow := _overflow(views)):
        move_skills(root, leaving, overflow.name)
    elif leaving:
        add_view(root, _free_name(views, OTHER), skills=leaving)


def _overflow(views: Views) -> View | None:
    """The view for the skills that did not fit."""
    return next((v for v in views.views if not v.default and fold(v.name).rstrip("-0123456789") == OTHER), None)


def _free_name(views: Views, wanted: str) -> str:
    taken = {fold(view.name) for view in views.views}
    return next(name for name in (wanted, *(f"{wanted}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)
