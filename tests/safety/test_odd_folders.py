"""Read-only folders, file systems without flock, and folders that a sync service duplicates."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import learn, lesson_id, make_skill, read, served, snapshot, write


@pytest.mark.parametrize("closed", ["", "raw"])
def test_a_folder_that_has_become_read_only_keeps_its_runs_in_the_home(wb, library, skills, closed):
    folder = make_skill(skills, "a")
    wb("archive", "a", "--input", "x", "--summary", "- Before.", "--compile", "--backend", "offline")
    wb("list")
    (folder / closed).chmod(0o555)
    before = snapshot(folder)
    wb("archive", "a", "--input", "y", "--summary", "- After.", "--compile", "--backend", "offline")
    assert snapshot(folder) == before
    assert sorted(served(library, "a")) == ["After.", "Before."]


@pytest.fixture(params=["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def no_flock(request, tmp_path, monkeypatch):
    refusal = f"def refuse(*_):\n    raise OSError(errno.{request.param}, 'no flock')\n"
    write(tmp_path / "site/sitecustomize.py", f"import errno, fcntl\n{refusal}fcntl.flock = refuse\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


def test_without_flock_a_lock_excludes_and_ends_with_its_holder(no_flock, wb, skills, tmp_path):
    start = "from pathlib import Path; import sys; from workbench.base.locks import try_lock\n"
    script = f"{start}with try_lock(Path(sys.argv[1]), 0.1) as held: print(held, flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", script, tmp_path / "a.lock"]

    def gets_it():
        return subprocess.run(command, input="", capture_output=True, text=True, env=os.environ).stdout.strip()

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert (holder.stdout.readline().strip(), gets_it()) == ("True", "False")
        holder.kill()
    assert gets_it() == "True"
    make_skill(skills, "a")
    done = wb("archive", "a", "--input", "x", "--summary", "- One.", "--compile", "--backend", "offline")
    assert "1 added" in done.stderr
    assert "Warning" not in done.stderr


def test_a_date_in_the_future_is_refused(wb, skills):
    folder = make_skill(skills, "a")
    refused = wb("archive", "a", "--input", "x", "--summary", "y", "--date", "2972-01-02", code=2)
    assert "in the future" in refused.stderr
    assert list(snapshot(folder)) == ["SKILL.md"]


@pytest.mark.parametrize(
    "name",
    [
        "wiki (Ana's conflicted copy 2027-01-02).md",
        "wiki (小王的冲突副本 2027-01-02).md",
        "wiki.sync-conflict-20270102-093015-ABCDEFG.md",
    ],
)
def test_a_conflict_copy_is_noticed_and_merged(wb, library, skills, name):
    folder = make_skill(skills, "a")
    learn(library, "a", "Wrong.", "Shared.")
    before = read(folder / "wiki.md")
    library.retract("a", lesson_id(library, "a", "Wrong."))
    learn(library, "a", "From the other machine.")
    (folder / "wiki.md").rename(folder / name)
    write(folder / "wiki.md", before + "\n- From this one.\n")
    assert "is a conflict copy" in wb("context", "a").stderr
    learn(library, "a", "Later.")
    assert sorted(served(library, "a")) == ["From the other machine.", "From this one.", "Later.", "Shared."]
    assert not (folder / name).exists()


@pytest.mark.parametrize("mark", [" (Ana's conflicted copy 2027-01-02)", " 2", " copy", "-LAPTOP", " - 副本"])
def test_a_duplicated_run_is_no_new_evidence_and_is_erased_with_its_original(library, skills, mark):
    folder = make_skill(skills, "a")
    by_hand = write(folder / "raw/2026-01-01_old/summary.md", "- Old.\n").parent
    run = learn(library, "a", "Once.", topic="Pricing", input="ZEBRA")
    for original in (run.path, run.path.parent, by_hand):
        shutil.copytree(original, original.with_name(original.name + mark))
    library.compile_wiki("a", "offline")
    assert [len(lesson.runs) for lesson in library.lessons("a")] == [1, 1]
    assert library.entry("a").runs == 2
    library.retract("a", run.id, erase=True)
    assert not any(b"ZEBRA" in data for data in snapshot(folder).values())
