"""Data flow without a model. A wrong edge brings an unrelated skill's lessons, so only plain statements count.

Those are a named file that one skill writes and another reads, a line such as `Output: churn table`, and a term of
the library that follows a verb of making or reading.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from workbench.authoring.adopt.source import Source
from workbench.authoring.terms import DATA_FIELDS, Vocabulary, spelling
from workbench.index.ties import DeclaredTerm
from workbench.ranking.everyday import chinese_runs, english_runs, is_everyday, is_generic
from workbench.skills.markdown import list_item, outline

PRODUCES, CONSUMES = DATA_FIELDS
MAX_TERMS = 4
# Of a name that more skills write, each means its own.
MAX_PRODUCERS = 2

_VERB = (
    r"(?i)(?P<no>\b(?:not|never|don['’]t|without|e\.g|example|such as)\b|不要|无需|不用|禁止|例如)"
    r"|(?P<data_produces>\b(?:writes?|written|saves?|saved|creates?|generates?|produces?|outputs?|exports?)\b"
    r"|写出|写入|保存|生成|产出|输出|导出|创建)"
    r"|(?P<data_consumes>\b(?:reads?|loads?|consumes?|collects?|imports?|parses?|takes?|from|based on|check for)\b"
    r"|\bif(?= +exists)"
    r"|读取|读入|加载|导入|基于|根据|依据|汇总|消费)"
)
_FILE = r"(?<![\w./{}<>$*\]\\-])((?:[\w.~-]++/)*+)([^\W_][\w-]*+\.(?:md|csv|tsv|jsonl?|xlsx|ya?ml|parquet))(?![\w/])"
_LABEL = (
    r"(?i)\W*+(?:(?P<data_produces>outputs?|produces|产出物?|输出)|(?P<data_consumes>inputs?|consumes|输入|依赖数据))"
)
_DATA_NOUN = (
    r"(?i)(?:\b(?:data|dataset|table|report|list|log|summary|brief|export|sheet|plan|metric)s?"
    r"|数据|表|报告|清单|日志|结论|指标)$"
)
_BUNDLED = r"(?i)\b(?:references?|scripts|assets|templates?|examples?|resources|skills)/"
_COMMONPLACE = (
    r"(?i)(?:readme|claude|agents|gemini|skill|changelog|contributing|license|todo|memory|meta|wiki|package|package-lock"
    r"|tsconfig|composer|pubspec|settings|manifest|plugin|mcp|hooks|state|schema|spec|design|architecture|progress"
    r"|requirements|security|docker-compose|openapi|swagger|values|chart|copilot-instructions|tests?|examples?)\.\w+"
    r"|.*(?:yyyy|xxx|nnn|\d{3}|\bmy-|\bpart-).*"
)


class Flow:
    """What every skill of a library says that it makes and uses."""

    def __init__(self, sources: list[Source], declared: list[DeclaredTerm], vocabulary: Vocabulary) -> None:
        self._declared: dict[tuple[int, str], list[str]] = defaultdict(list)
        for one in declared:
            self._declared[one.skill, one.field].append(one.written)
        self._in_use = {(one.field, spelling(one.term)) for one in declared}
        self._said: dict[int, dict[str, dict[str, str]]] = {}
        self._labelled: set[tuple[int, str]] = set()
        self._skills: dict[tuple[str, str], set[int]] = defaultdict(set)
        for source in sources:
            said = self._said[source.place.number] = {field: {} for field in DATA_FIELDS}
            for field, term, labelled in _statements(source, vocabulary):
                said[field].setdefault(spelling(term), term)
                self._labelled.update([(source.place.number, spelling(term))] * labelled)
            for field, terms in said.items():
                for key in terms:
                    self._skills[field, key].add(source.place.number)

    def of(self, skill: int) -> dict[str, list[str]]:
        """A term is kept if it meets another skill's, or if the skill labels it as its output."""
        said, found = self._said[skill], {}
        for field, opposite in (DATA_FIELDS, DATA_FIELDS[::-1]):
            terms = {key: term for key, term in said[field].items() if field == PRODUCES or key not in said[PRODUCES]}
            met = [name for key, term in terms.items() if (name := self._meeting(skill, key, term, opposite))]
            labelled = [term for key, term in terms.items() if field == PRODUCES and (skill, key) in self._labelled]
            found[field] = list(dict.fromkeys(met + labelled))[:MAX_TERMS]
        return found

    def _meeting(self, skill: int, key: str, term: str, opposite: str) -> str | None:
        """The name under which this meets another skill. One that has declared its data has named it already."""
        if (opposite, key) in self._in_use:
            return term
        producers = self._skills[PRODUCES, key]
        if len(producers) > MAX_PRODUCERS:
            return None
        others = producers if opposite == PRODUCES else self._skills[CONSUMES, key] - producers
        theirs = [self._declared.get((other, opposite), []) for other in others - {skill}]
        names = {name for terms in theirs for name in terms}
        if opposite == CONSUMES:
            names = {name for name in names if (PRODUCES, spelling(name)) not in self._in_use}
        return names.pop() if len(names) == 1 else None if all(theirs) else term


def _statements(source: Source, vocabulary: Vocabulary) -> Iterator[tuple[str, str, bool]]:
    """Each field and term, and whether it stands under a label."""
    under = ""
    for line in outline(f"{source.description}\n{source.body}"):
        text = (list_item(line.text) or line.text)[:1000]
        label = re.match(rf"{_LABEL}\W*?(?:[:：]|$)", text)
        if line.level:
            under = (label.lastgroup or "") if label else ""
        elif label or (under and text != line.text):
            field, rest = (label.lastgroup or "", text[label.end() :]) if label else (under, text)
            yield from ((field, term, True) for term in _named_data(rest, source))
        if not line.level:
            yield from ((field, term, False) for field, term in _after_verbs(text, source, vocabulary))
    # A run shows which way a file goes, but its name may be a client's, so the skill must name it too.
    for field, names in ((PRODUCES, source.written), (CONSUMES, source.read)):
        named = (name for name in sorted(names) if name in source.body)
        yield from ((field, file, False) for name in named for file in _files(name, source))


def _after_verbs(line: str, source: Source, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    for sentence in re.split(r"(?<!e\.g)[.;!?] |[。；|]", line):
        verbs = list(re.finditer(_VERB, re.sub(r"`[^`]*+`", lambda code: " " * len(code[0]), sentence)))
        for verb, end in zip(verbs, [*(verb.start() for verb in verbs[1:]), len(sentence)], strict=False):
            if verb.lastgroup not in DATA_FIELDS:
                break
            field, clause = verb.lastgroup or "", sentence[verb.end() : end]
            yield from ((field, file) for file in _files(clause, source))
            phrases = [*map(" ".join, english_runs(clause)), *chinese_runs(clause)]
            # Only the verb's own object, which comes first.
            for phrase in sorted(phrases, key=clause.replace("-", " ").find)[:1]:
                if not is_generic(phrase) and (vocabulary.known(field, phrase) or _is_specific(phrase)):
                    yield field, phrase.lower()


def _is_specific(phrase: str) -> bool:
    """Long enough that two skills will hardly use it by chance."""
    return bool(re.search(_DATA_NOUN, phrase)) and (phrase.count(" ") >= 2 if phrase.isascii() else len(phrase) >= 5)


def _named_data(text: str, source: Source) -> Iterator[str]:
    """The files in a labelled line, or else its items that are short names of data."""
    files = list(_files(text, source))
    yield from files
    for item in re.split("[,，、]", re.split(r"[(（:：—]| - ", text)[0]) if not files else []:
        name = re.sub(r"(?i)^(?:an?|the) ", "", item.strip(" *`.。"))
        is_name = re.fullmatch(r"(?:[A-Za-z-]+ ){1,3}[A-Za-z]+|[\u4e00-\u9fff]{4,12}", name)
        plain = not any(map(is_everyday, name.split())) and (name.isascii() or [name] == list(chinese_runs(name)))
        if is_name and plain and re.search(_DATA_NOUN, name) and not is_generic(name):
            yield name.lower()


def _files(text: str, source: Source) -> Iterator[str]:
    """Not the skill's own files, nor those that every project has."""
    for folder, name in (
        re.findall(_FILE, re.sub(r"(?<=[\u4e00-\u9fff])(?=[A-Za-z])", " ", text)) if "." in text else []
    ):
        own = re.search(_BUNDLED, folder) or os.path.exists(os.path.join(source.place.folder, folder, name))
        if not (own or re.fullmatch(_COMMONPLACE, name) or is_generic(name)):
            yield name
