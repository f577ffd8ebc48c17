"""Every way in which the real Claude Code loads a skill teaches it, and wb lists no skill that it would not load."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import runs, settle, wb_home
from tests.hook.test_real_client import ask, assert_import_adds_nothing, calling, first_with
from tests.support import git, make_skill, write
from workbench.base.log import read_log


@pytest.fixture(autouse=True)
def connected(claude, api, alpha, wb):
    wb("connect", "--backend", "offline")
    yield
    settle()
    assert not read_log(wb_home(), "error")


def learns(api, first, second):
    """Whether a correction made after the `first` prompt comes with the `second`, in a new conversation."""
    ask(first)
    ask("Lesson: tag ZEBRA before shipping.", "--continue")
    settle()
    api.requests.clear()
    ask(second)
    return "tag ZEBRA" in first_with(api, "BODY_it")


@pytest.mark.parametrize(("owner", "file", "name"), [("~", "ship", "ship"), (".", "ops/alpha", "ops:alpha")])
def test_a_custom_command_learns(api, wb, owner, file, name):
    commands = Path(owner).expanduser() / ".claude" / "commands"
    command = write(commands / f"{file}.md", "Ship.\n\nBODY_it $ARGUMENTS\n")
    api.rules = [{"when": "BODY_it", "text": "Shipped."}, calling(name)]
    assert learns(api, f"/{name} v1", "GO")
    assert not runs("alpha") and list(commands.rglob("*.*")) == [command]
    assert_import_adds_nothing(wb, 2)
    assert not [one for one in wb.json("lint", "--all")["findings"] if one["severity"] == "error"]
    assert {entry["status"] for entry in wb.json("list")} == {"ok"}
    wb("new", "fresh", "--description", "Does something new.")
    command.unlink()
    assert [entry["id"] for entry in wb.json("list")] == ["alpha", "fresh"]
    wb("doctor")
    write(command, "---\ndescription: Ships\n---\nBODY_it again\n")
    api.requests.clear()
    ask(f"/{name}")
    assert "tag ZEBRA" in first_with(api, "BODY_it")
    assert {entry["status"] for entry in wb.json("list")} == {"ok"}


def test_a_command_in_a_subfolder_is_not_taken_for_the_clients_own_of_that_name(api, wb):
    write(Path(".claude/commands/git/simplify.md"), "BODY_it\n")
    wb("remember", "Squash with ZEBRA.", "--skill", "simplify")
    ask("/simplify")
    settle()
    assert "ZEBRA" not in json.dumps(api.requests) and not runs("simplify")
    ask("/git:simplify")
    ask("/compact", "--continue")
    api.requests.clear()
    ask("AFTERWARDS", "--continue")
    assert "ZEBRA" in first_with(api, "AFTERWARDS")


def test_a_deleted_commands_lessons_are_not_told_to_its_namesake(api, wb, home):
    mine = write(home / ".claude/commands/ship.md", "BODY_mine\n")
    write(Path(".claude/commands/ship.md"), "BODY_theirs\n")
    wb("remember", "Tag ZEBRA first.", "--skill", "ship")
    mine.unlink()
    ask("/ship")
    assert "ZEBRA" not in first_with(api, "BODY_theirs")


@pytest.mark.parametrize(("folder", "wins"), [("~", True), (".", True), ("../..", False)])
def test_a_new_command_is_not_told_the_lessons_of_the_one_that_it_hides(api, wb, monkeypatch, folder, wins):
    git(".", "init"), Path("web/app").mkdir(parents=True), monkeypatch.chdir("web/app")
    write(Path("../.claude/commands/ship.md"), "BODY_old\n")
    wb("remember", "Tag ZEBRA first.", "--skill", "ship")
    write(Path(folder).expanduser() / ".claude/commands/ship.md", "BODY_new\n")
    ask("/ship")
    assert ("ZEBRA" in first_with(api, "BODY_new" if wins else "BODY_old")) != wins


def test_commands_are_not_alike_for_taking_arguments(wb, home):
    write(home / ".claude/commands/ship.md", "Ship $ARGUMENTS\n")
    write(home / ".claude/commands/rollback.md", "Roll back $ARGUMENTS\n")
    assert not wb.json("discover", "ship")["related"]


def test_a_relative_config_folder_has_commands_that_can_be_read(wb, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "config")
    write(Path("config/commands/ship.md"), "Ship it.\n")
    assert wb("show", "ship").stdout.strip() == "Ship it."


@pytest.mark.parametrize("listed", ["\n  - alpha\n  - beta", " alpha, beta"])
def test_a_subagent_is_told_about_the_skills_that_it_preloads(api, wb, home, skills, listed):
    make_skill(skills, "beta", wiki="- Beta needs the date.\n")
    write(home / ".claude/agents/any.md", f"---\nname: analyst\ndescription: Numbers\nskills:{listed}\n---\nCount.\n")
    brief = {"subagent_type": "analyst", "description": "May", "prompt": "Do May", "run_in_background": False}
    api.rules = [{"when": "BODY_alpha", "text": "It is 120."}, {"when": "GO", "tool": "Agent", "input": brief}]
    ask("GO")
    assert NOTE in first_with(api, "BODY_alpha") and "Beta needs the date." in first_with(api, "BODY_alpha")
    assert [(run.input, run.summary) for run in runs("alpha") + runs("beta")] == [("GO\n\nDo May", "It is 120.")] * 2
    assert_import_adds_nothing(wb, 2)


@pytest.mark.parametrize(("folder", "name"), [("webby", "webby"), ("alpha", "packages/web:alpha")])
def test_a_packages_skill_learns_from_the_root(api, wb, folder, name):
    git(".", "init")
    skill = make_skill(Path("packages/web/.claude/skills").absolute(), folder, body="BODY_it\n")
    make_skill(Path("ignored/.claude/skills"), "never")
    write(Path(".gitignore"), "ignored/\n")
    file = write(Path("packages/web/a.txt").absolute(), "TOUCHED")
    reading = {"when": "GO", "tool": "Read", "input": {"file_path": str(file)}}
    api.rules = [{"when": "BODY_it", "text": "Built."}, calling(name, "TOUCHED"), reading]
    assert learns(api, "GO", "GO")
    assert len(runs(str(skill))) == 2 and len(wb.json("list")) == 2
    assert_import_adds_nothing(wb, 2)


def test_wb_lists_of_plugins_what_the_client_loads(api, wb, home):
    market = home / "market"
    loaded = "skills/pdf sub/skills/a sub/skills/b sub/more/c kit/skills/one kit/extra/two kit/single root"
    others = "skills/sibling kit/skills/one/tests/x kit/skills/deep/y kit/z off/skills/never bare/examples/e root/t/f"
    for path in (market / rel for rel in f"{loaded} {others}".split()):
        make_skill(path.parent, path.name, body="BODY_it\n")
    for file in ("kit/commands/replaced.md", "kit/cmds/other.md", "bare/commands/usual.md"):
        write(market / file, "Do it.\n")
    manifests = {"kit": {"skills": ["./extra", "./single"], "commands": ["./cmds/other.md"]}}
    entries = [
        {"name": "docs", "source": "./", "strict": False, "skills": ["./skills/pdf"]},
        {"name": "sub", "source": "./sub", "strict": False, "skills": ["./skills/a", "./more/c"]},
    ]
    for name in ("kit", "off", "bare", "root"):
        write(market / name / ".claude-plugin/plugin.json", json.dumps({"name": name, **manifests.get(name, {})}))
        entries.append({"name": name, "source": f"./{name}"})
    listing = {"name": "m", "owner": {"name": "x"}, "plugins": entries}
    write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    installs = (["install", f"{entry['name']}@m"] for entry in entries)
    for words in (["marketplace", "add", market], *installs, ["disable", "off@m"]):
        subprocess.run(["claude", "plugin", *words], check=True, capture_output=True)

    events = map(json.loads, ask("hello", "--output-format", "stream-json", "--verbose").splitlines())
    names = next(event["slash_commands"] for event in events if event.get("subtype") == "init")
    assert {entry["id"] for entry in wb.json("list")} == {"alpha", *(name for name in names if ":" in name)}
    assert len(wb.json("list")) == 11
    assert learns(api, "/kit:two", "/kit:two")


def test_a_plugins_command_in_a_subfolder_learns(api, home):
    market = home / "market"
    write(market / "kit/commands/ops/ship.md", "BODY_it\n")
    listing = {"name": "m", "owner": {"name": "x"}, "plugins": [{"name": "kit", "source": "./kit", "strict": False}]}
    write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    for words in (["marketplace", "add", market], ["install", "kit@m"]):
        subprocess.run(["claude", "plugin", *words], check=True, capture_output=True)
    assert learns(api, "/kit:ops:ship", "/kit:ops:ship")
