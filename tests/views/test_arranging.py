import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import make_skill, read, write
from workbench import Library
from workbench.agents.claude_code.listing import listing_budget
from workbench.agents.listing import BUNDLED_COST, listed_as

FILE = """\
# Ours
[[view]]
name = "major"
default = true
skills = ["a", "gone"]

[[view]]
name = "rare"
skills = ["b"]
"""


@pytest.fixture
def four(skills):
    for name in "abcd":
        make_skill(skills, name)
    return skills / "skillfs-views.toml"


def members(wb):
    return {view["name"]: view["skills"] for view in wb.json("views")["views"]}


def test_show_add_and_move(wb, four):
    assert "all 4 of its skills are visible" in wb("views").stdout
    assert not four.exists()
    write(four, FILE)
    shown = wb("views").stdout
    assert "so visible: c, d" in shown and "not in the library: gone" in shown
    wb("views", "add", "写作", "C", "--description", "Words")
    wb("views", "move", "a", "d", "Rare")
    assert members(wb) == {"major": [], "rare": ["b", "a", "d"], "写作": ["c"]}
    assert read(four).startswith("# Ours\n") and ']\n\n[[view]]\nname = "写作"' in read(four)
    assert wb("views", "show", "rare").stdout == "b\na\nd\n"
    assert [row["id"] for row in wb.json("list", "--view", "写作")] == ["c"]
    assert wb("list", "--format", "prompt", "--view", "写作").stdout.count("<skill>") == 1


def test_wrong_edits_change_nothing(wb, four, home):
    write(four, FILE)
    make_skill(home / ".agents" / "skills", "far")
    assert "no skill is named 'nothing'" in wb("views", "move", "a", "nothing", "rare", code=1).stderr
    assert "no skill is named" in wb("views", "add", "new", "nothing", code=1).stderr
    assert "Did you mean rare" in wb("views", "move", "a", "rar", code=1).stderr
    assert "pass --library" in wb("views", "move", "far", "rare", code=1).stderr
    wb("views", "move", "rare", code=2)
    assert read(four) == FILE
    write(four, FILE + "oops")
    assert "not valid TOML" in wb("views", "classify", "--yes", code=1).stderr
    assert read(four) == FILE + "oops"


def test_edits_at_the_same_time_are_all_kept(skills):
    names = [make_skill(skills, f"s{number}").name for number in range(8)]
    Library().add_view("rare")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: Library().move_to_view([name], "rare"), names))
    assert sorted(Library().view("rare")) == names


def test_classify_goes_by_recent_use_in_wb_and_in_claude_code(wb, library, home, four):
    for _ in range(3):
        library.archive("a", "Long ago", date="2020-01-01")
    library.archive("d", "Today")
    counts = {"c": {"usageCount": 5, "lastUsedAt": time.time() * 1000}}
    write(home / ".claude.json", json.dumps({"skillUsage": counts}))
    assert wb.json("views", "classify", "--dry-run")["visible"] == ["c", "d", "a", "b"]
    assert not four.exists()
    wb("views", "classify", "--primary-count", "2")
    assert members(wb) == {"major": ["c", "d"], "other": ["a", "b"]}


def test_classify_asks_before_overruling_the_file(wb, library, four):
    write(four, FILE)
    library.archive("d", "Today")
    assert "Out of the default view: a." in wb("views", "classify", "--primary-count", "1", code=1).stderr
    assert read(four) == FILE
    wb("views", "classify", "--primary-count", "1", "--yes")
    assert members(wb) == {"major": ["d"], "rare": ["b"], "other": ["a", "c"]}
    wb("views", "classify", "--yes")
    assert members(wb) == {"major": ["d", "a", "c"], "rare": ["b"], "other": []}
    assert read(four).startswith("# Ours\n")


def test_classify_keeps_what_only_a_person_starts_and_drops_what_cannot_run(library, skills, four):
    make_skill(skills, "manual", header="disable-model-invocation: true\n")
    make_skill(skills, "a", header="enabled: false\n")
    for category in ("a1", "a2"):
        make_skill(skills, f"{category}/twin")
    assert library.classify_views(primary_count=1).visible == ["b", "manual"]


def test_the_room_counts_when_to_use_and_the_agents_other_skills(skills, home):
    make_skill(home / "lib", "a", "xxxx", header="when_to_use: 中文\n")
    before = Library(home / "lib").views()
    assert before.listing == len("- a: xxxx - 1234\n")
    make_skill(skills, "own", "y" * 100)
    assert Library(home / "lib").views().room == before.room - len("- own: \n") - 100
    write(home / ".claude" / "settings.json", '{"skillListingBudgetFraction": 0.02}')
    assert Library(home / "lib").views().room > 30_000


@pytest.mark.parametrize("seed", range(5))
def test_the_default_view_always_fits_and_classifying_again_changes_nothing(library, skills, seed):
    rng = random.Random(seed)
    for number in range(30):
        when = f"when_to_use: {'w' * rng.randint(1, 200)}\n" * rng.randint(0, 1)
        make_skill(skills, f"s{number}", rng.choice("x中") * rng.randint(1, 400), header=when)
    budget = BUNDLED_COST + rng.randint(2000, 6000)
    first = library.classify_views(budget=budget)
    assert 0 < library.views().listing == first.listing <= first.room < budget - BUNDLED_COST
    assert sorted(first.visible + first.hidden) == sorted(f"s{number}" for number in range(30))
    saved = read(first.path)
    assert library.classify_views(budget=budget) == first
    assert read(first.path) == saved


def test_how_claude_code_2_1_lists_a_skill():
    assert listed_as("a", "---\nname: b\ndescription: Does.\nwhen_to_use: Now\n---\n") == ("a (b)", "Does. - Now")
    assert listed_as("a", "# Title\n\nText") == ("a", "Title")
    assert listing_budget({"model": "claude-haiku-4-5"}, {}) == 8000
    assert listing_budget({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "500"}}, {}) == 500
