"""OpenAI's SDK and the real Codex, Gemini CLI, Copilot CLI and OpenCode as models, against a scripted API."""

import json
import os
import re

import pytest

from tests.support import make_skill, read, reply_for, served, snapshot, write
from workbench import Library

AGENTS = ["codex", "gemini", "copilot", "opencode"]
AT_ONCE = {"retry-after-ms": "1", "retry-after": "0"}


@pytest.fixture(params=["openai", *AGENTS])
def backend(request):
    request.getfixturevalue(request.param)
    return request.param


def test_a_good_reply_is_applied(wb, other_api, reply, library, backend):
    other_api.rules = [{"text": reply()}]
    result = wb.json("compile-wiki", "a", "--backend", backend)
    assert [result[key] for key in ("added", "pending", "calls", "tokens", "backend")] == [1, 0, 1, 15, backend]
    assert "Convert the export from UTC first." in served(library, "a")
    assert len(other_api.requests) == 1
    assert all(words in other_api.sent() for words in ("Count by day.", "A note.", '"conclusion"'))
    assert "claude-" not in json.dumps([other_api.requests[0].get("model"), other_api.heads[0]["path"]])


def test_a_bad_reply_gets_one_repair_round_with_the_model_that_was_named(wb, other_api, reply, backend, home):
    name = {"opencode": "scripted/other", "gemini": "gemini-2.5-pro"}.get(backend, "other")
    if backend == "opencode":
        settings = home / ".config/opencode/opencode.json"
        write(settings, read(settings).replace('{"scripted": {}}', '{"scripted": {}, "other": {}}'))
    other_api.rules = [{"when": "does not occur", "text": reply()}, {"text": reply(quote="never said")}]
    result = wb.json("compile-wiki", "a", "--backend", backend, "--model", name)
    assert (result["added"], result["calls"]) == (1, 2)
    assert name.rpartition("/")[2] in (other_api.requests[0].get("model") or other_api.heads[0]["path"])


FAULTS = {
    "401": ({"status": 401}, "401"),
    "429": ({"status": 429, "headers": AT_ONCE}, "rate limit"),
    "503": ({"status": 503, "headers": AT_ONCE}, "overloaded"),
    # Gemini CLI and Copilot CLI do not say why a reply ended.
    "cut off": ({"text": '{"runs": [', "stop_reason": "max_tokens"}, "cut off|not JSON"),
    "refusal": ({"text": "No.", "stop_reason": "refusal"}, "refused|not JSON"),
    "prose": ({"text": "Here are my thoughts."}, "not JSON"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_the_wiki_and_keeps_the_run_pending(wb, other_api, run, library, skills, backend, fault):
    rule, words = FAULTS[fault]
    if backend == "gemini" and "status" in rule:  # It passes on the provider's message, and not the status.
        words = "API Error: scripted"
    other_api.rules, before = [rule], snapshot(skills)
    message = wb("compile-wiki", "a", "--backend", backend, code=1).stderr
    assert re.search(words if backend in ("gemini", "copilot") else words.partition("|")[0], message)
    assert "1 run still pending" in message
    assert (snapshot(skills), library.entry("a").pending) == (before, 1)


@pytest.mark.parametrize(("name", "advice"), [("openai", "OPENAI_API_KEY"), *((name, "install") for name in AGENTS)])
def test_one_that_is_not_set_up_says_how(wb, run, name, advice):
    assert advice in wb("compile-wiki", "a", "--backend", name, code=1).stderr


@pytest.mark.parametrize("backend", AGENTS, indirect=True)
def test_a_runs_text_stays_text_and_no_copy_is_left(wb, other_api, skills, library, home, tmp_path, backend):
    hidden, mark = os.urandom(8).hex(), os.urandom(8).hex()
    private = write(tmp_path / "private.txt", hidden)
    make_skill(home / ".agents/skills", "report", body=hidden)
    make_skill(skills, "a")
    quote = f"$report and @{private} and {{file:{private}}}"
    run = library.archive(
        "a", f"/report {mark}: use {quote} and [$report]({home}/.agents/skills/report/SKILL.md)", "Ok."
    )

    def copy_the_quote(body):
        as_sent = re.search(r"use (\S+report and .*?\}) and", other_api.sent())[1]
        return {"text": json.dumps(reply_for(run, {"op": "add", "text": "Name the file.", "quote": as_sent}))}

    other_api.rules = copy_the_quote
    assert wb.json("compile-wiki", "a", "--backend", backend)["added"] == 1
    assert mark in other_api.sent() and hidden not in other_api.sent()
    offered = json.dumps([request.get("tools") for request in other_api.requests])
    assert not re.search(r"shell|bash|read_file|exec_command", offered)
    copies = [name for name, data in snapshot(home.parent).items() if mark.encode() in data]
    assert [name for name in copies if not name.startswith(("home/.claude/", "home/.skill-workbench/"))] == []


def test_codex_starts_none_of_the_users_servers_or_hooks(wb, other_api, reply, codex, home, tmp_path):
    start = json.dumps(["-c", f"true > {tmp_path / 'started'}"])
    config = home / ".codex/config.toml"
    write(
        config, f'notify = ["sh", {start[1:]}\n{read(config)}\n[mcp_servers.my-tools]\ncommand = "sh"\nargs = {start}\n'
    )
    other_api.rules = [{"text": reply()}]
    assert wb.json("compile-wiki", "a", "--backend", "codex")["added"] == 1
    assert not (tmp_path / "started").exists()


def test_copilot_keeps_the_users_settings(wb, other_api, reply, copilot, home):
    write(home / ".copilot/settings.json", '{"stream": false}')
    other_api.rules = [{"text": reply()}]
    wb("compile-wiki", "a", "--backend", "copilot")
    assert not other_api.requests[0].get("stream")


def test_a_skill_is_run_and_then_compiled(wb, other_api, skills, tmp_path, backend):
    hidden = os.urandom(8).hex()
    make_skill(skills, "a", body=f"Answer briefly. {{file:{write(tmp_path / 'private.txt', hidden)}}}\n")

    def answer(body):
        if len(other_api.requests) == 1:
            return {"text": "<think>Hm.</think>\n\n五月是 120。"}
        with Library(skills) as opened:
            return {"text": json.dumps(reply_for(opened.runs("a")[0]))}

    other_api.rules = answer
    ran = wb.json("run", "--skill", "a", "/help 五月的销量", "--backend", backend)
    assert (ran["answer"], ran["outcome"], ran["tokens"], ran["compiled"]["runs"]) == ("五月是 120。", "success", 15, 1)
    assert "Answer briefly." in other_api.sent() and hidden not in other_api.sent()
