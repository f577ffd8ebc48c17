"""A tour of the loop on a copy of the example library."""

import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import shipped
from workbench.compiler.compile import Compiled
from workbench.context.choosing import Context
from workbench.library import Library
from workbench.store.runs import FollowUp, Run


class Story(NamedTuple):
    """The `upstream` skill is asked `request` and finds `finding`; the `downstream` one is about to do `task`.

    The user gives that run a `correction`, which makes the lesson `revised`. Later the upstream skill meets an
    `error`, to which an earlier run has found the `fix`.
    """

    upstream: str
    request: str
    finding: str
    downstream: str
    task: str
    answer: str
    correction: str
    revised: str
    fix: str
    error: str


ENGLISH = Story(
    upstream="revenue-analysis",
    request="Daily revenue for December",
    finding="- The billing export is in UTC, so convert to local time before summing revenue by day.",
    downstream="weekly-report",
    task="Chart this week's revenue by day",
    answer="Charted, after converting from UTC.",
    correction="No, the billing export is in local time now. Don't convert it.",
    revised="The billing export is in local time, so sum revenue by day without converting it.",
    fix="- If the warehouse answers 403 token expired, run `billing-cli login --refresh` and try again.",
    error="warehouse: 403 Forbidden (token expired)",
)
CHINESE = Story(
    upstream="user-behavior",
    request="按天统计十二月的日活",
    finding="- 事件导出表的时间是 UTC，按天统计日活前要先转成北京时间。",
    downstream="competitor-analysis",
    task="按天对比我们和竞品的日活",
    answer="已把 UTC 转成北京时间后对比。",
    correction="不对，事件导出表现在已经是北京时间了，不要再转换。",
    revised="事件导出表的时间已是北京时间，按天统计日活时不要再转换。",
    fix="- 数仓报 403 令牌过期时，先运行 `events-cli login --refresh` 再重试。",
    error="数仓：403 拒绝访问（令牌过期）",
)


class Tour(NamedTuple):
    """The downstream skill's context `before` and `after` one upstream run was archived and compiled.

    `corrected` is the upstream skill's context once a downstream run has revised that lesson, and `recalled` is what
    the error brings.
    """

    path: Path
    before: Context
    run: Run
    compiled: Compiled
    after: Context
    corrected: Context
    recalled: Context


def take_tour(folder: Path | None, story: Story) -> Tour:
    """Copy the examples to a new or empty `folder`, or a temporary one, and write nowhere else."""
    folder = (folder or Path(tempfile.mkdtemp(prefix="wb-demo-"))).absolute()
    _copy_examples(folder)
    with Library(folder, home=folder / ".wb-home", cwd=folder) as library:
        before = library.context(story.downstream, story.task)
        run = library.archive(story.upstream, story.request, story.finding)
        compiled = library.compile_wiki(story.upstream, "offline")
        after = library.context(story.downstream, story.task)
        _correct_downstream(library, story, after, run)
        corrected = library.context(story.upstream, story.request)

        library.archive(story.upstream, story.request, story.fix)
        library.compile_wiki(story.upstream, "offline")
        recalled = library.recall(story.upstream, error=story.error)
    shutil.rmtree(folder / ".wb-home")
    return Tour(folder, before, run, compiled, after, corrected, recalled)


def _copy_examples(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(f"{folder}: is not an empty folder; name a new one")
    examples = shipped("examples")
    for source in (path for path in examples.rglob("*") if path.is_file()):
        # Contents only: the installed files may be read-only, and the copy must not be.
        target = folder / source.relative_to(examples)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _correct_downstream(library: Library, story: Story, told: Context, source: Run) -> None:
    """The reply stands in for a model's, and passes the same checks."""
    (stale,) = (lesson.ref for lesson in told.lessons if source.id in lesson.runs)
    given = [lesson.ref for lesson in told.lessons]
    follow_ups = [FollowUp(story.correction, "")]
    run = library.archive(story.downstream, story.task, story.answer, follow_ups=follow_ups, injected=given)
    row: dict[str, Any] = {"topic": story.task, "conclusion": story.revised, "corrected": True, "wrong": [stale]}
    edit = {"op": "revise", "lesson": stale, "text": story.revised, "quote": story.correction}
    library.apply(story.downstream, {"runs": [{"run": run.id, **row}], "edits": [{"run": run.id, **edit}]})
