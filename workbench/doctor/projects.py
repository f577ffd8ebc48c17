"""Lessons that are not served because wb cannot tell their project, and what is left of format 1."""

from collections.abc import Iterator

from workbench.base.checks import Check
from workbench.base.files import FileFault
from workbench.base.text import count
from workbench.index import Index
from workbench.index.unclaimed import waiting_notice
from workbench.steering.migration import history_notice, migrate
from workbench.steering.projects import describe


def check_project(index: Index) -> Iterator[Check]:
    try:
        project = describe(index)
    except FileFault as error:
        yield Check("project", "problem", str(error), "mend that file")
        return
    if project.waiting:
        yield Check.of_notice("project", "warning", waiting_notice(len(project.waiting)))
    if project.earlier:
        detail = "this folder was once another project, whose lessons are not served here"
        yield Check("project", "warning", detail, f"if the two are one, `wb project join {project.earlier}`")
    if lessons := sum(move.lessons for move in migrate(index, index.places(), dry_run=True) if move.outcome != "left"):
        yield Check("project", "warning", f"skills' wikis still hold {count(lessons, 'project lesson')}", "wb migrate")
    if notice := history_notice(index.settings):
        yield Check("project", "ok", notice)
