import json
import os
import queue
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from tests.support import BIN, make_skill, read, served, write
from workbench import Library
from workbench.models import usage
from workbench.obsidian import refresh_vaults


@pytest.fixture
def source(home):
    make_skill(home / "library", "first")
    return home / "library"


@contextmanager
def watching(source, **options):
    """Gives `until(event, skill)`, which waits for that change and returns all those since the last wait."""
    changes, stop = queue.Queue(), threading.Event()
    thread = threading.Thread(target=lambda: [changes.put(c) for c in Library(source).watch(stop=stop, **options)])

    def until(event, skill=""):
        seen = [changes.get(timeout=30)]
        while seen[-1][:2] != (event, skill):
            seen.append(changes.get(timeout=30))
        return seen

    thread.start()
    try:
        until("ready")
        yield until
    finally:
        stop.set()
        thread.join()


def by_hand(source, skill, summary):
    write(source / skill / "raw" / "2027-01-01_try" / "input.md", "A request")
    return write(source / skill / "raw" / "2027-01-01_try" / "summary.md", summary)


def test_a_synced_view_follows_every_change_in_both_layouts(source, skills):
    Library(source).sync_view(skills)
    with watching(source) as until:
        make_skill(source, "flat")
        make_skill(source, "work/deep")
        until("added", "deep")
        until("synced")
        assert (skills / "flat" / "SKILL.md").exists() and (skills / "deep" / "SKILL.md").exists()

        (source / "work").rename(source / "play")
        assert until("moved", "deep")[-1].detail == str(source / "play" / "deep")
        make_skill(source, "play/deep", body="Changed.\n")
        assert [change.event for change in until("synced")] == ["changed", "synced"]
        assert read(skills / "deep" / "SKILL.md").endswith("Changed.\n")

        shutil.rmtree(source / "play")
        until("deleted", "deep")
        until("synced")
        write(source / "skillfs-views.toml", "[[view")
        assert "not valid TOML" in until("problem")[-1].detail
        write(source / "skillfs-views.toml", '[[view]]\nname = "rare"\nskills = ["flat"]\n')
        until("synced")
        assert sorted(path.parent.name for path in skills.glob("*/SKILL.md")) == ["first", "skill-discover"]


def test_a_skill_behind_a_link_and_a_library_that_is_replaced(source, home):
    (source / "linked").symlink_to(make_skill(home / "elsewhere", "linked"))
    with watching(source) as until:
        make_skill(home / "elsewhere", "linked", body="Changed.\n")
        until("changed", "linked")
        make_skill(home / "new", "second")
        source.rename(home / "old")
        (home / "new").rename(source)
        until("added", "second")
        make_skill(source, "third")
        assert until("added", "third")[-1].detail == str(source / "third")


def test_only_finished_hand_made_runs_are_compiled(source):
    library = Library(source)
    make_skill(source, "second")
    library.archive("second", "Old", "## Lessons\n- From an import.", origin="import")
    write(source / "second" / "raw" / "2027-01-01" / "input.md", "No summary yet")
    with watching(source, settle=0.2) as until:
        summary = by_hand(source, "first", "- The export is in U")
        until("compiled", "first")
        write(summary, "- The export is in UTC.\n")
        until("compiled", "first")
    assert served(library, "first") == ["The export is in UTC."]
    assert not (source / "second" / "wiki.md").exists()


def test_a_run_that_keeps_changing_is_never_ready(source, monkeypatch):
    from workbench.background.watching import HandMadeRuns

    runs = HandMadeRuns(Library(source).index, settle=10, for_model=False)

    def ready_at(second):
        monkeypatch.setattr(time, "monotonic", lambda: second)
        runs.look()
        return runs.ready()

    for second in range(0, 45, 9):
        by_hand(source, "first", "- Word" + " word" * second)
        assert ready_at(second) == ready_at(second + 8) == {}
    assert ready_at(47) == {("first", False): ["2027-01-01_try"]}
    runs.failed("first", ["2027-01-01_try"])
    assert ready_at(106) == {} != ready_at(108)


def test_model_calls_count_against_the_cap_and_a_failure_is_not_hammered(source, home, api):
    write(home / ".skill-workbench" / "config.toml", "daily_calls = 1\n")
    make_skill(source, "second")
    row = {"run": "2027-01-01_try", "topic": "Try", "conclusion": "Done"}
    api.rules = [{"text": json.dumps({"runs": [row], "edits": []})}]
    with watching(source, settle=0) as until:
        by_hand(source, "first", "Done.")
        until("compiled", "first")
        by_hand(source, "second", "Done.")
        assert "background calls are used" in until("problem", "second")[-1].detail
        for name in ("third", "fourth"):
            make_skill(source, name)
            assert len(until("added", name)) == 1
    assert len(api.requests) == usage.today(Library(source).settings).background_calls == 1


def test_the_notes_stay_fresh_and_its_own_writes_come_to_rest(wb, source, monkeypatch):
    Library(source).sync_view(source / ".claude" / "skills")
    wb("graph", "--obsidian", "--library", source)
    passes = []
    monkeypatch.setattr(
        "workbench.background.watching.refresh_vaults", lambda index: passes.append(refresh_vaults(index))
    )
    with watching(source, settle=0) as until:
        make_skill(source, "second")
        by_hand(source, "second", "- A lesson.")
        until("compiled", "second")
        time.sleep(2.5)
    assert list((source / "_graph").rglob("second.md"))
    assert len(passes) <= 5


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_the_command(wb, source, skills, home):
    command = [BIN / "wb", "watch", "--library", source, "--sync", skills, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as running:
        try:
            assert json.loads(running.stdout.readline())["event"] == "ready"
            make_skill(source, "second")
            assert [json.loads(running.stdout.readline())["event"] for _ in range(2)] == ["added", "synced"]
        finally:
            running.terminate()
    assert running.returncode == 0 and (skills / "second").is_dir()
    shutil.rmtree(skills)
    assert "nothing to watch" in wb("watch", code=1).stderr
