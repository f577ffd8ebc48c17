"""Comparing, measuring and quoting text, in Chinese and English alike."""

import re
import sys
from collections.abc import Callable
from functools import cache
from unicodedata import normalize

_SHORT_TEXT = 2000
# What sets a terminal's colours, cursor, character set, title or links.
TERMINAL_CODE = r"\x1b(?:\[[0-?]*+[@-~]|\([0-9A-Z]|\][^\x07\x1b\r\n]*+(?:\x07|\x1b\\))"


def fold(text: str) -> str:
    """The form in which names and terms are compared: NFKC, case-folded, trimmed, single-spaced."""
    return " ".join(normalize("NFKC", text).casefold().split())


def one_line(text: str) -> str:
    """The text on one line, without control or invisible characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else "".join(c for c in text if c.isprintable() or c == "\u200d")


def without_colours(text: str) -> str:
    """What is pasted from a terminal, as it read there. Every line keeps its number."""
    return re.sub(TERMINAL_CODE, "", text) if "\x1b" in text else text


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters: the start and the end, with a mark where the middle was."""
    if len(text) <= limit:
        return text
    mark = f"\n[… shortened from {len(text):,} characters …]\n"
    room = max(limit - len(mark), 0)
    return text[: room - room // 3] + mark + text[len(text) - room // 3 :]


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, ending in an ellipsis if it was cut."""
    text = one_line(text)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def shown(heading: str, text: str) -> str:
    """A lesson as the agent gets it, and so as it is shown everywhere. "Never" above a note is half of what it says."""
    return f"[{clip(heading, 200)}] {text}" if heading else text


def utf16_length(text: str) -> int:
    """The length as Claude Code counts it."""
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1  # Less the BOM. This codec needs no import.


def is_chinese(text: str) -> bool:
    """Whether Chinese is the text's main language. One Chinese character says about as much as a short word."""
    sample = text[:4000]
    characters = 0 if sample.isascii() else sum("\u4e00" <= c <= "\u9fff" for c in sample)
    return characters > 0 and characters > len(re.findall("[A-Za-z]+", sample))


def has_chinese(text: str) -> bool:
    return not text.isascii() and any("\u4e00" <= c <= "\u9fff" for c in text)


def digest(text: str, length: int = 8) -> str:
    """A short, stable name for `text`. Stored ids depend on it."""
    data = text.encode("utf-8", "surrogatepass")
    return _sha256(is_short=len(data) <= _SHORT_TEXT)(data)[:length]


@cache
def _sha256(is_short: bool) -> Callable[[bytes], str]:
    """`hashlib` is quicker on much text, but loading OpenSSL for it takes a quarter as long as starting Python."""
    try:
        library = __import__("hashlib" if not is_short else "_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        library = __import__("hashlib")
    return lambda data: library.sha256(data).hexdigest()


def slug(text: str, limit: int = 40) -> str:
    """Letters, digits and single hyphens: safe in a file name and in a link, in any script."""
    return "-".join(re.findall(r"[^\W_]+", fold(text)))[:limit].rstrip("-")


def without_folders(text: str) -> str:
    """With only the last part of each absolute path, for text that may be committed."""
    if "/" not in text and "\\" not in text:
        return text
    return re.sub(r"(?<![A-Za-z0-9_:/.])(?:~|[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+", "", text)


def count(number: int, noun: str) -> str:
    """`1 run`, `2 runs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int | None = 3) -> str:
    """The first few names, and how many more there are."""
    left_out = len(names) - len(names[:most])
    return ", ".join(names[:most]) + (f" and {left_out:,} more" if left_out else "")


def did_you_mean(name: str, known: list[str]) -> str:
    """A sentence that names the nearest of `known`, with a leading space, or nothing."""
    from difflib import get_close_matches

    folded = {fold(candidate): candidate for candidate in known}
    wanted = fold(name)
    near = get_close_matches(wanted, folded, n=3, cutoff=0.7) or [c for c in folded if wanted and wanted in c][:3]
    return f" Did you mean {' or '.join(folded[c] for c in near)}?" if near else ""
