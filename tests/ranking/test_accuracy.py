"""A guard on ranking that needs no public data: a seeded library of made-up words, and a model-written Chinese one.

Each kind of request can be told apart only by one kind of evidence, among noise. The floors are a few points under
what is measured. They say nothing of accuracy on real text, which tests/benchmarks measures.
"""

import random
from statistics import fmean

import pytest

from tests.benchmarks import sets
from tests.support import make_skill
from workbench import Library
from workbench.ranking import likeness, routing

FAMILIES, SIBLINGS = 8, 5
GLUE = "the of for with from into over about under after before this that some each".split()


class World:
    """Siblings use the same few words in different orders. Every second skill has a history."""

    def __init__(self, folder):
        self.rng = rng = random.Random(0)
        self.noise, described, written = self.words(40), self.words(90), self.words(250)
        self.skills = []
        for family in self.words(FAMILIES):
            shared = self.words(8)
            for own in self.words(SIBLINGS):
                order = rng.sample(shared, len(shared))
                phrases = [" ".join(order[at : at + 2]) for at in range(0, len(order), 2)]
                habit = " ".join(rng.sample(GLUE, 4))
                evidence = {"head": rng.sample(described, 5), "body": rng.sample(written, 15), "phrase": phrases}
                self.skills.append({"name": f"{family}-{own}", "habit": habit} | evidence)
        for number, skill in enumerate(self.skills):
            skill["partner"] = self.skills[number - number % SIBLINGS + (number + 1) % SIBLINGS]["name"]
            parts = 3 * (skill["body"] + skill["phrase"] + skill["partner"].split("-"))
            body = ". ".join(f"{part} {rng.choice(self.noise)}" for part in rng.sample(parts, len(parts)))
            make_skill(folder / "skills", skill["name"], " ".join(skill["head"] + rng.sample(self.noise, 2)), body)
        common, self.twins = self.words(12), self.words(10)
        for number, name in enumerate(self.twins):  # All have the same words, and each two have them in one order.
            order = random.Random(number // 2).sample(common, len(common))
            make_skill(folder / "skills", name, "Does it.", " ".join(3 * order))
        self.library = Library(folder / "skills", home=folder / "home", cwd=folder)
        self.seasoned, self.new = self.skills[::2], self.skills[1::2]
        dialects = self.words(60)
        for skill in self.seasoned:
            skill["dialect"] = rng.sample(dialects, 6)
            skill["asked"] = [f"{skill['habit']} {self.request(skill['dialect'], 2, 4)}" for _ in range(8)]
            for request in skill["asked"]:
                self.library.archive(skill["name"], request, "Done.")

    def words(self, number):
        return ["".join(self.rng.choice("bfkmnprtvz") + self.rng.choice("aiou") for _ in "...") for _ in range(number)]

    def request(self, evidence, telling, noise):
        return " ".join(self.rng.sample(evidence, telling) + self.rng.sample(self.noise, noise))

    def between(self, one, other):
        return " ".join(one["head"][:2] + other["head"][:2] + self.words(4))

    def hits(self, skills, request, confident=False):
        self.rng.seed(1)
        answers = [(skill, self.library.match(request(skill), 1)) for skill in 3 * skills]
        return fmean(any(m.skill == s["name"] and m.confident >= confident for m in best) for s, best in answers)

    def abstains(self, request):
        self.rng.seed(1)
        return fmean(not any(m.confident for m in self.library.match(request(s), 1)) for s in 2 * self.skills)

    def neighbours(self, limit, is_right):
        return fmean(is_right(s, n.skill) for s in self.skills for n in self.library.discover(s["name"], limit))


MEASURES = {
    "description": lambda w: w.hits(w.skills, lambda s: w.request(s["head"], 2, 2)),
    "words of the body": lambda w: w.hits(w.new, lambda s: w.request(s["body"], 4, 0)),
    "phrases": lambda w: w.hits(w.new, lambda s: w.request(s["phrase"], 2, 0)),
    "earlier words": lambda w: w.hits(w.seasoned, lambda s: w.request(s["dialect"], 3, 1)),
    "earlier wording": lambda w: w.hits(w.seasoned, lambda s: f"{s['habit']} {w.request(s['dialect'], 1, 1)}"),
    "a repeat": lambda w: w.hits(w.seasoned, lambda s: " ".join(w.rng.choice(s["asked"]).split()[:4:-1])),
    "a newcomer": lambda w: w.hits(w.new, lambda s: w.request(s["head"], 2, 4)),
    "sure when clear": lambda w: w.hits(w.skills, lambda s: w.request(s["head"], 3, 2), confident=True),
    "unsure of noise": lambda w: w.abstains(lambda s: w.request(w.words(3), 3, 4)),
    "unsure of one word": lambda w: w.abstains(lambda s: " ".join([w.rng.choice(s["head"]), *w.words(1)])),
    "unsure between two": lambda w: w.abstains(lambda s: w.between(s, w.rng.choice(w.skills))),
    "the same order": lambda w: fmean(
        w.library.discover(a, 1)[0].skill == w.twins[n ^ 1] for n, a in enumerate(w.twins)
    ),
    "similar": lambda w: w.neighbours(4, lambda s, other: other.split("-")[0] == s["name"].split("-")[0]),
    "nearest sibling": lambda w: w.neighbours(1, lambda s, other: other == s["partner"]),
}
FLOORS = dict.fromkeys(MEASURES, 0.94) | {"description": 0.92, "unsure between two": 0.8}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        made = World(folder)
    with made.library:
        yield made


@pytest.fixture
def world(built):
    """Without the similar skills that an earlier test found, perhaps under other constants."""
    built.library.index.db.execute("DELETE FROM alikes")
    return built


@pytest.mark.parametrize("measure", MEASURES)
def test_accuracy(world, measure):
    assert MEASURES[measure](world) >= FLOORS[measure]


@pytest.mark.parametrize(
    ("module", "constant", "measure"),
    [
        (routing, "WORDS", "words of the body"),
        (routing, "PHRASES", "phrases"),
        (routing, "REPLACED", "earlier words"),
        (routing, "ALL_ASKED", "earlier words"),
        (routing, "NEAREST", "earlier words"),
        (routing, "WORDING", "earlier wording"),
        (routing, "REPEAT", "a repeat"),
        (routing, "SURE", "unsure of noise"),
        (routing, "FEW_WORDS", "unsure of one word"),
        (routing, "LOOSE", "unsure between two"),
        (routing, "RIVAL", "unsure between two"),
        (likeness, "TERMS", "similar"),
        (likeness, "PAIRS", "the same order"),
        (likeness, "SPOKEN_OF", "nearest sibling"),
    ],
)
def test_the_guard_fails_when_a_constant_is_zero(world, monkeypatch, module, constant, measure):
    monkeypatch.setattr(module, constant, 0)
    assert MEASURES[measure](world) < FLOORS[measure]


def test_a_lesson_is_found_by_its_own_words_and_by_those_of_its_run(skills, library):
    rng, vocabulary = random.Random(0), [f"term{chr(97 + n // 26)}{chr(97 + n % 26)}x" for n in range(150)]
    make_skill(skills, "notes")
    taught = [(rng.sample(vocabulary, 6), rng.sample(vocabulary, 6)) for _ in range(60)]
    for text, asked in taught:
        library.archive("notes", " ".join(asked), f"- {' '.join(text)}.")
    library.compile_all("offline")
    for side in (0, 1):
        tasks = {f"{' '.join(one[0])}.": " ".join(one[side][:4] + rng.sample(vocabulary, 2)) for one in taught}
        assert fmean(library.search(task, 1)[0].text == text for text, task in tasks.items()) >= 0.8
        assert fmean(library.context("notes", task).lessons[0].text == text for text, task in tasks.items()) >= 0.8


def test_casual_chinese_requests_for_one_line_tools(skills, library):
    tools, requests = sets.chinese_tools()
    for tool in tools:
        make_skill(skills, tool.name, tool.description, "")
    answers = [(request, library.match(request.text, 1)) for request in requests]
    assert fmean(any(m.skill in request.skills for m in best) for request, best in answers if request.skills) >= 0.46
    assert not [request for request, best in answers if not request.skills and best and best[0].confident]
