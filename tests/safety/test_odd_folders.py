"""Read-only folders, file systems without flock, and folders that a sync service duplicates."""

import os
import subprocess
import sys

import pytest

from tests.support import make_skill, served, snapshot, write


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
