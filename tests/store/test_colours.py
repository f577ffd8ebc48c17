"""What is pasted from a terminal reads as it did there."""

import random

import pytest

from tests.base.secret_corpus import LEAKS, leak
from tests.support import learn, make_skill, read, write
from workbench.base.secrets import find_personal_data, redact
from workbench.store.runs import find_run
from workbench.store.wiki.page import Wiki, _note_id

CODES = ("\x1b[32m", "\x1b[0m", "\x1b[1;38;5;208m", "\x1b[m\x1b[K", "\x1b(B", "\x1b]8;;https://a.example/\x1b\\")


def coloured(text, rng, times=12):
    pieces = list(text)
    for _ in range(times):
        pieces.insert(rng.randrange(len(pieces) + 1), rng.choice(CODES))
    return "".join(pieces)


def test_a_wiki_reads_the_same_with_codes_anywhere(skills, library):
    folder = make_skill(skills, "a", wiki="# a\n\n## Never\n\n- Round before adding tax.\n- 不要直接删除订单。\n")
    learn(library, "a", "Use net revenue.", "Send reports as CSV.")
    clean, rng = read(folder / "wiki.md"), random.Random(0)
    assert len(Wiki(clean).lessons) == 4
    for _ in range(100):
        wiki = Wiki(coloured(clean, rng))
        assert (wiki.lessons, wiki.rows) == (Wiki(clean).lessons, Wiki(clean).rows)


def test_an_edit_keeps_the_codes_that_it_does_not_touch(skills, wb):
    pasted = "\x1b[1m## Never\x1b[0m\n\n\x1b[31m- Round before adding tax.\x1b[0m\n"
    folder = make_skill(skills, "a", wiki=pasted)
    wb("remember", "Use net revenue.", "--skill", "a")
    assert read(folder / "wiki.md").startswith(pasted)
    assert "[Never] Round before adding tax." in wb("context", "a").stdout


def test_a_note_that_was_retracted_with_its_codes_stays_retracted():
    stone = f"<!-- wb retracted lesson={_note_id('[32mRound before adding tax.[0m')} -->"
    assert not Wiki(f"- \x1b[32mRound before adding tax.\x1b[0m\n\n{stone}\n").lessons


def test_a_run_made_by_hand_and_a_meta_page(skills, library):
    folder = make_skill(skills, "a")
    write(folder / "meta.md", "topics: [\x1b[32mrefunds\x1b[0m]\n")
    write(folder / "raw/2026-09-18_tax/input.md", "\x1b[32mFix the tax.\x1b[0m")
    write(folder / "raw/2026-09-18_tax/summary.md", "\x1b[0m---\noutcome: \x1b[31mfailure\x1b[0m\n---\n\x1b[1mDone.")
    run = find_run(library.place("a"), "2026-09-18_tax")
    library.list()
    assert (run.input, run.outcome, run.summary) == ("Fix the tax.", "failure", "Done.")
    assert library.index.column("SELECT written FROM terms") == ["refunds"]


@pytest.mark.parametrize("template", LEAKS[::5])
def test_codes_hide_no_secret(template):
    text, secrets, _ = leak(template)
    left = redact(coloured(text, random.Random(template), times=len(text) // 4))
    for code in CODES:
        left = left.replace(code, "")
    assert not [secret for secret in secrets if left.count(secret) >= text.count(secret)]


def test_codes_hide_no_personal_data():
    assert find_personal_data("Call \x1b[32m13812345678\x1b[0m.") == [("phone number", 10, 21)]
