"""Obsidian's Markdown, written so that users' text stays text and every link leads to one file."""

import json
import re

from workbench.base.text import one_line
from workbench.store.wiki.lines import link_text

_MARKS = r"[\\`*\[\]<>#|~$^]|(?<![^\W_])_|_(?![^\W_])|=(?==)|(?<==)=|%(?=%)|(?<=%)%|&(?=#?\w+;)|^[-+]|(?<=^\d)[.)]"


def inert(text: str) -> str:
    """One line with no link, embed, tag, comment, formula or HTML in it."""
    return re.sub(_MARKS, r"\\\g<0>", unlinked(text))


def unlinked(text: str) -> str:
    """Properties have no escapes, and some readers of Markdown find links after they have removed them."""
    return re.sub(r"\[(?=\[)|\](?=\()", "\\g<0>\u200b", one_line(text))


def is_linkable(path: str) -> bool:
    """Whether Obsidian sees the file or folder at this path from the vault, and a link can spell it."""
    return path == one_line(path) and not re.search(r"[#|^:\[\]\\]|%%|(?:^|/)\.", path)


def link(path: str, label: str) -> str:
    """By full path from the vault, which no other file can answer to."""
    return f"[[{path.removesuffix('.md')}|{link_text(label)}]]"


def file_name(label: str) -> str:
    """A note's name that is safe in a link, in Markdown and on every file system."""
    name = " ".join(re.sub(r"[^\w()+.·-]", " ", label).split())[:70].strip(". ")
    return re.sub(r"(?i)\.(?=(?:md|canvas|base)$)", " ", name) or "unnamed"


def properties(texts: dict[str, str | int | list[str]], links: dict[str, list[str]]) -> str:
    """Frontmatter. JSON is YAML, and leaves no doubt that `no` or `1.10` is text. Empty values are left out."""
    values = {
        key: [*map(unlinked, value)]
        if isinstance(value, list)
        else unlinked(value)
        if isinstance(value, str)
        else value
        for key, value in texts.items()
    }
    lines = (f"{key}: {json.dumps(v, ensure_ascii=False)}\n" for key, v in (values | links).items() if v or v == 0)
    return f"---\n{''.join(lines)}---\n"
