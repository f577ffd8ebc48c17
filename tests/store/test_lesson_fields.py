"""What a lesson's line holds beside its text, and how two versions of it are joined."""

import random
from itertools import permutations

from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Row, format_lesson
from workbench.store.wiki.page import Wiki, needs_compiling

RUN, LATER = "2027-01-02/093015-0a1b2c3d", "2027-01-09/111500-7a2f306f"
NAMES = ["pricing", "tools:pdf", "team/a b", "竞品 分析", "a,b", "x-->y", "[[z]]", "50%%", "a · b", "a=b", "`q`"]


def draft(text="", base="s"):
    return Draft(text, None, base, "s", chinese=False)


def test_every_field_comes_back_exactly():
    rng = random.Random(4)
    for _ in range(300):
        other, yes = rng.choice(NAMES), lambda: rng.random() < 0.5
        lesson = Lesson(
            "ab",
            "Use UTC.",
            (RUN, f"{LATER}|{other}"),
            retired=yes(),
            retired_by=(f"{RUN}|{other}",),
            promoted=yes(),
            skill=rng.choice(["", *NAMES]),
            reach=rng.choice(["", "skill", "all"]),
            cues=tuple(rng.sample(NAMES, 3)),
            basis=rng.choice(["", "user", "agent"]),
            retaught=yes(),
            held=yes(),
            at="2027-01-02T09:30:15Z",
        )
        page = draft()
        page.put(lesson)
        assert [one._replace(line=0) for one in Wiki(page.text()).lessons.values()] == [lesson], page.text()


def test_a_link_leads_to_the_other_skills_run_and_own_links_stay_own_after_a_move():
    page = draft(base="old/name")
    page.base_of = {"pricing": "sales/pricing"}.get
    page.put(Lesson("ab", "Use UTC.", (RUN, f"{LATER}|pricing")))
    assert f"[[sales/pricing/raw/{LATER}/summary|2027-01-09 · pricing]]" in page.text()
    assert draft(page.text(), base="new").lessons["ab"].runs == (RUN, f"{LATER}|pricing")


def test_the_later_version_decides_and_the_strongest_basis_wins_in_either_order():
    old = Lesson("ab", "Use UTC.", (RUN,), skill="a", reach="all", cues=("old",), basis="user", held=True, at="2027-01")
    new = Lesson("ab", "Use UTC.", (LATER,), skill="b", cues=("new",), basis="agent", at="2027-02")
    for versions in permutations([old, new]):
        joined = Wiki("\n".join(format_lesson(one, "s", False) for one in versions)).lessons["ab"]
        assert joined._replace(line=0) == new._replace(runs=(f"{RUN}|a", LATER), basis="user")


def test_a_note_carries_fields_on_a_line_of_ours():
    page = draft("- My own words.\n")
    page.put(page.live()[0]._replace(cues=("mine",), reach="skill"))
    assert page.text().startswith("- My own words.\n")
    assert [(one.text, one.cues, one.reach) for one in Wiki(page.text()).live()] == [
        ("My own words.", ("mine",), "skill")
    ]


def test_a_row_tells_when_a_hand_written_run_was_edited():
    page = draft()
    page.put_row("2027-01-02_x", "t", "c", Row(1, True, "5be01c7a"))
    wiki = draft(page.text())
    assert (wiki.rows, wiki.cells("2027-01-02_x")) == ({"2027-01-02_x": Row(1, True, "5be01c7a")}, ("t", "c"))
    assert [needs_compiling(wiki.rows["2027-01-02_x"], 1, False, content) for content in ("5be01c7a", "other")] == [
        False,
        True,
    ]
