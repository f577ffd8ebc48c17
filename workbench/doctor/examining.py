"""Every check, in the order in which `wb doctor` prints them."""

from contextlib import closing

from workbench.base.checks import Check
from workbench.capture.switches import allows
from workbench.context.choosing import context
from workbench.doctor.checks import check_activity, check_environment, check_libraries, check_model
from workbench.doctor.hooks import check_hooks
from workbench.doctor.projects import check_project
from workbench.doctor.settings import check_settings
from workbench.index import Index
from workbench.index.listing import entries
from workbench.steering.attending import place_named
from workbench.steering.upkeep import keep_all
from workbench.workflows.elsewhere import other_projects


def examine(index: Index, libraries: list[str]) -> list[Check]:
    """`libraries` are those that were named. Without any, other projects' own skills count as activity too."""
    settings = index.settings
    # Remarks would only repeat the checks.
    with closing(Index(index.roots, settings, index.cwd, lambda _: None)) as quiet:
        losses, here = keep_all(quiet), entries(quiet)
        everywhere = list(here)
        for other, skills in () if libraries else other_projects(quiet):
            everywhere += [entries(other, place_named(other, skill).id)[0] for skill in skills]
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
