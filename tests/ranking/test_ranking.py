"""What `search`, `context` and similar skills find, and that any text is safe to rank."""

import random
from pathlib import Path

import pytest

from tests.support import learn, make_skill, served
from workbench import Library
from workbench.ranking import lessons, topics, words


def wiki(*notes):
    return "# Notes\n\n" + "".join(f"- {note}\n" for note in notes)


def found(library, text, limit=10):
    return [lesson.text for lesson in library.search(text, limit)]


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("retries", "Retry twice."),
        ("caching", "The caches are cold."),
        ("stopped", "Stop early."),
        ("json", "Call parseJSONBody first."),
        ("user id", "The user_id column is text."),
        ("apis", "One API only."),
        ("cafe", "The CAFÉ feed is late."),
        ("STRASSE", "Die Straße ist lang."),
        ("c++", "Build the C++ part first."),
        ("ｐｄｆ", "导出PDF前先检查字体。"),
        ("字体", "导出PDF前先检查字体。"),
        ("税", "报价要含税金。"),
        ("会", "先开会再动手。"),
        ("税的问题", "报价要含税金。"),
        ("フォント", "先にフォントを確認する。"),
        ("글꼴", "글꼴을 먼저 확인한다."),
        ("ภาษี", "ราคารวมภาษีแล้ว"),
        ("шрифт", "Проверьте ШРИФТ."),
    ],
)
def test_a_word_is_found_in_its_other_forms_and_nothing_else_is(skills, library, asked, written):
    make_skill(skills, "notes", wiki=wiki(written, "Write plain C.", "确定以后再发。"))
    assert found(library, asked) == [written]


@pytest.mark.parametrize(
    "kin",
    ["use uses used using", "try tries tried", "plan plans planned", "code coded coding", "movie movies", "ad ads"],
)
def test_the_forms_of_a_word_are_one(kin):
    assert len(set(words.words(kin))) == 1


def test_words_that_only_look_alike_stay_apart():
    alike = "plan plane car care win wine new news"
    assert len(set(words.words(alike))) == len(alike.split())


def test_half_a_chinese_word_is_no_match(skills, library):
    make_skill(skills, "notes", wiki=wiki("确定以后再发。", "定价要看竞品。"))
    assert found(library, "定价") == ["定价要看竞品。"]


def test_a_lesson_that_says_it_comes_before_one_whose_run_did(skills, library):
    make_skill(skills, "billing")
    learn(library, "billing", "Round last.", input="Refund it.")
    long_input = " ".join(f"word{number}" for number in range(80))
    learn(library, "billing", "A refund needs the original invoice number.", input=long_input)
    assert found(library, "refund") == ["A refund needs the original invoice number.", "Round last."]


def test_a_shared_file_path_outweighs_a_shared_word(skills, library):
    make_skill(skills, "review")
    learn(library, "review", "Check the signature.", input="Look.", files_written=["src/billing/webhook.py"])
    learn(library, "review", "Billing is monthly.", input="Look.", files_written=["docs/plans.md"])
    assert served(library, "review", "fix src/billing/refund.py")[0] == "Check the signature."


def test_common_words_together_find_the_one_lesson_with_both(skills, library, monkeypatch):
    monkeypatch.setattr(lessons, "BUDGET", 50)
    notes = [f"{word} case {number}." for word in ("Retry", "Timeout") for number in range(200)]
    make_skill(skills, "net", wiki=wiki(*notes, "Retry after a timeout."))
    assert found(library, "retry timeout", limit=1) == ["Retry after a timeout."]


def test_the_fitting_lesson_is_found_in_a_huge_wiki_and_a_huge_neighbour(skills, library):
    filler = [f"Shelf {number} is checked weekly." for number in range(2 * lessons.READ_WHOLE)]
    make_skill(skills, "stock", wiki=wiki(*filler, "Quinces bruise easily."), data_consumes=["crop"])
    make_skill(skills, "orchard", wiki=wiki(*filler, "Quinces ripen in October."), data_produces=["crop"])
    make_skill(skills, "stranger", "Unrelated.", wiki=wiki("Quinces are yellow."))
    assert served(library, "stock", "store the quinces")[:2] == ["Quinces bruise easily.", "Quinces ripen in October."]


def test_other_projects_lessons_do_not_use_up_the_search_limit(skills, library, tmp_path):
    make_skill(skills, "deploy", wiki=wiki("Before a rollback, tell the people who are on call that night."))
    (tmp_path / "client").mkdir()
    with Library(skills, cwd=tmp_path / "client") as elsewhere:
        learn(elsewhere, "deploy", *(f"Lesson: rollback host {number}." for number in range(4)), origin="hook")
        assert len(found(elsewhere, "rollback")) > 2
    assert found(library, "rollback", limit=1) == ["Before a rollback, tell the people who are on call that night."]


def test_one_chance_word_does_not_bring_in_a_similar_skills_lesson(skills, library):
    make_skill(skills, "apple-pruning", "Prune fruit trees in the orchard.")
    make_skill(skills, "pear-pruning", "Prune fruit trees in the orchard.", wiki=wiki("Disinfect the saw for canker."))
    assert served(library, "apple-pruning", "I saw that the west rows need thinning before spring") == []
    assert served(library, "apple-pruning", "cut out canker with the saw") == ["Disinfect the saw for canker."]


def test_similar_skills_share_words_as_written_and_unlike_ones_are_not_neighbours(skills, library):
    make_skill(skills, "plans", "Use when the user wants pricing for subscriptions.", "Compare pricing tiers.")
    make_skill(skills, "offers", "Use when the user wants discounts on subscriptions.", "Keep pricing tiers simple.")
    make_skill(skills, "fonts", "Use when the user wants a typeface.", "Pick a serif.")
    (neighbour,) = library.discover("plans")
    assert (neighbour.skill, neighbour.basis) == ("offers", "similar")
    assert {"pricing", "subscriptions", "tiers"} == set(neighbour.reasons[0].partition(": ")[2].split(", "))
    assert library.discover("fonts") == []


def test_a_neighbour_with_no_declared_score_is_shown_without_one(skills, wb):
    make_skill(skills, "apples", "Prune fruit trees in the orchard.", topics=["harvest"])
    make_skill(skills, "pears", "Prune fruit trees in the orchard.")
    make_skill(skills, "crates", "Order boxes.", topics=["harvest"])
    lines = wb("discover", "apples").stdout.splitlines()
    assert [line for line in lines if line[0] != " "] == ["crates  score 2  declared", "pears  similar"]


def test_any_text_can_be_indexed_and_asked(skills, library):
    bits = [*"\"'*^:()-+#/\\{}[] \n\t", "AND", "NOT", "NEAR(", "text:", "税", "的", "é", "\u0301", "İ", "ß", "😀", "½"]
    bits += ["\u200d", "ๆ", "ｶﾞ", "𠮷", "ﷺ", "٣", "a/b.py", "fooBar", "x" * 50, "C#", "pdf", "#1"]
    rng = random.Random(0)
    texts = ["".join(rng.choices(bits, k=rng.randint(1, 10))) for _ in range(150)]
    for number, text in enumerate(texts[:30]):
        make_skill(skills, f"s{number}", f"pdf {text}", text, wiki=wiki(" ".join(f"pdf {text}".split())))
    assert sum(bool(library.match(text)) for text in texts) > 30
    for text in (*texts, "\0pdf", "\ud800 pdf"):
        for match in library.match(text):
            assert match.score >= 0
            assert all(reason.partition(": ")[2].strip() for reason in match.reasons)
        library.context("s0", text)
        assert library.search(f"pdf {text}")


def test_no_word_is_in_two_topics():
    lines = Path(topics.__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    for line in lines:
        for word in line.split():
            assert topics.topics(words.words(word)).count(words.TOPIC_MARK + line.split()[0]), word
