"""`wb pack`: what goes in, what never does, and the repository made with a stand-in `gh`."""

import os
import shutil
import sys
import zipfile

import pytest
from skills_ref import validate

from tests.support import git, learn, lesson_id, make_skill, read, served, write
from workbench import Library
from workbench.base.errors import WorkbenchError

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
GH = """
import pathlib, subprocess, sys
here, words = pathlib.Path(__file__).parent, sys.argv[1:]
(here / "asked").write_text(" ".join(words))
if (here / "remote.git").exists():
    sys.exit("Name already exists on this account")
subprocess.run(["git", "clone", "-q", "--bare", words[words.index("--source") + 1], here / "remote.git"], check=True)
print("https://github.example/me/" + words[2])
"""


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def churn(library):
    folder = library.new("churn", "Explains churn.").path
    write(folder / "scripts" / "run.sh", "#!/bin/sh\r\n").chmod(0o700)
    write(folder / "assets" / "raw" / "图.png", b"\x89PNG\0\xff")
    learn(library, "churn", "The export is in UTC.", input="A private request.")
    return folder


@pytest.fixture
def gh(home, monkeypatch):
    program = write(home / "bin" / "gh", f"#!{sys.executable}{GH}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[core]\nautocrlf = input\n")
    return program.parent


def test_only_the_skills_own_files_go_in(wb, churn, home):
    private = [".env", "scripts/.env.local", "scripts/prod.env", ".git/config", "wiki.md.bak", "old.skill", ".claude/x"]
    for name in (*private, "scripts/__pycache__/a.pyc", "inner/raw/2026-01-01/input.md", "inner/Wiki.md"):
        write(churn / name, f"TOKEN={SECRET}")
    make_skill(churn, "inner")
    links = {"outside": write(home / "key", "x"), "up": home, "env": ".env", "runs": "raw", "notes": "wiki.md"}
    for name, target in (links | {"loop": ".", "dangling": "nothing", "run": "scripts/run.sh"}).items():
        (churn / name).symlink_to(target)
    os.mkfifo(churn / "pipe")
    packed = wb.json("pack", "churn")
    wanted = ["SKILL.md", "assets/raw/图.png", "inner/SKILL.md", "meta.md", "run", "scripts/run.sh"]
    assert packed["path"] == os.path.abspath("churn.skill")
    assert list(contents(packed["path"])) == [f"churn/{name}" for name in wanted]
    assert {"raw", "wiki.md", "evals", *links} <= set(packed["left_out"])
    with zipfile.ZipFile(packed["path"]) as archive:
        assert archive.getinfo("churn/scripts/run.sh").external_attr >> 16 == 0o100755
        archive.extractall("out")
    assert validate(home.parent / "project" / "out" / "churn") == []


def test_it_is_reproducible(wb, churn, home):
    first = wb.json("pack", "churn", "--with-wiki", "--output", "first.skill")
    copy = shutil.copytree(churn, home / "elsewhere" / "churn")
    for path in copy.rglob("*.md"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o600)
    for _ in range(2):
        second = wb.json("pack", ".", "--with-wiki", cwd=copy, env=os.environ | {"TZ": "Asia/Shanghai"})
        assert (copy / "churn.skill").read_bytes() == (home.parent / "project" / "first.skill").read_bytes()
    assert second["sha256"] == first["sha256"]


def test_a_zip_written_into_the_skill_is_not_packed_again(library, churn):
    output = churn / "dist" / "churn [1].zip"
    clean = library.pack("churn").sha256
    library.pack("churn", output, with_wiki=True)
    assert library.pack("churn", output).sha256 == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_secret_in_any_text_file_stops_it(wb, churn, encoding):
    path = write(churn / "scripts" / "login", f"# 登录\nexport TOKEN={SECRET}\n".encode(encoding))
    said = wb("pack", "churn", code=1).stderr
    assert f"{path}:2: " in said and SECRET not in said and not os.listdir()
    assert "scripts/login" in wb.json("pack", "churn", "--exclude", "log*")["left_out"]
    assert "scripts/login" in wb.json("pack", "churn", "--allow", "./scripts/login")["files"]


def test_an_invalid_skill_is_refused_with_every_fault(library, skills):
    write(skills / "a" / "SKILL.md", "---\nname: b\n---\n")
    with pytest.raises(WorkbenchError, match=r"(?s)SKILL.md:2: .*differs.*no `description`"):
        library.pack("a")


def test_a_skill_file_that_links_outside_is_refused(library, skills, home):
    (skills / "a").mkdir()
    (skills / "a" / "SKILL.md").symlink_to(make_skill(home, "a") / "SKILL.md")
    with pytest.raises(WorkbenchError, match="link out"):
        library.pack("a")


def test_the_wiki_goes_in_without_what_is_private(library, churn, home):
    learn(library, "churn", "Lesson: Acme pays in euros.", origin="hook", topic="acme")
    learn(library, "churn", "A wrong guess.")
    library.retract("churn", lesson_id(library, "churn", "guess"))
    write(
        churn / "wiki.md", read(churn / "wiki.md") + "\n## Refunds\n\n- They lag a week.\n\n<private>Mine.</private>\n"
    )
    assert "Acme pays in euros." in served(library, "churn")
    packed = library.pack("churn", with_wiki=True)
    page = contents(packed.path)["churn/wiki.md"].decode()
    assert not any(word in page.lower() for word in ("acme", "guess", "mine", "private"))
    shutil.unpack_archive(packed.path, home / "theirs", "zip")
    with Library(home / "theirs", cwd=home) as theirs:
        assert sorted(served(theirs, "churn")) == ["The export is in UTC.", "[Refunds] They lag a week."]


@pytest.mark.parametrize("leak", [SECRET, "ann@corp.example.org"])
def test_a_leak_in_the_wiki_stops_only_a_package_with_it(library, churn, leak):
    write(churn / "wiki.md", f"# churn\n\n- Use {leak} here.\n")
    library.pack("churn")
    with pytest.raises(WorkbenchError, match=r"wiki\.md:3: "):
        library.pack("churn", with_wiki=True)


def test_github_gets_the_same_files_after_asking(wb, churn, gh):
    write(churn / "scripts" / ".gitignore", "*\n")
    assert "--yes" in wb("pack", "churn", "--github", code=1).stderr
    assert not (gh / "asked").exists()
    packed = wb.json("pack", "churn", "--github", "--yes")
    assert packed["repository"] == "https://github.example/me/churn"
    assert read(gh / "asked").startswith("repo create churn --private ")
    assert git(gh / "remote.git", "ls-tree", "-rz", "--name-only", "main").split("\0")[:-1] == packed["files"]
    assert git(gh / "remote.git", "cat-file", "-s", "main:scripts/run.sh") == "11\n"
    assert not (churn / ".git").exists()
    assert "already exists" in wb("pack", "churn", "--github", "--yes", code=1).stderr


def test_github_works_where_git_knows_no_author(wb, churn, gh, home):
    write(home / ".gitconfig", "[user]\nuseConfigOnly = true\n")
    wb("pack", "churn", "--github", "--yes")
    assert git(gh / "remote.git", "log", "--format=%an", "main") == "wb\n"


def test_github_needs_gh_and_a_plain_name(wb, churn):
    assert "`gh`" in wb("pack", "churn", "--github", "--yes", code=1).stderr
    wb("pack", "churn", "--github", "--yes", "--repo=--public", code=2)


@pytest.mark.parametrize(
    ("name", "description", "header", "said"),
    [
        ("plain", "Explains churn.", "license: MIT\n", ""),
        ("keyed", "Explains churn.", "context: fork\nargument-hint: month\n", "`context`, `argument-hint`"),
        ("angled", "Explains churn of <plan>.", "", "`<`"),
        ("claude-helper", "Explains churn.", "", "`claude`"),
        ("my-anthropic", "Explains churn.", "", "`anthropic`"),
        ("流失分析", "Explains churn.", "", "not ASCII"),
    ],
)
def test_it_says_what_claude_ai_would_reject(wb, skills, name, description, header, said):
    write(skills / name / "SKILL.md", f"---\nname: {name}\ndescription: {description}\n{header}---\nDo it.\n")
    remarks = wb("pack", name).stderr
    assert ("claude.ai will reject" in remarks) == bool(said) and said in remarks
    assert len(wb.json("pack", name)["upload_faults"]) == bool(said)
