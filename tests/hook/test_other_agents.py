"""What is particular to Codex, Gemini CLI, Copilot CLI, OpenCode or Cursor, without the programs themselves."""

import json
import os
import shutil
import sqlite3
import threading
from pathlib import Path

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import runs
from tests.hook.players import Codex, Copilot, Cursor, Gemini, OpenCode
from tests.support import DATA, make_skill, read, write
from workbench.agents.skill_signs import skills_read

TRANSCRIPTS = {
    "codex": ("transcript.jsonl", ".codex/sessions/2027/01/02/rollout-1.jsonl"),
    "gemini": ("transcript.jsonl", ".gemini/tmp/project/chats/session-1.jsonl"),
    "copilot": ("transcript.jsonl", ".copilot/session-state/1/events.jsonl"),
    "opencode": ("export.json", "exports/one.json"),
}


@pytest.fixture
def report(home):
    return make_skill(home / ".agents" / "skills", "report", wiki=f"- {NOTE}\n")


def findings(wb):
    return "\n".join(check["detail"] for check in wb.json("doctor", code=None)["checks"] if check["status"] != "ok")


@pytest.mark.parametrize("agent", TRANSCRIPTS)
def test_import(agent, report, home, wb):
    name, place = TRANSCRIPTS[agent]
    path = write(home / place, (DATA / agent / name).read_bytes())
    named = [path] if agent == "opencode" else []
    wb("import", "--yes", *named)
    first, *typed = runs("report")
    assert (first.input, first.summary, first.outcome) == ("Write the March sales report", "Sales were 120.", "success")
    assert first.follow_ups == (("No, leave out refunds", "Net sales were 100."),)
    assert "sales.csv` failed: " in first.errors and first.provider == f"{agent}@unknown"
    expected = {"codex": ["$report for April"], "opencode": ["/report for April"]}.get(agent, [])
    assert [(run.input, run.summary) for run in typed] == [(request, "April was 90.") for request in expected]
    assert wb.json("import", "--yes", path.parent)["new"] == 0


def test_opencodes_conversations_do_not_run_into_each_other(report, home, wb):
    path = write(home / ".local/share/opencode/opencode.db", b"")
    messages = json.loads(read(DATA / "opencode/export.json"))["messages"]
    with sqlite3.connect(path) as db:
        db.executescript(
            "CREATE TABLE session (id, directory, parent_id, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data)"
        )
        for session, parent, own in (("a", None, messages[:4]), ("b", None, messages[4:6]), ("c", "a", messages[6:])):
            db.execute("INSERT INTO session VALUES (?, ?, ?, ?)", (session, os.getcwd(), parent, session))
            for info, parts in (message.values() for message in own):
                db.execute("INSERT INTO message VALUES (?, ?, 0, ?)", (info["id"], session, json.dumps(info)))
                db.executemany(
                    "INSERT INTO part VALUES (?, ?, ?)", [(p["id"], info["id"], json.dumps(p)) for p in parts]
                )
    db.close()
    wb("import", "--yes")
    assert [(run.summary, run.follow_ups) for run in runs("report")] == [("Sales were 120.", ())]
    path.write_bytes(path.read_bytes()[:200])
    assert "cannot be read" in str(wb.json("import", "--yes", code=None)["errors"])


SKILL = "---\nname: report\ndescription: Reports.\n---\nAdd it up.\n"


@pytest.mark.parametrize(
    ("command", "output", "is_read"),
    [
        ("cat ~/.agents/skills/report/SKILL.md", SKILL, True),
        ("cd x && sed -n '1,200p' SKILL.md; ls", SKILL + "a.csv\n", True),
        (
            'nl -ba "$HOME/.agents/skills/report/SKILL.md" | head -90',
            "".join(f"  1\t{x}\n" for x in SKILL.splitlines()),
            True,
        ),
        ("cat SKILL.md", "\ufeff" + SKILL.replace("\n", "\r\n").replace("report", '"report"'), True),
        ("cat SKILL.md", SKILL + SKILL.replace("report", "example"), True),
        ("head -4 SKILL.md", SKILL.removesuffix("Add it up.\n"), False),
        ("sed -n 200,400p SKILL.md", "The rest.\n", False),
        ("cat SKILL.md", "cat: SKILL.md: No such file or directory\n", False),
        ("git show HEAD:SKILL.md", SKILL, False),
        ("rg '' SKILL.md", SKILL, False),
        ("cat */SKILL.md", SKILL, False),
        ("cat a/SKILL.md b/SKILL.md c/SKILL.md d/SKILL.md", SKILL, False),
        ("cat 'SKILL.md", SKILL, False),
    ],
)
def test_which_commands_start_a_skill(report, command, output, is_read):
    assert [name for name, _ in skills_read(command, output, os.getcwd())] == ["report"] * is_read


def test_in_codex_only_a_skill_that_it_loads_is_typed(report, alpha, home):
    nested = make_skill(home / ".codex/skills", "money/folder", wiki="- Count twice.\n")
    write(nested / "SKILL.md", "---\nname: sums\ndescription: Adds.\n---\nAdd.\n")
    codex = Codex()
    assert NOTE in codex.told(codex.prompt("用$report写五月"), *codex.answer("120"))
    assert not codex.told(codex.prompt("no: $5, $HOME, $price and $alpha"), *codex.answer("100"))
    assert "Count twice." in codex.told(codex.prompt("$sums"), codex.end())
    assert [run.follow_ups for run in runs("report")] == [(("no: $5, $HOME, $price and $alpha", "100"),)]


def test_a_codex_subagents_prompt_is_not_the_users(report):
    codex, child = Codex(), {"agent_id": "child", "turn_id": "its own"}
    codex.told(codex.prompt("$report"), codex.event("SubagentStart", **child))
    codex.told(codex.event("UserPromptSubmit", prompt="Never round.", **child), codex.event("SubagentStop", **child))
    codex.told(codex.event("Interrupt", turn_id=codex.turn), codex.end())
    assert [(run.input, run.outcome, run.follow_ups) for run in runs("report")] == [("$report", "interrupted", ())]


def test_in_gemini_a_typed_skill_starts_before_its_prompt(report):
    gemini = Gemini()
    prompt = gemini.prompt("<hook_context>Added.</hook_context>\n\nfor April")
    assert NOTE in gemini.told(gemini.skill(report), prompt, *gemini.answer("90"), *[gemini.end()] * 3)
    assert [(run.input, run.summary) for run in runs("report")] == [("for April", "90")]


def test_copilots_answer_is_waited_for(report, home):
    copilot, rows = Copilot(), read(DATA / "copilot/transcript.jsonl")
    path = write(home / ".copilot/session-state" / copilot.id / "events.jsonl", "")
    copilot.told(copilot.prompt("Write the March sales report"), copilot.skill(report), *copilot.answer(""))
    (writer := threading.Timer(1.5, write, (path, rows))).start()
    assert [run.summary for run in runs("report")] == ["Sales were 120."]
    writer.join()


def test_a_skill_typed_in_copilot(report):
    copilot, recorded = Copilot(), json.loads(read(DATA / "copilot/typed_skill.json"))["payload"]
    assert NOTE in copilot.told(copilot.prompt(recorded["prompt"].replace("u-agents", "report")), copilot.end())
    assert [run.input for run in runs("report")] == ["/report go"]


def test_a_skill_typed_in_cursor_is_told_at_the_first_step(report):
    cursor = Cursor()
    assert not cursor.told(cursor.prompt("/report May"))
    assert NOTE in cursor.told(cursor.command("ls"))
    failure = cursor.event("postToolUseFailure", tool_name="Shell", tool_input={"command": "x"}, error_message="No x")
    cursor.told(failure, cursor.event("stop", status="aborted"))
    assert [(run.outcome, run.errors) for run in runs("report")] == [("interrupted", "- Shell `x` failed: No x")]


def test_lessons_come_again_after_opencode_compacts(report):
    opencode = OpenCode()
    opencode.told(opencode.prompt("May"), opencode.skill(report))
    assert not opencode.told(opencode.event("compacted"))
    assert NOTE in opencode.told(opencode.command("ls"))


@pytest.mark.parametrize(
    "text",
    [
        '{"model":{"name":"x"},"n":1.50}',
        '\ufeff{\r\n\t"ui": {"theme": "暗"}\r\n}\r\n',
        '// Mine.\n{ // {"hooks": 1}\n  "url": "http://a//b", /* , */\n  "hooks2": [1,2] // Last.\n}\n',
        '{\n  "hooks": {\n    "AfterTool": [\n      {\n        "command": "mine"\n      }\n    ]\n  }\n}\n',
        "{ /* Nothing yet. */ }",
    ],
)
def test_geminis_settings_come_back_byte_for_byte(text, report, home, wb):
    path = write(home / ".gemini/settings.json", text)
    assert str(path) not in findings(wb)
    wb("connect", "--agent", "gemini")
    assert "--agent gemini" in read(path) and str(path) not in findings(wb)
    wb("connect", "--agent", "gemini", "--remove")
    assert read(path) == text


def test_hooks_are_removed_from_wherever_the_agent_has_moved_them(home, wb):
    path = Path(wb.json("connect", "--agent", "gemini")["settings_file"])
    write(path, json.dumps({"ui": 1} | json.loads(read(path))))
    wb("connect", "--agent", "gemini", "--remove")
    assert read(path) == '{"ui": 1}'


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("gemini", ".gemini/settings.json", '{"hooks": {/* Mine. */}}'),
        ("codex", ".codex/hooks.json", '{"hooks": '),
        ("opencode", ".config/opencode/plugins/skill-workbench.js", "export const Mine = () => ({})"),
    ],
)
def test_a_file_that_would_lose_something_is_refused(agent, name, text, home, wb):
    path = write(home / name, text)
    assert str(path) in wb("connect", "--agent", agent, code=1).stderr and read(path) == text


def test_doctor_notices_a_folder_that_gemini_does_not_trust(report, home, wb):
    assert "folders that you trust" in wb("connect", "--agent", "gemini").stderr
    rules = home / ".gemini/trustedFolders.json"
    assert not rules.exists() and "not trusted in Gemini CLI" in findings(wb)
    write(rules, json.dumps({str(home): "TRUST_PARENT"}))
    assert "not trusted" not in findings(wb)
    write(rules, json.dumps({str(home): "TRUST_PARENT", os.getcwd(): "DO_NOT_TRUST"}))
    assert "not trusted in Gemini CLI" in findings(wb)


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_doctor_notices_project_hooks_in_a_folder_that_is_not_trusted(agent, report, home, wb):
    wb("connect", "--agent", agent, "--project")
    assert "ignores the project's hooks" in findings(wb)
    write(home / ".codex/config.toml", f'[projects."{os.getcwd()}"]\ntrust_level = "trusted"\n')
    write(home / ".copilot/config.json", "// Managed.\n" + json.dumps({"trustedFolders": [os.getcwd()]}))
    assert "ignores the project's hooks" not in findings(wb)


def test_a_copy_in_another_agents_folder_does_not_hide_what_was_learned(report, home, wb):
    shutil.copytree(report, home / ".codex/skills/report", ignore=shutil.ignore_patterns("wiki.md"))
    codex = Codex()
    assert NOTE in codex.told(codex.skill(home / ".codex/skills/report"))


def test_plain_connect_offers_each_agent_that_is_found(home, wb, monkeypatch):
    for name in ("codex", "gemini", "opencode"):
        write(home.parent / "bin" / name, "#!/bin/sh\nexit 1\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(home.parent / "bin"), prepend=os.pathsep)
    damaged = write(home / ".gemini/settings.json", "{")
    remarks = wb("connect").stderr
    assert "`wb connect --agent codex`" in remarks and "Copilot" not in remarks and not (home / ".codex").exists()

    done = wb("connect", "--yes", "--json")
    assert [other["agent"] for other in json.loads(done.stdout)["others"]] == ["codex", "opencode"]
    assert [other["backend"] for other in json.loads(done.stdout)["others"]] == ["codex", "opencode"]
    assert "trust wb's hooks" in done.stderr and str(damaged) in done.stderr
    assert "Codex" not in wb("connect").stderr
    assert len(wb.json("connect", "--remove")["removed_from"]) == 3


@pytest.mark.parametrize(
    ("usage", "provider"), [('"isByok":false', "copilot"), ('"isByok":true', "copilot@unconfirmed")]
)
def test_a_copilot_run_is_githubs_only_if_the_transcript_shows_it(usage, provider, report, home):
    copilot, rows = Copilot(), read(DATA / "copilot/transcript.jsonl")
    record = '{"type":"session.usage_record","data":{' + usage + "}}\n"
    write(home / ".copilot/session-state" / copilot.id / "events.jsonl", rows + record)
    copilot.told(copilot.prompt("Write the March sales report"), copilot.skill(report), *copilot.answer(""))
    assert [run.provider for run in runs("report")] == [provider]


def test_a_skill_typed_in_gemini_after_esc_has_a_turn_of_its_own(report, home):
    gemini = Gemini()
    transcript = write(home / "session.jsonl", '{"id":"1","timestamp":"","type":"user","content":"Never mind."}\n')
    arguments, typed = gemini.skill(report)
    gemini.told(gemini.prompt("Never mind."), (arguments, typed | {"transcript_path": str(transcript)}))
    gemini.told(gemini.prompt("Use the skill report"), *gemini.answer("90"))
    assert [(run.input, run.outcome, run.summary) for run in runs("report")] == [("/report", "success", "90")]


def test_copilots_start_may_be_heard_after_its_first_prompt(report):
    copilot = Copilot()
    copilot.told(copilot.prompt("May"), copilot.event("sessionStart"), copilot.skill(report), *copilot.answer(""))
    assert [(run.input, run.outcome) for run in runs("report")] == [("May", "success")]


@pytest.mark.parametrize(
    "commands", [[["--yes"]], [["--agent", "claude-code", "--yes"], ["--agent", "codex", "--yes"]]]
)
def test_every_connected_agent_gets_the_skill_for_remembering(codex, wb, home, commands):
    for words in commands:
        wb("connect", *words)
    assert sorted(path.parts[-4] for path in home.glob(".*/skills/wb-lessons/SKILL.md")) == [".agents", ".claude"]
    assert len(list(home.glob(".*/skills/skill-creator"))) == 1
    assert "Installed" not in wb("connect", "--yes").stderr
    assert not wb.json("lint", "--rule", "shadowed")["findings"]
    stays = [path for one in wb.json("connect", "--remove")["stays"] for path in one["paths"]]
    assert {str(path) for path in home.glob(".*/skills/wb-lessons")} <= set(stays)


def test_with_codex_alone_the_user_is_told_that_its_model_is_called(codex, wb):
    connected = wb("connect", "--yes")
    assert "through the codex back end compiles its runs" in connected.stderr
    assert "For Claude Code's runs the back end is offline" in connected.stdout
    wb("config", "daily_calls", "0")
    found = {check["detail"]: check["status"] for check in wb.json("doctor", code=None)["checks"]}
    assert found["your own model through the codex back end, for Codex's runs"] == "ok"
    assert "0 of 0 in the background" in findings(wb) and "offline" not in findings(wb)
