import random

import pytest

from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Row, clean_text, lesson_id
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.wording import loose_key, wording_key

RUN = "2027-01-02/093015-0a1b2c3d"
PIECES = [
    *[
        "[[",
        "]]",
        "[",
        "]",
        "|",
        "\\",
        "\\|",
        "^",
        " ^abc123",
        "~",
        "~~",
        "`",
        "```",
        "%%",
        "<",
        ">",
        "!",
        "#",
        "- ",
        " ",
    ],
    *[
        "<!--",
        "-->",
        "<!-- wb promoted -->",
        "<!-- wb retracted run=0a1b2c3d -->",
        "<private>",
        "<<<<<<< ",
        "---",
        "\n",
    ],
    *[
        f"[[s/raw/{RUN}/summary|x]]",
        "raw/2020-01-01/",
        " +3",
        " (offline)",
        "\r",
        "\u2028",
        "时区",
        "UTC",
        "😀",
        "a",
        "1",
    ],
]
HAND_LINES = [
    *[
        "# Title",
        "## Lessons",
        "## 执行索引",
        "## Notes",
        "",
        "",
        "",
        "- A bullet.",
        "  - nested",
        "A paragraph.",
        "```",
    ],
    *[
        "| a | b |",
        "|---|---|",
        "| 1 | 2 |",
        "<!-- a comment -->",
        "> quoted",
        "1. 第一条",
        "trailing space  ",
        "\ttab",
    ],
    *["| 日期 | 主题 | 核心结论 | 文件 |", "[placeholder]", "---"],
]

CORRECTIONS = [
    ('Read it with sep=",".', 'Read it with sep=";".'),
    ("Format months as %Y-%M.", "Format months as %Y-%m."),
    ("Join on userID.", "Join on userId."),
    ("Join on userID.", "Join on userid."),
    ("userID is the key", "UserID is the key"),
    ("The table is Users.", "The table is users."),
    ("`Users` is the table.", "`users` is the table."),
    ("Write to ./a", "Write to ../a"),
    ("Write to /a", "Write to ~/a"),
    ("Load .env first", "Load env first"),
    ("Run git add .", "Run git add .."),
    ("Match *.py", "Match **.py"),
    ("Call f(x)", "Call f[x]"),
    ("Call save", "Call save!"),
    ("Quote it as 'x'", 'Quote it as "x"'),
    ('Join with ", "', 'Join with ","'),
    ('Search for "the end"', 'Search for "end"'),
    ("Split on \\n", "Split on n"),
    ("Install foo-bar", "Install foo.bar"),
    ("Rename a to b", "Rename to b"),
    ("Sizes are in Mb", "Sizes are in MB"),
    ("Areas are in m²", "Areas are in m2"),
    ("字段之间用，分隔", "字段之间用；分隔"),
    ("字段之间用，分隔", "字段之间用,分隔"),
    ("按 userID 去重。", "按 userId 去重。"),
]


def draft(text=""):
    return Draft(text, None, "s", "s", chinese=False)


def hostile(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 9)))


def notes(text):
    return [(lesson.heading, lesson.text) for lesson in Wiki(text).live()]


def test_any_text_comes_back_as_one_lesson_and_one_row():
    rng = random.Random(1)
    for _ in range(3000):
        text, page = clean_text(hostile(rng)) or "x", draft()
        project = clean_text(hostile(rng)) if rng.random() < 0.3 else ""
        lesson = Lesson(page.free_id(text, project), text, (RUN,), project, retired=rng.random() < 0.3)
        page.put(lesson)
        page.put_row(RUN, hostile(rng), hostile(rng), Row())
        wiki = Wiki(page.text())
        assert [found._replace(line=0) for found in wiki.lessons.values()] == [lesson], page.text()
        assert (wiki.rows, wiki.tombstones, wiki.conflicts) == ({RUN: Row()}, set(), []), page.text()
        assert len(draft(page.text()).own_row_lines(RUN)) == 1


def test_any_sequence_of_edits_leaves_other_bytes_alone():
    rng = random.Random(2)
    for _ in range(300):
        ending, mark = rng.choice(["\n", "\r\n", "\r"]), rng.choice(["", "\ufeff"])
        own = ["Mine.", *rng.choices(HAND_LINES, k=rng.randint(1, 14))]
        text = mark + ending.join(own) + rng.choice(["", ending])
        theirs, expected, rows = text.removesuffix(ending).split(ending), {}, set()
        for step in range(rng.randint(1, 8)):
            page, run = draft(text), f"2027-01-0{step + 1}/093015-0a1b2c3{step}"
            if expected and rng.random() < 0.5:
                old = page.lessons[rng.choice(sorted(expected))]
                changed = rng.choice([old._replace(retired=True), old._replace(runs=(*old.runs, run)), None])
                page.put(changed) if changed else page.retract(old, seal_runs=True)
                expected[old.id] = changed
            else:
                words = f"Lesson {step} {clean_text(hostile(rng))}".strip()
                page.put(lesson := Lesson(page.free_id(words, ""), words, (run,)))
                expected[lesson.id] = lesson
            expected = {name: lesson._replace(line=0) for name, lesson in expected.items() if lesson}
            page.put_row(run, "topic", hostile(rng), Row(step))
            rows.add(run)
            text = page.text()
            wiki = Wiki(text)
            assert {n: one._replace(line=0) for n, one in wiki.lessons.items() if not one.note} == expected
            assert wiki.rows.keys() == rows
        lines = iter(text.split(ending))
        assert all(line in lines for line in theirs), (theirs, text)
        assert ending == "\n" or "\n" not in text.replace("\r\n", "")


def test_reading_never_raises_and_an_unedited_page_is_unchanged():
    rng = random.Random(3)
    for _ in range(2000):
        text = "".join(rng.choices(PIECES + [line + "\n" for line in HAND_LINES], k=rng.randint(0, 30)))
        assert draft(text).text() == text


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("## Traps\n- One\n  continued.\n* Two\n3) Three", [("Traps", t) for t in ("One continued.", "Two", "Three")]),
        ("1、先去重。\n2、再汇总。", [("", "先去重。"), ("", "再汇总。")]),
        ("- Never:\n  - force-push\n- Rebase often", [("Never", "force-push"), ("", "Rebase often")]),
        ("Avoid these:\n\n- sudo\n- chmod 777", [("Avoid these", "sudo"), ("Avoid these", "chmod 777")]),
        ("Run this first:\n\n```sh\nmake a\nmake b\n```", [("", "Run this first: `make a ⏎ make b`")]),
        ("Stock | Heat\n--- | ---\nVinyl | 14", [("", "Stock: Vinyl; Heat: 14")]),
        ("> [!tip]\n> Quoted advice.", [("", "Quoted advice.")]),
        ("Title\n=====\n\nText. ^mine\n\nUse version ^2", [("", "Text."), ("", "Use version ^2")]),
        ("**Never do this**\n\n- Drop it", [("Never do this", "Drop it")]),
        (
            "# Never do\n- Drop it\n\nOn Mondays\n-----\n- Ship",
            [("Never do", "Drop it"), ("Never do › On Mondays", "Ship")],
        ),
        ("- Never:\n  - On production:\n    - drop tables", [("Never › On production", "drop tables")]),
        ("## iOS\n### Do\n- Cache\n## Web\n### Don't\n- Cache", [("iOS › Do", "Cache"), ("Web › Don't", "Cache")]),
        ("- ~~Use v1~~ (obsolete)\n- ~~Use gross~~。\n- Use ~~v2~~ v3\n- Twice\n- ~~Twice~~", [("", "Use v3")]),
        ("## Lessons\n| Date | Lesson |\n|-|-|\n| 2026-01-01 | Cents |", [("", "Date: 2026-01-01; Lesson: Cents")]),
        ("| Trap | From |\n|-|-|\n| UTC | raw/2026-01-01 |", [("", "Trap: UTC; From: raw/2026-01-01")]),
        (
            "- 缺失值要在去重后填充\n- 暂无安卓端数据\n- 【单位是分】",
            [("", t) for t in ("缺失值要在去重后填充", "暂无安卓端数据", "【单位是分】")],
        ),
        (
            "- Type <!-- there\n- Up 5 %% a\n- Then %% b",
            [("", t) for t in ("Type <!-- there", "Up 5 %% a", "Then %% b")],
        ),
        ("- [Top](#top)\n\n![](a.png)\n## 📋 执行索引\n### 九月\n| 日 | 事 |\n|-|-|\n| 3 | 抽样 |", []),
        ("1.先去重\n-再汇总", [("", "先去重"), ("", "再汇总")]),
        ("---\ntags: [a]\n---\n<!-- hidden\n- too -->\n<private>\n\nsecret\n\n</private>\n- ~~old~~\n", []),
        ("## 跨次积累\n[运行几次以后再填写]\n\n（待补充）\n\n_None yet._\n\n- TODO\n- \n", []),
        ("## Run index\n| When | What |\n|--|--|\n| 2026-01-01 | A run |\n\n- 2026-01-02 another", []),
    ],
)
def test_what_people_write_is_read_as_lessons(page, expected):
    assert notes(page) == expected
    assert notes("\ufeff" + page.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    "cell", ["[[raw/2026-09-03/summary]]", "[s](raw/2026-09-03/summary.md)", "`raw/2026-09-03/`", "raw/2026-09-03"]
)
def test_a_persons_row_that_links_to_a_run_counts(cell):
    assert Wiki(f"| Day | Where |\n|--|--|\n| 3 Sep | {cell} |\n").rows == {"2026-09-03": Row()}


def test_an_id_that_a_merge_left_twice_joins_evidence_and_retirement_wins():
    link = "[[s/raw/2027-01-0{}/093015-aa/summary|d]]".format
    lesson = Wiki(f"- Use UTC. {link(1)} {link(2)} ^ab\n- ~~Use UTC.~~ {link(1)} {link(3)} ^ab\n").lessons["ab"]
    assert (lesson.retired, len(lesson.runs)) == (True, 3)


@pytest.mark.parametrize(
    "line", ["- ~~Use UTC.~~ {link} ^ab", "- ~~Use UTC. {link}~~ ^ab", "- ~~Use~~ UTC. {link} ^ab"]
)
def test_a_lesson_struck_out_by_hand_is_retired(line):
    wiki = Wiki(line.format(link=f"[[s/raw/{RUN}/summary|d]]"))
    assert (wiki.live(), wiki.lessons["ab"].text) == ([], "Use UTC.")


@pytest.mark.parametrize(
    "rest", ["{link} {mark} ^ab (mine)", "{link} (mine) {mark} ^ab", "{link} {mark} (mine)\xa0^ab"]
)
def test_a_remark_typed_among_the_marks_keeps_the_lessons_id_evidence_and_scope(rest):
    line = "- Use UTC. " + rest.format(link=f"[[s/raw/{RUN}/summary|d]]", mark="<!-- wb project=acme -->")
    assert Wiki(line).live() == [Lesson("ab", "Use UTC. (mine)", (RUN,), "acme", line=1)]


def test_a_link_in_code_is_no_evidence():
    page, text = draft(), "`[[` [[s/raw/2020-01-01/summary|x]] ` [[s/raw/2020-01-02/summary|x]] `]]"
    page.put(Lesson("ab", text, (RUN,)))
    assert [(lesson.text, lesson.runs) for lesson in Wiki(page.text()).live()] == [(text, (RUN,))]


def test_a_note_that_speaks_of_the_private_tag_hides_nothing():
    page = "## Logs\n\n- The log shows <private> instead of the value.\n- Use UTC. <private>My pay.</private>\n"
    assert notes(page) == [("Logs", "The log shows <private> instead of the value."), ("Logs", "Use UTC.")]


@pytest.mark.parametrize(("opener", "closer"), [("<!--", "-->"), ("<private>", "</private>"), ("%%", "%%")])
def test_a_lesson_that_is_commented_out_is_not_served_and_none_is_added_there(opener, closer):
    page = draft(f"## Lessons\n\n{opener}\n- Hidden. [[s/raw/{RUN}/summary|d]] ^ab\n{closer}\n")
    page.put(Lesson("cd", "New.", (RUN,)))
    assert notes(page.text()) == [("", "New.")]


def test_two_rewordings_that_a_merge_left_are_both_kept():
    page = draft("".join(f"- {text} [[s/raw/{RUN}/summary|d]] ^ab\n" for text in ("Mine.", "Theirs.")))
    page.tidy()
    assert notes(page.text()) == [("", "Mine."), ("", "Theirs.")]


def test_conflict_markers_are_reported_and_not_served():
    wiki = Wiki("- Kept.\n<<<<<<< HEAD\n- Ours.\n||||||| base\n=======\n- Theirs.\n>>>>>>> other\n- After.\n")
    assert [lesson.text for lesson in wiki.live()] == ["Kept.", "After."]
    assert wiki.conflicts == [1]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The export is in UTC.", "export is in **UTC**", True),
        ("Don't use sudo", "Do not use `sudo`!", True),
        ("导出的时间是 UTC。", "导出时间是ＵＴＣ", True),
        ("Use port 8080", "Use port 8081", False),
        ("Wait 1.5 s", "Wait 15 s", False),
        ("Offset is -5", "Offset is 5", False),
        ("Ask the Berlin team", "Ask the Boston team", False),
        ("Use plan A", "Use plan", False),
        ("Use net, not gross", "Use gross, not net", False),
        ("Retry it", "Never retry it", False),
        ("要去重", "不要去重", False),
        ("Pass -r", "Pass -R", False),
        ("✅ Use the cache", "❌ Use the cache", False),
        ("Take a * b", "Take a - b", False),
        ("Keep n > 5", "Keep n < 5", False),
        *((wrong, right, False) for wrong, right in CORRECTIONS),
    ],
)
def test_what_counts_as_a_repeat(one, other, same):
    assert (wording_key(one) == wording_key(other)) is same


@pytest.mark.parametrize(("wrong", "right"), CORRECTIONS)
@pytest.mark.parametrize("project", ["", "acme"])
def test_a_tombstone_of_either_format_keeps_the_wrong_text_out_and_lets_its_correction_in(wrong, right, project):
    new = draft()
    new.retract(Lesson(lesson_id(wrong, project), wrong), seal_runs=False)
    old = f"<!-- wb retracted lesson={lesson_id(wrong, project)} key={loose_key(wrong)} -->\n"
    for page in (draft(new.text()), draft(old)):
        assert (page.forbids(wrong, project), page.forbids(right, project)) == (True, False)
        page.put(Lesson(page.free_id(right, project), right, (RUN,), project))
        assert notes(page.text()) == [("", right)]


@pytest.mark.parametrize(
    ("name", "retracted", "again"),
    [
        (lesson_id("The export is in UTC."), "The export is in UTC.", "export is in **UTC**"),
        (lesson_id("Use UTC.") + "-2", "Use UTC.", "use UTC"),
        ("reworded", "Use gross revenue.", "Please use the gross revenue"),
        ("reworded", "金额的单位是分。", "金额单位是分"),
    ],
)
def test_a_format_1_tombstone_still_refuses_a_repeat(name, retracted, again):
    assert Wiki(f"<!-- wb retracted lesson={name} key={loose_key(retracted)} -->").forbids(again)


@pytest.mark.parametrize(
    ("line", "served"),
    [
        ("**Logged**: 2026-03-01T09:10:00Z\n**Status**: pending\n**Area**: backend", False),
        ("- Source: user_feedback\n- Tags: revenue, refunds\n- Related Files: a/b.py", False),
        ("### Metadata\n- Area: billing", False),
        ("- 状态：已解决\n- 更新时间：2026年3月1日", False),
        ("- Status: 3 means refunded", True),
        ("- 状态：3表示已退款", True),
        ("- Source: warehouse", True),
        ("- Tags: always lower case", True),
        ("**Status**: pending orders are not revenue", True),
    ],
)
def test_bookkeeping_is_no_lesson(line, served):
    assert bool(notes(line)) is served


def test_merging_keeps_both_sides_notes_and_lessons():
    pages = []
    for text, words, run in (("# A\n\n- Old note.\n", "Old", RUN), ("## T\n\n|x|y|\n|-|-|\n|1|2|\n", "New", RUN + "f")):
        page = draft(text)
        page.put(Lesson(page.free_id(words, ""), words, (run,)))
        page.put_row(run, "t", "c", Row())
        pages.append(page.text())
    merged = merge(*pages, "s", chinese=False)
    assert sorted(notes(merged)) == [("", "New"), ("", "Old"), ("", "Old note."), ("T", "x: 1; y: 2")]
    assert len(Wiki(merged).rows) == 2
    assert merge(merged, pages[1], "s", chinese=False) == merged
