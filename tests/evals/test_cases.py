"""`wb eval cases`: the draft, what stays out of git, and the editor in a browser."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.evals.trigger_support import write_set
from tests.scripted_api import structured
from tests.support import BIN, git, make_skill, read, write

INVENTED = {"should_trigger": ["Mine", "p1", "P1", "p2", "p3"], "should_not_trigger": ["p1", "n1", "n2", "n3", "n4"]}
DRAFT = ("eval", "cases", "report", "--count", 8)


@pytest.fixture
def path(skills, library):
    make_skill(skills, "report", topics=["sales"])
    make_skill(skills, "chart", "Draws charts.", topics=["sales"])
    requests = {
        "report": [
            "Acme 的周报，发给 li.wei@acme.cn",
            "Sum up Acme and plot it",
            "继续",
            "/report for May",
            "x " * 2000,
        ],
        "chart": ["Sum up Acme and plot it", "Plot Acme's churn", "Plot it for the report"],
    }
    for skill, asked in requests.items():
        for day, request in enumerate(asked, 1):
            library.archive(skill, input=request, summary="Done.", date=f"2026-01-0{day}")
    return write_set(skills / "report/evals/triggers.json", ["Mine"])


def saved(path):
    return [(case["query"], case["should_trigger"]) for case in json.loads(read(path))]


def private(path):
    return path.with_name("triggers.private") / "cases.json"


def test_archived_requests_reach_neither_git_nor_the_model(wb, api, skills, path):
    api.rules = lambda body: structured(INVENTED, body)
    drafted = wb.json(*DRAFT)
    assert [drafted[key] for key in ("from_runs", "from_neighbours", "from_model", "missing")] == [2, 1, 4, 0]
    assert saved(path) == [("Mine", True), ("p1", True), ("n1", False), ("n2", False), ("n3", False)]
    expected = [("Sum up Acme and plot it", True), ("Acme 的周报，发给 [REDACTED]", True), ("Plot Acme's churn", False)]
    assert saved(private(path)) == expected
    assert "Draws charts." in api.sent() and "Acme" not in api.sent()
    git(skills, "init")
    git(skills, "add", ".")
    staged = git(skills, "diff", "--cached")
    assert "Mine" in staged and "Acme" not in staged
    assert wb.json(*DRAFT)["cases"] == drafted["cases"] and len(api.requests) == 1


def test_sharing_is_a_choice_and_no_model_is_needed(wb, path):
    done = wb(*DRAFT, "--share", "--no-edit")
    assert len(saved(path)) == 4 and not private(path).exists()
    assert "4 cases short" in done.stderr


def test_a_retracted_run_leaves_the_set(wb, library, path):
    wb.json(*DRAFT)
    wb("retract", "chart", library.runs("chart")[1].id, "--yes")
    assert [case["query"] for case in wb.json(*DRAFT)["cases"] if not case["should_trigger"]] == []
    assert "churn" not in read(private(path))


def test_a_reworded_case_is_not_drafted_again(wb, path):
    wb.json(*DRAFT)
    write(private(path), read(private(path)).replace("Acme", "Someone"))
    assert "Acme" not in str(wb.json(*DRAFT)["cases"])


def test_a_failing_model_or_a_broken_file_loses_nothing(wb, api, path):
    api.rules = [{"text": "no JSON"}]
    wb(*DRAFT, "--no-edit", code=1)
    assert saved(path) == [("Mine", True)]
    write(path, '[{"query": "Mine",')
    assert "not valid JSON" in wb(*DRAFT, "--no-edit", code=1).stderr
    assert read(path) == '[{"query": "Mine",'


def test_a_skill_outside_any_library(wb, api, home):
    folder = make_skill(home / "drafts", "new")
    api.rules = lambda body: structured(INVENTED, body)
    wb("eval", "cases", "--skill-path", folder, "--count", 2, "--no-edit")
    assert saved(folder / "evals/triggers.json") == [("Mine", True), ("n1", False)]


@pytest.fixture
def editor(path, page):
    command = [BIN / "wb", "eval", "cases", "report", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            page.goto(next(line for line in process.stdout if line.startswith("http")).strip())
            expect(page.locator("#status")).to_have_text("Saved")
            yield process
        finally:
            process.kill()


def test_the_editor_saves_back_to_the_files(editor, page, path):
    typed = "</textarea><script>alert(1)</script>\n第二行"
    page.click("#no .add")
    page.keyboard.insert_text(typed)
    page.click("#yes .add")
    page.locator("#yes .flip").first.click()
    page.locator("#yes input").first.uncheck()
    page.locator("#yes .delete").nth(1).click()
    page.locator("#no .delete").first.click()
    page.click("#undo")
    expect(page.locator("#status")).to_have_text("Saved")
    assert saved(path) == [("Mine", False), ("Sum up Acme and plot it", True), (typed, False)]
    assert saved(private(path)) == [("Plot Acme's churn", False)]
    page.reload()
    expect(page.locator("#no textarea").nth(1)).to_have_value(typed)
    page.locator("#yes textarea").fill("Last words")
    page.click("#done")
    assert editor.wait(30) == 0 and ("Last words", True) in saved(path)


def test_the_editor_does_not_overwrite_an_edit_made_elsewhere(editor, page, path):
    write_set(path, ["From my text editor"])
    page.locator("#yes textarea").first.fill("From the page")
    expect(page.locator("#status")).to_contain_text("changed elsewhere")
    assert saved(path) == [("From my text editor", True)]
