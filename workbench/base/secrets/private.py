"""Passages that the user marked `<private>…</private>`.

A tag that is never closed may be a slip, or only a word in a sentence, as in "the log shows <private> instead".
"""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot, merge

PRIVATE_TEXT = "private text"
_SPOKEN_OF_BEFORE = (
    r"(?:\b(?:an?|the|bare|literal|as|use[sd]?|using|shows?|prints?|says?|logs?) "
    r"|(?:显示|替换|标记|打印|输出)[为成了]? ?|(?:变成|一个|这个|使用) ?)\Z"
)
_SPOKEN_OF_AFTER = (
    r" ?(?:(?:tag|element|block|marker|section|placeholder)s?\b|标签|标记|元素|字样|占位|而不|表示|[包括]起来|包裹)"
    r"| (?:instead|in|is|are|was|means|and|or|for|to|when|if|around|with|without|that|which)\b"
    r"|[.,;)?!](?:\s|$)|[。，、；）？！]"
)


def private_passages(lower: str) -> list[Spot]:
    """In a text given in small letters. They are in order, and one inside another is part of it."""
    return merge(_passages(lower)) if "<private" in lower else []


def _passages(lower: str) -> Iterator[Spot]:
    unclosed: list[re.Match[str]] = []
    for tag in re.finditer(r"<(\\?/)?private(?:\s+[a-z]+=[^<>]*+|\s*+)>", lower):
        if not tag[1]:
            unclosed.append(tag)
        elif unclosed:
            yield Spot(PRIVATE_TEXT, unclosed.pop().start(), tag.end())
    end = 0
    for tag in unclosed:
        before, after = lower[max(tag.start() - 20, 0) : tag.start()], lower[tag.end() : tag.end() + 20]
        if end < len(lower) and not _is_spoken_of(before, after):
            if not _may_be_a_word(before, after):
                end = len(lower)
            elif end <= tag.start():
                blank_line = re.compile(r"\r?\n[ \t]*+\r?\n").search(lower, tag.end())
                end = blank_line.start() if blank_line else len(lower)
            yield Spot(PRIVATE_TEXT, tag.start(), end)


def _is_spoken_of(before: str, after: str) -> bool:
    if before[-1:] + after[:1] in ("``", '""', "''", "“”", "‘’", "「」", "()", "（）"):
        return True
    if re.match(_SPOKEN_OF_AFTER, after):
        return True
    return not re.match(r"[!-~]", after) and bool(re.search(_SPOKEN_OF_BEFORE, before))


def _may_be_a_word(before: str, after: str) -> bool:
    """It stands in the middle of a line like any word. To be safe either way, it hides the rest of its paragraph."""
    return bool(re.search(r"\w ?\Z", before) and re.match(r" +\S|[^\x00-\x7f]", after))
