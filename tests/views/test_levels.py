import os
import subprocess
import time
from xml.etree import ElementTree

import pytest

from tests.support import BIN, make_skill, snapshot, write
from workbench import Library, WorkbenchError
from workbench.views.bundle import bundled_files
from workbench.views.rows import skill_rows

CONDITIONAL = "<!-- @if has_env(ROBOT) -->\nRobot.\n<!-- @else -->\nHuman.\n<!-- @endif -->\n"


@pytest.fixture
def mixed(skills):
    make_skill(skills, "plain", "Uses <b> & more.")
    make_skill(skills, "off", header="enabled: false\n")
    make_skill(skills, "needy", header="requires:\n  commands: [no-such-tool]\n  env_vars: [NEEDY_KEY]\n")
    make_skill(skills, "manual", header="disable-model-invocation: true\n")
    write(skills / "bare" / "SKILL.md", "# Bare\n\nHas no frontmatter.\n")


def raw_output(*args):
    return subprocess.run([BIN / "wb", *args], capture_output=True, check=True).stdout


def test_the_catalogue_has_only_what_a_model_may_start(wb, skills, mixed):
    root = ElementTree.fromstring(wb("list", "--format", "prompt").stdout)
    assert [[field.text for field in skill] for skill in root] == [
        ["bare", "Has no frontmatter.", str(skills / "bare" / "SKILL.md")],
        ["plain", "Uses <b> & more.", str(skills / "plain" / "SKILL.md")],
    ]
    lines = wb("list", "--format", "prompt", "--style", "markdown").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines] == ["## Available Skills", "", "- **bare**", "- **plain**"]


def test_a_requirement_is_checked_each_time(library, skills, monkeypatch):
    make_skill(skills, "needy", header="requires:\n  env_vars: [NEEDY_KEY]\n")
    assert library.catalogue() == ""
    monkeypatch.setenv("NEEDY_KEY", "x")
    assert "<name>needy</name>" in library.catalogue()


def test_the_list_says_why(wb, mixed):
    assert wb("list").stdout.splitlines()[-4:] == [
        "bare is degraded: there is no frontmatter; add `name` and `description` between two `---` lines",
        "manual is left out of the catalogue: `disable-model-invocation` is set",
        "needy is left out of the catalogue and of matching: needs the command `no-such-tool`; "
        "needs the variable NEEDY_KEY",
        "off is left out of the catalogue and of matching: disabled by `enabled: false`",
    ]
    assert "NEEDY_KEY" in wb("show", "needy").stderr


def test_the_list_gives_the_cost_of_each_level(wb, skills):
    folder = make_skill(skills, "a", "word" * 50, body="word" * 300)
    for name in ("references/x.md", "logo.png", "wiki.md", "raw/2027-01-01/input.md", "evals/evals.json"):
        write(folder / name, "word" * 1000)
    (row,) = wb.json("list")
    catalogue = len(wb("list", "--format", "prompt").stdout) - len("<available_skills>\n</available_skills>\n")
    assert row["catalogue_tokens"] == pytest.approx(catalogue / 4, abs=1)
    assert (row["tokens"], row["file_tokens"]) == (300, 1000)
    assert f" {row['catalogue_tokens']}/300/1000 " in wb("list").stdout


def test_a_level_is_read_only_when_asked_for(library, skills, monkeypatch):
    folder = make_skill(skills, "a")
    write(folder / "big.md", "text")
    time.sleep(0.05)  # A file that has only just changed is read twice.
    library.catalogue()
    library.list()
    opened, real_open = [], open

    def noting(file, *args, **options):
        opened.append(str(file))
        return real_open(file, *args, **options)

    monkeypatch.setattr("builtins.open", noting)
    monkeypatch.setattr("io.open", noting)
    assert "<name>a</name>" in library.catalogue()
    assert skill_rows(library.index, "a")[0]["file_tokens"] == 1
    assert not [path for path in opened if path.startswith(str(folder))]
    library.skill("a")
    assert str(folder / "SKILL.md") in opened


def test_categories(wb, skills):
    for name in ("writing/poem", "broken/fix", "flat"):
        make_skill(skills, name)
    write(skills / "writing" / "_category.yaml", "\ufeffname: 写作\r\ndescription: Words for people\r\n")
    write(skills / "broken" / "_category.yaml", "description: Has no name\n")
    assert {row["id"]: row["category_name"] for row in wb.json("list")} == {"poem": "写作", "fix": "broken", "flat": ""}
    listed = wb("list")
    assert "写作: Words for people" in listed.stdout
    assert "_category.yaml: there is no `name`" in listed.stderr


def test_a_file_comes_out_byte_for_byte(wb, skills):
    folder = make_skill(skills, "a")
    files = {"references/说明.md": "\ufeff一\r\n二".encode(), "logo.png": b"\x89PNG\0\xff"}
    for name, data in files.items():
        write(folder / name, data)
        assert raw_output("show", "a", name) == data
    assert [row["file"] for row in wb.json("show", "a", "--files")] == sorted(files)
    assert "Did you mean logo.png?" in wb("show", "a", "logo.pn", code=1).stderr
    assert "only one of" in wb("show", "a", "logo.png", "--compiled", code=2).stderr


@pytest.mark.parametrize("name", ["../b/SKILL.md", "x/../../b/SKILL.md", "link.md", "up/b/SKILL.md", "{outside}"])
def test_no_name_leaves_the_folder(library, skills, name):
    folder, outside = make_skill(skills, "a"), make_skill(skills, "b") / "SKILL.md"
    (folder / "link.md").symlink_to(outside)
    (folder / "up").symlink_to(skills)
    with pytest.raises(WorkbenchError, match="is outside"):
        library.read_file("a", name.format(outside=outside))
    assert bundled_files(library.place("a").folder) == {}


def test_what_counts_as_bundled(skills, home):
    folder = make_skill(home / "elsewhere", "a", wiki="Notes.", topics=["x"])
    for name in (".env", "scripts/.env.local", "assets/.editorconfig", "raw/x.md", "part/SKILL.md", "part/wiki.md"):
        write(folder / name, "x")
    for name, target in {"loop": ".", "gone": "nothing", "notes.md": "wiki.md", "alias": "assets"}.items():
        (folder / name).symlink_to(target)
    (skills / "a").symlink_to(folder)
    assert list(bundled_files(Library().place("a").folder)) == [
        "alias/.editorconfig",
        "assets/.editorconfig",
        "part/SKILL.md",
    ]


def test_compiled_follows_this_machine(wb, skills, monkeypatch):
    make_skill(skills, "a", body=CONDITIONAL)
    assert wb("show", "a", "--compiled").stdout.endswith("---\n\nHuman.\n")
    monkeypatch.setenv("ROBOT", "1")
    assert wb.json("show", "a", "--compiled")["text"].endswith("---\n\nRobot.\n")


def test_a_malformed_directive_is_reported_with_its_line(wb, skills):
    folder = make_skill(skills, "a", body=CONDITIONAL.replace("has_env", "has_evn"))
    shown = wb("show", "a", "--compiled")
    assert shown.stdout == (folder / "SKILL.md").read_text()
    assert "SKILL.md:6: this `@if` cannot be read" in shown.stderr


def test_normalising_is_opt_in(wb, skills, home, monkeypatch):
    write(home / "bin" / "uv", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    exact = "\ufeff---\r\nname: a\r\n---\r\n```sh\r\npip install rich\r\n```".encode()
    write(skills / "a" / "SKILL.md", exact)
    assert "needs an active virtual environment" in wb("show", "a", "--normalize").stderr
    monkeypatch.setenv("VIRTUAL_ENV", "/venv")
    assert raw_output("show", "a", "--compiled") == exact
    assert raw_output("show", "a", "--compiled", "--normalize") == exact.replace(b"pip", b"uv pip")
    write(home / ".skill-workbench" / "config.toml", "normalize_commands = true\n")
    assert raw_output("show", "a", "--compiled") == exact.replace(b"pip", b"uv pip")


def test_an_unreadable_skill_is_an_error_to_show(wb, skills):
    write(skills / "a" / "SKILL.md", "说明".encode("gbk"))
    for options in ((), ("--compiled",)):
        assert "not UTF-8" in wb("show", "a", *options, code=1).stderr


def test_every_real_skill_compiles_to_itself_and_reading_writes_nothing(real_skills):
    before = snapshot(real_skills)
    with Library(real_skills) as library:
        entries = library.list()
        for entry in entries:
            (file,) = (path for path in entry.path.iterdir() if path.name.lower() == "skill.md")
            assert library.compiled(entry.id).text.encode() == file.read_bytes()
        listed = [entry for entry in entries if entry.model_invocable and not entry.unavailable]
        assert len(ElementTree.fromstring(library.catalogue())) == len(listed) > 800
    assert snapshot(real_skills) == before
