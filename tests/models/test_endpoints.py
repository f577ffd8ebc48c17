"""Servers that speak OpenAI's or Anthropic's API in their own way, and the proxies before them."""

import json
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from tests.scripted_api import Handler
from tests.support import make_skill, write
from workbench.models import Completion, Model

COMPILE = ("compile-wiki", "a", "--backend", "openai")


def formats(server):
    return [request.get("response_format", {}).get("type") for request in server.requests]


def test_the_schema_is_sent_as_strict_mode_wants_it(wb, openai, reply):
    openai.rules = [{"text": reply(lesson=None, scope=None)}]
    assert wb.json(*COMPILE)["added"] == 1
    edit = openai.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["edits"]["items"]
    assert (edit["required"], edit["additionalProperties"]) == (list(edit["properties"]), False)
    assert {"type": "null"} in edit["properties"]["lesson"]["anyOf"]


@pytest.mark.parametrize(
    ("refused", "tried"),
    [
        ("json_schema", ["json_schema", "json_object", "json_object"]),
        ("response_format", ["json_schema", "json_object", None, None]),
        ("stream_options", ["json_schema", "json_object", None, None, None]),
    ],
)
def test_what_a_server_refuses_is_left_out_and_not_tried_again(wb, openai, reply, refused, tried):
    def rule(body):
        if f'"{refused}"' in json.dumps(body):
            return {"status": 400, "message": "Unsupported."}
        return {"text": reply() if "was rejected" in json.dumps(body) else "Hello."}

    openai.rules = rule
    assert wb.json(*COMPILE)["added"] == 1
    assert formats(openai) == tried
    assert '"conclusion"' in openai.requests[-1]["messages"][0]["content"]


def test_a_gateway_that_refuses_anthropics_structured_output(wb, api, reply):
    api.rules = lambda body: {"status": 400} if "output_config" in body else {"text": f"Here:\n{reply()}"}
    assert wb.json("compile-wiki", "a", "--backend", "api")["added"] == 1
    assert '"conclusion"' in api.requests[-1]["system"]


def test_thoughts_and_prose_around_the_reply_cost_no_second_call(wb, openai, reply):
    text = f"<think>Perhaps {reply(text='A draft.')}</think>好的：\n```json\n{reply()}\n```\nAnything {{else}}?"
    openai.rules = [{"text": text, "reasoning": reply(text="Another draft.")}]
    assert wb.json(*COMPILE)["calls"] == 1
    assert "UTC first" in (context := wb("context", "a").stdout) and "draft" not in context


def test_a_local_server_needs_no_key_and_no_model_name(wb, openai, reply, monkeypatch):
    names = ["qwen3", "llama4"]
    listing = lambda self: self.send(200, json.dumps({"data": [{"id": name} for name in names]}))  # noqa: E731
    monkeypatch.setattr(Handler, "do_GET", listing)
    monkeypatch.delenv("OPENAI_API_KEY")
    openai.rules = [{"text": reply()}]
    assert "qwen3, llama4" in wb(*COMPILE, code=1).stderr and not openai.requests
    names.pop()
    wb(*COMPILE)
    assert openai.requests[0]["model"] == "qwen3"


def test_a_key_of_openais_is_not_spent_until_its_back_end_is_named(wb, openai, run):
    assert wb.json("compile-wiki", "a")["backend"] == "offline" and not openai.requests


@pytest.mark.parametrize("backend", ["api", "openai"])
@pytest.mark.parametrize(("body", "kind"), [("<html>Log in</html>", "text/html"), ('{"ok": true}', "application/json")])
def test_an_address_that_is_no_api(wb, api, openai, run, monkeypatch, backend, body, kind):
    monkeypatch.setattr(Handler, "do_POST", lambda self: self.send(200, body, kind))
    assert "_BASE_URL" in wb("compile-wiki", "a", "--backend", backend, code=1).stderr


RUN = ("run", "--skill", "a", "--no-archive", "--backend", "openai", "Go.")


@pytest.fixture
def with_a_file(skills):
    write(make_skill(skills, "a") / "notes.md", "The rate is 7%.")


def test_a_run_reads_the_skills_files_and_no_others(wb, openai, skills, with_a_file):
    write(skills / "other.md", "Private.")
    openai.rules = [
        {"when": "rate is 7", "text": "It is 7%."},
        {"when": "not one of this skill", "tool": "read_file", "input": '{"path": '},
        {"text": "Looking.", "tool": "read_file", "input": {"path": "../other.md"}},
    ]
    openai.rules.insert(1, {"when": "'None' is not", "tool": "read_file", "input": {"path": "notes.md"}})
    assert wb(*RUN).stdout == "Looking.\n\nIt is 7%.\n"
    assert "Private." not in openai.sent()


def test_a_run_on_a_model_without_tools(wb, openai, with_a_file):
    openai.rules = lambda body: {"status": 400, "message": "does not support tools"} if "tools" in body else {}
    assert wb(*RUN).stdout == "done\n"


def test_a_run_that_is_cut_off_is_partial(wb, openai, with_a_file):
    openai.rules = [{"text": "It is", "stop_reason": "max_tokens"}]
    assert wb.json(*RUN, "--max-tokens", "2")["outcome"] == "partial"
    assert openai.requests[0]["max_tokens"] == 2


@pytest.mark.parametrize("label", ["mine", "api", "claude"])
def test_a_callers_own_model_does_the_run(library, skills, api, label):
    make_skill(skills, "a", body="Answer briefly.\n")
    questions = []
    model = Model(label, "m", lambda asked: questions.append(asked) or Completion("120.", 3, 2), library.settings)
    ran = library.run(library.plan_run("Sales?", "a"), model, archive=False)
    assert (ran.answer, ran.tokens, model.calls, api.requests) == ("120.", 5, 1, [])
    assert (questions[0].system, questions[0].prompt) == ("Answer briefly.", "Sales?")


class Socks5(StreamRequestHandler):
    """Passes connections on to loopback."""

    rbufsize = 0

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        port = int.from_bytes(self.rfile.read(10)[8:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            while data := (ready := select.select([self.request, far], [], [])[0][0]).recv(65536):
                (self.request if ready is far else far).sendall(data)


@pytest.mark.parametrize("backend", ["api", "openai"])
def test_a_socks_proxy_is_used_and_one_that_cannot_be_is_named(wb, api, openai, reply, monkeypatch, backend):
    server = {"api": api, "openai": openai}[backend]
    server.rules = [{"text": reply()}]
    with ThreadingTCPServer(("127.0.0.1", 0), Socks5) as proxy:
        proxy.ports, address = [], f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks4://me:hunter2x9@{address}")
        message = wb("compile-wiki", "a", "--backend", backend, code=1).stderr
        assert "all_proxy" in message and "hunter2x9" not in message
        monkeypatch.setenv("all_proxy", f"socks5://{address}")
        assert wb.json("compile-wiki", "a", "--backend", backend)["added"] == 1
        proxy.shutdown()
    assert set(proxy.ports) == {server.server_address[1]}
