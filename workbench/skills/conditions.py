"""Compiling a SKILL.md for this machine: `<!-- @if … -->`, `@else` and `@endif`, and on request its commands.

Every line that stays is kept byte for byte. A block with a malformed directive stays whole, and is reported.
"""

import re
from typing import NamedTuple

from workbench.base.errors import Diagnostic
from workbench.base.files import BOM, StrPath, plain
from workbench.skills.environment import HERE, Environment
from workbench.skills.expressions import ExpressionError, Test, parse_expression
from workbench.skills.header import read_header
from workbench.skills.markdown import without_code
from workbench.skills.yaml_block import Problem

# Besides the three directives, their likely misspellings, so that those are reported. `<!-- @todo -->` is a comment.
OPENER = r"(?i)<!--\s*+[@＠]\s*+(if+|ifn?def|ifnot|unless|else?|esle|elif|els(?:e)?-?if|end[-_ ]?(?:if|fi)?|fi)\b"
# What a Chinese input method or a word processor types in place of the operators and quotes.
TYPED_FOR = ("（）！＝＆｜“”‘’＂", '()!=&|""\'\'"')


class Resolved(NamedTuple):
    """`notes` say why commands that could have been normalised were left alone."""

    text: str
    diagnostics: tuple[Diagnostic, ...]
    notes: tuple[str, ...] = ()


class _Conditional:
    """One `@if`, by the indexes of its lines. Without a `test` it is malformed."""

    def __init__(self, start: int, test: Test | None) -> None:
        self.start, self.test = start, test
        self.middle: int | None = None
        self.end = start


def compile_text(
    exact_text: str,
    *,
    normalize: bool = False,
    path: StrPath = "SKILL.md",
    environment: Environment = HERE,
    project: StrPath = ".",
) -> Resolved:
    """The whole file as it applies here. `path` names it in diagnostics.

    With `normalize`, commands are rewritten for the tools at hand and the lock file of the `project` folder.
    """
    header = read_header(plain(exact_text))
    mark = BOM if exact_text.startswith(BOM) else ""
    lines = re.findall(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+", exact_text.removeprefix(mark))
    front = len(lines) if not header.body else header.body_line - 1
    blocks, problems = _scan(header.body, header.body_line)
    body = _live_lines(lines[front:], blocks, environment)
    notes: list[str] = []
    if normalize:
        from workbench.skills.normalize import normalize_lines

        body, notes = normalize_lines(body, environment, project)
    diagnostics = tuple(Diagnostic(str(path), *problem) for problem in problems)
    return Resolved(mark + "".join(lines[:front] + body), diagnostics, tuple(notes))


def directive_problems(body: str, first_line: int = 1) -> list[Problem]:
    """What is wrong with the directives in a plain body. Nothing is probed."""
    return _scan(body, first_line)[1]


def _live_lines(lines: list[str], blocks: list[_Conditional], environment: Environment) -> list[str]:
    dead: dict[int, int] = {}  # the first and last line of each stretch to drop
    starts = {block.start: block for block in blocks}
    kept, index = [], 0
    while index < len(lines):
        if (block := starts.get(index)) and block.test:
            divide = block.end if block.middle is None else block.middle
            if block.test(environment):
                dead |= {index: index, divide: block.end}
            else:
                dead |= {index: divide, block.end: block.end}
        if index not in dead:
            kept.append(lines[index])
        index = dead.get(index, index) + 1
    return kept


def _scan(body: str, first_line: int) -> tuple[list[_Conditional], list[Problem]]:
    if "<!--" not in body or not re.search(OPENER, body):
        return [], []
    scanner = _Scanner(first_line)
    for index, (line, prose) in enumerate(zip(body.split("\n"), without_code(body).split("\n"), strict=True)):
        if opener := re.search(OPENER, prose):
            scanner.read(index, line, opener)
    for block in scanner.open:
        scanner.report(block.start, "this `@if` is never closed; add `<!-- @endif -->`")
    return scanner.closed, sorted(scanner.problems)


class _Scanner:
    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.open: list[_Conditional] = []
        self.closed: list[_Conditional] = []
        self.problems: list[Problem] = []

    def report(self, index: int, message: str) -> None:
        self.problems.append(Problem(self.first_line + index, "warning", message))

    def spoil(self, index: int, message: str) -> None:
        """Report a fault that leaves the innermost block's extent or test in doubt."""
        self.report(index, message)
        if self.open:
            self.open[-1].test = None

    def read(self, index: int, line: str, opener: re.Match[str]) -> None:
        word = opener[1].lower()
        argument, closer, after = line[opener.end() :].partition("-->")
        fault = ""
        if word not in ("if", "else", "endif"):
            fault = f"`@{word}` is not a directive; use `@if`, `@else` and `@endif`, nested if need be"
        elif not closer or after.strip() or line[: opener.start()].strip():
            fault = f"`@{word}` must fill one line of its own, from `<!--` to `-->`"
        elif word != "if" and argument.strip():
            fault = f"`@{word}` takes no condition; nest another `@if`"
        if word == "if":
            self.open.append(_Conditional(index, None if fault else self.test(index, argument)))
        if fault:
            self.spoil(index, fault)
        if word == "else":
            self.divide(index)
        elif word == "endif" or word.startswith(("end", "fi")) or (word == "if" and "@endif" in after):
            self.close(index, report=not fault)

    def test(self, index: int, expression: str) -> Test | None:
        try:
            return parse_expression(expression.translate(str.maketrans(*TYPED_FOR)))
        except ExpressionError as error:
            self.report(index, f"this `@if` cannot be read: {error}")
            return None

    def divide(self, index: int) -> None:
        if not self.open:
            self.report(index, "this `@else` has no `@if`; add one or remove it")
        elif self.open[-1].middle is not None:
            self.spoil(index, "this `@if` already has an `@else`; nest another `@if`")
        else:
            self.open[-1].middle = index

    def close(self, index: int, *, report: bool) -> None:
        if self.open:
            self.open[-1].end = index
            self.closed.append(self.open.pop())
        elif report:
            self.report(index, "this `@endif` has no `@if`; add one or remove it")
