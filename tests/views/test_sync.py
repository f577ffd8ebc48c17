import json
import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from tests.hook.conversations import settle
from tests.scripted_api import listed_skills, strings, structured
from tests.support import BIN, make_skill, read, snapshot, write
from workbench import Library, WorkbenchError
from workbench.agents.listing import listing_cost
from workbench.skills.parse import parse_skill
from workbench.views.targets import synced_targets


@pytest.fixture
def source(home):
    root = home / "it's a library"
    body = "<!-- @if has_env(NEVER) -->\nNever.\n<!-- @else -->\nAlways.\n<!-- @endif -->\n"
    folder = make_skill(root, "work/shown", body=body, wiki="- A note.\n", topics=["x"])
    write(folder / "scripts" / "go.sh", "echo go\n").chmod(0o755)
    write(folder / "raw" / "2020-01-01" / "input.md", "A private request")
    write(folder / ".env", "A=1")
    make_skill(root, "hidden")
    make_skill(root, "off", header="enabled: false\n")
    Library(root).add_view("rare", ["hidden"], description="Odd <jobs>: it's --- rare")
    return root


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_dir())


def test_the_target_gets_the_default_view_compiled(wb, skills, source):
    before = snapshot(source)
    result = wb.json("views", "sync", skills, "--library", source)
    assert (result["visible"], result["hidden"], result["problems"]) == (["shown"], ["hidden"], [])
    assert sorted(snapshot(skills / "shown")) == [".wb-synced", "SKILL.md", "scripts/go.sh"]
    assert read(skills / "shown" / "SKILL.md").endswith("---\n\nAlways.\n")
    assert os.access(skills / "shown" / "scripts" / "go.sh", os.X_OK)
    assert snapshot(source) == before

    discover = parse_skill(skills / "skill-discover")
    assert discover.status == "ok" and discover.description.endswith("Odd (jobs): it's --- rare, hidden")
    assert subprocess.run([BIN / "agentskills", "validate", discover.path]).returncode == 0
    assert "Handles hidden work." in read(discover.path / "catalogue.md")

    times = {path: path.stat().st_mtime_ns for path in skills.rglob("*")}
    assert "nothing to change" in wb("views", "sync", skills).stdout
    assert {path: path.stat().st_mtime_ns for path in skills.rglob("*")} == times


def test_runs_of_a_copy_are_archived_with_the_source(wb, skills, source):
    wb("views", "sync", skills, "--library", source)
    assert wb("archive", "shown", "--input", "Hello").stdout.startswith(str(source / "work" / "shown" / "raw"))
    assert [row["id"] for row in wb.json("list")] == ["hidden", "off", "shown"]


def test_the_hooks_archive_a_copys_run_with_the_source(wb, api, claude, skills, source):
    wb("views", "sync", skills, "--library", source)
    wb("connect", "--backend", "offline", "--yes")
    subprocess.run([claude, "-p"], input=b"/shown for May", capture_output=True, check=True, timeout=60)
    settle()
    assert "Always." in api.sent() and "A note." in api.sent()
    assert [run.origin for run in Library(source).runs("shown")] == ["hand", "hook"]
    assert not (skills / "shown" / "raw").exists()


def test_the_target_follows_the_source_and_can_be_emptied(wb, skills, source):
    own = snapshot(make_skill(skills, "own").parent)
    library = Library(source)
    assert library.sync_view(skills, dry_run=True).added == ["shown", "skill-discover"]
    assert snapshot(skills) == own
    library.sync_view(skills)
    shutil.rmtree(source / "work" / "shown" / "scripts")
    write(source / "work" / "shown" / "scripts", "Now a file.")
    assert library.sync_view(skills).updated == ["shown"]
    assert read(skills / "shown" / "scripts") == "Now a file."
    library.add_view("major", ["hidden"], default=True)
    library.move_to_view(["shown"], "rare")
    assert library.sync_view(skills).changes == "1 added, 1 updated, 1 removed"
    assert names(skills) == ["hidden", "own", "skill-discover"]
    wb("views", "sync", skills, "--remove")
    assert (snapshot(skills), names(skills), synced_targets(library.settings, library.roots)) == (own, ["own"], [])


@pytest.mark.parametrize("where", [".claude/skills", ".claude/skills/more", ".agents/skills", "p/.cursor/skills"])
def test_a_source_that_an_agent_reads_is_refused_with_the_way_out(wb, home, where):
    make_skill(home / where, "a")
    said = wb("views", "sync", home / "target", "--library", home / where, code=1).stderr
    assert "would hide nothing" in said and not (home / "target").exists()
    move, sync = map(shlex.split, said.splitlines()[-2:])
    shutil.move(*move[1:])
    wb(*sync[1:])
    assert names(home / "target") == ["a", "skill-discover"]


def test_more_sources_that_are_refused(skills, home, source):
    make_skill(skills, "own")
    for library, target, cause in [
        (Library(), skills, "would hide nothing"),
        (Library(source), source, "would hide nothing"),
        (Library(source), source.parent, "would hide nothing"),
        (Library(source), source / "hidden" / "out", "lies among the skills"),
        (Library(source), source / "skillfs-views.toml", "is not a folder"),
    ]:
        with pytest.raises(WorkbenchError, match=cause):
            library.sync_view(target)
    (skills / "link").symlink_to(source / "hidden")
    assert "should be hidden" in Library(source).sync_view(skills).problems[0]
    (skills / "link2").symlink_to(make_skill(home / "linked", "only"))
    with pytest.raises(WorkbenchError, match="already reads every skill"):
        Library(home / "linked").sync_view(skills)


def test_a_source_that_has_gone_removes_nothing(wb, skills, source):
    wb("views", "sync", skills, "--library", source)
    source.rename(source.with_name("moved"))
    assert "is gone" in wb("views", "sync", skills, code=1).stderr
    assert names(skills) == ["shown", "skill-discover"]


@pytest.mark.parametrize("word", ["word ", "中文"])
def test_skill_discover_keeps_within_its_share_of_the_listing(skills, source, word):
    for number in range(12):
        Library(source).add_view(f"view{number}", description=word * 100)
    write(skills.parent / "settings.json", "{broken")
    Library(source).sync_view(skills)
    discover = parse_skill(skills / "skill-discover")
    assert 870 < listing_cost(discover.name, discover.description) <= 900


def test_a_repository_can_sync_into_its_own_agent_folder(source):
    assert Library(source).sync_view(source / ".claude" / "skills").added == ["shown", "skill-discover"]


def test_names_that_clash_stay_hidden(skills, source):
    make_skill(source, "a/twin")
    make_skill(source, "b/twin")
    own = snapshot(make_skill(skills, "shown", "My own."))
    result = Library(source).sync_view(skills)
    assert (result.visible, result.hidden, len(result.problems)) == ([], ["a/twin", "b/twin", "hidden", "shown"], 3)
    assert snapshot(skills / "shown") == own


def test_a_link_within_the_library_is_copied_and_one_out_of_it_is_not(skills, home, source):
    (source / "work" / "shown" / "shared.md").symlink_to(write(source / "common" / "shared.md", "Shared."))
    (source / "work" / "shown" / "key.txt").symlink_to(write(home / "key.txt", "Private."))
    Library(source).sync_view(skills)
    assert read(skills / "shown" / "shared.md") == "Shared." and not (skills / "shown" / "key.txt").exists()


@pytest.mark.parametrize("seed", range(12))
def test_nothing_that_a_person_made_is_ever_changed(skills, home, source, seed):
    rng, library, theirs = random.Random(seed), Library(source), {}
    library.add_view("major", default=True)
    outside = write(home / "outside" / "go.sh", "Theirs.")
    for step in range(10):
        library.sync_view(skills)
        copy, name = skills / "shown", rng.choice(["SKILL.md", "scripts/go.sh", "scripts/new.sh", "raw/x.md"])
        match rng.randrange(6):
            case 0 | 1 if not (copy / "scripts").is_symlink():
                theirs[write(copy / name, f"Theirs {step}.")] = f"Theirs {step}."
            case 2 if (copy / ".wb-synced").exists() and not (skills / "mine").exists():
                theirs |= {p: read(p) for p in shutil.copytree(copy, skills / "mine").rglob("*") if p.is_file()}
            case 3 if copy.exists() and not theirs and not (copy / "scripts").is_symlink():
                shutil.rmtree(copy / "scripts")
                (copy / "scripts").symlink_to(outside.parent)
            case 4:
                write(source / "work" / "shown" / "scripts" / rng.choice(["go.sh", "new.sh"]), f"Ours {step}.")
            case _:
                library.move_to_view(["shown"], rng.choice(["rare", "major"]))
    library.sync_view(skills)
    library.unsync_view(skills)
    assert {path: read(path) for path in theirs} == theirs
    assert snapshot(outside.parent) == {"go.sh": b"Theirs."}
    assert {p for p in skills.rglob("*") if p.is_file() and p.name != ".wb-synced"} <= theirs.keys()


def test_an_edited_copy_is_reported_until_it_is_deleted(skills, source):
    library = Library(source)
    library.sync_view(skills)
    edited = write(skills / "shown" / "SKILL.md", "Edited.")
    assert library.sync_view(skills).problems[0].startswith(f"{edited}: is not as sync wrote it")
    edited.unlink()
    assert library.sync_view(skills).problems == [] and "Always." in read(edited)


@pytest.mark.parametrize(
    "filler", ["Checks the figures and writes a short report. ", "核对数据，写简短的报告。"], ids=["en", "zh"]
)
def test_300_skills_in_the_real_claude_code(wb, api, claude, skills, home, filler):
    source, text = home / "library", (filler * 20)[:290] + "."
    for number in range(299):
        header = "when_to_use: When the monthly figures are in\n" if number % 3 else ""
        make_skill(skills, f"skill-{number:03}", f"Job {number:03}: {text}", header=header)
    make_skill(skills, "tides", f"Tides: {text}", "Read gauge seven.\n", header="triggers: [tide table]\n")

    def ask(prompt):
        start = len(api.requests)
        subprocess.run([claude, "-p"], input=prompt.encode(), capture_output=True, check=True, timeout=40)
        return dict(listed_skills(api.requests[start]))

    def described(listing):
        return {name for name, line in listing.items() if text in line}

    crowded = ask("Hello")
    assert "tides" in crowded and "tides" not in described(crowded) and len(described(crowded)) < 75

    skills.rename(source)
    make_skill(skills, "own", "The user's own. " * 60)
    library = Library(source)
    library.archive("skill-298", "The one that is used")
    write(source / "tides" / "wiki.md", "- Gauge seven reports in feet.\n")
    visible = wb.json("views", "classify", "--library", source)["visible"]
    assert wb.json("views", "sync", skills, "--library", source)["problems"] == []
    write(home / ".claude" / "settings.json", json.dumps({"permissions": {"allow": ["Bash(wb *)"]}}))

    def agent(body):
        """Knows only what the client sends it: it takes each command from skill-discover, and the name from `match`."""
        if "tools" not in body:
            row = {"run": library.runs("tides")[0].id, "topic": "Tides", "conclusion": "Done"}
            return structured({"runs": [row], "edits": []}, body)
        seen, turn = "\n".join(strings(body["messages"])), sum(m["role"] == "assistant" for m in body["messages"])
        if not turn:
            return {"tool": "Skill", "input": {"skill": "skill-discover"}}
        steps = next(text for text in strings(body["messages"]) if "wb context SKILL" in text)
        commands = re.findall(
            r"(?m)^wb (?:match '|show SKILL --compiled|context SKILL).*|^wb archive SKILL.*\n.*\nEND", steps
        )
        if turn > len(commands):
            return {}
        found = re.search(r"(?m)^(\S+) +[\d.]+ +yes", seen)
        command = re.sub("(THE )?REQUEST", "a tide table for Brest", commands[turn - 1])
        return {"tool": "Bash", "input": {"command": command.replace("SKILL", found[1]) if found else command}}

    api.rules, start = agent, len(api.requests)
    listing = ask("A tide table for Brest, please")
    assert visible[0] == "skill-298" and len(visible) > 30
    assert described(listing) == set(visible) and "tides" not in listing
    assert all(": " in line for line in listing.values())
    assert "The user's own." in listing["own"] and str(300 - len(visible)) in listing["skill-discover"]
    assert "Read gauge seven." in api.sent(start) and "Gauge seven reports in feet." in api.sent(start)
    assert [run.request for run in library.runs("tides")] == ["a tide table for Brest"]
    assert library.entry("tides").pending == 0
