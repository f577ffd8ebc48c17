"""The review page in Chromium, served and as a file."""

import io
import threading
from pathlib import Path

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.evals.test_bench_support import make_iteration, make_run, read_json, tiny_png, write_json
from tests.support import write

RUN = "eval-1-with_skill-run-1"
PDF = b"%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\n%%EOF"
TRAP = "</script><!--<script>console.log('RAN')</script><img src=x onerror=\"console.log('RAN')\">{{ 7 * 7 }}\u2028"


@pytest.fixture
def iteration(home):
    evals = ("yy yn", "yn nn"), ("yy !", "nn nn"), ("y? yy", "yn yn")
    return make_iteration(Path.cwd() / "sums-workspace" / "iteration-2", *evals)


@pytest.fixture
def show(library, page, iteration):
    """Opens the review in the browser, and gives its server if it has one."""
    servers = []

    def open_page(how="served"):
        review = library.eval_view(iteration)
        if how == "static":
            review.write_static("review.html")
            page.goto(Path("review.html").absolute().as_uri())
            return None
        servers.append(review.server())
        threading.Thread(target=servers[-1].run, daemon=True).start()
        page.goto(servers[-1].url)
        return servers[-1]

    yield open_page
    for server in servers:
        server.shutdown()
        server.server_close()


def card(page, name):
    return page.locator(".run").first.locator(".file", has=page.locator(".name").get_by_text(name, exact=True))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize("how", ["served", "static"])
def test_every_kind_of_output_is_shown_inline(page, show, iteration, how):
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["华东", 12.5])
    book.create_sheet("Second").append(["=A2+1"])
    book.save(saved)
    markdown = "---\ntitle: x\n---\n# 周报\n\n| a |\n|---|\n| 1 |\n\n![chart](图%201.png)"
    files = {"a.md": markdown, "b.txt": "plain <b>", "c.xlsx": saved.getvalue(), "d.pdf": PDF, "e.bin": b"\0\xff"}
    make_run(iteration / "eval-1/with_skill/run-1", **files, **{"图 1.png": tiny_png(3), "f.csv": '\ufeffx,"y,z"\r\n'})
    show(how)

    expect(card(page, "a.md").locator("h1, h2, td")).to_have_text(["周报", "1"])
    expect(card(page, "b.txt").locator("pre")).to_have_text("plain <b>")
    expect(card(page, "c.xlsx").locator("td")).to_have_text(["华东", "12.5", "=A2+1"])
    expect(card(page, "f.csv").locator("td")).to_have_text(["x", "y,z"])
    assert card(page, "d.pdf").locator("iframe").get_attribute("src").startswith("blob:")
    for name in ("图 1.png", "a.md"):
        expect(card(page, name).locator("img")).to_have_js_property("naturalWidth", 3)
    card(page, "a.md").get_by_text("Source").click()
    expect(card(page, "a.md").locator("pre")).to_contain_text("# 周报")
    with page.expect_download() as download:
        card(page, "e.bin").get_by_text("Download").click()
    assert download.value.path().read_bytes() == b"\0\xff"


@pytest.mark.parametrize("how", ["served", "static"])
def test_nothing_in_a_workspace_can_run_or_load_anything(page, show, api, iteration, how):
    remote = f"{api.url}/seen"
    files = {
        "a.html": f"<h1>Shown</h1>{TRAP}<img src={remote}><meta http-equiv=refresh content='0;url={remote}'>",
        "b.md": f"{TRAP}\n\n[link](javascript:console.log('RAN')) ![far]({remote})",
        "c.svg": "<svg xmlns='http://www.w3.org/2000/svg' width='5' onload=\"console.log('RAN')\"/>",
        "d.pdf": TRAP,
        "<i>e.txt": TRAP,
    }
    run = make_run(iteration / "eval-1/with_skill/run-1", **files)
    write_json(run / "grading.json", [{"text": TRAP, "passed": True, "evidence": TRAP}])
    write_json(iteration / "eval-1/eval_metadata.json", {"eval_name": TRAP, "prompt": TRAP})
    write_json(iteration / "notes.json", [TRAP])
    write_json(iteration / "feedback.json", {RUN: TRAP})
    logged, answered = [], []
    page.on("console", lambda message: logged.append(message.text))
    page.on("response", lambda response: answered.append(response.url))
    show(how)

    expect(card(page, "a.html").frame_locator("iframe").locator("h1")).to_have_text("Shown")
    expect(card(page, "b.md").locator(".markdown")).to_contain_text("</script><!--<script>")
    expect(card(page, "c.svg").locator("img")).to_have_js_property("naturalWidth", 5)
    expect(card(page, "<i>e.txt").locator("pre")).to_have_text(TRAP)
    expect(page.locator(".request")).to_have_text(TRAP)
    expect(page.locator("textarea").first).to_have_value(TRAP)
    assert page.locator("main a[href]").count() == 0
    page.wait_for_load_state("networkidle")
    press(page, "b")
    expect(page.locator(".findings").first).to_have_text(TRAP)
    assert "RAN" not in logged and remote not in answered


def test_a_whole_review_from_the_keyboard(page, show, iteration):
    earlier = make_iteration(iteration.with_name("iteration-1"), ("nn", "nn"))
    write_json(earlier / "feedback.json", {"eval-1": "It was wrong"})
    show()
    expect(page.locator(".run h3")).to_have_text(["with_skillCandidate", "iteration-1Previous"])
    expect(page.locator(".earlier")).to_contain_text("It was wrong")
    press(page, "p")
    expect(page.locator(".score")).to_have_text(["2/2", "1/2"])
    press(page, "j", "l")
    expect(page.locator(".score")).to_have_text(["Error", "0/2"])

    press(page, "k", "f")
    page.keyboard.type("jk 太长了")
    expect(page.locator("#saving")).to_have_text("Saved")
    saved = read_json(iteration / "feedback.json")
    assert ([(r["run_id"], r["feedback"]) for r in saved["reviews"]], saved["status"]) == (
        [(RUN, "jk 太长了")],
        "in_progress",
    )
    page.reload()
    expect(page.locator("textarea").first).to_have_value("jk 太长了")

    press(page, "b")
    expect(page.locator(".verdict")).to_contain_text("+66.7 points")
    expect(page.locator(".figures").first).to_contain_text("5 graded, 1 error")
    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "Escape", "Control+Enter")
    expect(page.locator("#confirm")).to_contain_text("You left 1 comment.")
    press(page, "Enter")
    expect(page.locator("main")).to_contain_text("Review finished")
    saved = read_json(iteration / "feedback.json")
    assert (saved["status"], len(saved["reviews"])) == ("complete", 12)


def test_a_save_that_fails_says_so_and_is_made_later(page, show, iteration):
    show()
    broken = write(iteration / "feedback.json", "{")
    page.locator("textarea").first.fill("Keep this")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    press(page, "Control+Enter", "Enter")
    expect(page.locator("textarea").first).to_have_value("Keep this")
    broken.unlink()
    page.reload()
    expect(page.locator("#saving")).to_have_text("Saved")
    assert read_json(broken)["reviews"][0]["feedback"] == "Keep this"


def test_a_static_page_keeps_feedback_and_downloads_it(library, page, show, iteration):
    show("static")
    page.locator("textarea").first.fill("图太小")
    page.reload()
    with page.expect_download() as download:
        press(page, "Control+Enter", "Enter")
    download.value.save_as(iteration / download.value.suggested_filename)
    assert library.eval_view(iteration).feedback.read() == ({RUN: "图太小"}, True)


def test_the_page_speaks_chinese_and_fits_a_phone(page, show):
    page.add_init_script("Object.defineProperty(navigator, 'language', {value: 'zh-CN'})")
    page.set_viewport_size({"width": 400, "height": 800})
    show()
    for tab in ("输出", "基准测试"):
        page.get_by_role("button", name=tab).click()
        assert page.locator("main").evaluate("main => main.scrollWidth <= innerWidth")
