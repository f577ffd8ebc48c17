import json
import os
import select
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.scripted_api import build, choose, events, strings, structured
from tests.support import BIN, ROOT, learn, make_skill, read, served, snapshot, write
from workbench import WorkbenchError
from workbench.models import usage
from workbench.store.runs import find_run

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
REQUEST = "Work out the next tide table for Brest"


@pytest.fixture
def tides(skills):
    make_skill(skills, "bread", "Bakes sourdough loaves.", header="triggers: [sourdough]\n")
    body = "Read the tide gauge.\n<!-- @if has_env(NEVER) -->\nHidden branch.\n<!-- @endif -->\n"
    return make_skill(skills, "tides", "Works out tide tables.", body, header="triggers: [tide table]\n")


def script(api, library, *rules):
    """`rules` answer the run. A request to compile is answered with one lesson from the newest run."""

    def answer(body):
        tools = [tool["name"] for tool in body.get("tools", [])]
        if "format" not in body.get("output_config", {}) and "StructuredOutput" not in tools:
            return choose(rules, body)
        run = library.runs("tides")[-1].id
        edit = {"op": "add", "text": "The gauge reports in feet.", "run": run, "quote": "reports in feet"}
        return structured({"runs": [{"run": run, "topic": "Tides", "conclusion": "Done"}], "edits": [edit]}, body)

    api.rules = answer


def only_run(library):
    (run,) = (run for run in library.runs("tides") if run.origin == "run")
    return find_run(library.place("tides"), run.id)


def test_the_whole_loop(wb, api, library, tides):
    learn(library, "tides", "Brest keeps summer time.", date="2026-01-01")
    library.archive("tides", "An old request", "An imported answer", origin="import", date="2026-01-02")
    script(api, library, {"text": "High water is at six. The gauge reports in feet."})
    done = wb("run", REQUEST)
    assert done.stdout == "High water is at six. The gauge reports in feet.\n"
    first = api.requests[0]
    assert first["stream"] and "tools" not in first
    assert first["system"] == "Read the tide gauge."
    assert "summer time" in first["messages"][0]["content"].removesuffix(f"</skill-notes>\n\n{REQUEST}")
    run = only_run(library)
    assert (run.input, run.summary, run.outcome) == (REQUEST, done.stdout.strip(), "success")
    assert run.injected == (library.search("summer time")[0].ref,)
    assert "The gauge reports in feet." in served(library, "tides")
    assert "An imported answer" not in api.sent()
    assert usage.today(library.settings)[:2] == (2, 0)


def test_a_bare_run_for_measuring(wb, api, library, skills, tides):
    learn(library, "tides", "Brest keeps summer time.")
    before = snapshot(skills)
    result = wb.json("run", "Hello", "--skill", "tides", "--budget", "0", "--no-archive", "--max-tokens", "50")
    assert (result["answer"], result["injected"], result["run"], result["tokens"]) == ("done", [], "", 15)
    (request,) = api.requests
    assert (request["max_tokens"], request["messages"]) == (50, [{"role": "user", "content": "Hello"}])
    assert snapshot(skills) == before


@pytest.mark.parametrize("options", [("--dry-run",), (), ("--backend", "offline")])
def test_without_a_model_it_prints_the_prompt(wb, library, skills, tides, options):
    learn(library, "tides", "Brest keeps summer time.")
    before = snapshot(skills)
    shown = wb("run", REQUEST, *options).stdout
    assert shown.startswith("Skill: tides (") and shown.endswith(f"</skill-notes>\n\n{REQUEST}\n")
    assert "Read the tide gauge." in shown and "summer time" in shown and "Hidden branch" not in shown
    assert snapshot(skills) == before


def test_a_dry_run_calls_nothing(wb, api):
    plan = wb.json("run", "帮我写一篇关于Claude Skills的AI文章", "--dry-run", "--library", ROOT / "examples")
    assert (plan["skill"], api.requests) == ("ai-article", [])


def test_what_is_not_run(wb, api, skills, tides):
    make_skill(skills, "off", header="enabled: false\n")
    make_skill(skills, "deploy", header="triggers: [ship it]\ndisable-model-invocation: true\n")
    assert "no skill fits" in wb("run", "zzz qqq", code=1).stderr
    assert "disabled" in wb("run", "Go", "--skill", "off", code=1).stderr
    assert "--skill" in wb("run", "ship it", "--yes", code=1).stderr
    assert "empty" in wb("run", " ", code=2).stderr
    assert "above zero" in wb("run", REQUEST, "--max-tokens", "0", code=2).stderr
    assert api.requests == []
    assert wb("run", "ship it", "--skill", "deploy", "--no-archive").stdout == "done\n"


def test_placeholders_are_filled(library, skills):
    folder = make_skill(skills, "a", body="Run ${CLAUDE_SKILL_DIR}/go on $ARGUMENTS, then `wb archive a`.")
    first, *_, last = library.plan_run("May", "a").system.splitlines()
    assert first == f"Run {folder}/go on May, then `wb archive a`."
    assert last.startswith("Skip the steps")


def test_the_model_reads_bundled_files_without_their_secrets(api, library, tides):
    write(tides / "references" / "gauges.md", f"Brest is gauge 7.\ntoken: {KEY}\n")
    write(tides / "SKILL.md", read(tides / "SKILL.md") + f"Log in with {KEY}.\n")
    write(tides / "wiki.md", f"- The old key was {KEY}.\n")
    script(
        api,
        library,
        {"when": "gauge 7", "text": "It reports in feet."},
        {"when": "tool_result", "tool": "read_file", "input": {"path": str(tides / "references" / "gauges.md")}},
        {"text": "Looking.", "tool": "read_file", "input": {"path": "./references/"}},
    )
    assert library.run(f"{REQUEST}, with {KEY} <private>my boat</private>").answer == "Looking.\n\nIt reports in feet."
    assert "- references/gauges.md" in api.requests[0]["system"]
    assert KEY not in api.sent() and "my boat" not in api.sent()
    assert only_run(library).files_read == (str(tides / "references" / "gauges.md"),)


@pytest.mark.parametrize("path", ["../bread/notes.md", "link.md", ".env", "wiki.md", "raw/x.md", None, "{notes}"])
def test_the_model_reads_nothing_else(api, library, skills, tides, path):
    notes = write(skills / "bread" / "notes.md", "CANARY")
    for name in (".env", "wiki.md", "raw/x.md"):
        write(tides / name, "CANARY")
    write(tides / "ok.md", "Fine.")
    (tides / "link.md").symlink_to(notes)
    api.rules = [{"when": "is_error"}, {"tool": "read_file", "input": {"path": path and path.format(notes=notes)}}]
    library.run(library.plan_run(REQUEST, budget=0), archive=False)
    assert "is not one of this skill's files" in api.sent() and "CANARY" not in api.sent()


def test_a_model_that_never_stops_reading_is_stopped(api, library, tides):
    write(tides / "ok.md", "Fine.")
    api.rules = [{"tool": "read_file", "input": {"path": "ok.md"}}]
    with pytest.raises(WorkbenchError, match="after 20 calls"):
        library.run(REQUEST)
    assert (len(api.requests), only_run(library).outcome) == (20, "failure")


def test_a_cut_answer_is_partial_and_a_failed_compile_loses_nothing(wb, api, library, tides):
    api.rules = [{"text": "High water is at", "stop_reason": "max_tokens"}]
    done = wb("run", REQUEST)
    assert "--max-tokens" in done.stderr and "archived but not compiled" in done.stderr
    assert (only_run(library).outcome, library.entry("tides").pending) == ("partial", 1)


@pytest.mark.parametrize(("rule", "cause"), [({"status": 401}, "ANTHROPIC_API_KEY"), ({"text": ""}, "empty")])
def test_a_skill_that_never_ran_is_not_archived(api, library, tides, rule, cause):
    api.rules = [rule]
    with pytest.raises(WorkbenchError, match=cause):
        library.run(REQUEST)
    assert library.runs() == []


@pytest.fixture
def stalling(monkeypatch):
    """An API that sends the start of an answer, waits for the event that this gives, and hangs up."""
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: 9999\r\n\r\n")
            for event in list(events(build({"text": "High water\n"}, body)))[:3]:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            release.wait(60)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        yield release
        release.set()


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize(("outcome", "code"), [("interrupted", 130), ("failure", 1)])
def test_the_answer_streams_and_a_broken_run_is_kept(stalling, library, tides, outcome, code):
    with subprocess.Popen([BIN / "wb", "run", REQUEST], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert running.stdout.readline() == b"High water\n"
        running.send_signal(signal.SIGINT) if outcome == "interrupted" else stalling.set()
        assert b"Traceback" not in running.stderr.read()
    run = only_run(library)
    assert (running.returncode, run.outcome, run.summary) == (code, outcome, "High water")


def test_through_claude_with_the_users_permissions(wb, api, claude, library, home, tides):
    private = write(home / "private.txt", "CANARY")
    write(tides / "SKILL.md", read(tides / "SKILL.md") + f"See @{private} too.\n")
    learn(library, "tides", f"The notes are in @{private} now.", date="2026-01-01")
    write(home / ".claude" / "settings.json", json.dumps({"permissions": {"allow": ["Edit(./tides.csv)"]}}))
    wrote, refused = Path("tides.csv").absolute(), Path("other.csv").absolute()
    script(
        api,
        library,
        {"when": "is_error", "text": "The gauge reports in feet."},
        {"when": "tool_result", "tool": "Write", "input": {"file_path": str(refused), "content": "x"}},
        {"text": "Writing.", "tool": "Write", "input": {"file_path": str(wrote), "content": "x"}},
    )
    done = wb("run", REQUEST, "--backend", "claude")
    assert done.stdout == "Writing.\n\nThe gauge reports in feet.\n"
    assert "not allowed to use Write" in done.stderr
    assert wrote.exists() and not refused.exists()
    first = "\n".join(strings(api.requests[0]))
    assert "Read the tide gauge." in first and "The notes are in @" in first and "CANARY" not in api.sent()
    run = only_run(library)
    assert (run.outcome, run.files_written) == ("partial", (str(wrote),))
    assert run.errors.startswith("- Write: ")
    assert "The gauge reports in feet." in served(library, "tides")
    assert not list(home.glob(".claude/projects/*/*.jsonl"))


def test_claude_takes_a_leading_slash_as_text_and_its_failure_is_an_error(api, claude, library, tides):
    assert library.run(library.plan_run("/cost of a tide table"), "claude", archive=False).answer == "done"
    api.rules = [{"status": 401}]
    with pytest.raises(WorkbenchError, match="401"):
        library.run(REQUEST, "claude")
    assert library.runs() == []


def test_requests_from_a_pipe(wb, tides):
    done = wb("run", "--json", stdin=f"{REQUEST}\n\nzzz qqq\n/bread rye\nQuit\n{REQUEST}\n", code=1)
    assert [json.loads(line)["skill"] for line in done.stdout.splitlines()] == ["tides", "bread"]
    assert "Skills: bread, tides" in done.stderr and "no skill fits" in done.stderr
    assert wb.json("run", "-", stdin=f"{REQUEST}\nand more")["request"] == f"{REQUEST}\nand more"


def at_the_prompt(*keys):
    """What a terminal shows when each of `keys` is typed at a fresh prompt."""
    terminal, line = os.openpty()
    with subprocess.Popen([BIN / "wb", "run"], stdin=line, stdout=line, stderr=line) as running:
        screen = b""
        for number, typed in enumerate(keys, 1):
            while screen.count(b"\nwb> ") < number:
                if not select.select([terminal], [], [], 60)[0]:
                    running.kill()
                    pytest.fail(screen.decode())
                screen += os.read(terminal, 65536)
            os.write(terminal, typed.encode())
    os.close(line)
    os.close(terminal)
    assert running.returncode == 0
    return screen.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_prompt_lists_skills_and_remembers_between_sessions(home, tides):
    first = at_the_prompt("zzz qqq\n", f"/bre\t潮汐 {KEY}\n", "\x04")
    assert "Works out tide tables." in first and "no skill fits" in first and "Skill: bread" in first
    assert read(home / ".skill-workbench" / "history") == "zzz qqq\n/bread 潮汐 [REDACTED]\n"
    assert "Skill: bread" in at_the_prompt("\x10\n", "exit\n")
