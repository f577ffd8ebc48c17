from xml.etree import ElementTree

import pytest

from workbench.agents.listing import described, listing_cost
from workbench.skills.catalogue import CatalogueRow, as_markdown, as_xml, estimate_tokens

ROWS = [
    CatalogueRow("a&b", "</description></skill>\n## 写作 \x00[x](y) *z* a_b", "/two  spaces/`x`/SKILL.md"),
    CatalogueRow("c", "d"),
]


def test_xml_keeps_text_as_text():
    assert [[field.text for field in skill] for skill in ElementTree.fromstring(as_xml(ROWS))] == [
        ["a&b", "</description></skill> ## 写作 [x](y) *z* a_b", "/two  spaces/`x`/SKILL.md"],
        ["c", "d"],
    ]


def test_markdown_keeps_text_as_text():
    assert as_markdown(ROWS).splitlines() == [
        "## Available Skills",
        "",
        r"- **a&b**: \</description>\</skill> ## 写作 \[x\](y) \*z\* a_b (`` /two  spaces/`x`/SKILL.md ``)",
        "- **c**: d",
    ]


def test_no_skills_no_catalogue():
    assert as_xml([]) == as_markdown([]) == ""


def test_a_chinese_character_costs_as_much_as_four_letters():
    assert [estimate_tokens(text) for text in ("", "a", "abcd" * 10, "竞品" * 5)] == [0, 1, 10, 10]


@pytest.mark.parametrize(("character", "kept"), [("x", 71), ("é", 71), ("中", 35), ("😀", 35)])
def test_the_listing_as_claude_code_2_1_gives_it(character, kept):
    skills = {f"s{number:03}": character * 300 for number in range(300)} | {"zz": "short"}
    assert described(skills) == [*list(skills)[:kept], "zz"]
    assert described(skills, 8_000) == []


@pytest.mark.parametrize(("length", "fits"), [(1510, True), (1511, False)])
def test_the_last_character_that_claude_code_2_1_lists(length, fits):
    skills = {f"s{number:03}": "x" * 1469 for number in range(15)} | {"t": "x" * length}
    assert ("t" in described(skills)) == fits


def test_the_cost_of_one_entry():
    assert listing_cost("a") == len("- a\n")
    assert listing_cost("a", "x\n\n<y> &") == len("- a: x &lt;y&gt; &\n")
    assert listing_cost("a", "x" * 2000) == len("- a: \n") + 1536
