"""What holds for every agent's hook, played from its payloads. The real programs are in test_real_agents.py."""

import json
import os
import random
import sqlite3
import subprocess
import sys

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import files_with, runs, settle, wb_home
from tests.hook.players import OTHERS, PLAYERS
from tests.hook.test_recall import FILLER, LESSONS
from tests.support import BIN, make_skill, snapshot, write
from workbench import agents
from workbench.base.log import read_log
from workbench.hook.call import HookCall
from workbench.hook.handlers import handle


@pytest.fixture(params=OTHERS)
def player(request, alpha):
    return PLAYERS[request.param]()


def send(event, **options):
    """The lines of the reply."""
    arguments, payload = event
    return hook(json.dumps(payload).encode(), *arguments[1:], **options)


def hook(data, *args, **options):
    done = subprocess.run([BIN / "wb", "hook", *args], input=data, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_agent_has_a_player():
    assert sorted(PLAYERS) == sorted(agents.names())


def test_a_run_and_its_follow_up(player, alpha):
    player.told(player.prompt("五月 \ud83d"))
    assert NOTE in player.told(player.skill(alpha))
    assert not player.told(player.skill(alpha), player.command("ls"), *player.answer("120"))
    player.told(player.prompt("no, net"), *player.answer("100"), player.end())
    (run,) = runs("alpha")
    answers = ["", ""] if agents.named(player.agent).answers_late else ["120", "100"]
    assert (run.input, run.outcome, run.summary) == ("五月 ?", "success", answers[0])
    assert run.follow_ups == (("no, net", answers[1]),)
    assert run.provider.startswith(player.agent) and not read_log(wb_home(), "error")


def test_a_conversation_without_a_skill_leaves_nothing(player, home):
    player.told(player.prompt("ZEBRA $nothing /nowhere"), player.command("ls"), *player.answer("ZEBRA"), player.end())
    settle()
    assert not files_with("ZEBRA", home)


def test_junk_is_logged(player, alpha):
    arguments, _ = player.skill(alpha)
    for data in (b"", b"\xff\xfe\0", b"[]", b"[" * 100_000):
        assert not hook(data, *arguments[1:])
    assert len(read_log(wb_home(), "error")) == 4


def test_closed_and_full_streams(player, alpha):
    for redirect in ("<&-", ">&-", ">/dev/full"):
        arguments, payload = PLAYERS[player.agent]().skill(alpha)
        line = f"wb {' '.join(arguments)} {redirect}"
        done = subprocess.run(line, shell=True, input=json.dumps(payload).encode(), capture_output=True)
        assert done.returncode == 0 or not os.path.exists("/dev/full")
        assert b"Traceback" not in done.stderr


def test_a_conversations_id_is_no_path(player, alpha, home):
    player.id = "../../../escaped"
    assert send(player.skill(alpha)) and not list(home.parent.rglob("escaped*"))


@pytest.mark.parametrize("fault", ["corrupt index", "locked index", "corrupt session", "full disk"])
def test_lessons_are_still_given(player, alpha, fault, wb):
    wb("list")
    (index,) = (wb_home() / "index").glob("*.sqlite")
    holder, options = sqlite3.connect(":memory:" if fault != "locked index" else index), {}
    if fault == "corrupt index":
        index.write_bytes(b"junk" * 5000)
    elif fault == "locked index":
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    elif fault == "corrupt session":
        write(wb_home() / "sessions" / f"{player.id}.json", '{"format": 1, "drafts": 3}')
    else:
        resource = pytest.importorskip("resource")
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert NOTE in str(send(player.skill(alpha), **options))
    holder.close()


def test_a_home_or_settings_that_cannot_be_used(player, alpha, home, monkeypatch):
    write(wb_home() / "config.toml", "capture = maybe")
    context, notice = player.heard(player.skill(alpha))
    assert NOTE in context and ("config.toml" in notice or player.agent == "cursor")
    monkeypatch.setenv("WB_HOME", str(write(home / "a file", "")))
    assert not player.told(player.skill(alpha))


def test_wbs_own_model_calls_are_not_heard(player, alpha, home, monkeypatch):
    monkeypatch.setenv("WB_OWN_CALL", "1")
    before = snapshot(home)
    assert not send(player.skill(alpha)) and snapshot(home) == before


def test_claude_codes_hook_ignores_it(player, alpha, home, monkeypatch):
    """Copilot CLI sends Claude Code's own form to the hooks in Claude Code's settings."""
    sender = PLAYERS["claude-code"]() if player.agent == "copilot" else player
    variable = {"copilot": "COPILOT_CLI", "gemini": "GEMINI_SESSION_ID"}.get(player.agent, "NONE")
    monkeypatch.setenv(variable, "1")
    before = snapshot(home)
    for _, payload in (sender.prompt("hello"), sender.skill(alpha)):
        assert not send((["hook"], payload | {"timestamp": "2027-01-02T11:36:04Z"}))
    assert snapshot(home) == before
    inside = PLAYERS["claude-code"]()
    assert NOTE in inside.told(inside.skill(alpha)), "a Claude Code that this agent started is still heard"


def spoiled(value, chance):
    """With one value, at any depth, replaced by one of another kind."""
    if not isinstance(value, dict) or not value or chance.random() < 0.1:
        return chance.choice([None, 3, [], [1], [{}], {}, {"name": 1}, "", "\0", "\ud83d"])
    key = chance.choice(sorted(value))
    return value | {key: spoiled(value[key], chance)}


def test_no_order_or_shape_of_events_raises(player, alpha, capfd, monkeypatch):
    monkeypatch.setattr(HookCall, "start_background", lambda _: None)
    chance, agent = random.Random(3), agents.named(player.agent)
    for _ in range(60):
        events = [player.prompt("go $alpha /alpha"), player.skill(alpha), player.command("ls"), *player.answer("Done.")]
        for arguments, payload in chance.sample([*events, player.end()], k=5):
            payload = spoiled(payload, chance) if chance.random() < 0.5 else payload
            if isinstance(payload, dict) and (heard := agent.hear(payload, arguments[-1])) and heard.conversation:
                handle(str(wb_home()), agent, heard)
    assert NOTE in capfd.readouterr().out


def loaded(event):
    arguments, payload = event
    code = f"import sys; before = set(sys.modules); from workbench.hook import main; main({arguments}); "
    code += "print(*set(sys.modules) - before, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], input=json.dumps(payload), capture_output=True, text=True)
    return set(done.stderr.split())


def test_what_each_event_loads(player, alpha, wb):
    wb("connect", "--agent", player.agent)
    wb("context", "alpha")
    never = {"typer", "rich", "yaml", "jinja2", "networkx", "anthropic", "filelock", "dataclasses", "tomllib", "shutil"}
    library = {"sqlite3", "pathlib", "workbench.library"}
    for event in (player.command("ls"), *player.answer("Done."), player.end()):
        modules = loaded(event)
        assert "workbench.hook.handlers" in modules and not modules & {*never, *library, "typing", "subprocess"}
    assert not loaded(player.prompt("go")) & {*never, *library}
    modules = loaded(player.skill(alpha))
    assert "workbench.context.choosing" in modules and not modules & {*never, "subprocess", "tempfile", "hashlib"}
    for event in player.answer("Done."):
        assert not loaded(event) & {*never, *library}


def test_connecting_and_removing_leave_no_trace(player, home, wb):
    wb("connect", "--backend", "offline")
    files = lambda: {path for path in home.rglob("*") if path.is_file() and wb_home() not in path.parents}  # noqa: E731
    before = files()
    assert wb.json("connect", "--agent", player.agent)["changed"]
    assert not wb.json("connect", "--agent", player.agent)["changed"]
    (added,) = files() - before
    assert f"{added}: a test conversation was given the lessons of alpha" in " ".join(
        check["detail"] for check in wb.json("doctor", code=None)["checks"]
    )
    assert wb.json("connect", "--agent", player.agent, "--remove")["removed_from"] == [str(added)]
    assert files() == before


def test_its_own_skill_folders_are_libraries(player, home, wb):
    user = ".config/opencode" if player.agent == "opencode" else f".{player.agent}"
    project = ".github" if player.agent == "copilot" else f".{player.agent}"
    for folder, name in ((home / user, "mine"), (home.parent / "project" / project, "ours")):
        skill = make_skill(folder / "skills", name, wiki=f"- A note on {name}.\n")
        assert f"A note on {name}." in player.told(player.skill(skill))


def test_later_prompts_and_steps_carry_context_and_notices(player, skills):
    ops = make_skill(skills, "ops", wiki="".join(f"- {text}\n" for text in (*FILLER, *LESSONS.values())))
    player.told(player.prompt("do the usual"))
    replies = [player.heard(event) for event in (player.skill(ops), player.command("pg_restore -d staging dump.bin"))]
    player.told(*player.answer("Done."))
    replies.append(player.heard(player.prompt("退款订单怎么算")))
    is_cursor = player.agent == "cursor"  # Its replies have no place for a notice, nor for context on a prompt.
    assert [notice.startswith("wb: ") for _, notice in replies] == [not is_cursor] * 3
    assert LESSONS["program"] in replies[1][0] and (LESSONS["chinese"] in replies[2][0]) != is_cursor
