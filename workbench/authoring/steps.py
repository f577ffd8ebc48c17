"""The two steps that give an agent without hooks the whole loop: read the lessons first, archive the run last.

They are instructions to the agent, not commands that run as the skill loads, since one of those that is refused or
missing fails the whole skill. Each is one plain `wb` command, so that a `Bash(wb *)` rule allows it. The findings
are a here-document, or a here-string in PowerShell, since they may hold any kind of quote.
"""

import re
import shlex
from typing import NamedTuple

from workbench.authoring.instructions import MarkdownFile
from workbench.skills.steps import CLOSING_MARK, OPENING_MARK


class _Wording(NamedTuple):
    opening: str
    closing: str
    heading: str
    request: str
    finding: str
    afterwards: str


_ENGLISH = _Wording(
    opening="**Before you start**, read what earlier runs taught. If the command is missing or fails, just go on.",
    closing="Record the run, listing only what the next one should know: corrections, pitfalls, what worked.",
    heading="When you finish",
    request="the request, in one line",
    finding="one finding a line",
    afterwards="Add `--outcome partial` or `--outcome failure` if it fell short. If the command is missing or fails, "
    "give your answer all the same. In PowerShell, write `@'` for `- <<'END'`, and `'@` for `END`.",
)
_CHINESE = _Wording(
    opening="**开始之前**，先读以往执行积累的经验。命令不存在或失败时，直接继续。",
    closing="归档本次执行，只写下次用得上的内容：用户的纠正、踩过的坑、奏效的做法。",
    heading="完成之后",
    request="用一句话写出用户的请求",
    finding="每行一条发现",
    afterwards="没有完全做成时，加上 `--outcome partial` 或 `--outcome failure`。命令不存在或失败时，照常给出回答。"
    "在 PowerShell 中，把 `- <<'END'` 写成 `@'`，把 `END` 写成 `'@`。",
)


def with_steps(exact: str, skill: str, chinese: bool) -> str:
    """The text of a SKILL.md with whichever step it lacks. One that its author wrote counts."""
    words, name = _CHINESE if chinese else _ENGLISH, shlex.quote(skill)
    page = MarkdownFile(exact)
    if not _has_step(page, OPENING_MARK, "context", skill):
        top = _end_of_title(page)
        command = f"wb context {name} --task '{words.request}'"
        page = MarkdownFile(page.spliced({top: page.apart(top, [OPENING_MARK, words.opening, *_fenced(command)])}))
    if _has_step(page, CLOSING_MARK, "archive", skill):
        return page.exact
    command = f"wb archive {name} --compile --input '{words.request}' --summary - <<'END'"
    step = [CLOSING_MARK, f"## {words.heading}", "", words.closing, *_fenced(command, f"- {words.finding}", "END")]
    end = len(page.lines)
    return page.spliced({end: page.apart(end, [*step, "", words.afterwards])})


def end_of_instructions(page: MarkdownFile) -> int:
    """The last line above the closing step, or of the page if it has none."""
    return next((line.number - 1 for line in page.body if line.text.strip() == CLOSING_MARK), len(page.lines))


def _has_step(page: MarkdownFile, mark: str, command: str, skill: str) -> bool:
    by_hand = rf"\bwb {command} ['\"]?{re.escape(skill)}(?![\w/-])"
    return mark in page.header.body or bool(re.search(by_hand, page.header.body))


def _end_of_title(page: MarkdownFile) -> int:
    """The line of the title that opens the body, or else the last line above the body."""
    first = next((line for line in page.body if page.line(line.number).strip()), None)
    if first and first.level == 1:
        return first.number
    if first and re.fullmatch(r"={3,}\s*", page.line(first.number + 1)):
        return first.number + 1
    return len(page.lines) if first is None else page.header.body_line - 1


def _fenced(*lines: str) -> list[str]:
    return ["", "```bash", *lines, "```"]
