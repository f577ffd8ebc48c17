"""A lesson's text as Markdown that no viewer or formatter changes, and the way back from what they do change."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, product

_CODE = r"(`[^`]*`)"
# A formatter trims the spaces inside code, and reads two backticks in a row as another kind of fence.
_STABLE_CODE = r"((?<!`)`(?! [^`]* `)[^`]+`(?!`))"
_MARKS = r"\[\[+|~~+|^~|~$|%%+|!\[+|<(?=[A-Za-z/!?])"
_FORMATTING = (
    r"\\(?![A-Za-z0-9])|[*~]|(?<![A-Za-z0-9_])_+|(?<!_)_++(?![A-Za-z0-9])|\[(?!\w+\](?![(\[:]))|&(?=#?\w+;)|-{3,}"
)
_BLOCK_START = r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=[-+#]+(?:\s|$)|[>\[]))"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# What a formatter may have written: a line break, a bullet, a word in emphasis, half of an emphasis, or an escape.
_FORMATTED = (
    r"(\n|^- |^1\. |_\*\*|\*\*_|\*\*\w+\*\*|(?<!\w)[*_][^\W_]+[*_](?!\w)"
    r"|\*\*|\\[*_$#&+.\[\]>-]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9]))"
)
_BEFORE_FORMATTING = {
    "\n": [" ", ""],
    "- ": ["- ", "+ ", "* "],
    "1. ": ["1. ", "1) "],
    "_**": ["_**", "***", "___"],
    "**_": ["**_", "***", "___"],
    "\\_": ["\\_", "_", "*"],
}
_MOST_SPELLINGS = 512
_SPECIAL_NAMES = "init|main|name|all|file|dict|doc|str|repr|call|slots|future|version|pycache|tests|mocks|proto"


def escape(text: str) -> str:
    """Markdown that shows `text` with no link, embed, comment, tag or strike in it. Code is left alone."""
    return _outside_code(text, lambda part: _backslashed(rf"\\(?=[\\\[~%!<])|{_MARKS}", part))


def unescape(text: str) -> str:
    return _outside_code(text, lambda part: re.sub(r"\\([\\\[~%!<])", r"\1", part)) if "\\" in text else text


def escape_fully(text: str) -> str:
    """Like `escape`, and with nothing left that a formatter would take for emphasis, a list or a heading."""

    def prose(part: str) -> str:
        return _backslashed(f"{_MARKS}|{_FORMATTING}", part).replace("`", "&#96;")

    return re.sub(_BLOCK_START, r"\g<0>\\", _outside_code(text, prose, _STABLE_CODE))


def unescape_fully(text: str) -> str:
    return _outside_code(text, lambda part: re.sub(r"\\([!-/:-@\[-`{-~])|&#96;", lambda m: m[1] or "`", part))


def needs_full_unescape(written: str, text: str) -> bool:
    """Whether a line must be marked `escaped`. On one without the mark, `\\*` is a backslash and a star."""
    return unescape(written) != text


def unwrap(text: str) -> str:
    """Wrapped lines as one. Chinese is wrapped between any two characters, so no space goes between them."""
    if "\n" not in text:
        return text
    return re.sub(rf"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])", "", text).replace("\n", " ")


def with_special_names(text: str) -> str:
    """`__init__.py` again, where a formatter took it for bold type and wrote `**init**.py`."""
    if "**" not in text:
        return text
    bold_name = rf"\*\*([a-z_]+(?=\*\*\.py\b)|(?:{_SPECIAL_NAMES})(?=\*\*(?:[(/]| ==))|pycache)\*\*"
    return _outside_code(text, lambda part: re.sub(bold_name, r"__\1__", part))


def spellings(text: str) -> Iterator[str]:
    """What `text`, with its line breaks, may have been before a formatter saw it. An id's digest tells which."""
    parts = re.split(_FORMATTED, text)
    choices = [_earlier(part) if n % 2 else [part] for n, part in enumerate(parts)]
    if len(parts) == 1:
        return iter(parts)
    # A formatter treats each kind of mark alike throughout, so the likeliest spellings do too.
    kinds = {part: _earlier(part) for part in parts[1::2]}
    alike = (dict(zip(kinds, picks, strict=True)) for picks in product(*kinds.values()))
    likeliest = ("".join(pick[part] if n % 2 else part for n, part in enumerate(parts)) for pick in alike)
    return chain(islice(likeliest, _MOST_SPELLINGS), map("".join, islice(product(*choices), _MOST_SPELLINGS)))


def _earlier(mark: str) -> list[str]:
    if mark in _BEFORE_FORMATTING:
        return _BEFORE_FORMATTING[mark]
    if mark.startswith("\\"):
        return [mark, mark[1]]
    word = mark.strip("*_")
    before, after = mark.split(word) if word else (mark, "")
    swap = str.maketrans("*_", "_*")
    return [mark, before.translate(swap) + word + after.translate(swap)]


def _backslashed(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: "\\" + "\\".join(found[0]), text)


def _outside_code(text: str, change: Callable[[str], str], code: str = _CODE) -> str:
    return "".join(part if n % 2 else change(part) for n, part in enumerate(re.split(code, text)))
