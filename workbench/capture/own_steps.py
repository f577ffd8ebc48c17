"""Recognising the step in which an agent archives its own run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from workbench.agents.events import Step

_PROGRAMS = ("wb", "skill-workbench", "workbench")
_TEXT_OPTIONS = ("--input", "--summary", "--topic")


def archives(step: Step, skill: str) -> bool:
    """Whether it is `wb archive` for this skill, however that is spelled, or the same through MCP."""
    if not step.command:
        return step.tool.endswith("archive") and _short(step.target) == _short(skill)
    for program in re.finditer(rf"(?<![\w-])({'|'.join(_PROGRAMS)})(\.exe)?['\"]?(?=\s)", step.command):
        words = list(_words(step.command[program.end() :]))
        while words and words[0].startswith("--library"):
            del words[: 1 if "=" in words[0] else 2]
        named = (word for before, word in pairwise(words) if before not in _TEXT_OPTIONS)
        if words[:1] == ["archive"] and _short(skill) in map(_short, named):
            return True
    return False


def _words(text: str) -> Iterator[str]:
    """Up to the end of the first command, or to a quote that is never closed, as in a heredoc."""
    words = shlex.shlex(text.replace("\\\n", " "), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    with suppress(ValueError):
        for word in words:
            if word and word[0] in "&|;<":
                return
            yield word


def _short(name: str) -> str:
    """A skill may be named with its plugin, or by its folder."""
    return re.split(r"[:/\\]", name.rstrip("/\\"))[-1].lower()
