"""What compiling makes of a batch of runs, with a model or without: index rows and edits."""

import re
from typing import NamedTuple

from workbench.base.secrets import redact
from workbench.base.text import clip, fold, without_folders
from workbench.store.runs import Run


class Summary(NamedTuple):
    """A run's row in the index."""

    run: Run
    topic: str
    conclusion: str


class Edit(NamedTuple):
    op: str
    run: Run
    quote: str
    lesson: str = ""
    text: str = ""
    project: str = ""


class Reply(NamedTuple):
    runs: list[Summary]
    edits: list[Edit]
    offline: bool = False


def quotes(quote: str, *texts: str) -> bool:
    """Whether `quote` occurs in one of `texts`, whatever the spacing, case, emphasis or style of quotation mark."""
    wanted = comparable(quote)
    return bool(wanted) and any(wanted in comparable(text) for text in texts)


def comparable(text: str) -> str:
    return re.sub(r"[\s*_`\"'“”‘’「」]+", "", fold(text).replace("&lt;", "<"))


def index_cell(text: str) -> str:
    return clip(without_folders(clip(redact(text), 1000)), 160)
