"""meta.md: what a skill declares that it is about, produces and consumes. Reading never raises on content."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault, newline_of, plain, read_text
from workbench.base.text import did_you_mean, fold, one_line, without_colours
from workbench.skills.header import Header, load_mapping, read_header, replace_value
from workbench.skills.markdown import wikilinks
from workbench.skills.repositories import check_page_link

FIELDS = ("topics", "product_scope", "data_produces", "data_consumes")
# The words that people use when they want the skill. They help to find it, and tie it to no other.
CUES = "cues"
KEYS = (*FIELDS, CUES)


class Meta(NamedTuple):
    """`terms` has every field, and any cues, as written. `lines` says where each is, `links` what is linked."""

    terms: dict[str, list[str]]
    lines: dict[str, int]
    links: list[tuple[int, str]]
    diagnostics: list[Diagnostic]
    body: str


def read_meta(path: Path) -> Meta:
    """A missing file declares nothing."""
    try:
        check_page_link(path)
        return parse_meta(read_text(path), path)
    except FileNotFoundError:
        return parse_meta("", path)
    except FileFault as error:
        return parse_meta("", path)._replace(diagnostics=[Diagnostic(str(path), 0, "error", error.fault)])


def parse_meta(text: str, path: Path) -> Meta:
    text = without_colours(text)
    header = _header(_with_ascii_syntax(text))
    meta = Meta({field: [] for field in FIELDS}, {}, wikilinks(text), [], header.body)
    meta.diagnostics.extend(Diagnostic(str(path), *problem) for problem in header.problems)
    for key, value in header.data.items():
        field, line = re.sub(r"[ -]", "_", fold(key)), header.lines.get(key, 0)
        if field not in KEYS:
            if near := did_you_mean(field, list(KEYS)):
                meta.diagnostics.append(Diagnostic(str(path), line, "warning", f"`{key}` is not a field.{near}"))
        elif isinstance(value, dict):
            meta.diagnostics.append(Diagnostic(str(path), line, "error", f"`{key}` must be a list, such as [a, b]"))
        else:
            meta.terms[field] = list({fold(term): term for term in reversed(list(_terms(value)))}.values())[::-1]
            meta.lines[field] = line
    return meta


def merge_metas(kept: str, other: str, path: Path) -> str:
    """`kept` as it is, with the terms and lines that only `other` has."""
    mine, theirs = (parse_meta(plain(text), path) for text in (kept, other))
    is_bare = not read_header(plain(kept)).found
    for field, terms in mine.terms.items():
        added = [term for term in theirs.terms[field] if fold(term) not in map(fold, terms)]
        if added or (is_bare and terms):
            kept = replace_value(kept, field, terms + added)
    lines = [line for line in theirs.body.split("\n") if line.strip() and line not in mine.body.split("\n")]
    return kept + (newline_of(kept).join(["", *lines, ""]) if lines else "")


def linked_name(target: str) -> str:
    """The skill that `[[other]]`, `[[../other/SKILL]]` or `[[category/other/wiki.md]]` points to, as a path."""
    parts = [part for part in fold(target).removesuffix(".md").split("/") if part not in ("", ".", "..", "_graph")]
    if "raw" in parts:
        return "/".join(parts[: parts.index("raw")])
    return "/".join(parts[:-1] if parts[-1:] in (["skill"], ["wiki"], ["meta"]) else parts)


def _with_ascii_syntax(text: str) -> str:
    """Colons and brackets as a Chinese keyboard types them, and a missing space, where only a field can be meant."""
    names = "skill|cues|topics|product[ _-]scope|data[ _-]produces|data[ _-]consumes"
    field = rf"(?im)^(?:[-*] )?({names})[ \t]*[:：][ \t\u3000]*"
    text = re.sub(field, r"\1: ", text)
    text = re.sub(field + r"[\[【［](.*)[\]】］][ \t]*$", r"\1: [\2]", text)
    text = re.sub(r"""(?<=["'])[，、] *(?=["'])""", ", ", text)
    return re.sub(r"(?m)^([ \t]*-)(?=[^\x00-\x7f])", r"\1 ", text)


def _header(text: str) -> Header:
    """The fields stand between `---` lines, or bare, up to the next heading."""
    start = re.search(r"(?im)^(?:skill|cues|topics|product[ _-]scope|data[ _-](?:produces|consumes)):", text)
    header = read_header(text)
    if not start or (header.found and text.count("\n", 0, start.start()) < header.body_line - 1):
        return header._replace(problems=[problem for problem in header.problems if problem[1] == "error"])
    block = re.split(r"(?m)^(?:#{2,6} |---|```)", text[start.start() :], maxsplit=1)[0]
    bare = load_mapping("\n" * text.count("\n", 0, start.start()) + block)
    return bare._replace(body=text[: start.start()] + text[start.start() + len(block) :])


def _terms(value: Any, separators: str = "[,，、;；]") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _terms(item, "[，、；]")  # YAML has split the list; a comma that is left was quoted.
    elif isinstance(value, dict):  # `[a: b]` is one term with a colon in it.
        yield from (one_line(f"{key}: {item}") for key, item in value.items())
    elif value not in (None, "~", "null"):
        terms = (one_line(term).strip("“”‘’") for term in re.split(separators, str(value)))
        yield from (term for term in terms if fold(term))
