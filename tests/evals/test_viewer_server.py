"""The review's server and its feedback file, without a browser."""

import json
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from tests.evals.test_bench_support import make_iteration, make_run, read_json, write_json
from tests.support import BIN, read, snapshot, wait_until, write
from workbench.web.server import MAX_BODY

RUN, OTHER = "eval-1-with_skill-run-1", "eval-1-without_skill-run-1"


@pytest.fixture
def iteration(home):
    return make_iteration(Path.cwd() / "sums-workspace" / "iteration-2", ("yy", "yn"), ("yy", "nn"))


@pytest.fixture
def server(library, iteration):
    with library.eval_view(iteration).server() as running:
        threading.Thread(target=running.run, daemon=True).start()
        yield running
        running.shutdown()


def request(url, path="", body=None, **headers):
    address = urlsplit(urljoin(url, path))
    if body is not None:
        headers = {"Origin": f"http://{address.netloc}"} | headers
    sent = {name.replace("_", "-"): value for name, value in headers.items() if value}
    with closing(HTTPConnection(address.netloc, timeout=20)) as connection:
        target = f"{address.path}?{address.query}"
        connection.request("GET" if body is None else "POST", target, body and json.dumps(body), sent)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def data_of(html):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', html)[1])


def comments(iteration):
    return {review["run_id"]: review["feedback"] for review in read_json(iteration / "feedback.json")["reviews"]}


def test_looking_writes_nothing_and_the_page_may_load_nothing(server, iteration):
    before = snapshot(iteration)
    status, html, headers = request(server.url)
    assert (status, server.server_address[0]) == (200, "127.0.0.1")
    assert re.search(r"content=\"default-src 'none'; script-src 'sha256-[^ ]+';", html.partition("<body>")[0])
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert data_of(html)["benchmark"]["run_summary"]["delta"]["pass_rate"] == "+0.75"
    assert snapshot(iteration) == before


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": None}, 403),
        ({"Content_Length": str(MAX_BODY + 1)}, 413),
        ({"Content_Length": "-1"}, 411),
    ],
)
def test_only_its_own_page_can_save(server, iteration, headers, status):
    assert request(server.url, "feedback", {"comments": {RUN: "x"}}, **headers)[0] == status
    assert not (iteration / "feedback.json").exists()


@pytest.mark.parametrize("root", ["/", "/" + "x" * 32 + "/"])
def test_without_the_token_nothing_is_read_or_written(server, iteration, root):
    (file,) = data_of(request(server.url)[1])["evals"][0]["runs"][0]["files"]
    for path, body in (("", None), (f"preview?key={file['key']}", None), ("feedback", {"comments": {RUN: "x"}})):
        for headers in ({}, {"Host": "other.example"}):
            status, text, _ = request(server.url, root + path, body, **headers)
            assert status == 403 and server.root not in text
    assert not (iteration / "feedback.json").exists()


def test_the_token_is_on_no_command_line_and_still_reaches_the_browser(home, iteration, monkeypatch, page):
    opened = home / "opened"
    browser = write(home / "browser", f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("DISPLAY", "unused")
    with subprocess.Popen(
        [BIN / "wb", "eval", "view", iteration, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = process.stdout.readline().strip()
            wait_until(lambda: opened.exists() and read(opened))
            given = read(opened).strip()
            folder = Path(url2pathname(urlsplit(given).path)).parent
            assert urlsplit(url).path not in given and folder.stat().st_mode & 0o077 == 0
            page.goto(given, wait_until="commit")
            page.wait_for_selector("#evals button")
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0 and not folder.exists()
        finally:
            process.kill()


def test_a_comment_replaces_only_the_one_that_it_was_written_over(server, iteration):
    def save(text, over, **more):
        return json.loads(request(server.url, "feedback", {"comments": {RUN: text}, "over": {RUN: over}, **more})[1])

    assert save("One", "") == save("Two", "One") == save("Two", "One") == {"conflicts": {}}
    assert save("Stale", "One", complete=True) == {"conflicts": {RUN: "Two"}}
    assert (comments(iteration), read_json(iteration / "feedback.json")["status"]) == ({RUN: "Two"}, "in_progress")


def test_only_listed_outputs_can_be_read(server, iteration, home):
    (iteration / "eval-1/with_skill/run-1/outputs/link.md").symlink_to(write(home / "private.md", "private"))
    (file,) = data_of(request(server.url)[1])["evals"][0]["runs"][0]["files"]
    assert json.loads(request(server.url, f"preview?key={file['key']}")[1])["text"] == "Done."
    assert request(server.url, f"preview?key={file['key']}", Host="other.example")[0] == 403
    assert request(server.url, f"preview?key={home}/private.md")[0] == 400
    assert request(server.url, "eval-1/eval_metadata.json")[0] == 404


@pytest.mark.parametrize("body", [[1], {"comments": {RUN: 3}}, {"comments": {"no-such-run": "x"}}])
def test_a_bad_save_changes_nothing(server, iteration, body):
    assert request(server.url, "feedback", body)[0] == 400
    assert not (iteration / "feedback.json").exists()


def test_saves_at_once_are_all_kept_with_what_was_there(server, iteration):
    write_json(iteration / "feedback.json", {"reviews": [{"run_id": "gone", "feedback": "Keep"}], "by": "an editor"})
    runs = [f"eval-{number}-{side}-run-1" for number in (1, 2) for side in ("with_skill", "without_skill")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda run: request(server.url, "feedback", {"comments": {run: f"改 {run}\n"}}), runs))
    assert comments(iteration) == {"gone": "Keep"} | {run: f"改 {run}\n" for run in runs}
    assert [read_json(iteration / "feedback.json")[key] for key in ("by", "status")] == ["an editor", "in_progress"]


def test_flat_feedback_is_read_and_written_in_the_usual_form(library, iteration):
    write(iteration / "feedback.json", '\ufeff{"eval-1": "Too long",\r\n"eval-2": "", "Status": "Complete "}')
    feedback = library.eval_view(iteration).feedback
    assert feedback.read() == ({RUN: "Too long"}, True)
    feedback.save({OTHER: "Wrong"}, complete=True)
    assert feedback.read() == ({RUN: "Too long", OTHER: "Wrong"}, True)
    assert len(comments(iteration)) == 4


@pytest.mark.parametrize("text", ['{"reviews": [', '{"reviews": "fine"}', '"fine"'])
def test_feedback_that_cannot_be_read_is_never_replaced(wb, server, iteration, text):
    path = write(iteration / "feedback.json", text)
    assert str(path) in request(server.url, "feedback", {"comments": {RUN: "x"}})[1]
    assert str(path) in wb("eval", "view", iteration, "--static", "page.html", code=1).stderr
    assert read(path) == text


@pytest.mark.parametrize("ending", ["finish", "interrupt"])
def test_a_busy_port_is_left_to_its_owner_and_the_command_ends_cleanly(server, iteration, ending):
    command = [BIN / "wb", "eval", "view", iteration.parent, "--no-browser", "--port", str(server.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert urlsplit(url).port != server.port and request(server.url)[0] == request(url)[0] == 200
            assert request(url, "feedback", {"comments": {RUN: "x"}, "complete": ending == "finish"})[0] == 200
            if ending == "interrupt":
                process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0
        finally:
            process.kill()
        assert f"{'complete' if ending == 'finish' else 'open'}, with 1 comment" in process.stderr.read()


def test_the_previous_iteration_is_matched_by_prompt(wb, iteration):
    earlier = make_iteration(iteration.with_name("iteration-1"), ("n", "n"))
    write_json(earlier / "eval-1/eval_metadata.json", {"prompt": "Task 2"})
    write_json(earlier / "feedback.json", {"reviews": [{"run_id": RUN, "feedback": "Was wrong"}]})
    moved = make_iteration(Path("elsewhere"), ("y", "y"))
    for options, expected in (([], [[], ["Was wrong"]]), (["--previous-workspace", moved], [[""], []])):
        wb("eval", "view", iteration, "--static", "page.html", *options)
        evals = data_of(read(Path("page.html")))["evals"]
        assert [[run["comment"] for run in task["previous"]] for task in evals] == expected


def test_outputs_without_grades_or_sides_can_still_be_reviewed(wb):
    make_run(Path("runs-of-today/first"))
    write_json(Path("runs-of-today/first/comparison-1.json"), {"winner": "b", "reasoning": "Shorter."})
    wb("eval", "view", "runs-of-today", "--static", "page.html")
    data = data_of(read(Path("page.html")))
    assert (data["benchmark"], data["evals"][0]["runs"][0]["id"]) == (None, "first")
    assert data["evals"][0]["comparisons"] == [{"winner": "B", "sides": {}, "reasoning": "Shorter."}]
    Path("empty").mkdir()
    assert "holds no runs" in wb("eval", "view", "empty", code=1).stderr
