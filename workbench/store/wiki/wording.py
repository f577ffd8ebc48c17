"""When two lessons say the same thing. Two lessons are better than one wrong one, so in doubt they differ."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, product
from unicodedata import normalize

from workbench.base.text import digest

_HAN = "\u3400-\u9fff"
_WIDE = f"{_HAN}\u3000-\u303f\uff00-\uffef"
_LITERAL = r"""(`[^`]*`|"[^"]*"|(?<![A-Za-z])'[^']*'|“[^“”]*”|‘[^‘’]*’|「[^「」]*」)"""
_BOLD = rf"(?<![^\s{_WIDE}])\*\*(\w[^*/]*)\*\*(?=[.,:;!?]?(?:\s|$)|[{_WIDE}])"
_FULL_STOP = rf"""(?:(?<=[\w`"')\]%”’）」])(?:\.|。)|(?<=[`{_HAN}])[!！])$"""
_OPENING = r"^(?:(?:[Pp]lease|[Tt]he|An?) |请)+"
_PLAIN_PROSE = rf"(?:(?:[a-z]{{2,}}+(?:['’-][a-z]+)?|a|[0-9]++)(?:[,;:]? |$|(?=[{_HAN}]))|[{_HAN}] ?)*+"
_NARROW = {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()}

_FILLER = frozenset(["a", "an", "the", "please", "that", "的", "了", "请", "吧", "呢"])
_GLUE = _FILLER.union("and are as at be by for from in is it not of on or to use with".split())
# Options, signed and decimal numbers, words, single Chinese characters, and symbols that carry meaning.
_TOKEN = (
    r"(?<![a-zA-Z0-9])(?:--?[a-zA-Z][a-zA-Z0-9_-]*|-?[0-9]+(?:[.:,][0-9]+)*)"
    r"|[a-zA-Z0-9_]+|[^\W_]|(?<= )[*-](?= )|[^\w\s.,:;!?()\[\]{}'\"`*~\\\-–—…·•。、“”‘’「」『』《》【】]"
)


def wording_key(text: str) -> str:
    """Equal for texts that differ only in how a sentence opens and ends, bold type, code marks, "the" and 的.

    Every other letter's case and every other mark counts, and what is quoted counts exactly. Tombstones store this
    key, so it must not change.
    """
    parts = re.split(_LITERAL, _bare(text))
    plain = "".join(part.strip("`") if n % 2 else _prose(part) for n, part in enumerate(parts))
    return digest(plain or text, 16)


def _bare(text: str) -> str:
    """Without bold type, an opening article, the first capital and the full stop."""
    parts = re.split(_LITERAL, " ".join(normalize("NFC", text).split()))
    text = "".join(part if n % 2 else re.sub(_BOLD, r"\1", part) for n, part in enumerate(parts))
    text = re.sub(_FULL_STOP, "", text)
    sentence = re.sub(_OPENING, "", text)
    return re.sub(r"^[A-Z][a-z'’]+(?=[ ,:]|$)", lambda word: word[0].lower(), sentence)


def _prose(text: str) -> str:
    text = re.sub(r"(?<=[a-z])n['’]t\b", " not", text.translate(_NARROW)).replace(" the ", " ")
    return re.sub(rf"(?<=[{_WIDE}]) | (?=[{_WIDE}])|(?<=[{_HAN}])的(?=[{_HAN}])", "", text)


@lru_cache(maxsize=4096)
def subject_words(text: str) -> frozenset[str]:
    """Roughly what a text is about: how its words begin, and each two neighbouring Chinese characters."""
    text = normalize("NFKC", text).casefold().replace("的", "").replace("是", " ")
    words = {word[:5] for word in re.findall(rf"[^\W{_HAN}]+", text) if word not in _GLUE}
    return frozenset(words).union(re.findall(rf"(?=([{_HAN}]{{2}}))", text))


def as_sentences(text: str) -> list[str]:
    """A text that opens in lower case is careless of case, so its capitals are emphasis: "use GROSS revenue".

    These are the ways to write it with care. A careful text has none, and "Use GROSS revenue." may be a correction.
    """
    if not re.fullmatch(r"[a-z]+(?: (?:[a-z]+|[A-Z]{3,}))+\.?", text) or text.islower():
        return []
    return [text.capitalize().removesuffix(".") + stop for stop in ("", ".")]


def loose_key(text: str) -> str:
    """The key in format 1's tombstones, which is blind to all case and most punctuation. It must not change."""
    text = normalize("NFKC", text).replace("’", "'").replace("n't", " not").replace("!=", "≠")
    tokens = re.findall(_TOKEN, text)
    kept = [
        token if token.startswith("-") else token.casefold()
        for position, token in enumerate(tokens)
        if token not in _FILLER and not (position == 0 and token.lower() in _FILLER)
    ]
    return digest(" ".join(kept) or text, 12)


def repeats_lost_text(text: str, is_it: Callable[[str], bool]) -> bool:
    """Whether `text` repeats a text that has the same `loose_key`, and of which only a digest, `is_it`, is left.

    The digest settles it if the lost text is one of those near `text`. Failing that, plain prose is a repeat, and a
    text with capitals or marks that the key cannot see may be the correction.
    """
    if any(map(is_it, _sentences(text))):
        return True
    if not re.fullmatch(_PLAIN_PROSE, _bare(text)):
        return False
    return not any(is_it(sentence) for other in _one_word_changed(text) for sentence in _sentences(other))


def _sentences(text: str) -> Iterator[str]:
    """`text`, and the same as a sentence that opens and ends otherwise."""
    bare = _bare(text)
    yield text
    for words in {bare, bare.replace("`", ""), bare.replace(" the ", " "), re.sub(_FULL_STOP, "", text)}:
        openings = (words, words[:1].upper() + words[1:], f"The {words}", f"the {words}")
        yield from map("".join, product(openings, ("", ".", "。")))


def _one_word_changed(text: str) -> Iterator[str]:
    """The texts that a plain one could be correcting: with capitals in one word, or a mark on it."""
    for found in list(re.finditer(r"(?<=[^A-Za-z'’])[a-z][a-z0-9]{0,19}", text))[:40]:
        word = found[0]
        capitals = (places for count in (1, 2) for places in combinations(range(len(word)), count))
        cased = ("".join(c.upper() if n in places else c for n, c in enumerate(word)) for places in capitals)
        marked = (form.format(word) for form in (".{}", "*{}", "{}*", "{}!", "{}?", "{}()", "'{}'", '"{}"', "[{}]"))
        for other in (word.upper(), *cased, *marked):
            yield text[: found.start()] + other + text[found.end() :]
