import pytest

from workbench.base.errors import WorkbenchError
from workbench.skills.header import load_mapping, read_header, replace_value
from workbench.skills.markdown import lines_with_fences, wikilinks, without_code

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99))


def test_lines_and_body():
    header = read_header("---\n# note\na: 010\nb:\n  - no\n---\nBody\n")
    assert header == ({"a": "010", "b": ["no"]}, "Body\n", 7, {"a": 3, "b": 4}, [], True)


@pytest.mark.parametrize(
    ("block", "limit"),
    [
        (BOMB, "100,000 characters"),
        ("a: &a [*a]", "100,000 characters"),
        ("a: " + "[" * 500_000, "32 levels"),
        ("a:\n" + "- " * 200_000, "32 levels"),
        ("x: a: b\ny: " + "{a: " * 100_000, "32 levels"),
        (CHAIN, "32 levels"),
    ],
    ids=["bomb", "cycle", "flow", "block", "after-a-slip", "aliases"],
)
def test_endless_yaml_is_refused_by_name(block, limit):
    header = load_mapping(block)
    assert header.data == {}
    assert header.problems[0].severity == "error"
    assert limit in header.problems[0].message


def test_modest_aliases_work():
    assert load_mapping("a: &x [p]\nb: *x").data == {"a": ["p"], "b": ["p"]}


def test_one_broken_key_costs_only_itself():
    header = load_mapping("a: [x\nb: [y]\nc:\n  d: e: f\ng: 'open")
    assert header.data == {"b": ["y"], "c": {"d": "e: f"}}
    assert [problem[:2] for problem in header.problems] == [(1, "error"), (3, "warning"), (5, "warning")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("d: old  # why\nz: 1", "d: new  # why\nz: 1"),
        ("d:   'old'\nz: 1", "d:   new\nz: 1"),
        ("é: 😀\nd: |\n  a\n\n  b\n\n# why\nz: 1", "é: 😀\nd: new\n\n# why\nz: 1"),
        ("d:\n- a\n- b\n# why\nz: 1", "d: new\n# why\nz: 1"),
        ("d: # why\n- a\nz: 1", "d: # why\n new\nz: 1"),
        ("d:\nz: 1", "d: new\nz: 1"),
        ("d: a: b\n  c\n\nz: 1", "d: new\n\nz: 1"),
        ("d: 1\nd: 2", "d: 1\nd: new"),
        ("{d: old, z: 1}", "{d: new, z: 1}"),
        ("{z: 1}", '{"d": new, z: 1}'),
        ("z:\n  d: 1", "z:\n  d: 1\nd: new"),
    ],
)
@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_replace_value_changes_nothing_else(before, after, mark, ending):
    def file(block):
        return mark + f"---\n{block}\n---\nd: body\n".replace("\n", ending)

    assert replace_value(file(before), "d", "new") == file(after)


def test_replace_value_adds_a_block():
    assert replace_value("\ufeff# T\r\n", "d", ["a", "no"]) == '\ufeff---\r\nd: [a, "no"]\r\n---\r\n# T\r\n'


def test_replace_value_refuses_to_break_an_alias():
    with pytest.raises(WorkbenchError, match="by hand"):
        replace_value("---\nd: &x [old]\nz: *x\n---\n", "d", "new")


def test_fences():
    text = "a\n  ````md\r\n```\nb\n  ````\r\n```not` a fence\n- ~~~\n  c\n  ~~~\nd"
    assert [line for line, fenced in lines_with_fences(text) if not fenced] == ["a", "```not` a fence", "d"]


def test_links_outside_code():
    text = "[[a/SKILL|a]] `[[b]]` ``x ` [[c]]``\n```\n[[d]]\n```\n| [[e\\|x]] | ![[f#h]] [[#own]] ` |"
    assert wikilinks(text) == [(1, "a/SKILL"), (5, "e"), (5, "f")]
    assert without_code(text).count("\n") == 4
