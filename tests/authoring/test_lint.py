"""`wb lint`: each rule, where it points, and what `--fix` does."""

import json
import re
import shutil
from datetime import date, timedelta

import pytest

from tests.support import DATA, ROOT, learn, make_skill, read, snapshot, write
from workbench import Library
from workbench.authoring.lint.findings import RULES
from workbench.authoring.terms import near_pairs
from workbench.ranking.everyday import is_generic

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def found(library, rule, *skills):
    """Where the rule is broken: skill, file and line."""
    findings = library.lint(*skills, rules=[rule]).findings
    return [(one.skill, re.split(r"[/\\]", one.path)[-1], one.line) for one in findings]


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("plain", []),
        ("crlf", []),
        ("菜谱换算", []),
        ("bom", ["portability"]),
        ("colon-in-description", ["frontmatter"]),
        ("description-too-long", ["description"]),
        ("duplicate-key", ["portability"]),
        ("empty", ["unreadable-skill"]),
        ("frontmatter-after-title", ["frontmatter"]),
        ("frontmatter-not-mapping", ["frontmatter"]),
        ("frontmatter-unclosed", ["frontmatter"]),
        ("hash-in-description", ["portability"]),
        ("name-differs", ["name"]),
        ("name-missing", ["name"]),
        ("name-not-a-slug", ["name"]),
        ("no-frontmatter", ["frontmatter"]),
        ("not-utf8", ["unreadable-skill"]),
        ("parameters-malformed", ["body"]),
        ("yaml-unrecoverable", ["frontmatter"]),
    ],
)
def test_the_parsers_reasons_each_have_a_rule(case, rules):
    with Library(DATA / "skill-cases") as library:
        assert sorted({one.rule for one in library.lint(case, ignore=["no-meta", "unknown-key"]).findings}) == rules


def test_the_rest_of_the_specification(library, skills):
    header = f"tags: a\ncompatibility: {'x' * 501}\nmetadata:\n  a: [b]\nallowed-tools: [Read]\n"
    make_skill(skills, "a", header=header, body="line\n" * 500, topics=[])
    expected = [("compatibility", 5), ("portability", 6), ("portability", 8), ("long-body", 501), ("unknown-key", 4)]
    assert [(one.rule, one.line) for one in library.lint().findings] == expected


def test_one_call_reports_everything_and_writes_nothing(wb, skills):
    write(make_skill(skills, "a") / "meta.md", b"topics: [\xff]")
    write(make_skill(skills, "b") / "meta.md", "---\nskill: b\ntopic: [x]\n---\n")
    make_skill(
        skills, "c", wiki=f"# c\n\n- Log in with {SECRET}\n- Ask ann@corp.example.org\n<<<<<<< ours\n", topics=[]
    )
    before = snapshot(skills)
    text, report = wb("lint", code=1).stdout, wb.json("lint", code=1)
    assert [(one["rule"], one["line"]) for one in report["findings"]] == [
        *[("secret", 3), ("unreadable-meta", 0), ("unreadable-wiki", 5), ("meta-field", 3), ("personal-data", 4)]
    ]
    assert f"{skills / 'c' / 'wiki.md'}:3: error: " in text and "3 errors, 2 warnings" in text
    assert SECRET not in text and "ann@" not in text
    assert snapshot(skills) == before
    wb("lint", "b")
    wb("lint", "b", "--strict", code=1)
    assert "secret" in wb("lint", "--rule", "secrets", code=2).stderr


def test_a_common_warning_is_folded(wb, skills):
    for number in range(12):
        make_skill(skills, f"skill-{number}", f"Does task{number}.", body="[x](gone.md)")
    assert wb("lint").stdout.count("[dead-link]") == 3
    assert wb("lint", "--all").stdout.count("[dead-") == wb("lint", "--rule", "dead-link").stdout.count("[dead-") == 12
    assert wb.json("lint")["warnings"] == 12


def test_an_optional_file_is_missed_only_on_request(wb, skills):
    make_skill(skills, "plain")
    assert wb("lint").stdout == "Checked 1 skill: no problems.\n"
    assert "[no-meta]" in wb("lint", "--rule", "no-meta").stdout


def test_a_plugins_own_files_are_checked_only_by_name(wb, home):
    plugin = home / ".claude/plugins/cache/market/kit/1.0"
    write(plugin / "skills/beta/SKILL.md", "---\nname: Other\ndescription: Does it.\ntags: [a]\n---\n[x](gone.md)\n")
    installs = {"plugins": {"kit@market": [{"installPath": str(plugin)}]}}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps(installs))
    assert wb.json("lint")["findings"] == []
    assert {"name", "dead-link"} <= {one["rule"] for one in wb.json("lint", "kit:beta", code=1)["findings"]}
    wb("archive", "kit:beta", "--input", "Go.", "--summary", "- Use UTC.")
    assert [one["rule"] for one in wb.json("lint")["findings"]] == ["pending-runs"]


def test_a_skill_that_the_user_did_not_write_is_no_orphan(wb, home, skills):
    plugin = home / ".claude/plugins/cache/market/kit/1.0"
    make_skill(plugin / "skills", "beta", "Prunes roses.")
    installs = {"plugins": {"kit@market": [{"installPath": str(plugin)}]}}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps(installs))
    for name in ("a", "b", "alone"):
        make_skill(skills, name, topics=["knitting" if name == "alone" else "growth"])
    wb("connect", "--yes")
    wb("init", "--all", "--backend", "offline")
    assert [one["skill"] for one in wb.json("lint", "--rule", "orphan")["findings"]] == ["alone"]


def test_names(skills, home):
    for name in ("x/same", "y/same", "first"):
        make_skill(skills, name)
    write(skills / "alias" / "SKILL.md", "---\ndescription: Other.\nname: first\n---\n")
    hidden = make_skill(home / "second", "first", body="Do another job.\n")
    with Library(skills, hidden.parent) as library:
        assert [(skill, line) for skill, _, line in found(library, "duplicate-name")] == [
            *[("alias", 3), ("first", 2), ("x/same", 2), ("y/same", 2)]
        ]
        assert [one.path for one in library.lint(rules=["shadowed"]).findings] == [str(hidden)]


def test_terms(library, skills):
    make_skill(skills, "source", topics=["留存"], data_produces=["用户行为数据"])
    page = "---\ntopics:\n  - 留存\n  - 报告\ndata_consumes:\n  - crm data\n  - data\n  - 用户行为日志数据\n---\n"
    write(make_skill(skills, "sink") / "meta.md", page)
    make_skill(skills, "alone", topics=["gardening"])
    write(make_skill(skills, "linked") / "meta.md", "topics: [cooking]\n\n## See\n[[sink]]\n")
    assert found(library, "generic-term") == [("sink", "meta.md", 4), ("sink", "meta.md", 7)]
    assert found(library, "near-term") == [("sink", "meta.md", 8)]
    assert found(library, "near-term", "source") == [("source", "meta.md", 4)]
    assert [line for _, _, line in found(library, "never-produced")] == [6, 7, 8]
    assert found(library, "orphan") == [("alone", "meta.md", 3)]


def test_a_skill_that_declares_nothing_is_an_orphan_where_most_do(library, skills):
    make_skill(skills, "bare")
    write(make_skill(skills, "blank") / "meta.md", "---\ntopics: []\n---\n")
    for name in "ab":
        make_skill(skills, name, topics=["growth"])
    assert not found(library, "orphan")
    make_skill(skills, "c", topics=["growth"])
    assert found(library, "orphan") == [("bare", "bare", 0), ("blank", "meta.md", 2)]


def test_a_leak_beside_or_in_a_link_to_a_run_is_found(library, skills):
    link = "[[a/raw/2026-01-01/090000-0a1b2c3d/summary|2026-01-01]]"
    write(make_skill(skills, "a") / "wiki.md", f"- Fine. {link}\n- {link}{SECRET}\n- [[a/raw/2026-01-01/x|{SECRET}]]\n")
    assert found(library, "secret") == [("a", "wiki.md", 2), ("a", "wiki.md", 3)]


def test_what_a_retraction_leaves_is_no_secret(library, skills):
    """Told to remove that line, the user would let the lesson come back."""
    make_skill(skills, "a")
    for number in range(20):
        library.retract(library.remember(f"Table {number} is in cents.", skill="a").ref)
    assert not found(library, "secret") and not found(library, "personal-data")
    write(
        skills / "a" / "wiki.md", f"<!-- wb retracted lesson=0a1b2c3d key={SECRET} -->\n- Use key=583f34ec10feaff9.\n"
    )
    assert found(library, "secret") == [("a", "wiki.md", 1), ("a", "wiki.md", 2)]


def test_a_hub_is_one_finding(library, skills):
    for number in range(9):
        make_skill(skills, f"s{number}", topics=["growth"], product_scope=["Lumen"] * (number > 0))
    assert [one.message[:23] for one in library.lint(rules=["hub-term"]).findings] == ["`growth` links 9 skills"]


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        ("user behavior data", "user-behaviour-data", True),
        ("churn table", "churn_tables", True),
        ("user event data", "user event log data", True),
        ("用户行为数据", "用户行为日志数据", True),
        ("用户数据", "订单数据", False),
        ("code review", "security code review", False),
        ("topic 1", "topic 12", False),
        ("python 3.1", "python 31", False),
        ("c++", "c#", False),
        ("user references", "user preferences", False),
    ],
)
def test_near_terms(one, other, near):
    assert bool(list(near_pairs([one, other], at_the_ends=False))) == near


def test_generic_terms():
    assert all(map(is_generic, ["data", "Reports", "analysis results", "报告", "分析报告", "自动化", "report.md"]))
    assert not any(map(is_generic, ["sales data", "竞品分析", "用户行为数据", "k8s"]))


def test_dead_links(library, skills):
    body = (
        "[ok](references/a%20b.md#top) [web](https://x.example/a.md) [blank]({name}.md) `[[code]]` [[a b]]\n"
        "[gone](references/gone.md)\n```\n[[fenced]]\n```\n[[other/SKILL|other]] [[../other/wiki]]\n[[nobody]]\n"
    )
    folder = make_skill(skills, "a", body=body, wiki="- Seen in [[a/raw/2026-01-01/summary]].\n- See [[lost]].\n")
    write(folder / "references" / "a b.md", "")
    write(folder / "meta.md", "topics: [x]\n\n## Links\n- [[Other]]\n- [[gone/SKILL]]\n- [[other/missing]]\n")
    make_skill(skills, "group/other")
    expected = [("SKILL.md", 7), ("SKILL.md", 12), ("meta.md", 5), ("meta.md", 6), ("wiki.md", 2)]
    assert [entry[1:] for entry in found(library, "dead-link")] == expected


def test_descriptions_that_collide(library, skills):
    english = "Writes the {} product report from the week's competitor, revenue and support findings, on one page."
    chinese = "把我们的产品与竞品的功能、定价和留存放在一起比较，给出{}的建议。"
    texts = [english.format("Monday"), english.format("Friday"), chinese.format("具体"), chinese.format("可行")]
    for number, text in enumerate([*texts, "Writes the release notes from the week's changes."]):
        make_skill(skills, f"s{number}", text)
    make_skill(skills, "typed", texts[0], header="disable-model-invocation: true\n")
    assert found(library, "similar-description") == [(f"s{number}", "SKILL.md", 3) for number in range(4)]


@pytest.mark.parametrize(
    ("one", "other", "collide"),
    [
        ("Generate weekly sales report from CSV data", "Generate weekly sales summary from CSV data", True),
        ("生成每周工作周报，汇总本周进展", "生成每周的工作周报，汇总本周的进展", True),
        ("Use when the user asks for a report", "Use when the user wants to tune a guitar", False),
    ],
)
def test_descriptions_collide_in_a_library_of_two(library, skills, one, other, collide):
    make_skill(skills, "a", one)
    make_skill(skills, "b", other)
    assert len(found(library, "similar-description")) == 2 * collide


def test_the_listing_budget(library, skills, monkeypatch):
    for number in range(12):
        make_skill(skills, f"s{number}", chr(0x4E00 + number) * 1000)
    (finding,) = library.lint(rules=["listing-budget"]).findings
    assert "1 skill by name only" in finding.message
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "40000")
    write(skills.parent / "settings.json", "{not JSON")
    assert not found(library, "listing-budget")


def test_pending_runs_and_stale_lessons(library, skills):
    folder = make_skill(skills, "a")
    learn(library, "a", "Old and forgotten.", "Old but confirmed.", date=date.today() - timedelta(days=200))
    learn(library, "a", "Old but confirmed.")
    assert not found(library, "pending-runs")
    library.archive("a", "Later", "- More.")
    assert found(library, "pending-runs") == [("a", "raw", 0)]
    ((_, _, line),) = found(library, "stale-lesson")
    assert "forgotten" in read(folder / "wiki.md").split("\n")[line - 1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "| File | Is |\n|---|---|\n| [[a/gone\\|gone]] | x |\n| [[a/kept]] | y |\n\nEnd",
            "| File | Is |\n|---|---|\n| [[a/kept]] | y |\n| [[a/scripts/run.py\\|scripts/run.py]] |  |\n\nEnd",
        ),
        ("- [[kept]]: y\r\n- [[a/gone]]", "- [[kept]]: y\r\n- [[a/scripts/run.py|scripts/run.py]]\r\n"),
        ("- [[kept]]\n- [[a/wiki]]\n- `scripts/` code\n", "- [[kept]]\n- [[a/wiki]]\n- `scripts/` code\n"),
    ],
)
def test_the_file_list_is_refreshed(library, skills, before, after):
    folder = make_skill(skills, "a", body=f"## 目录文件说明\n{before}")
    for name in ("kept.md", "scripts/run.py", "scripts/__pycache__/run.pyc", ".env", "evals/evals.json"):
        write(folder / name, "")
    report = library.lint(fix=True, ignore=["no-meta"])
    assert (len(report.fixed), report.findings) == (2 * (before != after), [])
    assert read(folder / "SKILL.md").endswith(f"## 目录文件说明\n{after}")


def test_an_entry_that_may_mean_something_else_is_kept(library, skills):
    make_skill(skills, "group/other")
    folder = make_skill(skills, "a/a", body="## Files\n- [[a/a/kept]]\n- [[other]]\n- [[unknown]]\n", topics=[])
    write(folder / "kept.md", "")
    report = library.lint("a", fix=True)
    assert not report.fixed and [(one.rule, one.line) for one in report.findings] == [("dead-link", 9)]


def test_fix_changes_nothing_that_wb_reads(library, skills):
    shutil.copytree(DATA / "skill-cases", skills, dirs_exist_ok=True)
    (make_skill(skills, "small") / "SKILL.md").rename(skills / "small" / "skill.md")

    def readings():
        return {entry.id: library.skill(entry.id)[:12] for entry in library.list()}

    before, files = readings(), snapshot(skills)
    fixable = [one for one in library.lint().findings if one.fixable]
    report = library.lint(fix=True)
    assert report.fixed == fixable and readings() == before
    changed = {path.split("/")[0] for path, data in snapshot(skills).items() if files.get(path) != data}
    assert changed == {one.skill for one in fixable}
    assert changed >= {"bom", "colon-in-description", "hash-in-description", "name-missing", "small", "sections-zh"}
    assert not library.lint(fix=True).fixed


def test_a_read_only_file_is_not_fixed(library, skills):
    path = write(skills / "a" / "SKILL.md", "---\ndescription: Does it.\n---\n")
    path.chmod(0o444)
    report = library.lint(fix=True, rules=["name"])
    assert not report.fixed and [one.fixable for one in report.findings] == [False]


def test_a_folder_outside_the_library(wb, home):
    folder = make_skill(home / "drafts", "a", body="[x](gone.md)", topics=[])
    assert [one["rule"] for one in wb.json("lint", folder)["findings"]] == ["dead-link"]


def test_every_rule_is_in_the_manual():
    assert dict(re.findall(r"(?m)^\| `([\w-]+)` \| (\w+) \|", read(ROOT / "docs" / "lint.md"))) == RULES
