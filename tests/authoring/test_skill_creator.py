"""The skill-creator skill, and the manual's pages on authoring: they are valid, and their commands exist."""

import json
import re
import shlex
import shutil

import pytest
from skills_ref import validate

from tests.support import ROOT, make_skill, read, served
from workbench.authoring.steps import CLOSING_MARK, OPENING_MARK, with_steps
from workbench.cli import quick, spec
from workbench.evals.tasks.eval_set import read_eval_set

CREATOR = ROOT / "skill-creator"


@pytest.fixture
def installed(skills):
    shutil.copytree(ROOT / "examples", skills, dirs_exist_ok=True)
    return shutil.copytree(CREATOR, skills / "skill-creator")


def test_it_is_valid_and_clean(library, installed):
    assert validate(installed) == []
    assert library.lint("skill-creator", ignore=["orphan"]).findings == []
    assert served(library, "skill-creator") == []


@pytest.mark.parametrize("asked", ["create a new skill", "创建一个新 skill", "帮我创建一个新skill，用来写周报"])
def test_it_is_matched_in_both_languages(library, installed, asked):
    assert library.match(asked)[0].skill == "skill-creator"


def test_its_steps_are_those_of_every_skill():
    text = read(CREATOR / "SKILL.md")
    bare = re.sub(rf"(?s){OPENING_MARK}.*?\n```\n\n|\n{CLOSING_MARK}.*", "", text)
    assert with_steps(bare, "skill-creator", chinese=False) == text != bare


def test_the_files_that_it_names_exist_and_can_be_read():
    named = re.findall(r"`((?:agents|assets|references)/[\w.]+)`", read(CREATOR / "SKILL.md"))
    assert len(named) == 7 and all((CREATOR / name).is_file() for name in named)
    assert {bool(task.expectations) for task in read_eval_set(CREATOR / "assets" / "evals.json", CREATOR)} == {True}
    assert {case["should_trigger"] for case in json.loads(read(CREATOR / "assets" / "triggers.json"))} == {True, False}


@pytest.mark.parametrize("page", ["skill-creator/SKILL.md", "docs/authoring.md", "docs/lint.md"])
def test_every_command_line_parses(page):
    lines = ["".join(groups) for groups in re.findall(r"(?m)`wb ([^`\n]+)`|^wb ([^<\n]+)", read(ROOT / page))]
    assert len(lines) > 4
    for words in (shlex.split(line, comments=True) for line in lines):
        length = 2 if words[0] in spec.GROUPS and words[1:] else 1
        name = " ".join(words[:length])
        assert name in spec.COMMANDS or name in spec.GROUPS, words
        if words[length:]:
            assert quick.parse(spec.parameters(spec.load(name)), words[length:]) is not None, words


def test_installing_it_beside_plain_skills_gives_lint_nothing_to_say(wb, skills):
    make_skill(skills, "report", "Writes the weekly sales report. Use when the user asks for it.")
    wb("connect", "--yes")
    assert wb.json("lint", "--rule", "orphan")["findings"] == []
