"""The rules by name, and what breaking one looks like. The names are public."""

from typing import Literal, NamedTuple

from workbench.base.files import StrPath

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

RULES: dict[str, Severity] = {
    "unreadable-skill": "error",
    "frontmatter": "error",
    "name": "error",
    "description": "error",
    "compatibility": "error",
    "unreadable-meta": "error",
    "unreadable-wiki": "error",
    "unreadable-run": "error",
    "secret": "error",
    "personal-data": "warning",
    "portability": "warning",
    "body": "warning",
    "meta-field": "warning",
    "duplicate-name": "warning",
    "shadowed": "warning",
    "missing-skill": "warning",
    "dead-link": "warning",
    "file-list": "warning",
    "similar-description": "warning",
    "listing-budget": "warning",
    "generic-term": "warning",
    "hub-term": "warning",
    "near-term": "warning",
    "never-produced": "warning",
    "stale-promotion": "warning",
    "project-lesson": "note",
    "unknown-key": "note",
    "long-body": "note",
    "no-meta": "note",
    "orphan": "note",
    "pending-runs": "note",
    "stale-lesson": "note",
    "repeated-lesson": "note",
}


class Finding(NamedTuple):
    """`line` counts from 1, and is 0 for a whole file. `skill` is empty for a whole library."""

    rule: str
    severity: Severity
    skill: str
    path: str
    line: int
    message: str
    fixable: bool

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.severity}: {self.message} [{self.rule}]"


def finding(rule: str, skill: str, path: StrPath, line: int, message: str, fixable: bool = False) -> Finding:
    return Finding(rule, RULES[rule], skill, str(path), line, message, fixable)
