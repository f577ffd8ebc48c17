"""Every check, in the order in which `wb doctor` prints them."""

from collections.abc import Iterable

from workbench.base.checks import Check
from workbench.capture.switches import allows
from workbench.context.choosing import context
from workbench.doctor.checks import check_activity, check_environment, check_libraries, check_model
from workbench.doctor.hooks import check_hooks
from workbench.doctor.projects import check_project
from workbench.doctor.settings import check_settings
from workbench.index import Index
from workbench.index.listing import Entry, entries
from workbench.steering.upkeep import keep_all


def examine(index: Index, quiet: Index, libraries: list[str], elsewhere: Iterable[Entry]) -> list[Check]:
    """`quiet` is the same index without remarks. `elsewhere` has the skills of other projects that have runs."""
    settings, losses, here = index.settings, keep_all(quiet), entries(quiet)
    everywhere = [*here, *elsewhere]
    learned = (entry.id for entry in here if entry.lessons and allows(settings, "inject", index.cwd, entry.id))
    skill = next((skill for skill in learned if context(quiet, skill, "", settings.budget).text), "")
    return [
        *check_settings(index),
        *check_libraries(index, here, losses),
        *check_hooks(index, libraries, skill),
        *check_project(index),
        *check_model(index),
        *check_activity(settings, everywhere),
        *check_environment(index),
    ]
