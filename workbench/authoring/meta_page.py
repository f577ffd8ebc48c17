"""Writing meta.md: a new one, or the empty fields of one that a person keeps."""

import re
from contextlib import suppress
from pathlib import Path

from workbench.authoring.instructions import MarkdownFile
from workbench.base.errors import WorkbenchError
from workbench.base.files import BOM, FileFault, plain
from workbench.skills.header import as_yaml, replace_value
from workbench.skills.meta import FIELDS, parse_meta

Terms = dict[str, list[str]]


def new_meta(skill: str, terms: Terms, chinese: bool) -> str:
    fields = [f"{field}: {as_yaml(terms.get(field, []))}" for field in dict.fromkeys([*FIELDS, *terms])]
    heading = "## 关联 Skill" if chinese else "## Related skills"
    return "\n".join(["---", f"skill: {as_yaml(skill)}", *fields, "---", "", heading, ""])


def filled_meta(exact: str, path: Path, skill: str, terms: Terms, chinese: bool) -> str:
    """The text with `terms` in fields that were empty or absent. Raises FileFault if that would change any other."""
    if not exact.strip(BOM + " \r\n"):
        return new_meta(skill, terms, chinese)
    declared = parse_meta(plain(exact), path).terms
    wanted = declared | {field: added for field, added in terms.items() if not declared.get(field)}
    for field in wanted:
        if wanted[field] != declared.get(field):
            exact = _with_field(exact, path, field, wanted[field])
    result = parse_meta(plain(exact), path)
    if result.terms != wanted or any(problem.severity == "error" for problem in result.diagnostics):
        raise FileFault(path, "cannot be added to without disturbing it; write each field as `name: [a, b]`")
    return exact


def _with_field(exact: str, path: Path, field: str, terms: list[str]) -> str:
    """By lines, since the fields may stand bare or be typed with full-width signs, which YAML would not find."""
    page, lines = MarkdownFile(exact), parse_meta(plain(exact), path).lines
    if page.header.found and (field not in lines or field in page.header.data):
        with suppress(WorkbenchError):
            return replace_value(exact, field, terms)
    entry = f"{field}: {as_yaml(terms)}"
    if field in lines:
        comment = re.search(r"\s#.*", page.line(lines[field]))
        return page.spliced({lines[field]: [entry + (comment[0] if comment else "")]}, frozenset([lines[field]]))
    return page.spliced({min(lines.values()) - 1: [entry]}) if lines else replace_value(exact, field, terms)
