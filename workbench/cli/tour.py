"""A tour of the loop on a copy of the example library."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import shipped
from workbench.compiler.compile import Compiled
from workbench.context.choosing import Context
from workbench.library import Library
from workbench.store.runs import Run


class Story(NamedTuple):
    """The `upstream` skill is asked `request` and finds `finding`; the `downstream` one is about to do `task`."""

    upstream: str
    request: str
    finding: str
    downstream: str
    task: str


ENGLISH = Story(
    "revenue-analysis",
    "Daily revenue for December",
    "- The billing export is in UTC, so convert to local time before summing revenue by day.",
    "weekly-report",
    "Chart this week's revenue by day",
)
CHINESE = Story(
    "user-behavior",
    "按天统计十二月的日活",
    "- 事件导出表的时间是 UTC，按天统计日活前要先转成北京时间。",
    "competitor-analysis",
    "按天对比我们和竞品的日活",
)


class Tour(NamedTuple):
    """The downstream skill's context `before` and `after` one upstream run was archived and compiled."""

    path: Path
    before: Context
    run: Run
    compiled: Compiled
    after: Context


def take_tour(folder: Path | None, story: Story) -> Tour:
    """Copy the examples to a new or empty `folder`, or a temporary one, and write nowhere else."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="wb-demo-"))).absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(f"{folder}: is not an empty folder; name a new one")
    examples = shipped("examples")
    for source in (path for path in examples.rglob("*") if path.is_file()):
        # Contents only: the installed files may be read-only, and the copy must not be.
        target = folder / source.relative_to(examples)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    with Library(folder, home=folder / ".wb-home", cwd=folder) as library:
        before = library.context(story.downstream, story.task)
        run = library.archive(story.upstream, story.request, story.finding)
        compiled = library.compile_wiki(story.upstream, "offline")
        tour = Tour(folder, before, run, compiled, library.context(story.downstream, story.task))
    shutil.rmtree(folder / ".wb-home")
    return tour
