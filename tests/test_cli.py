import contextlib
import os
import random
import re
import subprocess

import pytest
import typer

from tests.support import BIN, make_skill, write
from workbench.cli import app, quick, spec


@pytest.mark.parametrize("name", spec.COMMANDS)
def test_the_quick_reader_agrees_with_typer_or_leaves_it_to_typer(name, monkeypatch):
    parameters, seen = spec.parameters(spec.load(name)), []
    monkeypatch.setattr(spec, "call", lambda command, values: seen.append(values) or 0)
    program = typer.main.get_command(app.build(name.split()[0]))
    flags = [parameter.flag for parameter in parameters if parameter.flag]
    values = ["a", "b", "3", "0.5", "-1", "", "- 条目", "--", "-", "json", "offline", "--json=1", f"{flags[0]}=7"]
    rng, accepted = random.Random(name), 0
    for _ in range(400):
        words = [rng.choice(rng.choice([flags, values, values[:3]])) for _ in range(rng.randint(0, 6))]
        if (ours := quick.parse(parameters, words)) is not None:
            program([*name.split(), *words], standalone_mode=False)
            assert seen.pop() == {parameter.name: parameter.default for parameter in parameters} | ours, words
            accepted += 1
    assert accepted


@pytest.mark.parametrize("name", spec.COMMANDS)
def test_every_command_has_an_example(name):
    assert f"wb {name.removesuffix(' show')}" in app.help_and_example(spec.load(name))[1]


def test_help_is_grouped(wb):
    text = wb("--help").stdout
    assert all(panel in text for panel in spec.PANELS)
    assert "hook " not in text
    first_panel = text.partition("Every day ─")[2].partition("╰")[0]
    assert re.findall(r"(?m)^│ (\w+)", first_panel) == [
        "connect",
        "lessons",
        "dashboard",
        "remember",
        "retract",
        "doctor",
    ]
    assert text.index("Every day ─") == min(text.index(f"{panel} ─") for panel in spec.PANELS)
    assert wb("--version").stdout.startswith("wb 0.")


@pytest.mark.parametrize(
    "words", [["nope"], ["disconnect"], ["context"], ["list", "--nope"], ["search", "x", "--limit", "many"]]
)
def test_wrong_usage_exits_2(wb, words):
    assert wb(*words, code=2).stdout == ""


def test_libraries_are_named_before_or_after_the_command_or_in_the_environment(wb, tmp_path, monkeypatch):
    one, two = (make_skill(tmp_path / name, name).parent for name in "ab")
    assert [row["id"] for row in wb.json("--library", one, "list", f"--library={two}")] == ["a", "b"]
    monkeypatch.setenv("WB_LIBRARY", f"{one}{os.pathsep}{two}")
    assert [row["id"] for row in wb.json("list")] == ["a", "b"]
    assert "no such folder" in wb("list", "--library", tmp_path / "c", code=1).stderr


def test_skill_names_complete(wb, skills):
    make_skill(skills, "revenue")
    make_skill(skills, "other")
    asked = {"_WB_COMPLETE": "complete_bash", "COMP_WORDS": "wb context rev", "COMP_CWORD": "2"}
    assert wb(env=os.environ | asked).stdout.split() == ["revenue"]


def test_a_pipe_that_closes_early_is_no_error(wb, skills):
    for number in range(300):
        make_skill(skills, f"s{number}", "word " * 200)
    wb("list")  # On a slow machine the first index shows its progress.
    done = subprocess.run(["sh", "-c", "wb list | head -n 1"], capture_output=True, text=True)
    assert (done.stdout.split()[0], done.stderr) == ("SKILL", "")


def on_terminal(columns, *words, **variables):
    """All that a command shows. A terminal hands it over in pieces, so it is read until the command has closed it."""
    termios = pytest.importorskip("termios")
    reader, writer = os.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    screen = b""
    with subprocess.Popen([BIN / "wb", *words], stdout=writer, env=os.environ | {"TERM": "xterm"} | variables) as run:
        os.close(writer)
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            while piece := os.read(reader, 4096):
                screen += piece
    os.close(reader)
    assert run.returncode == 0
    return screen.decode()


@pytest.mark.parametrize("words", [["connect"], ["show", "a", "--lessons"]])
def test_prose_wraps_between_words_and_loses_none(wb, skills, words):
    make_skill(skills, "a", wiki="- " + "Amounts in the export are in cents. " * 5)
    wb(*words)
    lines = [line for line in on_terminal(50, *words, NO_COLOR="1").splitlines() if "settings.json" not in line]
    assert max(map(len, lines)) <= 50
    assert " ".join(wb(*words).stdout.split()[-12:]) in " ".join(" ".join(lines).split())


def test_a_terminal_gets_lines_that_fit_and_no_escape_from_a_file(skills):
    write(skills / "a/SKILL.md", f"# A\n\n{'很长的描述 ' * 50}\n\n\x1b]0;title\x07")
    assert "\x1b[1m" in on_terminal(100, "list")
    assert "\x1b" not in on_terminal(100, "show", "a", NO_COLOR="1")
    for columns in (40, 100):
        text = on_terminal(columns, "list", NO_COLOR="1")
        assert "很长的描述" in text
        assert "\x1b" not in text
        assert (
            max(sum(2 if c > "\u2fff" else 1 for c in line) for line in text.partition("\r\n\r\n")[0].splitlines())
            <= columns
        )


def test_a_terminal_gets_every_row_of_a_long_list(skills):
    for number in range(80):
        make_skill(skills, f"s{number:02}", "word " * 20)
    assert re.findall(r"(?m)^s(\d\d) ", on_terminal(100, "list", NO_COLOR="1")) == [f"{n:02}" for n in range(80)]


def test_usage_says_what_may_be_left_out_and_gives_flags_no_type(wb):
    assert "Usage: wb retract [OPTIONS] [SKILL] ID " in (retract := wb("retract", "--help").stdout)
    assert "[required]" not in retract
    assert "<bool>" not in retract + wb("--help").stdout + wb("views", "--help").stdout
    assert "wb lessons" in wb("retract", code=2).stderr
