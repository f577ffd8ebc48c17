"""A tour of the loop on a copy of the example library."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import shipped
from workbench.compiler.compile import Compiled
from workbench.knowledge.context import Context
from workbench.knowledge.runs import Run
from workbench.library import Library

UPSTREAM, DOWNSTREAM = "user-behavior", "competitor-analysis"
TASK = "按天对比我们和竞品的日活"
REQUEST = "按天统计十二月的日活"
FINDING = "- 事件导出表的时间是 UTC，按天统计日活前要先转成北京时间 (the export is in UTC)。"
BUDGET = 600


class Tour(NamedTuple):
    """The downstream skill's context `before` and `after` one upstream run was archived and compiled."""

    path: Path
    before: Context
    run: Run
    compiled: Compiled
    after: Context


def take_tour(folder: Path | None) -> Tour:
    """Copy the examples to a new or empty `folder`, or a temporary one, and write nowhere else."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="wb-demo-"))).absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(f"{folder}: is already in use; name a new or empty folder")
    examples = shipped("examples")
    for source in (path for path in examples.rglob("*") if path.is_file()):
        # Contents only: the installed files may be read-only, and the copy must not be.
        target = folder / source.relative_to(examples)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    with Library(folder, home=folder / ".wb-home", cwd=folder) as library:
        before = library.context(DOWNSTREAM, TASK, BUDGET)
        run = library.archive(UPSTREAM, REQUEST, FINDING, topic="十二月日活")
        compiled = library.compile_wiki(UPSTREAM, "offline")
        tour = Tour(folder, before, run, compiled, library.context(DOWNSTREAM, TASK, BUDGET))
    shutil.rmtree(folder / ".wb-home")
    return tour
