"""One SKILL.md against the Agent Skills specification, and the repairs that need no judgement."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from workbench.authoring.instructions import MarkdownFile
from workbench.authoring.lint.findings import Finding, finding
from workbench.base.errors import Diagnostic, WorkbenchError
from workbench.base.files import BOM
from workbench.base.text import some
from workbench.skills.header import replace_value
from workbench.skills.locate import Place
from workbench.skills.parse import is_valid_name
from workbench.skills.sections import fallback_description

MAX_COMPATIBILITY = 500
MAX_LINES = 500
_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_DESCRIBING = ("描述", "Description")
_QUOTE_IT = r"(?:invalid YAML: |other readers cut )`(description|when_to_use)` (?:was read as text; put|at the `#`)"
_MECHANICAL = rf"{_QUOTE_IT}|a byte-order mark|agents look for|there is no (?:`name`|frontmatter)"
# The rule for each of the parser's reasons, by how it begins.
_RULE_OF = (
    (r"the file ", "unreadable-skill"),
    (r"there is no `name`|`name` (?:should|differs|is not)", "name"),
    (r"there is no `description`|`description` (?:has|is not)", "description"),
    (r"invalid YAML|the YAML|there is no frontmatter|the frontmatter", "frontmatter"),
)


def parser_findings(place: Place, problems: list[Diagnostic], page: MarkdownFile | None) -> Iterator[Finding]:
    """wb reads past these faults, but other clients may not."""
    for problem in problems:
        in_body = page is not None and problem.line >= page.header.body_line
        other = "body" if in_body else "frontmatter" if problem.severity == "error" else "portability"
        rule = next((rule for start, rule in _RULE_OF if re.match(start, problem.message)), other)
        fixable = bool(re.match(_MECHANICAL, problem.message)) and (
            "there is no" not in problem.message or _can_name(place, page)
        )
        yield finding(rule, place.id, problem.path, problem.line, problem.message, fixable)


def field_findings(place: Place, path: Path, page: MarkdownFile) -> Iterator[Finding]:
    """What the specification asks beyond what the parser needs."""
    data, lines = page.header.data, page.header.lines

    def at(rule: str, key: str, message: str) -> Finding:
        return finding(rule, place.id, path, lines.get(key, 0), message)

    if unknown := unknown_keys(data):
        names = some([f"`{key}`" for key in unknown])
        yield at(
            "unknown-key", unknown[0], f"the specification has no {names}; strict clients want it under `metadata`"
        )
    if not isinstance(needs := data.get("compatibility", ""), str) or len(needs) > MAX_COMPATIBILITY:
        yield at(
            "compatibility", "compatibility", f"`compatibility` must be text of up to {MAX_COMPATIBILITY} characters"
        )
    metadata = data.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str) for value in metadata.values()):
        yield at("portability", "metadata", "`metadata` should map each key to text, with no list or map as a value")
    if not isinstance(data.get("allowed-tools", ""), str):
        yield at("portability", "allowed-tools", "`allowed-tools` should be one line of names with spaces between")
    if page.text.count("\n") >= MAX_LINES and len(page.lines) > MAX_LINES:
        message = f"has {len(page.lines):,} lines, all loaded on each use; past {MAX_LINES}, move detail to references/"
        yield finding("long-body", place.id, path, MAX_LINES + 1, message)


def unknown_keys(header: Iterable[str]) -> list[str]:
    return [key for key in header if key not in _KEYS]


def repaired(place: Place, page: MarkdownFile, findings: list[Finding]) -> str:
    """The text without a BOM, with its prose quoted and with the keys that it lacks. wb reads the same from it."""
    text = page.exact
    for found in findings:
        with suppress(WorkbenchError):
            if quoted := re.match(_QUOTE_IT, found.message):
                text = replace_value(text, quoted[1], page.header.data[quoted[1]])
            elif found.rule == "name":
                text = replace_value(text, "name", place.path.name)
            elif found.message.startswith("there is no frontmatter"):
                text = replace_value(text, "name", place.path.name)
                text = replace_value(text, "description", fallback_description(page.body))
            elif "byte-order mark" in found.message:
                text = text.removeprefix(BOM)
    return text


def _can_name(place: Place, page: MarkdownFile | None) -> bool:
    """Whether the folder's name will do. Without frontmatter, the body must also say which text is the description."""
    described = page and (page.header.found or any(line.level and line.text in _DESCRIBING for line in page.body))
    return bool(described) and is_valid_name(normalize("NFKC", place.path.name))
