"""Text as the terms that are compared, in any script.

A word is folded and stemmed, and one that only holds a sentence together is dropped. In a script written without
spaces, every character and every two neighbouring characters are terms. A term holds only letters, digits and the
marks below, so no text can act as search syntax.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, groupby, pairwise
from operator import add
from unicodedata import combining, normalize

START_MARK, PATH_MARK, TOPIC_MARK = "*", "/", "#"
START_LENGTH = 5
_LONGEST_WORD = 40

GLUE = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between both but
    by can cannot could d did do does doing don down during each either else etc ever few for from further had has
    have having he her here hers him his how however i if in into is it its itself just ll m may me might more most
    much must my myself no nor not now of off on once only or other our ours out over own per please re s same shall
    she should so some such t than that the their theirs them then there these they this those through to too under
    until up upon us ve very via was we were what when whenever where whether which while who whom whose why will with
    within without would yet you your yours""".split()
)
_CHINESE_GLUE = (
    "的了是我你他她它们在有和与或就都也还很吗呢吧啊么这那个一不要"
    "会能想帮请下把被给对到为以及等着过得地之其而但从让该些什怎"
)
# Stems that requests and descriptions use whatever they are about.
_FILLER = frozenset(
    """abl anyth ask assist base best current currentli detail different find get give going great good hello help hey
    hi includ information interest kindli know let like look make mention need new particular possibl provid realli
    relat right say show skill someth specific sure tell thank thing try use user various want way well
    wonder 可以 需要 知道 告诉 请问 一些 怎么 如何 多少 哪些 哪里 哪个 现在 最近 帮忙 帮助 提供 使用 进行 相关 关于 根据
    通过 信息 情况 用户 包括 指定 获取 了解 看看 东西 时候 应该 已经 如果 因为 所以 自己 非常 觉得 希望 是否 你好 谢谢
    麻烦 具体 详细""".split()
)
_FILLER |= {stem[:START_LENGTH] + START_MARK for stem in _FILLER}
# The stems of what people and tools say whatever the subject. A rare one among the lessons is still no evidence.
SMALL_TALK = (
    " add again alreadi another better call chang code command continu directori done error exit expect"
    " explain fail failur file fine first fix found go last line longer modul most name nice ok okai pass pleas read"
    " recent redo run shorter src stop sure try traceback wait warn write wrong yeah yes"
    " 一下 一点 不对 不错 再来 可以 失败 好的 文件 没有 继续 谢谢 这样 重新 错误 "
)
_VOWELS = frozenset("aeiouy")
_SHORT_PLURALS = {"ads": "ad", "ids": "id", "prs": "pr"}
_WITHOUT_ASCII_SIGNS = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
# Normalising does the same, but it is slow, and passes quickly over a text that needs none.
_COMMON_WIDE_SIGNS = tuple(zip("，：；（）！？", ",:;()!?", strict=True))
_SIGNS = (("C++", "cpp "), ("c++", "cpp "), ("C#", "csharp "), ("c#", "csharp "))


def words(text: str) -> list[str]:
    """Stems, and whole runs of unspaced script, in their order. `parseJson` gives `parsejson`, `pars` and `json`."""
    return list(chain.from_iterable(map(_analysed, _runs(text))))


def verbatim(text: str) -> list[str]:
    """Every word as it is written, none dropped or stemmed."""
    runs = _runs(text)
    return runs if text.isascii() else [piece for run in runs for piece in _pieces(run)]


def spellings(text: str, wanted: Iterable[str] | None = None) -> dict[str, str]:
    """For each stem in `text`, or only those `wanted`, the shortest word there that gives it."""
    runs = set(verbatim(text))
    if wanted is not None:
        stems = set(wanted)
        runs = {run for run in runs if not stems.isdisjoint(_analysed(run))}
    ordered = sorted(runs, key=lambda run: (len(run), run.swapcase()), reverse=True)
    return {found: run for run in ordered if not is_unspaced(run) for found in _analysed(run)}


def sayings(text: str) -> list[str]:
    """Every word folded and stemmed, none dropped: the form in which a trigger must occur in a request."""
    return [stem(word) for word in verbatim(text.casefold())]


def terms(found: list[str]) -> list[str]:
    """The terms of these `words`, repeats included."""
    if "".join(found).isascii():
        return found.copy()
    result: list[str] = []
    for word in found:
        if word.isascii() or not is_unspaced(word):
            result.append(word)
        else:
            result += word
            result += map(add, word, word[1:])
    return result


def starts(found: Iterable[str]) -> list[str]:
    """The first letters of each word, by which `translate` meets `translation`."""
    return [word[:START_LENGTH] + START_MARK for word in found if not is_unspaced(word)]


def characters(found: list[str]) -> list[str]:
    """Those of unspaced script that say something, by which `金价` meets `黄金的价格`."""
    return [character for word in found if is_unspaced(word) for character in word if weight(character) == 1]


def triples(found: list[str]) -> list[str]:
    """Every three neighbouring characters of unspaced script."""
    return [word[i : i + 3] for word in found if is_unspaced(word) for i in range(len(word) - 2)]


def phrases(found: list[str]) -> list[str]:
    """Every two neighbouring words and three neighbouring characters, as they stand in a `flow`."""
    pairs = [flow(pair) for pair in map(list, pairwise(found)) if not all(map(is_unspaced, pair))]
    return list(dict.fromkeys(pairs + triples(found)))


def flow(found: list[str]) -> str:
    """Words as one string, such that a phrase occurs in a text exactly when its flow is part of the text's."""
    if not found:
        return ""
    return ("" if is_unspaced(found[0]) else " ") + " ".join(found) + ("" if is_unspaced(found[-1]) else " ")


def path_terms(text: str) -> list[str]:
    """The words of the file paths in a text, marked so that they meet only those of other paths."""
    pieces = " ".join([piece for piece in text.split() if "." in piece.rstrip(".") or "/" in piece or "\\" in piece])
    paths = [part for part in re.findall(r"[-./\\0-9A-Z_a-z]{4,}", pieces) if _is_path(part.rstrip("."))]
    return [PATH_MARK + word for word in words(" ".join(paths))]


@lru_cache(maxsize=1 << 16)
def weight(term: str) -> float:
    """How much a term says, before anything is known about the library."""
    if term[0] == TOPIC_MARK:
        return 0.6
    return 0.4 if term in _FILLER else 1 if term.strip(_CHINESE_GLUE) else 0.25


def telling(found: list[str]) -> set[str]:
    """The terms that are evidence on their own, or else all. A character counts only where it is a word itself."""
    result = {term for term in terms(found) if weight(term) == 1 and not (len(term) == 1 and is_unspaced(term))}
    for run in filter(is_unspaced, found):
        parts = "".join(" " if character in _CHINESE_GLUE else character for character in run).split()
        result.update(part for part in parts if len(part) == 1)
    return result or set(terms(found))


def ends(text: str, limit: int) -> str:
    """A long prompt's opening and close, which is where people say what they want.

    `limit` is about the size in UTF-8, so that Chinese, which says more in a character, gets fewer.
    """
    sample = text[:limit] or " "
    limit = limit * len(sample) // len(sample.encode("utf-8", "replace"))
    return text if len(text) <= limit else f"{text[: limit * 3 // 5]}\n{text[-limit * 2 // 5 :]}"


def is_unspaced(word: str) -> bool:
    """Chinese, Japanese and Korean, and Thai with its neighbours."""
    return word >= "\u2e80" or "\u0e00" <= word < "\u10a0"


def _runs(text: str) -> list[str]:
    """What stands between spaces and ASCII signs."""
    if not text.isascii():
        text = normalize("NFKC", _replaced(text, _COMMON_WIDE_SIGNS))
    if "+" in text or "#" in text:
        text = _replaced(text, _SIGNS)
    return text.encode("utf-8", "replace").translate(_WITHOUT_ASCII_SIGNS).decode().split()


def _replaced(text: str, changes: Iterable[tuple[str, str]]) -> str:
    for old, new in changes:
        text = text.replace(old, new)
    return text


def _is_path(part: str) -> bool:
    folder, _, name = part.replace("\\", "/").rpartition("/")
    suffix = name.rpartition(".")[2] if "." in name else ""
    if folder:
        return not folder.startswith("//") and ("/" in folder or suffix.isalpha())
    return suffix.isalpha() and suffix.islower() and len(suffix) <= 4 and len(name) > len(suffix) + 2


def _pieces(run: str) -> list[str]:
    """The letters and digits in a run, cut at other signs and where the script changes."""
    if run.isascii():
        return [run]
    if not run.isalnum():
        return [piece for letters in re.findall(r"[^\W_]+", run) for piece in _pieces(letters)]
    return [run] if min(run) >= "\u2e80" else ["".join(piece) for _, piece in groupby(run, is_unspaced)]


@lru_cache(maxsize=1 << 17)
def _analysed(run: str) -> tuple[str, ...]:
    found = []
    for piece in _pieces(run):
        if is_unspaced(piece):
            found.append(piece)
        elif len(piece) <= _LONGEST_WORD:
            found += [stem(word) for word in _spellings(piece) if word not in GLUE]
    return tuple(found)


def _spellings(word: str) -> list[str]:
    """The word without case or accents, then its parts if it is `camelCase` or holds digits."""
    if not word.isascii():
        word = "".join(c for c in normalize("NFD", word.casefold()) if c.isalnum() and not combining(c))
        return [word] if word else []
    has_one_case = word.isupper() or word[1:].islower() or word.islower()  # But for an opening capital.
    if word.isdigit() or (word.isalpha() and has_one_case):
        return [word.lower()]
    parts = re.findall(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", word)
    return [word.lower(), *(part.lower() for part in parts if 1 < len(part) < len(word))]


def singular(word: str) -> str:
    if len(word) <= 3 or word == "news":
        return _SHORT_PLURALS.get(word, word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word if word.endswith(("ss", "us", "sis")) else word.removesuffix("s")


def stem(word: str) -> str:
    """Takes off plurals and verb endings only: harder stemming joins words that differ."""
    if len(word) <= 3:
        return singular(word)
    word = word[:-3] + "y" if word.endswith("ied") else singular(word)
    root = word[:-3] if word.endswith("ing") else word[:-2] if word.endswith("ed") and word[-3] != "e" else ""
    if _is_short(root):
        return root + "e"
    if len(root) >= 3 and not _VOWELS.isdisjoint(root):
        word = root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsz" else root
    if len(word) <= 3 or word[-1] not in "ey" or (word[-1] == "e" and _is_short(word[:-1])):
        return word
    return word[:-1] + ("i" if word[-1] == "y" else "")


def _is_short(root: str) -> bool:
    """One syllable that a silent `e` would change: `plan` and `plane` are two words, and `coding` is from `code`."""
    return len(root) > 1 and root[-2] in _VOWELS and root[-1] not in "aeiouwxy" and _VOWELS.isdisjoint(root[:-2])
