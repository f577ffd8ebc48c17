"""The public labelled sets under WB_TEST_DATA/ranking, and how they are split. Each set's folder has its licence."""

import gzip
import json
import random
import re
from collections import defaultdict
from typing import NamedTuple

from tests.support import DATA, read

FOLDS = 10
WRITTEN = DATA / "ranking"


class Skill(NamedTuple):
    name: str
    description: str
    body: str


class Request(NamedTuple):
    """`skills` are the right answers, and empty when no skill should fire."""

    text: str
    skills: tuple[str, ...]


def rows(data, name, part):
    path = data / "ranking" / name / f"{part}.jsonl.gz"
    if not path.exists():
        return []
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def skills_of(data, name):
    return [Skill(row["name"], row["description"], row["body"]) for row in rows(data, name, "skills")]


def requests_of(data, name):
    found = rows(data, name, "dev") + rows(data, name, "dev_extra")
    return list(dict.fromkeys(Request(row["query"], tuple(row["skills"])) for row in found))


def chinese_tools(file="tools-zh.txt"):
    """The skills and the requests of a small model-written set that ships with the tests."""
    skills, requests = [], []
    for line in read(WRITTEN / file).splitlines()[1:]:
        name, description, *texts = (part.strip() for part in line.split("|"))
        skills += [Skill(name, description, "")] if description else []
        requests += [Request(text, (name,) if description else ()) for text in texts]
    return skills, requests


def cues(file="cues.txt"):
    """Model-written, by default for some skills of the public sets."""
    lines = (line.split(": ") for line in read(WRITTEN / file).splitlines()[1:])
    return {name: listed.split(", ") for name, listed in lines}


def mentions(skills):
    """The other skills that each one names anywhere."""
    names = {skill.name for skill in skills}
    return {s.name: names.intersection(re.findall(r"[\w-]+", f"{s.description} {s.body}")) - {s.name} for s in skills}


def folds(requests):
    """Pairs of history and test requests. Each request is tested once.

    Every skill gives up a request in every fold, tested or not. Otherwise the right skill would always be the one
    with less history than its rivals.
    """
    groups = defaultdict(list)
    for request in requests:
        groups[request.skills[:1]].append(request)
    unanswerable = groups.pop((), [])
    count, rng = min(FOLDS, max(map(len, groups.values()))), random.Random(0)
    for group in groups.values():
        rng.shuffle(group)
    for fold in range(count):
        tested = [request for group in (*groups.values(), unanswerable) for request in group[fold::count]]
        held = {*tested, *(group[fold % len(group)] for group in groups.values())}
        yield [request for request in requests if request.skills and request not in held], tested


def halves(skills, requests):
    """Twice: half of the skills have all their requests as history, and the other half's requests are tested."""
    names = [skill.name for skill in skills]
    random.Random(0).shuffle(names)
    for seasoned in (set(names[::2]), set(names[1::2])):
        history = [request for request in requests if request.skills and request.skills[0] in seasoned]
        yield history, [request for request in requests if request.skills and seasoned.isdisjoint(request.skills)]


def without_links(skills):
    """The skills less their "Related Skills" sections and each other's names, and the names that each section gave."""
    section = re.compile(r"(?ms)^#+ Related Skills.*?(?=^#{1,2} |\Z)")
    names = sorted((skill.name for skill in skills), key=len, reverse=True)
    mention = re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(map(re.escape, names))})(?![\w-])")

    def stripped(text, own):
        return mention.sub(lambda found: found[0] if found[0].lower() == own else " ", section.sub("", text))

    links = {s.name: set(mention.findall(" ".join(section.findall(s.body)))) & set(names) - {s.name} for s in skills}
    return [Skill(s.name, stripped(s.description, s.name), stripped(s.body, s.name)) for s in skills], links
