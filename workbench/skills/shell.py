"""Finding the commands in a Markdown text's shell blocks. Whatever is not plainly a command is passed over."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from workbench.skills.markdown import lines_with_fences

SHELLS = ("bash", "sh", "shell", "zsh", "console", "shell-session")
KEYWORDS = ("$", "if", "then", "else", "elif", "do", "time")
TOKEN = (
    r"(?P<skip>[ \t]++|\\\n|#[^\n]*+)|(?P<heredoc><<)|(?P<end>&&|\|\|?|[;\n])"
    r"""|(?P<word>(?:[^\s;|&<'"\\`(]|\\.|'[^']*+'|"(?:[^"\\]|\\(?s:.))*+"|`[^`]*+`|\([^()]*+\)|&(?!&)|<(?!<))++)"""
)


class ShellCommand(NamedTuple):
    """The words of one command as written, with the offset in the text at which each starts."""

    words: list[str]
    starts: list[int]


def shell_commands(text: str) -> Iterator[ShellCommand]:
    """The commands in the fenced shell blocks of plain text, in order."""
    offset = 0
    for opener, group in groupby(lines_with_fences(text), lambda pair: pair[1]):
        lines = [line for line, _ in group]
        if opener and _is_shell(lines[0][opener.end() :], lines[1:]):
            yield from _commands("\n".join(lines[1:]) + "\n", offset + len(lines[0]) + 1)
        offset += sum(len(line) + 1 for line in lines)


def _is_shell(label: str, lines: list[str]) -> bool:
    """A block with no language is as often a diagram or a dialogue, so all its lines must look like commands."""
    if label.strip():
        return label.split()[0].lower() in SHELLS
    return all(re.match(r"\s*+(?:$|[#$`~]|[a-z./][\w./-]*+(?:\s|$))", line) for line in lines)


def _commands(script: str, offset: int) -> Iterator[ShellCommand]:
    """Stop at a here-document or an unclosed quote: what follows may be data."""
    pattern = re.compile(TOKEN)
    # Where some lines have a prompt, the others are output.
    has_prompts = re.search(r"(?m)^[ \t]*+\$ ", script)
    command, position, prompted = ShellCommand([], []), 0, False
    while (token := pattern.match(script, position)) and token.lastgroup != "heredoc":
        position = token.end()
        if token.lastgroup == "end":
            if command.words and (prompted or not has_prompts):
                yield command
            command, prompted = ShellCommand([], []), prompted and token[0] != "\n"
        elif token.lastgroup == "word" and (command.words or token[0] not in KEYWORDS):
            command.words.append(token[0])
            command.starts.append(offset + token.start())
        elif token[0] == "$":
            prompted = True
