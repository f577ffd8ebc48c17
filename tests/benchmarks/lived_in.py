"""A user after a year with wb: real skills and real lesson text from the public sets, repeated to any size."""

import json
import random
import re
import subprocess
import tarfile
from collections import defaultdict
from typing import NamedTuple

from tests.benchmarks import sets
from tests.support import write
from workbench import Library
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Row

LESSONS, PRIVATE_LESSONS, PROJECT_SKILLS = 20, 60, 10
RUNS = ("2026-03-02/090000-{:04x}0000", "2026-11-16/090000-{:04x}0001")


class Taught(NamedTuple):
    """A lesson, and the request of the run that taught it."""

    text: str
    origin: str


class Subject(NamedTuple):
    """A skill, and what it has learned."""

    name: str
    page: str
    taught: list[Taught]


class Corpus:
    """Every fifth skill is Chinese, and its lessons are made of sentences of the Chinese skills."""

    def __init__(self, data):
        with tarfile.open(data / "real-skills.tar.gz") as archive:
            files = (member for member in archive if member.name.endswith("/SKILL.md"))
            self.english = [(file.name.split("/")[-2], archive.extractfile(file).read().decode()) for file in files]
        random.Random(0).shuffle(self.english)
        chinese = sets.skills_of(data, "zh_skills")
        page = "---\nname: {}\ndescription: {}\n---\n\n{}"
        self.chinese = [(s.name, page.format(s.name, json.dumps(s.description), s.body)) for s in chinese]
        by_wiki = defaultdict(list)
        for row in sets.rows(data, "reviewers", "lessons"):
            by_wiki[row["wiki"]].append(Taught(" ".join(row["text"].split()), row["origin"]))
        self.reviews = [taught for wiki in by_wiki.values() for taught in wiki]
        sentences = [
            found for skill in chinese for found in re.findall(r"[一-鿿][一-鿿，、。：,:]{19,120}", skill.body)
        ]
        self.sayings = [Taught("；".join(sentences[n : n + 4]), sentences[n - 1]) for n in range(0, len(sentences), 4)]

    def subject(self, number):
        is_chinese = number % 5 == 0
        pages, taught = (self.chinese, self.sayings) if is_chinese else (self.english, self.reviews)
        position = number // 5 if is_chinese else number - number // 5
        name, page = pages[position % len(pages)]
        name = f"{name[:50]}-{number}"
        page = re.sub(r"(?m)^name:.*", f"name: {name}", page, count=1)
        return Subject(name, page, [taught[(position * 19 + n) % len(taught)] for n in range(LESSONS)])


def build(corpus, home, project, size, declared):
    """The skills go in the user's library, and the last few in the project, which is a git repository with a remote.

    Unless their ties are `declared`, none has a meta.md.
    """
    for words in (["init", "-q", project], ["-C", project, "remote", "add", "origin", "git@example.com:acme/shop.git"]):
        subprocess.run(["git", *words], check=True)
    rng = random.Random(size)
    for number in range(size):
        subject = corpus.subject(number)
        folder = (project if number >= size - PROJECT_SKILLS else home) / ".claude/skills" / subject.name
        write(folder / "SKILL.md", subject.page)
        if declared:
            write(folder / "meta.md", meta(number, size, rng))
        runs = [run.format(number) for run in RUNS]
        lessons = list(learned(subject.taught, runs, rng))
        draft = Draft("", None, subject.name, subject.name, chinese=number % 5 == 0)
        for run, taught in zip(runs, subject.taught, strict=False):
            draft.put_row(run, taught.text[:20], taught.text[:80], Row())
            refs = [f"{subject.name}^{draft.free_id(lesson.text, '')}" for lesson in lessons[:6]]
            add_run(folder / "raw" / run, taught, refs, number)
        write(folder / "wiki.md", filled(draft, lessons))
    with Library(project / ".claude/skills", home=home / ".skill-workbench", cwd=project) as library:
        for page in library.index.private_pages():
            about = [corpus.subject(rng.randrange(size)) for _ in range(PRIVATE_LESSONS)]
            taught = [rng.choice(corpus.reviews) for _ in about]
            lessons = (one._replace(skill=s.name) for one, s in zip(learned(taught, (), rng), about, strict=True))
            write(page.wiki, filled(Draft("", None, page.id, page.id, chinese=False), lessons))


def meta(number, size, rng):
    """Three skills in ten share one topic."""
    terms = {
        "topics": [f"topic {rng.randrange(size // 5 + 1)}" for _ in range(3)] + ["reports"] * (number % 10 < 3),
        "product_scope": [f"product {number // 40}"],
        "data_produces": [f"table {number}"],
        "data_consumes": [f"table {rng.randrange(size)}" for _ in range(2)],
    }
    return "---\n" + "".join(f"{field}: {json.dumps(listed)}\n" for field, listed in terms.items()) + "---\n"


def learned(taught, runs, rng):
    """The first is told on every run of its skill. Cues are words of the request that taught the lesson."""
    for number, (text, origin) in enumerate(taught):
        cues = tuple(dict.fromkeys(re.findall(r"[a-z]{5,20}|[一-鿿]{2}", origin)))[:5]
        basis, reach = rng.choice(("user", "tool", "stated", "agent")), "" if number else "skill"
        evidence = tuple(runs[number % 3 % 2 : number % 3 + 1])
        yield Lesson("", text, evidence, reach=reach, cues=cues, basis=basis, at="2026-11-16T09:00:00Z")


def filled(draft, lessons):
    for lesson in lessons:
        draft.put(lesson._replace(id=draft.free_id(lesson.text, "")))
    return draft.text()


def add_run(folder, taught, refs, number):
    """It was given the lessons `refs`, read what the skill before it wrote, and has been compiled."""
    header = {"format": 1, "time": f"{folder.parent.name}T09:00:00+00:00", "outcome": "success", "origin": "archive"}
    header |= {"files_read": [f"/data/{number - 1}.csv"], "files_written": [f"/data/{number}.csv"], "injected": refs}
    fields = "".join(f"{key}: {json.dumps(value)}\n" for key, value in header.items())
    write(folder / "input.md", taught.origin)
    write(folder / "summary.md", f"---\n{fields}---\n\n{taught.text}\n")
    write(folder / "compiled.json", json.dumps({"followed": refs[:3], "ignored": refs[3:4], "tokens": 900}))
