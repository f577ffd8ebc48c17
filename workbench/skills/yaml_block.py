"""Reading a block of YAML as people type it: scalars stay as written, slips are mended, and nothing raises."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from workbench.base.tuples import NamedTuple

MAX_DEPTH = 32
MAX_EXPANSION = 100_000
MAX_MENDED_LINES = 2_000
PROSE_KEYS = ("description", "when_to_use")
KEY = r"""("[^"]*"|'[^']*'|[^\W\d][\w.-]*+(?: [\w.-]++){0,2}|\d+) *:(?:[ \t\n]|$)"""
UNCLOSED_QUOTE = r"'[^']*|\"[^\"]*"
MISTYPED_KEY = r"([A-Za-z_][\w-]*+) *(?:：|:(?=[^ \t\n/]))[\xa0\u3000]*"


class Problem(NamedTuple):
    line: int
    severity: Literal["error", "warning"]
    message: str


class YamlEntry(NamedTuple):
    """A top-level key. `start` and `end` are the offsets of its value in the block; `row` counts from 0."""

    key: str
    row: int
    start: int
    end: int


class Block(NamedTuple):
    """`valid` says that the block is well-formed YAML, so that nothing had to be mended."""

    data: dict[str, Any]
    entries: list[YamlEntry]
    problems: list[Problem]
    valid: bool


class _OverLimit(Exception):
    pass


class _Invalid(Exception):
    def __init__(self, row: int, fault: str) -> None:
        self.row, self.fault = row, fault


def read_block(block: str, first_line: int = 1) -> Block:
    """The mapping in `block`. Problems are numbered as if the block began on `first_line`."""
    try:
        result = _read(block)
    except _OverLimit as error:
        result = Block({}, [], [Problem(0, "error", str(error))], False)
    problems, seen = list(result.problems), set()
    for entry in result.entries:
        if entry.key in seen:
            problems.append(Problem(entry.row, "warning", f"`{entry.key}` is given twice; the last one is used"))
        seen.add(entry.key)
    return result._replace(problems=[problem._replace(line=problem.line + first_line) for problem in problems])


def _read(block: str) -> Block:
    try:
        data, entries = _load(block)
    except _Invalid as error:
        return _mend(block, error)
    if not isinstance(data, dict | None):
        message = f"the YAML is not a list of `key: value` lines{_colon_hint(block)}"
        return Block({}, [], [Problem(0, "error", message)], False)
    data, problems = data or {}, []
    for entry in {entry.key: entry for entry in entries if entry.key in PROSE_KEYS}.values():
        if isinstance(data[entry.key], str) and (tail := _cut_by_hash(block, entry)):
            data[entry.key] = (data[entry.key] + tail).strip()
            entries[entries.index(entry)] = entry._replace(end=entry.end + len(tail))
            message = f"other readers cut `{entry.key}` at the `#`; put the value in quotes"
            problems.append(Problem(entry.row, "warning", message))
    return Block(data, entries, problems, True)


def _colon_hint(block: str) -> str:
    if not re.search(f"(?m)^{MISTYPED_KEY}", block):
        return "; rewrite it as such"
    return "; follow each key with an ASCII colon and a space (`: `), not a full-width `：` or another kind of space"


def _cut_by_hash(block: str, entry: YamlEntry) -> str:
    """The rest of the line, if YAML took for a comment what reads as prose. Two spaces and `# ` mark a real one."""
    if block[entry.start : entry.end].startswith(("'", '"', "|", ">")):
        return ""
    tail = block[entry.end :].partition("\n")[0].rstrip()
    comment = r"\s+#(\s|$)" if entry.start == entry.end else r"\s\s+#(\s|$)"
    return tail if tail.lstrip().startswith("#") and not re.match(comment, tail) else ""


def _load(block: str) -> tuple[Any, list[YamlEntry]]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        entries = _survey(block, yaml.parse(block, loader))
        return YAMLHandler().load(block, Loader=loader), entries
    except yaml.MarkedYAMLError as error:
        if "depth" in str(error.problem):  # libyaml looks ahead, and can reach its own limit first
            _check_limits(MAX_DEPTH + 1, 0)
        raise _Invalid(error.problem_mark.line if error.problem_mark else 0, str(error.problem)) from None
    except (yaml.YAMLError, UnicodeError):
        raise _Invalid(0, "it holds a control character") from None


def _survey(block: str, events: Iterator[Any]) -> list[YamlEntry]:
    """Find the top-level entries and enforce the limits, from events alone: building the values would recurse."""
    import yaml

    anchors: dict[str | None, tuple[int, int]] = {}  # the size and height of each anchored value
    stack: list[tuple[Any, int]] = []  # each open collection, and the size of what came before it
    heights = [0]
    children: list[tuple[Any, int]] = []  # the first event and the end of each child of the root
    size = expansion = end = 0
    for event in events:
        first, before, height = event, size, 0
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = (MAX_EXPANSION + 1, 0)  # used inside itself, it would never end
            stack.append((event, size))
            heights.append(0)
            _check_limits(len(stack), expansion)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            (first, before), height = stack.pop(), heights.pop() + 1
            size += 1
        elif isinstance(event, yaml.AliasEvent):
            added, height = anchors.get(event.anchor, (0, 0))
            size, expansion = size + added, expansion + added
            _check_limits(len(stack) + height, expansion)
        elif isinstance(event, yaml.ScalarEvent):
            size += len(event.value) + 1
        else:
            continue
        if first is event or first.flow_style:  # a block collection's own end lies past the comments after it
            end = event.end_mark.index
        if first.anchor:
            anchors[first.anchor] = (size - before, height)
        heights[-1] = max(heights[-1], height)
        if len(stack) == 1:
            children.append((first, end))
    return list(_entries(block, children))


def _entries(block: str, children: list[tuple[Any, int]]) -> Iterator[YamlEntry]:
    row = position = 0
    for (key, _), (value, stop) in zip(children[::2], children[1::2], strict=False):
        # YAML's own line count differs from an editor's, as it also breaks at U+2028 and the like.
        row, position = row + block.count("\n", position, key.start_mark.index), key.start_mark.index
        start = value.start_mark.index
        if hasattr(key, "value"):
            yield YamlEntry(key.value, row, start, start + len(block[start:stop].rstrip(" \t\n")))


def _check_limits(depth: int, expansion: int) -> None:
    if depth > MAX_DEPTH:
        raise _OverLimit(f"the YAML nests past the limit of {MAX_DEPTH} levels; flatten it")
    if expansion > MAX_EXPANSION:
        raise _OverLimit(f"the YAML's aliases expand past the limit of {MAX_EXPANSION:,} characters; remove them")


def _mend(block: str, error: _Invalid) -> Block:
    """Read invalid YAML one top-level key at a time, so that one slip costs at most one key."""
    lines = block.split("\n")
    keys = [(row, match) for row, line in enumerate(lines) if (match := match_key(line))]
    if not keys or len(lines) > MAX_MENDED_LINES:
        return Block({}, [], [Problem(error.row, "error", f"invalid YAML ({error.fault}); mend this line")], False)
    data, entries, problems = {}, [], []
    offset = sum(len(line) + 1 for line in lines[: keys[0][0]])
    for (row, match), stop in zip(keys, [row for row, _ in keys[1:]] + [len(lines)], strict=True):
        key, own = match[1].strip("'\""), lines[row:stop]
        while len(own) > 1 and (not own[-1].strip() or own[-1].startswith("#")):
            own.pop()
        text = "\n".join(own).rstrip()
        start = min(len(text), len(text) - len(text[match.end() :].lstrip()))
        entries.append(YamlEntry(key, row, offset + start, offset + len(text)))
        offset += sum(len(line) + 1 for line in lines[row:stop])
        value, slip = _mend_value(key, text[match.end() :], mistyped=not re.match(KEY, text), line=text)
        if value is not None:
            data[key] = value
        if slip:
            problems.append(Problem(row, "error" if value is None else "warning", f"invalid YAML: `{key}` {slip}"))
    if any(problem.severity == "error" for problem in problems):
        # Beside a bracket that never closes, a quote that never does is more likely wreckage than text.
        doubtful = {entry.key for entry in entries if re.fullmatch(UNCLOSED_QUOTE, block[entry.start : entry.end])}
        data = {key: value for key, value in data.items() if key not in doubtful}
    if not problems:
        problems.append(Problem(error.row, "warning", f"invalid YAML ({error.fault}); mend this line"))
    return Block(data, entries, problems, False)


def match_key(line: str) -> re.Match[str] | None:
    """The top-level key that opens this line, even with a mistyped colon."""
    return re.match(KEY, line) or re.match(MISTYPED_KEY, line)


def _mend_value(key: str, written: str, *, mistyped: bool, line: str) -> tuple[Any, str]:
    """The value of one key, or None, and what was wrong with it."""
    slip = "needs an ASCII colon and a space (`: `) after it" if mistyped else ""
    value = _value_of(f"k: {written}\n")
    is_text = key in PROSE_KEYS and " #" in line and not written.lstrip().startswith(("'", '"', "|", ">"))
    if value is not None and not is_text:
        return value, slip
    first, *rest = written.split("\n")
    opening = first.strip()
    if re.fullmatch(r"[|>][-+]?", opening):
        joiner = "\n" if opening[0] == "|" else " "
        return joiner.join(line.strip() for line in rest), "was read as text; indent all its lines alike"
    if not opening and rest and re.match(rf"\s*(- |{KEY})", rest[0]) and key not in PROSE_KEYS:
        value = _value_of("\n".join(["k:", *map(_mend_line, rest)]))
        if value is not None:
            return value, "was mended; indent with spaces, and quote values that hold `: `"
    elif not any(opening.startswith(left) and right not in written for left, right in ("[]", "{}")):
        return _as_text(written), slip or "was read as text; put the value in quotes"
    return None, "cannot be read; check its brackets, quotes and indentation"


def _value_of(entry: str) -> Any:
    try:
        data = _load(entry)[0]
    except _Invalid:
        return None
    return data["k"] if len(data) == 1 else None


def _mend_line(line: str) -> str:
    text = line.lstrip()
    indent = line[: len(line) - len(text)].replace("\t", "  ").replace("\u3000", "  ").replace("\xa0", " ")
    lead = re.match(rf"- +|{KEY}", text)
    if lead and _value_of(f"k:\n {text}") is None:
        text = lead[0] + json.dumps(_as_text(text[lead.end() :]), ensure_ascii=False)
    return indent + text


def _as_text(written: str) -> str:
    """The value on one line, without quotes that were meant to hold all of it (unlike `"a" or "b"`)."""
    text = " ".join(line.strip() for line in written.strip().split("\n"))
    quote, inner = text[:1], text[1:-1]
    if quote in ("'", '"') and text.endswith(quote) and not re.match(rf"[^{quote}]*\S{quote}\W", inner):
        return inner
    return text
