"""wb as it is installed, away from its checkout. The dependencies are borrowed from the tests' own environment."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support import ROOT, git, write

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture
def checkout(tmp_path):
    names = (
        "workbench",
        "examples",
        "skill-creator",
        "wb-lessons",
        "eval-viewer",
        "pyproject.toml",
        "README.md",
        ".gitignore",
        "LICENSE",
    )
    folder = tmp_path / "checkout"
    folder.mkdir()
    for name in names:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Copy")
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_runs(checkout, tmp_path, source):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path / "dist", checkout], check=True)
        (requirement,) = (tmp_path / "dist").iterdir()
        names = zipfile.ZipFile(requirement).namelist()
        assert {"workbench/py.typed", "workbench/shipped/skill-creator/agents/grader.md"} < set(names)
        assert any(name.startswith("workbench/shipped/eval-viewer/") for name in names)
        assert "workbench/shipped/wb-lessons/SKILL.md" in names
        assert not [name for name in names if "__pycache__" in name]
    else:
        requirement = f"git+{checkout.as_uri()}"
    target = tmp_path / "installed"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, requirement], check=True, capture_output=True)
    shutil.rmtree(checkout)

    # Without `site`, the checkout's own editable install is out of reach.
    paths = [str(target), sysconfig.get_path("purelib")]
    script = (
        f"import runpy, sys; sys.path[:0] = {paths!r}; sys.argv.pop(0); runpy.run_path(sys.argv[0], None, '__main__')"
    )
    start = [sys.executable, "-S", write(tmp_path / "start.py", script)]

    def run(program, *words):
        done = subprocess.run([*start, target / "bin" / program, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert " + - The billing export is in UTC" in run("wb", "demo", "copy")
    assert "distinct ticket_id" in run("skill-workbench", "context", "support-triage", "--library", "copy")
    assert "app-store reviews" in run("wb", "compile-wiki", "support-triage", "--prompt", "--library", "copy")
    run("wb", "new", "fresh", "--description", "Does something new.", "--library", "copy")
