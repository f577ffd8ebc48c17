"""The test in an `@if` directive. Whatever is not understood is an error that says why, never a silent false."""

import re
from collections.abc import Callable

from workbench.base.text import clip
from workbench.skills.environment import PLATFORMS, Environment, platform_named

MAX_NESTING = 32
TOKEN = r"""&&|\|\||==|!=|[!()]|"[^"]*+"|'[^']*+'|[\w.+/-]++|\S"""
Test = Callable[[Environment], bool]


class ExpressionError(Exception):
    """The message says what was expected, and what stood there."""


def parse_expression(text: str) -> Test:
    """The expression as a function. Parsing probes nothing, and `&&` and `||` probe no more than they need."""
    parser = _Parser(re.findall(TOKEN, text))
    test = parser.either(0)
    parser.expect("", "`&&`, `||` or the end")
    return test


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.rest = ["", *reversed(tokens)]

    def take(self, token: str) -> bool:
        found = self.rest[-1].lower() == token
        if found:
            self.rest.pop()
        return found

    def expect(self, token: str, wanted: str) -> None:
        if not self.take(token):
            raise self.error(wanted)

    def error(self, wanted: str) -> ExpressionError:
        found = f"`{clip(self.rest[-1], 40)}`" if self.rest[-1] else "nothing"
        return ExpressionError(f"expected {wanted}, but found {found}")

    def either(self, depth: int) -> Test:
        tests = [self.both(depth)]
        while self.take("||"):
            tests.append(self.both(depth))
        return lambda environment: any(test(environment) for test in tests)

    def both(self, depth: int) -> Test:
        tests = [self.single(depth)]
        while self.take("&&"):
            tests.append(self.single(depth))
        return lambda environment: all(test(environment) for test in tests)

    def single(self, depth: int) -> Test:
        if depth > MAX_NESTING:
            raise ExpressionError(f"it nests past the limit of {MAX_NESTING} levels")
        if self.take("!"):
            negated = self.single(depth + 1)
            return lambda environment: not negated(environment)
        if self.take("("):
            grouped = self.either(depth + 1)
            self.expect(")", "`)`")
            return grouped
        if self.take("os"):
            return self.comparison()
        if self.take("has_command"):
            command = self.argument(r"[^\s\x00$]+", "the name of one command")
            return lambda environment: environment.has_command(command)
        self.expect("has_env", "`os`, `has_command(…)` or `has_env(…)`")
        variable = self.argument(r"[^\s\x00$=]+", "the name of a variable, without `$`")
        return lambda environment: environment.has_env(variable)

    def comparison(self) -> Test:
        equal = self.take("==")
        if not equal:
            self.expect("!=", "`==` or `!=`")
        platform = platform_named(self.word())
        if platform is None:
            raise self.error(f"one of {', '.join(dict.fromkeys(PLATFORMS.values()))}")
        self.rest.pop()
        return lambda environment: (environment.os == platform) == equal

    def argument(self, pattern: str, wanted: str) -> str:
        self.expect("(", "`(`")
        name = self.word()
        if not re.fullmatch(pattern, name):
            raise self.error(wanted)
        self.rest.pop()
        self.expect(")", "`)`")
        return name

    def word(self) -> str:
        """The next token without its quotes, or nothing if it is punctuation."""
        token = self.rest[-1]
        if token.startswith(("'", '"')):
            return token[1:-1]
        return token if re.match(r"[\w./]", token) else ""
