"""Changing a SKILL.md: whole lines are spliced in, and every other byte stays as it was."""

import os
import re
import stat
from functools import cached_property

from workbench.base.files import BOM, FileFault, newline_of, plain, read_exact
from workbench.base.text import is_chinese
from workbench.skills.header import read_header
from workbench.skills.locate import Place
from workbench.skills.markdown import Line, lines_with_fences, outline
from workbench.skills.parse import skill_file
from workbench.store.wiki.lines import clean_text
from workbench.store.wiki.markup import escape


class MarkdownFile:
    """A Markdown file's exact text. Line numbers count from 1, and `body` is its outline below the frontmatter."""

    def __init__(self, exact: str) -> None:
        self.exact, self.text = exact, plain(exact)
        self.header = read_header(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++", self.exact.removeprefix(BOM))

    @cached_property
    def body(self) -> list[Line]:
        return outline(self.header.body, self.header.body_line)

    @property
    def chinese(self) -> bool:
        return is_chinese(f"{self.header.data.get('description', '')}\n{self.header.body}")

    def line(self, number: int) -> str:
        """A line without its ending, or nothing if there is no such line."""
        return self.lines[number - 1].rstrip("\r\n") if 0 < number <= len(self.lines) else ""

    def spliced(self, after: dict[int, list[str]], without: frozenset[int] = frozenset()) -> str:
        """The text with new lines after those numbered (0 is the top), and without the lines in `without`."""
        ending = newline_of(self.exact)
        pieces = [BOM if self.exact.startswith(BOM) else ""]
        for number, line in enumerate(["", *self.lines]):
            added = [new + ending for new in after.get(number, [])]
            if number not in without:
                pieces.append(line + ending if added and line and line[-1] not in "\r\n" else line)
            pieces += added
        return "".join(pieces)

    def apart(self, number: int, block: list[str]) -> list[str]:
        """`block` with what sets it apart after line `number`: blank lines, and the end of a code block left open."""
        *_, (_, opener) = lines_with_fences("\n".join(map(self.line, range(self.header.body_line, number + 1))) + "\n")
        fence = [" " * opener.start(1) + opener[1]] if opener else []
        return fence + [""] * bool(self.line(number).strip()) + block + [""] * bool(self.line(number + 1).strip())


def is_editable(place: Place) -> bool:
    """An edit to a plugin's skill would be lost at its next update, and a read-only file is meant to stay."""
    path = skill_file(place.path)
    return place.desk == place.folder and path.exists() and bool(os.stat(path).st_mode & stat.S_IWUSR)


def open_instructions(place: Place, limit: int) -> MarkdownFile:
    """A skill's SKILL.md, to be changed. Raises FileFault unless that is allowed."""
    path = skill_file(place.path)
    if not is_editable(place):
        whose = "belongs to a plugin" if place.plugin else "is read-only"
        raise FileFault(path, f"{whose}, so wb does not change it; copy the skill into your own library to edit it")
    return MarkdownFile(read_exact(path, limit))


def as_instruction(text: str) -> str:
    """One line that the client loads as it stands: it runs no command, attaches no file and takes no argument."""
    text = escape(clean_text(text)).replace("!`", "! `")
    return re.sub(r"""(?<!\S)@(?=[/~.$"])|(?<!\\)\$(?=\d|ARGUMENTS)""", r"\\\g<0>", text)
