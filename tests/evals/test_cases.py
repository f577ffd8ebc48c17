"""`wb eval cases`: the draft, what stays out of git, and the editor in a browser."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.evals.trigger_support import write_set
from tests.scripted_api import structured
from tests.support import BIN, git, make_skill, read, wait_until, write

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
    assert "churn" in read(private(path))
    wb("retract", "chart", library.runs("chart")[1].id, "--yes")
    assert [case["query"] for case in wb.json(*DRAFT)["cases"] if not case["should_trigger"]] == []
    assert "churn" not in read(private(path))


def test_a_reworded_case_is_not_drafted_again(wb, path):
    assert "Acme" in str(wb.json(*DRAFT)["cases"])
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


def retype(page, selector, text):
    page.locator(selector).first.press("Control+a")
    page.keyboard.type(text)


def test_the_editor_saves_back_to_the_files(editor, page, path):
    typed = "</textarea><script>alert(1)</script>\n第二行"
    page.click("#no .add")
    page.keyboard.type(typed)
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
    retype(page, "#yes textarea", "Last words")
    page.press("#done", "Enter")
    assert editor.wait(30) == 0 and ("Last words", True) in saved(path)


def test_the_editor_does_not_overwrite_an_edit_made_elsewhere(editor, page, path):
    write_set(path, ["From my text editor"])
    retype(page, "#yes textarea", "From the page")
    expect(page.locator("#status")).to_contain_text("changed elsewhere")
    assert saved(path) == [("From my text editor", True)]


def test_a_double_click_changes_one_case(editor, page, path):
    page.locator("#yes .flip").first.dblclick()
    expect(page.locator(".count")).to_have_text(["2", "2"])
    page.locator("#yes .delete").first.dblclick()
    expect(page.locator(".count")).to_have_text(["1", "2"])
    page.click("#no .delete")
    page.dblclick("#undo")
    expect(page.locator(".count")).to_have_text(["1", "2"])


def test_the_keys_scroll_the_cases_and_the_bar_covers_none(editor, page):
    page.set_viewport_size({"width": 500, "height": 350})
    page.keyboard.press("End")
    wait_until(lambda: page.locator("main").evaluate("m => m.scrollTop > m.scrollHeight - m.clientHeight - 1"))
    expect(page.locator("#no .add")).to_be_in_viewport()
    page.focus("#no .add")
    bar = page.locator(".bar").bounding_box()
    for _ in range(17):
        page.keyboard.press("Shift+Tab")
        focused = page.locator("main :focus").bounding_box()
        assert focused["y"] + focused["height"] > bar["height"]


def test_a_deleted_draft_does_not_come_back(editor, page, path, wb):
    page.press("#no .delete", "Enter")
    page.press("#done", "Enter")
    assert editor.wait(30) == 0
    assert "churn" not in str(wb.json(*DRAFT)["cases"])
    path.unlink()
    assert "churn" in str(wb.json(*DRAFT)["cases"])


def test_a_deleted_invention_does_not_come_back(wb, api, path):
    api.rules = lambda body: structured(INVENTED, body)
    assert "'p1'" in str(wb.json(*DRAFT)["cases"])
    write_set(path, ["Mine"])
    assert "'p1'" not in str(wb.json(*DRAFT)["cases"])
    assert "the model wrote too few" in wb(*DRAFT, "--no-edit").stderr


def test_a_set_that_cannot_be_measured_is_not_called_saved(editor, page):
    retype(page, "#no textarea", "MINE ")
    expect(page.locator("#status")).to_contain_text("is on both sides")
    page.reload()
    expect(page.locator("#status")).to_contain_text("is on both sides")
    page.press("#done", "Enter")
    expect(page.locator("#yes textarea").first).to_be_focused()
    page.keyboard.type("Not ")
    expect(page.locator("#status")).to_have_text("Saved")
    for _ in range(4):
        page.locator(".delete").first.press("Enter")
    expect(page.locator("#status")).to_contain_text("There are no cases")


def test_the_editor_speaks_chinese(editor, page):
    page.press("#language", "Enter")
    page.press("#no .add", "Enter")
    page.keyboard.type("画个图 x")
    expect(page.locator("#status")).to_have_text("已保存")
    expect(page.locator("#no .case").last.locator("button")).to_have_text(["换到另一边", "删除"])
    page.reload()
    expect(page).to_have_title("report 的触发用例")
