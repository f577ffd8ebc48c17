"""A concordance gives what a search of every text would, and keeps step with its page."""

import random

import pytest

from tests.support import make_skill, write
from workbench.ranking import lessons
from workbench.ranking.concordance import Lookup, concordance_of

TERMS = ["a", "ab", "abc", "1", "12", "2", "/ab", "ab*", "#3", "金", "金价", "价", "é", *(f"t{n}" for n in range(200))]


@pytest.mark.parametrize("seed", range(20))
def test_each_term_has_exactly_its_holders(seed):
    rng = random.Random(seed)
    known = TERMS[: rng.choice((13, len(TERMS)))]
    texts = [rng.sample(known, rng.randrange(13)) for _ in range(rng.randrange(40))]
    found = Lookup(TERMS).holders_in(concordance_of(map(" ".join, texts)))
    expected = {term: [position for position, text in enumerate(texts) if term in text] for term in TERMS}
    assert {term: list(holders) for term, holders in found.items()} == {t: at for t, at in expected.items() if at}


def test_a_page_keeps_step_with_its_edits(skills, library):
    rng, index = random.Random(0), library.index
    fruit = "quince medlar fig plum pear lime mango melon lemon peach".split()
    make_skill(skills, "report")
    number, notes = index.resolve("report").number, []
    for step in range(25):
        notes = [note for note in notes if rng.random() < 0.8]
        notes.insert(rng.randrange(len(notes) + 1), f"Note {step} is on {' '.join(rng.sample(fruit, 3))}.")
        write(skills / "report/wiki.md", "".join(f"- {note}\n" for note in notes))
        index.refresh("wiki")
        word = rng.choice(fruit)
        texts = dict(index.db.execute("SELECT number, text FROM lessons"))
        fitting = {texts[lesson] for lesson in lessons.among(index.db, word, [number])}
        assert fitting == {note for note in notes if word in note}


@pytest.mark.parametrize("read_whole", [5, 40, 2000])
def test_the_lesson_that_fits_is_found_however_many_are_read_whole(skills, library, monkeypatch, read_whole):
    """Neither page is, then only the skill's own, and then both."""
    monkeypatch.setattr(lessons, "READ_WHOLE", read_whole)
    for name, fruit in (("report", "quince"), ("export", "medlar")):
        make_skill(skills, name)
        notes = [f"Rule {n} of {name} holds for ledger {n}." for n in range(30)]
        write(skills / name / "wiki.md", "".join(f"- {note}\n" for note in [*notes, f"Peel the {fruit} twice."]))
    library.index.refresh_all()
    pages = [library.index.resolve(name).number for name in ("report", "export")]
    texts = dict(library.index.db.execute("SELECT number, text FROM lessons"))
    fitting = {texts[number] for number in lessons.among(library.index.db, "quince and medlar", pages)}
    assert fitting == {"Peel the quince twice.", "Peel the medlar twice."}
