"""A lesson is shown everywhere as the agent gets it, and lint points out those that say the same."""

import pytest

from tests.support import learn, lesson_id, make_skill, read

SHOWN = "[Never do this in production] Drop the tables first"


def test_a_note_keeps_its_heading_wherever_it_is_shown(wb, library, skills, tmp_path):
    make_skill(skills, "db", wiki="## Never do this in production\n\n- Drop the tables first\n")
    name = lesson_id(library, "db", "Drop")
    wb("dashboard", "--output", tmp_path / "page.html", "--no-open")
    assert SHOWN in read(tmp_path / "page.html")
    for command in (
        "context db",
        "show db --lessons",
        f"show db --lesson {name}",
        "search tables",
        f"retract db {name}",
    ):
        assert SHOWN in wb(*command.split()).stdout, command


@pytest.mark.parametrize(
    ("lessons", "repeats"),
    [
        (["Amounts are stored in cents.", "All amounts are stored in cents, not dollars.", "Amounts: whole cents."], 1),
        (["金额的单位是分。", "所有金额都以分为单位。"], 1),
        (["Amounts are stored in cents.", "Dates are stored in UTC.", "金额的单位是分。", "时长的单位是秒。"], 0),
    ],
)
def test_lint_points_out_likely_repeats(library, skills, lessons, repeats):
    make_skill(skills, "report")
    learn(library, "report", *lessons)
    assert len(library.lint(rules=["repeated-lesson"]).findings) == repeats


def test_the_same_words_under_a_warning_are_another_lesson(library, skills):
    make_skill(skills, "db", wiki="## Do\n\n- Cache it\n\n## Never\n\n- Cache it\n")
    learn(library, "db", "Cache it.")
    do, never = library.lessons("db")
    assert (len(do.runs), len(never.runs)) == (1, 0)
    library.retract("db", never.id)
    assert [lesson.shown for lesson in library.lessons("db")] == ["[Do] Cache it"]
