import random

import pytest

from workbench.base.errors import WorkbenchError
from workbench.skills.views import View, add_view, move_skills, read_views

FILE = """\
# Our views
[[view]]
name = "major"  # daily
default = true
skills = [
  "b",  # the best
  # seasonal
  "gone",
  "a",
]

# Seldom used
[[view]]
name = "其他"
skills = ["c", "d"]
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "skillfs-views.toml"
    path.write_bytes(FILE.encode())
    return path


def test_membership(file):
    views = read_views(file.parent)
    assert (views.visible("abcde"), views.hidden("abcde")) == (["b", "a", "e"], ["c", "d"])
    assert (views.unassigned("abcde"), views.missing("abcde")) == (["e"], ["gone"])


def test_without_a_file_all_are_visible(tmp_path):
    assert read_views(tmp_path).visible("ba") == ["a", "b"]
    assert list(tmp_path.iterdir()) == []


def test_a_second_default_view_is_an_ordinary_one(file):
    file.write_bytes(f"{FILE}default = true\n".encode())
    views = read_views(file.parent)
    assert views.members(views.named("其他"), "abcde") == views.hidden("abcde") == ["c", "d"]
    assert "second default" in views.diagnostics[0].message


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_move_takes_its_comment_along_and_keeps_the_rest(file, mark, ending):
    file.write_bytes((mark + FILE.replace("\n", ending)).encode())
    move_skills(file.parent, ["b"], "其他")
    expected = FILE.replace('  "b",  # the best\n', "").replace('"d"]', '"d",\n    "b",  # the best\n]')
    assert file.read_bytes().decode() == mark + expected.replace("\n", ending)


def test_a_new_default_takes_over(file):
    views = add_view(file.parent, 'it\'s "new"', default=True, description="a\nb", skills=["a", "c"])
    assert views.views == (
        View("major", False, "", ("b", "gone")),
        View("其他", False, "", ("d",)),
        View('it\'s "new"', True, "a\nb", ("a", "c")),
    )


@pytest.mark.parametrize("text", ["", "# only a comment", '[[view]]\nname = "a"', 'view = [{name = "a"}]'])
def test_adding_to_any_file(file, text):
    file.write_text(text)
    assert add_view(file.parent, "b", skills=["x", "y"]).views[-1] == View("b", skills=("x", "y"))


def test_wrong_names(file):
    with pytest.raises(WorkbenchError, match="Did you mean major"):
        move_skills(file.parent, ["a"], "majr")
    with pytest.raises(WorkbenchError, match="already"):
        add_view(file.parent, "Major")
    assert file.read_bytes().decode() == FILE


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"c", "d"', '"c"，"d"', "line 15"),
        ("true", '"true"', "true or false"),
        ('["c", "d"]', '"c"', "list of names"),
        ("[[view]]", "[[views]]", r"\[\[view\]\]"),
        ("default", "Default", "write it as `default`"),
        ('name = "其他"', "", "no `name`"),
        ("其他", "major", "two views"),
    ],
)
def test_a_broken_file_is_reported_and_never_overwritten(file, old, new, cause):
    file.write_bytes(broken := FILE.replace(old, new).encode())
    with pytest.raises(WorkbenchError, match=cause):
        add_view(file.parent, "new")
    assert file.read_bytes() == broken


@pytest.mark.parametrize("seed", range(25))
def test_any_moves_keep_every_comment_and_every_skill(file, seed):
    rng = random.Random(seed)
    names = ["a", "b#1", "写作", "it's", "x, y", "]", "g", "h"]
    model = {"one": names[:4], "two": names[4:]}
    comments = iter(range(100))

    def gap(comma=","):
        note = f"# 'note' \"{next(comments)}\";\n"
        return rng.choice(
            [comma, f"{comma} ", f"{comma}\n  ", f"{comma} {note}", f" {note}{comma}", f"\n{note}{comma}"]
        )

    text = ""
    for view, skills in model.items():
        items = "".join(f'"{skill}"{gap("," if skill != skills[-1] else "")}' for skill in skills)
        text += f'[[view]]\nname = "{view}"\nskills = [{gap("")}{items}]\n'
    file.write_bytes(text.encode())
    for _ in range(5):
        moving, target = rng.sample(names, rng.randint(1, 3)), rng.choice(list(model))
        model = {view: [s for s in skills if view == target or s not in moving] for view, skills in model.items()}
        model[target] += [skill for skill in moving if skill not in model[target]]
        assert {view.name: list(view.skills) for view in move_skills(file.parent, moving, target).views} == model
        assert file.read_bytes().count(b"# 'note'") == text.count("# 'note'")
