"""Asking a model to play a role. Its instructions are the same file that the skill-creator skill gives a subagent."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from workbench.base.callbacks import Approve, Progress
from workbench.base.files import read_text, shipped
from workbench.base.settings import Settings
from workbench.base.templates import render
from workbench.models import Model, require_model
from workbench.models.replies import Shape

T = TypeVar("T")


def consult(model: Model, role: str, material: dict[str, Any], shape: type[Shape], check: Callable[[Shape], T]) -> T:
    """The material goes as JSON, so that no output can pass for part of the request."""
    instructions = read_text(shipped("skill-creator") / "agents" / f"{role}.md")
    written = json.dumps(material, ensure_ascii=False, indent=1).encode("utf-8", "replace").decode()
    return model.ask(instructions, render(__file__, "request.md.j2", role=role, material=written), shape, check)


class Judging(NamedTuple):
    """Which model judges, how many calls are made at once, and whether the analyst is asked for notes."""

    backend: str | Model | None = None
    model: str | None = None
    analyze: bool = True
    workers: int = 4
    progress: Progress | None = None
    approve: Approve | None = None

    def judge(self, settings: Settings) -> Model:
        return require_model(settings, "judging", self.backend, self.model)
