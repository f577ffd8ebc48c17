"""Feedback in Chromium: nothing newer is overwritten, and the page says "Saved" only when it is."""

import os

from playwright.sync_api import expect

from tests.evals import viewer_support
from tests.evals.test_bench_support import make_iteration, read_json, write_json
from tests.evals.viewer_support import RUN, comment, press, tab_to
from tests.support import write

iteration, show = viewer_support.iteration, viewer_support.show


def saved(iteration):
    return read_json(iteration / "feedback.json")["reviews"][0]["feedback"]


def second_tab(page):
    with page.context.expect_page() as opened:
        page.evaluate("window.open(location.href, '_blank', 'noopener')")
    opened.value.wait_for_selector("textarea")
    return opened.value


def test_a_save_that_fails_says_so_and_is_made_later(page, show, iteration):
    show()
    broken = write(iteration / "feedback.json", "{")
    comment(page, "Keep this")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    press(page, "Control+Enter", "Enter")
    # Once finishing has failed too, no retry may get in between mending the file and reloading.
    page.evaluate("lastSave.then(() => clearTimeout(saveTimer))")
    expect(page.locator("textarea").first).to_have_value("Keep this")
    broken.unlink()
    page.reload()
    expect(page.locator("#saving")).to_have_text("Saved")
    assert read_json(broken)["reviews"][0]["feedback"] == "Keep this"


def test_a_static_page_keeps_feedback_and_downloads_it(library, page, show, iteration):
    show("static")
    comment(page, "图太小")
    page.reload()
    with page.expect_download() as download:
        press(page, "Control+Enter", "Enter")
    download.value.save_as(iteration / download.value.suggested_filename)
    assert library.eval_view(iteration).feedback.read() == ({RUN: "图太小"}, True)


def test_a_tab_left_open_saves_nothing_into_the_next_iteration(page, show, iteration):
    first = show()
    first.shutdown()
    first.server_close()
    later = make_iteration(iteration.with_name("iteration-3"), ("y", "n"))
    assert show("server only", later, first.port).port == first.port
    comment(page, "Of iteration 2")
    press(page, "Control+Enter", "Enter")
    page.evaluate("lastSave")
    expect(page.locator("#saving")).to_contain_text("Not saved: this tab is from an earlier start")
    assert not list(iteration.parent.glob("*/feedback.json"))


def test_two_tabs_do_not_overwrite_each_other(page, show, iteration):
    show()
    other = second_tab(page)
    comment(other, "Newer")
    expect(other.locator("#saving")).to_have_text("Saved")
    comment(page, "Stale")
    expect(page.locator("#saving")).to_have_text("Not saved: a comment in eval-1 was changed elsewhere")
    expect(page.locator(".conflict")).to_contain_text("Newer")
    press(page, "j", "Control+Enter")
    expect(page.locator("textarea").first).to_be_focused()
    assert (saved(iteration), read_json(iteration / "feedback.json")["status"]) == ("Newer", "in_progress")
    press(page, "Tab", "Enter")
    expect(page.locator("#saving")).to_have_text("Saved")
    assert saved(iteration) == "Newer\n\nStale"


def test_a_stale_draft_does_not_overwrite_a_newer_comment(page, show, iteration):
    show()
    path = write(iteration / "feedback.json", "{")
    comment(page, "Old draft")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    address = page.url
    page.goto("about:blank")
    write_json(path, {"reviews": [{"run_id": RUN, "feedback": "Newer"}]})
    page.goto(address)
    expect(page.locator("#saving")).to_contain_text("changed elsewhere")
    expect(page.locator("textarea").first).to_have_value("Old draft")
    tab_to(page, page.get_by_text("Discard mine"))
    press(page, "Enter")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.reload()
    expect(page.locator("textarea").first).to_have_value("Newer")
    assert saved(iteration) == "Newer"


def test_a_comment_does_not_pass_to_a_run_that_was_made_again(page, show, iteration):
    show()
    os.utime(iteration / "eval-1/with_skill/run-1/outputs/answer.md", (1, 1))
    comment(page, "Of the old output")
    expect(page.locator("#saving")).to_contain_text("has changed since")
    page.reload()
    expect(page.locator(".conflict")).to_contain_text("has changed since")
    assert not (iteration / "feedback.json").exists()


def test_the_tabs_of_a_static_page_follow_each_other(page, show):
    show("static")
    other = second_tab(page)
    comment(other, "One")
    expect(page.locator("textarea").first).to_have_value("One")
    comment(page, ", two")
    expect(other.locator("textarea").first).to_have_value("One, two")


def test_a_finished_review_says_so_until_it_is_changed(page, show, iteration):
    write_json(iteration / "feedback.json", {"reviews": [], "status": "complete"})
    show()
    expect(page.locator("#was-finished")).to_be_visible()
    comment(page, "One more")
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.locator("#was-finished")).to_be_hidden()
    assert read_json(iteration / "feedback.json")["status"] == "in_progress"
