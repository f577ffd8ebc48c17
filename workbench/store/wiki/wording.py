"""When two lessons say the same thing."""

import re
from unicodedata import normalize

from workbench.base.text import digest

_FILLER = frozenset(["a", "an", "the", "please", "that", "的", "了", "请", "吧", "呢"])
# Options, signed and decimal numbers, words, single Chinese characters, and symbols that carry meaning.
_TOKEN = (
    r"(?<![a-zA-Z0-9])(?:--?[a-zA-Z][a-zA-Z0-9_-]*|-?[0-9]+(?:[.:,][0-9]+)*)"
    r"|[a-zA-Z0-9_]+|[^\W_]|(?<= )[*-](?= )|[^\w\s.,:;!?()\[\]{}'\"`*~\\\-–—…·•。、“”‘’「」『』《》【】]"
)


def wording_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation, emphasis and filler words.

    A number, a name, a negation or the order of words always makes a difference: two lessons are better than one
    wrong one. Tombstones store this key, so it must not change.
    """
    text = normalize("NFKC", text).replace("’", "'").replace("n't", " not").replace("!=", "≠")
    tokens = re.findall(_TOKEN, text)
    kept = [
        token if token.startswith("-") else token.casefold()
        for position, token in enumerate(tokens)
        if token not in _FILLER and not (position == 0 and token.lower() in _FILLER)
    ]
    return digest(" ".join(kept) or text, 12)
