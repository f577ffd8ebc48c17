"""A run goes only to the provider that it came from, or to one that the user chose."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.hook.conversations import Talk, files_with, runs, settle, wb_home
from tests.hook.test_background import compiler, converse, pending
from tests.support import DATA, make_skill, reply_for, write
from workbench import Library, agents
from workbench.base.backends import provider_name

pytestmark = pytest.mark.usefixtures("alpha")


@pytest.fixture
def on_gateway(api, other_api, monkeypatch):
    """Conversations use `api`, except inside this, where they use `other_api`."""
    api.rules = other_api.rules = compiler

    @contextmanager
    def switched():
        with monkeypatch.context() as inside:
            inside.setenv("ANTHROPIC_BASE_URL", other_api.url)
            yield
            settle()

    return switched


@pytest.fixture
def company(on_gateway):
    """A conversation on the gateway that is still open, with a run that is archived and not yet compiled."""
    with on_gateway():
        talk = Talk()
        talk.turn("COMPANY", skill="alpha")
    return talk


@pytest.mark.parametrize("connected", [False, True])
def test_each_conversations_run_goes_to_its_own_endpoint(wb, api, other_api, on_gateway, company, connected):
    if connected:
        wb("connect")
    Talk()("SessionStart", source="startup")
    converse("alpha")
    assert len(api.requests) == 1 and "COMPANY" not in api.sent() and pending(wb) == 1
    assert f"1 run from anthropic@{other_api.url[7:]}" in " ".join(wb("doctor", code=None).stdout.split())
    with on_gateway():
        company.end()
    assert "COMPANY" in other_api.sent() and other_api.sent().count('<run id="2') == 1
    assert pending(wb) == 0 and not (wb_home() / "queue.json").exists()


def test_a_back_end_named_to_connect_gets_every_run(wb, api, company):
    wb("connect", "--backend", "api")
    wb("connect")
    converse("alpha")
    assert "COMPANY" in api.sent() and pending(wb) == 0


def test_that_choice_does_not_follow_a_conversation_to_another_endpoint(wb, api, other_api, on_gateway):
    wb("connect", "--backend", "api", "--model", "claude-haiku-5-5")
    wb("archive", "alpha", "--input", "BY HAND", "--summary", "Done.")
    Talk().turn("PERSONAL", skill="alpha")
    settle()
    with on_gateway():
        converse("alpha")
    assert [body["model"] for body in other_api.requests] == ["claude-sonnet-5-6"]
    assert "PERSONAL" not in other_api.sent() and "BY HAND" not in other_api.sent() and pending(wb) == 2


def test_a_command_sends_it_elsewhere_only_if_the_back_end_is_named(wb, api, company, skills):
    for command in (["compile-wiki", "alpha"], ["compile-wiki", "--all", "--backend", "auto"]):
        assert "name a back end" in wb(*command).stderr
    wb("config", "backend", "api")
    wb("compile-wiki", "alpha", "--rebuild")
    (skills / "alpha/meta.md").unlink()
    wb("init", "alpha", code=None)
    assert api.requests and "COMPANY" not in api.sent()
    assert wb.json("compile-wiki", "alpha", "--backend", "api")["runs"] == 1


def test_what_an_agent_archives_itself_has_its_provider(wb, api, on_gateway, monkeypatch):
    with on_gateway(), monkeypatch.context() as shell:
        shell.setenv("CLAUDE_CODE_SESSION_ID", "one")
        wb("archive", "alpha", "--input", "COMPANY", "--summary", "Done.")
    converse("alpha")
    assert api.requests and "COMPANY" not in api.sent()


@pytest.mark.parametrize("details", [{"origin": "hook"}, {"provider": "unknown"}, {"provider": "codex"}])
def test_a_run_of_another_or_no_known_provider_waits(wb, api, library, details):
    api.rules = compiler
    library.archive("alpha", "ELSEWHERE", "Done.", **details)
    converse("alpha")
    assert (
        api.requests
        and "ELSEWHERE" not in api.sent()
        and "must wait" in " ".join(wb("doctor", code=None).stdout.split())
    )


def test_another_agents_run_is_compiled_by_that_agent_with_its_model(wb, api, other_api, codex, library):
    wb("connect")
    run = library.archive("alpha", "IN CODEX", "Done.", origin="hook", provider="codex:scripted/local-model")
    api.rules, other_api.rules = compiler, [{"text": json.dumps(reply_for(run))}]
    converse("alpha")
    assert [body["model"] for body in other_api.requests] == ["local-model"]
    assert "IN CODEX" in other_api.sent() and "IN CODEX" not in api.sent() and pending(wb) == 0


def test_connecting_names_the_back_end_that_this_agents_runs_will_go_to(library, codex, monkeypatch):
    monkeypatch.setattr(agents.named(), "provider", lambda heard: "codex")
    assert library.connect().backend == "codex"
    assert library.connect(backend="offline").backend == "offline"


def test_a_chosen_back_end_is_the_only_one_used(wb, api, openai, monkeypatch):
    openai.rules = compiler
    wb("connect", "--backend", "openai", "--model", "qwen3")
    converse("alpha")
    assert [body["model"] for body in openai.requests] == ["qwen3"] and pending(wb) == 0
    monkeypatch.setenv("OPENAI_BASE_URL", f"{api.url}/v1")
    converse("alpha")
    assert not api.requests and pending(wb) == 1


def test_no_part_of_an_address_that_could_be_a_key_is_kept(home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://me:w0rd/x@127.0.0.1:9/t0ken/anthropic?key=k3y")
    converse("alpha")
    assert runs("alpha")[0].provider.startswith("anthropic@127.0.0.1:9/")
    assert not any(files_with(part, home) for part in ("w0rd", "t0ken", "k3y"))


def test_one_provider_has_one_name():
    same = ["https://GW.example/a", "https://gw.example/a/", "https://key@gw.example/a/v1?x=1"]
    assert len({provider_name("openai", url) for url in same}) == 1
    others = ["https://gw.example/a", "https://gw.example/b", "https://gw.example", "https://gw.example:8443", ""]
    assert len({provider_name("openai", url) for url in others}) == len(others)


@pytest.mark.parametrize("settings", ["", 'background_backend = "claude"\nbackground_model = "claude-sonnet-5-6"\n'])
def test_claude_code_on_a_gateway_compiles_there_with_its_own_model(wb, api, other_api, claude, home, settings):
    """Its settings outrank the endpoint that is exported. The second settings are those that 0.1.0 pinned."""
    env = {"ANTHROPIC_BASE_URL": other_api.url, "ANTHROPIC_MODEL": "glm-5"}
    write(home / ".claude/settings.json", json.dumps({"env": env}))
    wb("connect")
    if settings:
        write(wb_home() / "config.toml", settings)
    other_api.rules = lambda body: compiler(body) if "StructuredOutput" in json.dumps(body.get("tools")) else {}
    subprocess.run([claude, "-p", "/alpha go"], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=120)
    assert len(runs("alpha")) == 1 and pending(wb) == 0
    assert {body["model"] for body in other_api.requests} == {"glm-5"} and not api.requests


def test_the_api_back_end_uses_the_model_that_is_exported(wb, api, monkeypatch):
    api.rules = compiler
    monkeypatch.setenv("ANTHROPIC_MODEL", "kimi-k3[1m]")
    wb("connect")
    converse("alpha")
    assert [body["model"] for body in api.requests] == ["kimi-k3"]


def test_watching_leaves_the_callers_environment_alone(skills, home, monkeypatch):
    write(home / "bin/claude", "#!/bin/sh\nexit 0\n").chmod(0o755)
    write(wb_home() / "config.toml", f'background_backend = "claude"\nclaude_folder = "{home / "bin"}"\n')
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    write(make_skill(skills, "beta") / "raw/2026-05-04_try/summary.md", "- Use UTC.\n")
    before, stop = dict(os.environ), threading.Event()
    with Library(skills) as library:
        for change in library.watch(settle=0, stop=stop):
            if change.event == "problem":
                stop.set()
    assert dict(os.environ) == before and "`claude` exited" in change.detail


def test_importing_and_compiling_another_agents_runs_names_no_provider(wb, api, skills):
    make_skill(skills, "report")
    api.rules = compiler
    done = wb("import", DATA / "codex/transcript.jsonl", "--yes", "--compile")
    assert runs("report") and not api.requests and "name a back end" in done.stderr
    wb("import", DATA / "codex/transcript.jsonl", "--yes", "--compile", "--backend", "api")
    assert api.requests
