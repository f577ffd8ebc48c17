"""Mistakes in the settings, and a budget that is too small for what must always be told."""

from collections.abc import Iterator

from workbench.base.checks import Check
from workbench.base.settings import setting_faults
from workbench.context.choosing import choose, overflow_notice
from workbench.doctor.checks import SHOWN
from workbench.index import Index, healing
from workbench.index.served import always_told, lesson_facts

# It fits no lesson. With no request at all, such lessons could fill the whole budget.
_BARE_REQUEST = "?"


def check_settings(index: Index) -> Iterator[Check]:
    for fault in setting_faults(index.settings.home):
        detail, _, fix = fault.message.rpartition("; ")
        yield Check("settings", "problem", f"{detail or fix}, so {fault.effect}", fix if detail else "mend that file")
    for skill, overflow in _overflows(index):
        yield Check.of_notice("budget", "warning", overflow_notice(skill, overflow))


@healing
def _overflows(index: Index) -> list[tuple[str, int]]:
    """Of the skills that have such lessons. Any one skill stands for the rest, which get only the private pages'."""
    index.refresh("tree", "wiki")
    skills = {place.number: place.id for place in index.places()}
    private = [page.number for page in index.private_pages()]
    index.refresh("wiki", only=private)
    pinned = lesson_facts(index, always_told(index, [*skills, *private]))
    owners = {skills.get(lesson.skill) or lesson.about for lesson in pinned} & set(skills.values())
    found: list[tuple[str, int]] = []
    for skill in sorted(owners) or list(skills.values())[: bool(pinned)]:
        if len(found) < SHOWN and (overflow := choose(index, skill, _BARE_REQUEST, index.settings.budget).overflow):
            found.append((skill, overflow))
    return found
