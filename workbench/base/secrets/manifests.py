"""The data of a Kubernetes Secret, in YAML or JSON. All of it is secret, whatever its keys are called."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import REDACTED, Spot

_IS_SECRET = r"""kind\\?["']? ?: *+\\?["']?secret\b(?![ -]\w)"""
_LINE = r"""(?m)^\ufeff?(?P<lead>[ \t]*+(?:- )?)(?:["']?(?P<key>[\w./-]++)["']?:(?!\S) *+)?(?P<rest>[^\r\n]*+)"""
_INLINE_DATA = r"""data\\?"?: ?\{([^{}\n]*+)\}"""
_INLINE_VALUE = r""": ?\\?["']?((?<=["'])(?:\\[^"]|[^"'\\])++|[^\s,"'\\]++)"""


class _Mapping:
    """The keys at one depth. `data` has the values under its data, which may come before its kind."""

    def __init__(self, depth: int) -> None:
        self.depth, self.key, self.is_secret = depth, "", False
        self.data: list[tuple[int, int]] = []


def manifest_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    if "secret" not in lower or "kind" not in lower or not re.search(_IS_SECRET, lower):
        return
    for start, end in _secret_data(lower):
        value = text[start:end]
        if any(map(str.isalnum, value)) and REDACTED[:-1] not in value and not value.startswith(("{{", "$", "<")):
            yield Spot("secret", start, end)


def _secret_data(lower: str) -> Iterator[tuple[int, int]]:
    mappings: list[_Mapping] = []
    # Depth of the data's own keys. A line that is deeper continues a value, as the lines of a file do.
    entries = 0
    for line in re.finditer(_LINE, lower):
        if "{" in line[0] and re.search(_IS_SECRET, line[0]):
            yield from _inline(lower, *line.span())
        if not (line["key"] or line["rest"]) or (line["rest"].startswith("#") and not line["key"]):
            continue
        depth = len(line["lead"])
        starts_anew = line["lead"].endswith("- ") or not (line["key"] or line["rest"].startswith(("}", "]")))
        while mappings and (mappings[-1].depth > depth or (mappings[-1].depth == depth and starts_anew)):
            closed = mappings.pop()
            yield from closed.data if closed.is_secret else ()
        if mappings and mappings[-1].depth < depth and mappings[-1].key in ("data", "stringdata"):
            entries = entries or depth
            start = line.end("lead") if depth > entries else line.start("rest")
            mappings[-1].data.append(_unquoted(lower, start, line.end()))
        elif line["key"]:
            if not mappings or mappings[-1].depth < depth:
                mappings.append(_Mapping(depth))
            mapping, entries = mappings[-1], 0
            mapping.key = line["key"]
            mapping.is_secret |= mapping.key == "kind" and bool(re.search(_IS_SECRET, line[0]))
            mapping.data += _inline(lower, *line.span()) if mapping.key in ("data", "stringdata") else ()
    for mapping in mappings:
        yield from mapping.data if mapping.is_secret else ()


def _inline(lower: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The values of data that is written on one line, as in kubectl's last-applied-configuration."""
    for data in re.compile(_INLINE_DATA).finditer(lower, start, end):
        if not lower.endswith("meta", 0, data.start()):
            yield from (value.span(1) for value in re.compile(_INLINE_VALUE).finditer(lower, *data.span(1)))


def _unquoted(lower: str, start: int, end: int) -> tuple[int, int]:
    value = lower[start:end].rstrip(", ")
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return start + 1, start + len(value) - 1
    return start, start + len(value)
