"""`match`: what it picks, why, and when it is sure."""

import shutil

import pytest

from tests.support import make_skill, write

OFFICE = {
    "pdf-tools": "Merge, split and fill PDF files.",
    "release-notes": "Draft release notes from the git history.",
    "sql-tuning": "Find out why a Postgres query is slow and add indexes.",
}


@pytest.fixture(params=[3, 120])
def office(request, skills):
    """The same skills in a tiny library and a larger one."""
    for name, description in OFFICE.items():
        make_skill(skills, name, description)
    for number in range(request.param - len(OFFICE)):
        make_skill(skills, f"other{number}", f"Maintain the widget{number} ledger for depot{number % 7}.")


def picked(library, request):
    return [(match.skill, match.confident) for match in library.match(request, limit=1)]


def test_a_clear_request_is_confident_and_says_why(office, library):
    best, *rest = library.match("Could you merge these two PDFs for me?")
    assert (best.skill, best.confident) == ("pdf-tools", True)
    assert set(best.reasons[0].removeprefix("name or description: ").split(", ")) == {"merge", "PDFs"}
    assert not any(match.confident for match in rest)


def test_nothing_fits(office, library):
    for request in ("What is the capital of Peru?", "量子纠缠", "", "  ", "???", "can you help me"):
        assert library.match(request) == []
    assert picked(library, "Tell me the history of the Roman empire, its emperors and its wars") == [
        ("release-notes", False)
    ]


def test_kindred_words_find_a_skill_but_are_never_confident(skills, library):
    make_skill(skills, "deck", "Build a presentation.")
    make_skill(skills, "translator", "Translate text.")
    assert picked(library, "slides") == picked(library, "做一份幻灯片") == [("deck", False)]
    assert picked(library, "transport") == [("translator", False)]
    assert library.match("做一份幻灯片")[0].reasons == ["name or description: 幻灯片"]


def test_a_shared_chinese_character_finds_a_skill_but_is_never_confident(skills, library):
    make_skill(skills, "gold", "查询黄金和白银的价格")
    make_skill(skills, "post", "查询地区的邮政编码")
    assert picked(library, "现在金价多少") == [("gold", False)]
    assert library.match("现在金价多少")[0].reasons == ["name or description: 金价"]
    assert library.match("我的猫呢") == []


def test_cues_find_a_skill_and_tie_it_to_no_other(office, skills, library):
    request = "the dashboard takes forever"
    assert library.match(request) == []
    for name, cues in (("sql-tuning", "dashboard，takes forever，卡顿"), ("pdf-tools", "dashboard")):
        write(skills / name / "meta.md", f"cues：【{cues}】\n")
    best = library.match(request)[0]
    assert (best.skill, best.confident, best.reasons[0][:6]) == ("sql-tuning", True, "cues: ")
    assert picked(library, "页面卡顿")[0][0] == "sql-tuning"
    assert library.discover("sql-tuning") == []
    assert not [finding for finding in library.lint().findings if "cues" in finding.message]
    for name in ("sql-tuning", "pdf-tools"):
        (skills / name / "meta.md").unlink()
    assert library.match(request) == []


def test_a_common_verb_alone_is_never_confident(skills, library):
    make_skill(skills, "report", "Writes the board report.")
    make_skill(skills, "export", "Exports sales.")
    assert (picked(library, "write a poem"), picked(library, "write the report")) == (
        [("report", False)],
        [("report", True)],
    )


def test_twins_are_not_confident(skills, library):
    for name in ("one", "two"):
        make_skill(skills, name, OFFICE["pdf-tools"])
    assert [(m.skill, m.confident) for m in library.match("merge pdf files")] == [("one", False), ("two", False)]


def test_a_chinese_trigger_picks_a_skill_without_frontmatter(office, skills, library):
    text = '# 科技写作\n\n## 触发条件\n\n- 用户提到"AI文章"、"技术文章"\n'
    write(skills / "tech-writer" / "SKILL.md", text)
    make_skill(skills, "claude-skills", "Answers questions about Claude Skills. 关于 Claude Skills 的问答。")
    best = library.match("帮我写一篇关于Claude Skills的AI文章")[0]
    assert (best.skill, best.confident, best.reasons[0]) == ("tech-writer", True, "trigger: AI文章")
    assert picked(library, "写篇 ａｉ 文章") == [("tech-writer", True)]


def test_a_trigger_outweighs_a_description(skills, library):
    make_skill(skills, "invoice", "Invoice.")
    long = "Keeps the books of a small firm: ledgers, payroll, bank statements, quarterly taxes and audits."
    make_skill(skills, "books", long, header="triggers: [invoice, wrap it up]\n")
    assert picked(library, "an invoice")[0][0] == picked(library, "please wrap it up")[0][0] == "books"
    assert not any(reason.startswith("trigger") for reason in library.match("wrap the gift")[0].reasons)


def test_the_body_is_searched_and_the_description_weighs_more(skills, library):
    make_skill(skills, "in-body", "Handles paperwork.", "Stamp a watermark on each page.\n")
    assert library.match("watermark")[0].reasons == ["instructions: watermark"]
    make_skill(skills, "in-head", "Adds a watermark.")
    assert [match.skill for match in library.match("watermark")] == ["in-head", "in-body"]


@pytest.mark.parametrize(
    ("refusal", "wanted"),
    [
        ("Do not use for spreadsheet macros.", "spreadsheet macros"),
        ("For spreadsheet macros, see the other skill.", "spreadsheet macros"),
        ("不适用于：表格宏。", "表格宏"),
    ],
)
def test_what_a_description_refuses_does_not_count(skills, library, refusal, wanted):
    make_skill(skills, "letters", f"Writes letters. {refusal} Prints envelopes.")
    assert library.match(wanted) == []
    assert picked(library, "print envelopes") == [("letters", True)]


def test_a_skill_can_be_asked_for_by_name_but_a_mention_is_not_enough(office, library):
    for request in ("pdf-tools", "/pdf-tools on the slow Postgres query", "use pdf-tools for the release notes"):
        best = library.match(request)[0]
        assert (best.skill, best.reasons[0]) == ("pdf-tools", "asked for by name")
    assert picked(library, "After pdf-tools, find out why my Postgres query is slow")[0][0] == "sql-tuning"


def test_routing_improves_with_use_and_forgets_what_is_retracted(office, library):
    request = "the dashboard takes forever to load"
    assert library.match(request) == []
    run = library.archive("sql-tuning", "Acme's dashboard takes forever to load", "Added an index.")
    best = library.match(request)[0]
    assert (best.skill, best.confident) == ("sql-tuning", True)
    assert best.reasons[0].startswith("earlier requests: ")
    assert "Acme" not in str(best.reasons)
    library.retract("sql-tuning", run.id)
    assert library.match(request) == []


def test_a_failed_run_teaches_no_routing(office, library):
    library.archive("pdf-tools", "book a table for dinner", "Could not.", outcome="failure")
    assert library.match("book a table for dinner") == []
    library.archive("pdf-tools", "book a table for dinner", "Booked.")
    assert [match.skill for match in library.match("book a table for dinner")] == ["pdf-tools"]


def test_a_busy_skill_does_not_take_a_new_skills_requests_or_lose_its_own(office, library):
    for number in range(40):
        library.archive("release-notes", f"Could you please prepare the summary for client {number} today?", "Done.")
    assert picked(library, "Could you please split the PDF for the client today?")[0][0] == "pdf-tools"
    assert picked(library, "release notes from git") == [("release-notes", True)]


def test_a_request_is_found_at_either_end_of_a_long_paste(office, library):
    pasted = "\n".join(f"12:{n % 60:02} worker{n} depot{n % 7} heartbeat ok" for n in range(20_000))
    request = "Why is this Postgres query so slow? Which indexes should I add?"
    for text in (f"{request}\n{pasted}", f"{pasted}\n{request}"):
        assert picked(library, text)[0][0] == "sql-tuning"


def test_unavailable_skills_are_left_out_however_many(skills, library):
    for number in range(40):
        make_skill(skills, f"off{number}", "Merge PDF files.", header="enabled: false\n")
    make_skill(skills, "on", "Merge PDF files, and split, fill and sign them.")
    assert [match.skill for match in library.match("merge PDF files")] == ["on"]


def test_the_limit_changes_no_score(office, library):
    request = "maintain the ledger of depot3 and merge its PDF files"
    every = library.match(request, limit=10**30)
    assert library.match(request, limit=2) == every[:2]
    assert library.match(request, limit=0) == []


def test_updates_give_what_a_rebuild_gives(office, skills, library):
    request = "merge the slow release files"
    library.match(request)
    library.archive("sql-tuning", "merge the slow reports", "Done.")
    make_skill(skills, "pdf-tools", "Merge and sign files.")
    shutil.rmtree(skills / "release-notes")
    updated = library.match(request)
    library.index.purge()
    assert library.match(request) == updated
    assert {match.skill for match in updated} == {"pdf-tools", "sql-tuning"}
