"""The words that name no subject, and the phrases that are left when prose is cut at them and at punctuation."""

import re
from collections.abc import Iterator
from functools import lru_cache

from workbench.ranking.words import GLUE, is_unspaced, singular, stem, verbatim

# A phrase never holds a function word or praise, nor one of the verbs and roles that every description has.
_PLAIN = """
across against already always another anything based done even every first get gets getting including instead last
later like many multiple never new next non one several someone something three two vs well advanced available basic
best better common complete comprehensive correct current custom deep detailed different effective efficient end entire
existing full good great high key large latest modern powerful practical pro professional proper quick ready real
related relevant remaining right robust senior simple single slow small smart specific standard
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
解析 扫描 比较 助手 专家 顾问 工具 可执行 放在 做 写 但不限于
"""
# Words that hold one of the above, and are no break.
_CHINESE_WHOLE = "行为 为何 并发 合并 实时 时区 时间 时长 等级 到期 在线 当地 写作 参与 饱和"
_CHINESE_PIECE = f"({'|'.join(_CHINESE_WHOLE.split())})|{'|'.join(sorted(_CHINESE.split(), key=len, reverse=True))}"
_WORD = r"[A-Za-z][A-Za-z0-9]*+(?:\.(?:js|net|io)\b|[+#]++|/[A-Z]{1,3}\b)?"
# What could be said of almost any skill.
_GENERIC = """
ai analysis answer app application artifact automation code config configuration content context data dataset doc
document documentation file general helper index info information input item list log management misc note other
output plan process project report resource response result skill stuff summary system table task template text thing
tool utility work workflow csv html json markdown md pdf txt xlsx yaml yml
报告 报表 数据 文档 文件 结果 内容 信息 分析 总结 摘要 结论 输出 输入 资料 材料 工具 任务 项目 系统 流程 管理 通用 其他
文本 表格 列表 清单 代码 方案 记录 日志 助手 技能 自动化 配置 模板
"""
# Good in a phrase, but alone they mean something else in every field.
_VAGUE = """
agent api architecture audit bench board claude cli command component cost design development engineering error feature
flow framework implementation instruction integration markdown memory method model module net optimization page
performance pipeline product protocol quality query review search service source specification strategy string structure
support team test ui url user cloud edge migration power ref scaling server social
binary business chain level multi parallel script side stack status volume
中文 英文 场景 目标 同步 校验 修复 依赖 功能 问题 建议 用户 支持 测试 规则 清理
"""

_PLAIN_WORDS = GLUE.union(_PLAIN.split())
_INFLECTED_STEMS = frozenset(map(stem, _INFLECTED.split()))
_GENERIC_WORDS = frozenset(_GENERIC.split())
_VAGUE_WORDS = frozenset(_VAGUE.split())


@lru_cache(maxsize=1 << 14)
def is_everyday(word: str) -> bool:
    lower = word.lower()
    qualifies = len(word) > 5 and word.endswith(("ly", "ed", "driven"))
    return len(word) < 2 or lower in _PLAIN_WORDS or stem(lower) in _INFLECTED_STEMS or qualifies


def is_generic(term: str) -> bool:
    """Such as `data`, `报告`, `analysis results` and `report.md`. Most Chinese words have two characters."""
    pieces = [re.findall("..?", word) if is_unspaced(word) else [singular(word)] for word in verbatim(term.casefold())]
    return term in _GENERIC_WORDS or all(map(_GENERIC_WORDS.issuperset, pieces))


def is_vague(term: str) -> bool:
    return singular(term.casefold()) in _VAGUE_WORDS


@lru_cache(maxsize=1 << 14)
def names_a_subject(term: str) -> bool:
    return not (is_everyday(term) or is_generic(term) or is_vague(term))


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
    return f" {'  '.join(map(singular, verbatim(text.casefold())))} "


def occurrences(phrase: str, text: str) -> int:
    """In a text made `searchable`."""
    wanted = searchable(phrase)
    return text.count(wanted if phrase.isascii() else wanted.strip()) if wanted.strip() else 0
