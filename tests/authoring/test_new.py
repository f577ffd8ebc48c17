"""`wb new`, and the steps that it shares with `wb init`."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from skills_ref import read_properties, validate

from tests.support import learn, make_skill, read, served, snapshot, write
from workbench.authoring.steps import CLOSING_MARK, OPENING_MARK, with_steps
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import plain
from workbench.skills.header import read_header
from workbench.skills.markdown import lines_with_fences

DESCRIPTIONS = [
    "Explains last month's churn by plan.",
    "按套餐分析上月的流失：哪些、为什么。",
    'Use when: "x" --- or # not, [a] {b} <c> \\ | > 😀',
    "no",
    "- [[dead]] !`ls` @~/.ssh/key ```",
]


@pytest.mark.parametrize(
    ("name", "description"), list(zip(["churn-report", "流失分析", "2048", "off", "a"], DESCRIPTIONS, strict=True))
)
def test_a_new_skill_is_valid_and_clean(library, skills, name, description):
    make_skill(skills, "neighbour", topics=[])
    folder = library.new(name, description).path
    assert validate(folder) == []
    assert read_properties(folder).description == library.skill(name).description == description
    assert library.lint().findings == []
    assert served(library, name) == []
    assert len(library.task_evals(name)) == 1


def test_it_has_every_part(wb, home):
    args = ("--description", "Explains churn.", "--trigger", "who cancelled", "--trigger", "流失分析")
    folder = home / ".claude" / "skills" / "churn"
    assert wb.json("new", "churn", *args)["path"] == str(folder)
    pages = ["SKILL.md", "evals/evals.json", "evals/triggers.json", "meta.md", "wiki.md"]
    assert sorted(snapshot(folder)) == [".gitattributes", *pages]
    assert [path.name for path in folder.parent.iterdir()] == ["churn"]
    assert wb.json("show", "churn")["description"] == 'Explains churn. Triggers: "who cancelled", "流失分析"'
    assert wb.json("match", "帮我做个流失分析")[0]["skill"] == "churn"
    cases = {case["query"]: case["should_trigger"] for case in json.loads(read(folder / "evals" / "triggers.json"))}
    assert cases["who cancelled"] and cases["流失分析"] and not all(cases.values())
    text = read(folder / "SKILL.md")
    assert text.index("wb context churn") < text.index("[[churn/wiki") < text.index("wb archive churn --compile")


@pytest.mark.parametrize(("language", "heading"), [((), "## 跨次积累"), (("--language", "en"), "## Lessons")])
def test_it_speaks_the_descriptions_language(wb, skills, language, heading):
    wb("new", "churn", "--description", "分析流失。", *language)
    assert heading in read(skills / "churn" / "wiki.md")
    assert ("开始之前" in read(skills / "churn" / "SKILL.md")) == (not language)


def test_an_english_skill_has_chinese_only_in_a_bilingual_library(wb, skills):
    def has_chinese(name, *options):
        wb("new", name, "--description", "Explains churn.", *options)
        return [not read(skills / name / file).isascii() for file in ("SKILL.md", "evals/triggers.json")]

    assert has_chinese("first") == [False, False]
    assert has_chinese("asked", "--trigger", "流失") == [True, True]
    assert has_chinese("second") == [False, False]
    make_skill(skills, "weekly", "每周生成销售周报。", body="先取数，再写结论。\n")
    assert has_chinese("third") == [True, True]


def test_it_has_no_manual_steps_where_hooks_do_them(wb, home):
    def has_steps(name, *options):
        text = read(Path(wb.json("new", name, "--description", "Explains churn.", *options)["path"], "SKILL.md"))
        return ["wb context" in text, "wb archive" in text]

    wb("connect", "--backend", "offline")
    assert has_steps("hooked") == [False, False]
    assert wb.json("lint", "hooked")["findings"] == []
    (home / "elsewhere").mkdir()
    assert has_steps("unseen", "--library", home / "elsewhere") == [True, True]
    wb("connect", "--backend", "offline", "--library", home / "elsewhere")
    assert has_steps("seen", "--library", home / "elsewhere") == [False, False]
    wb("connect", "--remove")
    assert has_steps("bare") == [True, True]


@pytest.mark.parametrize("name", ["", "My Skill", "../up", "a--b", "-a", "raw", "x" * 65])
def test_a_bad_name_makes_nothing(library, skills, name):
    with pytest.raises(UsageError):
        library.new(name, "Does it.")
    assert not list(skills.iterdir())


@pytest.mark.parametrize("description", [" \n", "x" * 1025])
def test_a_bad_description_makes_nothing(library, skills, description):
    with pytest.raises(UsageError, match="description"):
        library.new("churn", description)
    assert not list(skills.iterdir())


def test_nothing_is_replaced(library, skills):
    make_skill(skills, "sales/churn")
    write(skills / "notes" / "keep.txt", "mine")
    before = snapshot(skills)
    for name in ("churn", "notes"):
        with pytest.raises(WorkbenchError, match="exists already"):
            library.new(name, "Does it.")
    assert snapshot(skills) == before


def test_steps_only_add_lines_and_only_once():
    chance = random.Random(6)
    pieces = [
        "# Title",
        "Title\n===",
        "",
        "Text.",
        "## Part",
        "```\n# code\n```",
        "- item",
        "中文。",
        "---",
        "  ",
        "~~~~",
    ]
    for _ in range(300):
        body = "\n".join(chance.choices(pieces, k=chance.randrange(6))) + chance.choice(["", "\n"])
        text = ("---\nname: a\ndescription: b\n---" + chance.choice(["\n"] if body else ["", "\n"]) + body).replace(
            "\n", chance.choice(["\n", "\r\n"])
        )
        text = chance.choice(["", "\ufeff"]) + text
        result = with_steps(text, "a", chance.random() < 0.5)
        rest = iter(result.splitlines(keepends=True))
        assert all(any(new.startswith(old) for new in rest) for old in text.splitlines(keepends=True))
        assert (CLOSING_MARK, None) in lines_with_fences(plain(result))
        assert result.index(OPENING_MARK) < result.index(CLOSING_MARK)
        assert read_header(plain(result)).data == {"name": "a", "description": "b"}
        assert "\r" not in text or not re.search("(?<!\r)\n", result)
        assert with_steps(result, "a", False) == result


def test_a_step_written_by_hand_counts():
    result = with_steps("Run `wb context a` first, and `wb archive another` last.\n", "a", False)
    assert OPENING_MARK not in result and CLOSING_MARK in result


@pytest.mark.parametrize("description", DESCRIPTIONS[:2])
def test_the_real_client_runs_both_steps_under_one_rule(library, skills, api, claude, description, home):
    text = read(library.new("churn", description).path / "SKILL.md")
    learn(library, "churn", "Trials are not subscribers.")
    write(home / ".skill-workbench" / "config.toml", 'backend = "offline"\n')
    opening, closing = re.findall(r"```bash\n(.*?)\n```", text, re.DOTALL)
    turns = [
        {"tool": "Skill", "input": {"skill": "churn"}},
        {"tool": "Bash", "input": {"command": opening}},
        {"tool": "Bash", "input": {"command": re.sub(r"(?m)^- .*", "- Use the `net` column, it's in $.", closing)}},
        {},
    ]
    api.rules = lambda body: turns[sum(message["role"] == "assistant" for message in body["messages"])]
    command = [claude, "-p", "--output-format", "json", "--allowedTools", "Bash(wb *)"]
    done = subprocess.run(command, input="Churn for May", capture_output=True, encoding="utf-8", timeout=200)
    assert json.loads(done.stdout)["permission_denials"] == []
    assert "Trials are not subscribers." in api.sent()
    assert "Use the `net` column, it's in $." in served(library, "churn")


def test_the_real_client_loads_users_text_as_text(library, home, api, claude):
    note = write(home / "note.txt", "attached-by-mistake")
    library.new("churn", f"Charge $0 or $ARGUMENTS !`echo ran-$((1+1))` see @{note} and @~/note.txt")
    subprocess.run([claude, "-p"], input="/churn argument", capture_output=True, encoding="utf-8", timeout=200)
    loaded = api.sent().partition("Base directory for this skill")[2]
    assert re.search(r"1\. Charge \\?\$0 or \\?\$ARGUMENTS ! `echo", loaded)
    assert "attached-by-mistake" not in api.sent()


def test_the_scaffold_does_not_make_skills_alike(library, skills):
    described = {"bread": "Bakes sourdough.", "guitar": "Tunes strings.", "caipu": "推荐菜谱", "zhoubao": "撰写周报"}
    for name, description in (described | {"rye": "Bakes rye sourdough."}).items():
        library.new(name, description)
    near = {name: [other.skill for other in library.discover(name)] for name in described}
    assert near == {"bread": ["rye"], "guitar": [], "caipu": [], "zhoubao": []}
