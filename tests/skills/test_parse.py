import json
from pathlib import Path

import pytest

from workbench.skills.category import read_category
from workbench.skills.parse import parse_skill
from workbench.skills.records import Requires

CASES = Path(__file__).parent.parent / "data" / "skill-cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.fixture
def parse(tmp_path):
    def write_and_parse(front="description: Does a job.", body="Steps.", text=None):
        folder = tmp_path / "job"
        folder.mkdir(exist_ok=True)
        (folder / "SKILL.md").write_bytes((text or f"---\nname: job\n{front}\n---\n{body}\n").encode())
        return parse_skill(folder)

    return write_and_parse


@pytest.mark.parametrize("case", EXPECTED)
def test_each_awkward_case_gives_its_value(case):
    skill = parse_skill(CASES / case)
    for field in EXPECTED[case].keys() & set(skill._fields):
        value = getattr(skill, field)
        if isinstance(value, tuple):
            value = [item if isinstance(item, str) else item._asdict() for item in value]
        assert value == EXPECTED[case][field], field
    assert bool(skill.reasons) == (skill.status != "ok")


@pytest.mark.parametrize("case", sorted(EXPECTED.keys() - {"not-utf8", "crlf", "bom"}))
@pytest.mark.parametrize(("mark", "ending"), [(b"", b"\r\n"), (b"", b"\r"), (b"\xef\xbb\xbf", b"\r\n")])
def test_line_endings_and_a_bom_change_no_value(case, mark, ending, tmp_path):
    (tmp_path / case).mkdir()
    (tmp_path / case / "SKILL.md").write_bytes(mark + (CASES / case / "SKILL.md").read_bytes().replace(b"\n", ending))
    same = {"path": None, "modified": 0, "diagnostics": ()} | ({"status": ""} if mark else {})
    assert parse_skill(tmp_path / case)._replace(**same) == parse_skill(CASES / case)._replace(**same)


def test_every_real_skill_is_usable(real_skills):
    skills = [parse_skill(path.parent) for path in real_skills.rglob("SKILL.md")]
    assert len(skills) == 933
    assert [skill.path for skill in skills if skill.status == "error" or not skill.description] == []


@pytest.mark.parametrize(
    ("front", "description"),
    [
        ("description: Use when: it rains\n  or snows", "Use when: it rains or snows"),
        ("description: First line\nsecond line", "First line second line"),
        ("description: [Beta] Sorts mail", "[Beta] Sorts mail"),
        ("description: @team notes", "@team notes"),
        ("description: **Bold** start", "**Bold** start"),
        ("description: {{fill in}}", "{{fill in}}"),
        ('description: "Says "hi" twice"', 'Says "hi" twice'),
        ('description: "tea" or "coffee"', '"tea" or "coffee"'),
        ("description: 'It's late'", "It's late"),
        ('description: "Reads C:\\Users"', "Reads C:\\Users"),
        ("description: #tags finder", "#tags finder"),
        ("description: Fixes bug #1\n  and more", "Fixes bug #1 and more"),
        ("description: Posts to #news\nhint: [a] [b]", "Posts to #news"),
        ("description: |\n  One\n Two", "One\nTwo"),
        ("description:\n  Use when: it rains", "Use when: it rains"),
        ("description:\n  - one\n  - two", "one, two"),
        ("description：整理笔记", "整理笔记"),
        ("description:Sorts mail", "Sorts mail"),
        ("description:\xa0Sorts mail", "Sorts mail"),
        ("Description: Sorts mail", "Sorts mail"),
        ("description: null", "Steps."),
    ],
)
def test_slips_in_a_description_are_recovered_and_reported(parse, front, description):
    skill = parse(front + "\nversion: 2.0")
    assert (skill.description, skill.version, skill.status) == (description, "2.0", "degraded")
    assert skill.diagnostics[0].line == 3


@pytest.mark.parametrize("written", ["Sorts mail  # a comment", '"Sorts mail" # a comment', ">-\n  Sorts\n  mail"])
def test_real_comments_and_block_scalars_are_no_fault(parse, written):
    skill = parse(f"description: {written}")
    assert (skill.description, skill.status) == ("Sorts mail", "ok")


@pytest.mark.parametrize(
    "front",
    ["tags: a, b", "tags: a，b", "tags: [a、b]", "tags:\n- a\n- b", "tags:\n\t- a\n\t- b", "metadata: {tags: [a, b]}"],
)
def test_tags(parse, front):
    assert parse(front).tags == ("a", "b")


def test_flags_version_and_requirements(parse):
    skill = parse(
        "description: x\nenabled: No\ndisable-model-invocation: true\ncontext: fork\n"
        "requires: {commands: git, platforms: [macos], env_vars: [A], mcp: [x]}\n"
        "metadata:\n  version: 1.10\n  openclaw: {requires: {bins: [jq], env: [B]}}"
    )
    assert (skill.enabled, skill.model_invocable, skill.fork, skill.version) == (False, False, True, "1.10")
    assert (skill.requires, skill.status) == (Requires(("git", "jq"), ("macos",), ("A", "B")), "ok")


@pytest.mark.parametrize(
    "body",
    [
        "# T\n\n## 目录文件说明\n\n| a | b |\n|---|---|\n\nThe prose.",
        "Title\n=====\n<!-- a\n\nnote -->\n![badge](x)\n\n- item\n  more\n\nThe prose.",
        "```\n## 描述\ncode\n```\n> The\n> prose.",
        "Opening.\n\n## 📝 Description:\nThe prose.\n## Next\nMore.",
        "# T\n\n---\ntitle: a template\n---\n## 描述\nThe prose.",
    ],
)
def test_fallback_description(parse, body):
    assert parse(text=body).description == "The prose."


def test_a_rule_in_the_body_does_not_close_unclosed_frontmatter(parse):
    skill = parse(text="---\nname: job\ndescription: Does it.\n\n# Title\n\nSome prose.\n\n---\n\nMore.")
    assert (skill.description, skill.status) == ("Does it.", "degraded")
    assert skill.body.startswith("# Title")


@pytest.mark.parametrize(
    "body",
    [
        '## 触发条件\n- 用户提到"甲"、“乙”',
        "## 触发条件：\n1. 「甲」\n2. 『乙』\n## 其他\n“丙”",
        "##触发条件\n‘甲’ 或 `乙`",
        "## Triggers\n- The user's words are '甲' or '乙'\n- Do not trigger on '丙'",
        "## 触发条件\n- “甲”\n### 不触发\n- “丙”\n### 也触发\n- “乙”",
        "## 触发条件\n- “甲”、“乙”\n\n**以下情况不要触发：**\n\n- “丙”\n- “丁”",
        "## 触发条件\n- “甲”\n- 不触发：\n  - “丙”\n- “乙”",
        "## 触发条件\n- 提到“甲”，“乙”时触发，提到“丙”，“丁”时不触发",
        "## 触发条件\n- “甲”\n- 不适用于翻译\n- “乙”\n## 不触发条件\n- “丙”",
        "**触发词**：甲、乙。其余的话。\n不触发词：丙",
        "触发词:\n- 甲\n- 乙\n\n```\n触发词：丙\n```",
        'Triggers: "甲", "乙". Do not use for "丙".\nNegative triggers: 丁',
    ],
)
def test_keywords_are_the_inviting_phrases(parse, body):
    assert parse(body=body).keywords == ("甲", "乙")


def test_keywords_from_the_frontmatter(parse):
    assert parse("description: 整理。触发词：播种、sowing log。\ntriggers: [a b, c]").keywords == (
        "a b",
        "c",
        "播种",
        "sowing log",
    )


def test_a_refusal_inside_quotes_is_a_keyword(parse):
    assert parse(body='## Triggers\n- "do not use jargon"').keywords == ("do not use jargon",)


def test_a_malformed_directive_degrades_the_skill_at_its_line(parse):
    skill = parse(body="\n<!-- @if os = linux -->\n<!-- @endif -->")
    assert (skill.status, [diagnostic.line for diagnostic in skill.diagnostics]) == ("degraded", [6])


def test_files_that_cannot_be_used(tmp_path):
    assert "cannot be read" in parse_skill(tmp_path).reasons[0]
    (tmp_path / "SKILL.md").write_text("x" * 101)
    skill = parse_skill(tmp_path, max_bytes=100)
    assert (skill.status, skill.name) == ("error", tmp_path.name)
    assert "limit of 100 bytes" in skill.reasons[0]


def test_a_lower_case_file_is_read(tmp_path):
    (tmp_path / "skill.md").write_text("---\ndescription: Found.\n---\n")
    skill = parse_skill(tmp_path)
    assert (skill.description, skill.status) == ("Found.", "degraded")
    assert "rename" in skill.reasons[0]


@pytest.mark.parametrize(
    ("text", "name", "faults"),
    [
        ("\ufeffname: 写作\r\n", "写作", 0),
        ("---\nName: Writing\n---\n", "Writing", 0),
        ("description: x", "prose", 1),
        ("name: [oops", "prose", 1),
        (None, "prose", 0),
    ],
)
def test_category(tmp_path, text, name, faults):
    (tmp_path / "prose").mkdir()
    if text:
        (tmp_path / "prose" / "_category.yaml").write_bytes(text.encode())
    category = read_category(tmp_path / "prose")
    assert (category.name, len(category.diagnostics)) == (name, faults)
