"""`wb connect`, `wb doctor` and `wb config`."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import runs, wb_home
from tests.support import BIN, ROOT, make_skill, read, snapshot, write
from workbench.base.settings import Settings, load_settings

THEIRS = {
    "model": "opus",
    "env": {"问候": "你好"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "wb hook --of-wandb"}]}], "Future": "kept"},
}


@pytest.fixture
def settings(home):
    return home / ".claude" / "settings.json"


def installed(path):
    return json.loads(read(path))["hooks"]["PostToolUse"][-1]["hooks"][0]["command"]


def checks(wb, name, code=0):
    return [check for check in wb.json("doctor", code=code)["checks"] if check["name"] == name]


@pytest.mark.parametrize(
    ("start", "indent", "newline", "end"), [("", 2, "\n", "\n"), ("\ufeff", 4, "\r\n", ""), ("", "\t", "\n", "")]
)
def test_connecting_twice_and_removing_gives_the_file_back(wb, settings, start, indent, newline, end):
    text = start + (json.dumps(THEIRS, ensure_ascii=False, indent=indent) + end).replace("\n", newline)
    write(settings, text)
    assert "raw/" in wb("connect").stdout
    once = read(settings)
    assert len(json.loads(once.lstrip("\ufeff"))["hooks"]["Stop"]) == 2
    assert "Already connected" in wb("connect").stdout and read(settings) == once
    wb("connect", "--remove")
    assert read(settings) == text


def test_a_hook_that_the_user_put_beside_ours_stays(wb, settings):
    wb("connect")
    data, theirs = json.loads(read(settings)), {"type": "command", "command": "say done"}
    data["hooks"]["Stop"][0]["hooks"].append(theirs)
    write(settings, json.dumps(data))
    wb("connect", "--remove")
    assert json.loads(read(settings)) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize("text", ['{"a": 1,}', "// hi\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', b"\xff{"])
def test_a_file_that_cannot_be_parsed_is_refused(wb, settings, home, text):
    write(settings, text)
    before = snapshot(home)
    for flags in ((), ("--remove",)):
        assert str(settings) in wb("connect", *flags, code=1).stderr
    assert snapshot(home) == before


def test_a_linked_file_stays_a_link_and_each_scope_has_its_own(wb, settings, home):
    settings.parent.mkdir()
    settings.symlink_to(write(home / "dotfiles" / "claude.json", ""))
    for flags in ((), ("--project",), ("--local",)):
        wb("connect", *flags)
    assert len(wb.json("connect", "--project", "--remove")["removed_from"]) == 2
    assert settings.is_symlink() and installed(settings) and read(Path(".claude/settings.json")) == "{}\n"


def test_the_command_carries_its_home_and_libraries_and_needs_no_path(wb, settings, home, monkeypatch):
    library = home / "my skills' $HOME 技能"
    make_skill(library, "alpha", wiki=f"- {NOTE}\n")
    write(Path("workbench.py"), "raise SystemExit('a project file was imported')")
    monkeypatch.setenv("WB_HOME", str(home / "wb home"))
    wb("connect", "--library", library)
    call = {"hook_event_name": "PostToolUse", "tool_name": "Skill", "tool_input": {"skill": "alpha"}}
    environment = {"HOME": str(home), "PATH": "/nowhere", "WB_HOME": "elsewhere"}
    events = [json.dumps({"session_id": "s"} | event).encode() for event in (call, {"hook_event_name": "Stop"})]
    options = {"shell": True, "env": environment, "capture_output": True}
    assert NOTE.encode() in b"".join(subprocess.run(installed(settings), input=e, **options).stdout for e in events)
    assert len(runs("alpha", library)) == 1 and not wb_home().exists() and not Path("elsewhere").exists()


def test_the_command_outlives_wb_and_doctor_notices(wb, settings):
    wb("connect")
    write(settings, read(settings).replace(str(BIN), "/uninstalled"))
    done = subprocess.run(installed(settings), shell=True, input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "gone" in checks(wb, "hooks", code=1)[0]["detail"]
    wb("connect")
    assert "/uninstalled" not in read(settings) and checks(wb, "hooks")[0]["status"] == "ok"


def test_a_chosen_back_end_stays_and_one_that_is_not_set_up_is_refused(wb, settings, monkeypatch):
    for backend in ("api", "claude"):
        wb("connect", "--backend", backend, code=1)
    assert not settings.exists()
    wb("connect", "--backend", "offline")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    assert wb.json("connect")["backend"] == "offline"
    assert "claude-sonnet-5-6 through the api" in wb("connect", "--backend", "auto").stdout
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "ANTHROPIC_API_KEY" in checks(wb, "back end", code=1)[0]["fix"]


def test_skill_creator_is_only_offered(wb, skills):
    assert "--yes" in wb("connect").stderr and not snapshot(skills)
    wb("connect", "--yes")
    assert read(skills / "skill-creator" / "SKILL.md") == read(ROOT / "skill-creator" / "SKILL.md")


@pytest.mark.parametrize("own_words", ["", "Ask me before you pack.\n"])
def test_the_skill_creator_of_an_earlier_release_is_updated_unless_it_was_edited(wb, skills, own_words):
    earlier = read(ROOT / "tests" / "data" / "skill-creator-0.1.0.md") + own_words
    page = write(skills / "skill-creator" / "SKILL.md", earlier)
    wiki = write(page.with_name("wiki.md"), "- A lesson of the user's.\n")
    assert ("Updated" in wb("connect").stderr) == (not own_words)
    assert read(page) == (earlier if own_words else read(ROOT / "skill-creator" / "SKILL.md"))
    assert read(wiki) == "- A lesson of the user's.\n"
    assert "Updated" not in wb("connect").stderr


@pytest.mark.parametrize("root", ["~/.claude/skills", ".claude/skills"])
def test_another_skill_creator_is_never_replaced_or_hidden(wb, skills, root):
    make_skill(Path(root).expanduser(), "skill-creator", "Theirs.")
    before = snapshot(skills)
    wb("connect", "--yes")
    assert snapshot(skills) == before | {"wb-lessons/SKILL.md": (ROOT / "wb-lessons" / "SKILL.md").read_bytes()}


def test_doctor_sends_a_real_event_and_leaves_no_trace_of_it(wb, alpha, talk):
    assert checks(wb, "hooks")[0]["fix"] == "run `wb connect`"
    wb("connect")
    assert "was given the lessons of alpha" in checks(wb, "hooks")[0]["detail"]
    assert checks(wb, "last injection")[0]["detail"] == "none yet"
    assert not snapshot(wb_home() / "sessions") and not runs("alpha")
    talk.turn("go", skill="alpha")
    assert runs("alpha")
    report = wb("doctor").stdout
    assert all(fact in report for fact in ("alpha: success", "alpha: 1 lesson", "1 run, of alpha", "0 of 20"))


@pytest.mark.parametrize("fault", ["silent", "disabled", "event missing", "other home", "unparsable"])
def test_doctor_finds_hooks_that_do_not_work(wb, alpha, settings, home, fault):
    wb("connect")
    silent = write(home / "wb", "#!/bin/sh\n")
    silent.chmod(0o755)
    old, new = {
        "silent": (str(BIN / "wb"), str(silent)),
        "disabled": ('"hooks": {', '"disableAllHooks": true, "hooks": {'),
        "event missing": ('"Stop"', '"Other"'),
        "other home": (".skill-workbench", ".other"),
        "unparsable": ("{", "{,"),
    }[fault]
    write(settings, read(settings).replace(old, new))
    assert [bool(check["fix"]) for check in checks(wb, "hooks", code=1) if check["status"] == "problem"] == [True]


def test_doctor_does_not_run_a_program_that_a_cloned_project_names(wb, home):
    wb("connect", "--project")
    program = write(Path("wb").absolute(), '#!/bin/sh\n: > "$HOME/ran"\n')
    program.chmod(0o755)
    path = Path(".claude/settings.json")
    write(path, read(path).replace(str(BIN / "wb"), str(program)))
    assert checks(wb, "hooks", code=1) and not (home / "ran").exists()


def test_doctor_reports_damaged_files_and_unmet_needs(wb, skills):
    make_skill(skills, "merged", wiki="<<<<<<< HEAD\n- One.\n=======\n- Two.\n>>>>>>> other\n")
    make_skill(skills, "gbk", wiki="- 你好\n".encode("gbk"))
    make_skill(skills, "needy", header="requires:\n  commands: [no-such-program]\n")
    report = wb("doctor", code=1).stdout
    assert all(fact in report for fact in ("conflict", "not UTF-8", "no-such-program", "2 problems"))


def test_config_changes_one_line_and_keeps_the_rest(wb):
    path = write(wb_home() / "config.toml", "\ufeff# mine\r\nBudget = 900  # small\r\n")
    wb("config", "daily-calls", "４０")
    wb("config", "budget", "800")
    wb("config", "inject_off_skills", "甲，b")
    assert (
        read(path) == '\ufeff# mine\r\nBudget = 800  # small\r\ndaily_calls = 40\r\ninject_off_skills = ["甲", "b"]\r\n'
    )
    wb("config", "daily_calls", "--unset")
    assert wb("config", "daily_calls").stdout == "20\n" and wb.json("config")["inject_off_skills"] == ["甲", "b"]
    assert tomllib.loads(wb("config").stdout) == wb.json("config")


@pytest.mark.parametrize(
    "words",
    [["dialy_calls"], ["daily_calls", "many"], ["capture", "2"], ["backend", "x"], ["budget", "1", "--project"]],
)
def test_config_refuses_what_makes_no_sense(wb, words):
    wb("config", *words, code=2)
    assert not wb_home().exists()


def test_config_mends_a_wrong_value(wb):
    write(wb_home() / "config.toml", 'budget = "lots"\n')
    assert "budget" in wb("config", code=1).stderr
    wb("config", "budget", "100")
    assert load_settings().budget == 100


def test_plain_lines_are_read_as_toml_reads_them(wb):
    path = write(wb_home() / "config.toml", 'model = "a = b"\ncapture = false\ninject_off_skills = ["甲"]\n')
    plain = load_settings()
    write(path, "# Now with a comment.\n" + read(path))
    assert plain == load_settings() != Settings(str(wb_home()))
    write(path, "budget = 1\nbudget = 2\n")
    assert "not valid TOML" in wb("config", code=1).stderr


def test_every_setting_is_documented():
    page = read(ROOT / "docs" / "settings.md")
    assert [key for key in Settings._field_defaults if f"`{key}`" not in page] == []


def test_removing_names_the_hooks_that_remain(wb):
    wb("connect", "--local")
    assert "wb connect --remove --local" in wb("connect", "--remove").stderr
