"""The manual is true: its commands parse, the blocks marked `run` run, and its links lead somewhere."""

import re
import shlex
import subprocess
import tomllib

import pytest
import typer

from tests import reference
from tests.support import ROOT, read
from workbench import Library, cli
from workbench.base.settings import Settings
from workbench.cli import app, spec

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page_file", PAGES, ids=lambda path: path.name)


def blocks(page, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", read(page))


def test_the_command_reference_is_current():
    assert read(reference.PAGE) == reference.reference(), "run `python -m tests.reference`"


def test_every_command_line_parses(monkeypatch):
    called = []
    monkeypatch.setattr(spec, "call", lambda command, values: called.append(command) or 0)
    program = typer.main.get_command(app.build())
    text = "".join(block for page in PAGES for block in blocks(page, "(?:sh|bash|console)(?: run)?"))
    lines = re.findall(r"(?m)^(?:\$ )?wb ([a-z].*)", text.replace("\\\n", " "))
    for line in lines:
        words = shlex.split(re.split(r" (?:[|>]|<<?|&&) ?", line)[0], comments=True)
        program(cli._command_first(words), standalone_mode=False)
    assert len(called) == len(lines) > len(spec.COMMANDS)


@pytest.mark.parametrize("page_file", [page for page in PAGES if blocks(page, "sh run")], ids=lambda path: path.name)
def test_marked_examples_run(page_file, wb, monkeypatch, tmp_path):
    wb("demo", tmp_path / "demo")
    monkeypatch.setenv("WB_LIBRARY", str(tmp_path / "demo"))
    done = subprocess.run(["sh", "-e"], input="".join(blocks(page_file, "sh run")), capture_output=True, text=True)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


def test_the_python_example_runs(wb):
    wb("demo", "my-demo")
    (example,) = blocks(ROOT / "docs/python.md", "python")
    exec(example, {})


def test_every_setting_is_described_and_every_listed_method_exists():
    def names(page):
        rows = re.findall(r"(?m)^\| (`.*?) \|", read(ROOT / "docs" / page))
        return {name for row in rows for name in re.findall(r"`([a-z_]+)`", row)}

    assert names("settings.md") >= set(Settings._field_defaults)
    assert names("python.md") - {"home", "cwd", "remark"} <= set(dir(Library))


def test_the_architecture_names_only_what_is_there():
    page = read(ROOT / "docs/architecture.md")
    for path in re.findall(r"`([\w.-]+/[\w./-]*)`", page):
        is_made_or_to_be_made = "NAME" in path or "shipped" in path
        assert is_made_or_to_be_made or (ROOT / path).exists() or (ROOT / "workbench" / path).exists(), path
    (contract, *_) = tomllib.loads(read(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"]
    rows = re.findall(r"(?m)^\| (`.*?) \|", page.partition("## Layers")[2].partition("###")[0])
    assert [row.replace("`", "").replace(",", " |") for row in rows] == contract["layers"][1:]


@each_page
def test_links_lead_somewhere(page_file):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", read(page_file))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page_file.parent / path if path else page_file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", read(target))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor


def test_both_readmes_give_the_same_commands_and_list_every_page():
    english, chinese = (ROOT / name for name in ("README.md", "README.zh-CN.md"))
    commands = [re.sub(r" +# .*", "", "".join(blocks(page, "sh(?: run)?"))) for page in (english, chinese)]
    assert commands[0] == commands[1]
    for page in ROOT.glob("docs/*.md"):
        assert all(f"(docs/{page.name})" in read(readme) for readme in (english, chinese)), page.name
