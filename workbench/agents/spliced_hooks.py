"""Hooks in a JSON file of which only the "hooks" member is ever rewritten, so that the rest stays byte for byte."""

import json
import re
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from workbench.agents.hook_file import JsonHooks
from workbench.base.files import BOM, FileFault, newline_of, write_atomic

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    """Offsets in the file: of the key, of the value, and after the value."""

    key: str
    start: int
    value: int
    end: int


class SplicedHooks(JsonHooks):
    """A file that is left with nothing of the user's is deleted."""

    # What a new file starts with.
    skeleton: ClassVar[dict[str, Any]] = {}
    allows_comments = False

    def _json(self) -> str:
        return without_comments(self.text) if self.allows_comments else self.text

    def _save(self) -> bool:
        if self.data == self._parse():
            return False
        hooks = self.data.get("hooks")
        if not self._json().removeprefix(BOM).strip():
            text = self.text + json.dumps(self.skeleton | self.data, ensure_ascii=False, indent=2) + "\n"
        else:
            text = self._without_hooks() if hooks is None else self._with_hooks(hooks)
        is_bare = hooks is None and self.data == self.skeleton and text == without_comments(text)
        if is_bare and not self.path.is_symlink():
            self.path.unlink()
        else:
            write_atomic(self.path, text.encode("utf-8", "backslashreplace"))
        return True

    def _with_hooks(self, hooks: dict[str, Any]) -> str:
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', self.text)) else "  "
        new_line = newline_of(self.text) + indent
        value = json.dumps(hooks, ensure_ascii=False, indent=indent).replace("\n", new_line)
        if member := self._hooks_member():
            return self.text[: member.value] + value + self.text[member.end :]
        at, comma = self._json().index("{") + 1, "," if len(self.data) > 1 else ""
        return f'{self.text[:at]}{new_line}"hooks": {value}{comma}{self.text[at:]}'

    def _without_hooks(self) -> str:
        member, plain = self._hooks_member(), self._json()
        assert member
        start = len(self.text[: member.start].rstrip())
        before, after = self.text[:start], self.text[member.end :]
        if plain[start - 1] != before[-1]:  # A comment comes before it, which needs its line ending.
            before = self.text[: member.start]
        if plain[member.end :].lstrip().startswith(","):
            comma = plain.index(",", member.end) - member.end
            return before + after[:comma] + after[comma + 1 :]
        if plain[:start].rstrip().endswith(","):
            comma = plain.rindex(",", 0, start)
            return before[:comma] + before[comma + 1 :] + after
        return before + after

    def _hooks_member(self) -> _Member | None:
        plain = self._json()
        member = {member.key: member for member in _members(plain)}.get("hooks")
        if member and plain[member.start : member.end] != self.text[member.start : member.end]:
            raise FileFault(self.path, 'has comments within "hooks", which would be lost; move them and try again')
        return member


def without_comments(text: str) -> str:
    """Each comment becomes as many spaces."""
    return _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]) if found[1] else found[0], text)


def _members(text: str) -> Iterator[_Member]:
    """Those of the valid JSON object in `text`."""

    def next_token(at: int) -> int:
        between = _BETWEEN.match(text, at)
        return between.end() if between else at

    decode, start = json.JSONDecoder().raw_decode, next_token(text.index("{") + 1)
    while text[start] != "}":
        key, after_key = decode(text, start)
        end = decode(text, value := next_token(after_key))[1]
        yield _Member(key, start, value, end)
        start = next_token(end)
