"""Cutting prose into the phrases that could be terms, with no dictionary: at punctuation and at everyday words."""

import re
from collections.abc import Iterator

from workbench.authoring.terms import singular

# A phrase never holds a function word or praise, nor one of the verbs and roles that every description has.
_PLAIN = """
a about above across after against all already also always an and another any anything are as at based be because been
before being below between both but by can could do does doing done during each either else etc even every first for
from get gets getting had has have how i if in including instead into is it its just last later like many may me more
most multiple must my never new next no non not now of off on once one only or our out over own per same several should
so some someone something such than that the their them then there these they this those three through to too two under
until up upon us via vs was we well were what when whenever where whether which while who whose why will with within
without would you your
advanced available basic best better common complete comprehensive correct current custom deep detailed different
effective efficient end entire existing full good great high key large latest modern powerful practical pro professional
proper quick ready real related relevant remaining right robust senior simple single slow small smart specific standard
"""
_INFLECTED = """
add analyse analyze apply ask automate build capture change check choose compare conduct configure convert cover create
debug define deploy describe detect develop draft enable enforce ensure establish evaluate execute explain explore
extract find fix follow generate give group guide handle help identify implement improve include integrate invoke keep
know let load look maintain make manage master mention migrate modify need optimise optimize perform prepare prevent
produce provide read reduce resolve run say see select set setup share show start suggest summarize take trigger turn
understand update upgrade use validate verify want work write
advisor analyzer architect assistant builder creator designer engineer expert generator manager pattern practice
question reviewer specialist writer day month time way week
"""
_CHINESE = """
的 了 和 与 及 或 或者 以及 并 把 将 从 在 为 是 被 让 给 给出 到 等 时 当 这 那 这个 一个 一份 一篇 一起 所有 各种 每
每天 每日 每周 每月 每年
最新 根据 基于 通过 用于 用来 适用 可以 需要 进行 使用 提供 帮助 帮我 包括 包含 面向 针对 用户提到 用户说 用户要求
触发词 触发 自动 自动化 智能 快速 批量 专业 常见 任意 生成器 生成 创建 产出 输出 写出 撰写 读取 分析 识别 检测 检查
解析 扫描 比较 助手 专家 顾问 工具 可执行 放在 做 写
"""
# Words that hold one of the above, and are no break.
_CHINESE_WHOLE = "行为 为何 并发 合并 实时 时区 时间 时长 等级 到期 在线 当地 写作 参与 饱和"
_CHINESE_PIECE = f"({'|'.join(_CHINESE_WHOLE.split())})|{'|'.join(sorted(_CHINESE.split(), key=len, reverse=True))}"
_WORD = r"[A-Za-z][A-Za-z0-9]*+(?:\.(?:js|net|io)\b|[+#]++|/[A-Z]{1,3}\b)?"


def _forms(word: str) -> set[str]:
    stem = word.removesuffix("e")
    return {word, f"{word}s", f"{stem}es", f"{stem}ed", f"{stem}ing", f"{word}{word[-1]}ing", f"{word[:-1]}ies"}


_EVERYDAY = frozenset(_PLAIN.split()).union(*map(_forms, _INFLECTED.split()))


def is_everyday(word: str) -> bool:
    return len(word) < 2 or word.lower() in _EVERYDAY or (word.endswith(("ly", "ed", "driven")) and len(word) > 5)


def english_runs(text: str) -> Iterator[list[str]]:
    """Each unbroken run of words that are not everyday ones, as written."""
    for stretch in re.findall(rf"{_WORD}(?:[ -]{_WORD})*+", re.sub(r"['’]s\b|n['’]t\b", ",", text)):
        run: list[str] = []
        for word in [*re.split("[ -]", stretch), ""]:
            if not is_everyday(word):
                run.append(word)
            elif run:
                yield run
                run = []


def chinese_runs(text: str) -> Iterator[str]:
    if not text.isascii():
        yield from re.findall("[\u4e00-\u9fff]{2,}", re.sub(_CHINESE_PIECE, lambda piece: piece[1] or " ", text))


def searchable(text: str) -> str:
    """Lower-case singular words between spaces, so that a phrase can be counted in it. Chinese stays joined."""
    return f" {'  '.join(singular(word.lower()) for word in re.findall(_WORD + '|[一-龥]+', text))} "


def occurrences(phrase: str, text: str) -> int:
    """In a text made `searchable`."""
    wanted = searchable(phrase)
    return text.count(wanted if phrase.isascii() else wanted.strip()) if wanted.strip() else 0
