"""What a parsed SKILL.md holds."""

from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.errors import Diagnostic

SkillStatus = Literal["ok", "degraded", "error"]


class Requires(NamedTuple):
    """What must be present for a skill to work. Any one of `platforms` will do."""

    commands: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    env_vars: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()


class Parameter(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


class Return(NamedTuple):
    name: str
    type: str
    description: str


class Skill(NamedTuple):
    """One SKILL.md. `path` is the skill's folder, and `modified` the file's time in seconds since the epoch.

    `triggers` are the entries as written, and `keywords` the phrases in them that a request is matched against.
    `model_invocable` is false under `disable-model-invocation`, and `fork` is true under `context: fork`.
    """

    name: str
    description: str
    version: str
    tags: tuple[str, ...]
    enabled: bool
    model_invocable: bool
    fork: bool
    requires: Requires
    triggers: tuple[str, ...]
    keywords: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    returns: tuple[Return, ...]
    body: str
    path: Path
    modified: float
    status: SkillStatus
    diagnostics: tuple[Diagnostic, ...]

    @property
    def reasons(self) -> list[str]:
        """Why the status is not `ok`."""
        return [diagnostic.message for diagnostic in self.diagnostics]
