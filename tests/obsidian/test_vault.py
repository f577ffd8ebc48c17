"""`wb graph --obsidian`: links that resolve, notes that keep fresh, and files that stay the user's."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import frontmatter
import pytest
import yaml
from obsidiantools.api import Vault

from tests.support import git, make_skill, read, snapshot, write
from workbench import Library

HOSTILE = '[[nowhere]] ![[x]] [a](b.md) #tag <img src=x> %% $x$ "q": \\'


def teach(library, skill, lesson, **more):
    run = library.archive(skill, "PRIVATE-REQUEST", f"PRIVATE-ANSWER\n\n- {lesson}", **more)
    edit = {"op": "add", "text": lesson, "run": run.id, "quote": lesson} | ({"scope": "project"} if more else {})
    library.apply(skill, {"runs": [{"run": run.id, "topic": "t", "conclusion": "c"}], "edits": [edit]})
    return run


@pytest.fixture
def awkward(skills, library):
    make_skill(skills, "数据/用户行为", "分析用户的留存和漏斗", "先看数据。", data_produces=["行为数据", HOSTILE])
    make_skill(skills, "web/review", HOSTILE, data_consumes=["行为数据", HOSTILE], topics=["no", "1.10"])
    for name in (
        "data/review",
        "other/Review",
        "Home",
        "wiki",
        "node.js",
        "notes.md",
        "c# [beta]",
        ".github/skills/ci",
    ):
        make_skill(skills, name, name, "", topics=["no"], wiki=f"- A note kept by hand in {name}.\n")
    (skills / "wiki" / "SKILL.md").rename(skills / "wiki" / "skill.md")
    write(skills / "Home" / "raw" / "2026-09-18_西坡 复查" / "input.md", "asked")
    teach(library, "用户行为", "导出的时间是 UTC，需要先转换。")
    return skills


def links_of(vault):
    """Every link in the notes, as an outside parser reads them, and those in their properties."""
    index = Vault(vault, include_subdirs=["_graph"], include_root=False).connect()
    found = [
        link for links in (index.wikilinks_index, index.embedded_files_index) for one in links.values() for link in one
    ]
    for note in (vault / "_graph").glob("*.md"):
        values = frontmatter.loads(read(note)).metadata.values()
        items = [item for value in values for item in (value if isinstance(value, list) else [value])]
        found += [item[2:].partition("|")[0] for item in items if str(item).startswith("[[")]
    assert not any(index.md_links_index.values())
    return found


def assert_links_resolve(vault):
    links = links_of(vault)
    assert [link for link in links if not (vault / f"{link}.md").is_file() and not (vault / link).is_file()] == []
    assert not [link for link in links if link.startswith(".") or "/." in link]
    return links


def test_every_link_resolves(wb, awkward):
    before = snapshot(awkward)
    assert wb.json("graph", "--obsidian")["notes"] == 10
    assert {
        name: text for name, text in snapshot(awkward).items() if not name.startswith(("_graph/", ".obsidian/"))
    } == before
    notes = {note.stem.casefold() for note in (awkward / "_graph").glob("*.md")}
    assert len(notes) == 11 and {"review (web)", "用户行为", "home 2", "wiki 2"} < notes
    links = assert_links_resolve(awkward)
    assert {"数据/用户行为/SKILL", "数据/用户行为/wiki", "wiki/skill", "Home/raw/2026-09-18_西坡 复查/input"} < set(
        links
    )
    assert any(link.startswith("数据/用户行为/raw/") for link in links)
    assert "A note kept by hand in .github" in read(awkward / "_graph" / "ci.md")
    assert "## 关联 Skill" in read(awkward / "_graph" / "用户行为.md")


def test_properties_canvas_and_table(library, awkward):
    library.obsidian()
    note = frontmatter.loads(read(awkward / "_graph" / "review (web).md"))
    assert (note["skill"], sorted(note["topics"])) == ("web/review", ["1.10", "no"])
    assert note["description"].replace("\u200b", "") == HOSTILE
    assert note["upstream"] == ["[[_graph/用户行为|用户行为]]"]
    assert "score 8" in note.content and " <img" not in note.content and " #tag" not in note.content
    canvas = json.loads(read(awkward / "_graph" / "Data flow.canvas"))
    cards, (arrow,) = {node["id"]: node for node in canvas["nodes"]}, canvas["edges"]
    source, target = cards[arrow["fromNode"]], cards[arrow["toNode"]]
    assert (source["file"], target["file"]) == ("_graph/用户行为.md", "_graph/review (web).md")
    assert source["x"] + source["width"] < target["x"] and "nowhere" in arrow["label"]
    views = yaml.safe_load(read(awkward / "_graph" / "Skills.base"))["views"]
    used = {key for path in (awkward / "_graph").glob("*.md") for key in frontmatter.loads(read(path)).metadata}
    assert {column for view in views for column in view["order"]} - used == {"file.name"}


def test_again_changes_nothing_even_with_a_new_index(wb, home, awkward):
    make_skill(awkward, "added-later", "Last.", "", topics=["no"])
    wb("graph", "--obsidian")
    before = snapshot(awkward)
    shutil.rmtree(home / ".skill-workbench")
    again = wb.json("graph", "--obsidian")
    assert (again["written"], again["removed"], snapshot(awkward)) == (0, 0, before)


def test_equally_similar_skills_keep_their_order_in_a_new_index(home, skills, library):
    for number in reversed(range(30)):
        make_skill(skills, f"copy-{number:02}", "Bakes sourdough bread.", "Feed the starter, then fold the dough.")
        library.discover(f"copy-{number:02}")
    library.obsidian()
    with Library(skills, home=home / "another") as rebuilt:
        assert rebuilt.obsidian().written == 0


def test_only_its_own_notes_go(library, skills):
    for name in ("stays", "goes", "annotated", "mine"):
        make_skill(skills, name, topics=["t"])
    folder = skills / "_graph"
    write(folder / "mine.md", "My own page.")
    library.obsidian()
    shutil.copy(folder / "goes.md", folder / "goes 1.md")
    for name in ("stays", "annotated"):
        write(folder / f"{name}.md", read(folder / f"{name}.md") + "My thought.\r\n")
    for name in ("goes", "annotated"):
        shutil.rmtree(skills / name)
    assert library.obsidian().removed == 1
    assert {note.stem for note in folder.glob("*.md")} == {"Home", "stays", "annotated", "mine", "mine 2", "goes 1"}
    assert read(folder / "mine.md") == "My own page."
    assert all(read(folder / f"{name}.md").endswith("%%\nMy thought.\r\n") for name in ("stays", "annotated"))
    assert "goes" not in read(folder / "stays.md") + read(folder / "annotated.md")


def test_the_users_canvas_cards_and_columns_stay(library, skills):
    make_skill(skills, "a", data_produces=["x"])
    make_skill(skills, "b", data_consumes=["x"])
    library.obsidian()
    path = skills / "_graph" / "Data flow.canvas"
    canvas, card = json.loads(read(path)), {"id": "0f", "type": "text", "text": "mine"}
    canvas["nodes"] = [*(node | {"x": 7} for node in canvas["nodes"]), card]
    write(path, json.dumps(canvas))
    table = write(skills / "_graph" / "Skills.base", "views: []\n")
    assert library.obsidian().written == 0
    make_skill(skills, "c", data_consumes=["x"])
    library.obsidian()
    canvas = json.loads(read(path))
    assert (len(canvas["edges"]), canvas["nodes"][-1], read(table)) == (2, card, "views: []\n")


@pytest.mark.parametrize(
    ("present", "filled"),
    [
        (None, True),
        ('{"search": "", "colorGroups": [], "scale": 2}', True),
        ('{"search": "tag:#mine", "colorGroups": []}', False),
        ('{"search": "", "colorGroups": [{"query": "x"}]}', False),
        ("{broken", False),
    ],
)
def test_graph_settings_only_where_there_are_none(library, skills, present, filled):
    make_skill(skills, "a")
    path = skills / ".obsidian" / "graph.json"
    if present:
        write(path, present)
    library.obsidian()
    if filled:
        settings = json.loads(read(path))
        assert "path:_graph" in settings["search"] and settings["colorGroups"]
        assert settings.get("scale") == (present and 2)
    else:
        assert read(path) == present


def test_compiling_and_retracting_keep_it_fresh(wb, library, skills):
    make_skill(skills, "a", topics=["t"])
    make_skill(skills, "b")
    teach(library, "a", "Before there are notes.")
    assert not (skills / "_graph").exists()
    library.obsidian()
    run = teach(library, "a", "Dates are in UTC.")
    assert frontmatter.loads(read(skills / "_graph" / "a.md"))["lessons"] == 2
    make_skill(skills, "c", topics=["t"])
    wb("retract", "a", run.id, "--erase", "--yes")
    assert run.id not in read(skills / "_graph" / "a.md") and "[[_graph/c|c]]" in read(skills / "_graph" / "a.md")
    assert library.obsidian().written == 0


def test_a_refresh_with_the_same_graph_does_not_build_it(library, skills):
    make_skill(skills, "a")
    library.obsidian()
    library.archive("a", "go", "- Dates are in UTC.")
    code = "import sys, workbench; workbench.Library().compile_wiki('a', 'offline'); print('networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
    assert "lessons: 1" in read(skills / "_graph" / "a.md")


def test_a_failing_refresh_does_not_fail_the_compile(wb, home, library, skills):
    make_skill(skills, "a")
    (home / "elsewhere").mkdir()
    (skills / "_graph").symlink_to(home / "elsewhere")
    library.archive("a", "go", "- Dates are in UTC.")
    assert "notes in" in wb("compile-wiki", "a", "--backend", "offline").stderr
    assert "Dates are in UTC." in read(skills / "a" / "wiki.md") and not snapshot(home / "elsewhere")


def test_a_project_vault_leaks_nothing(home, library, skills):
    project = Path.cwd()
    git(project, "init")
    vault = make_skill(project / "skills", "shared", topics=["t"]).parent
    make_skill(skills, "personal", topics=["t"])
    run = teach(library, "personal", "PERSONAL lesson about dates.")
    teach(library, "personal", "OTHER-CLIENT pays late.", project="other")
    with Library(vault, skills) as both:
        both.archive("shared", "PRIVATE-REQUEST", "PRIVATE-ANSWER", files_read=[home / "secret.csv"], origin="hook")
        both.obsidian()
    notes = b"".join(snapshot(vault / "_graph").values()).decode()
    assert "PERSONAL lesson" in notes
    assert not [text for text in ("PRIVATE", "OTHER-CLIENT", str(home.parent)) if text in notes]
    assert_links_resolve(vault)
    git(project, "add", "-A")
    assert "_graph/" not in git(project, "ls-files") and "PERSONAL" not in git(project, "diff", "--cached")
    library.retract("personal", run.id, erase=True)
    assert "PERSONAL" not in read(vault / "_graph" / "personal.md")


def test_a_vault_keeps_to_the_libraries_it_was_made_from(skills):
    vault = make_skill(Path.cwd() / "skills", "shared").parent
    make_skill(skills, "personal")
    with Library(vault) as alone, Library(skills, vault) as both:
        alone.obsidian()
        teach(both, "shared", "Dates are in UTC.")
    assert {note.stem for note in (vault / "_graph").glob("*.md")} == {"Home", "shared"}
    assert "lessons: 1" in read(vault / "_graph" / "shared.md")
