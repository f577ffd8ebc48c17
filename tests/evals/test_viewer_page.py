"""The review page in Chromium, served and as a file."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.evals import viewer_support
from tests.evals.test_bench_support import make_iteration, make_run, read_json, tiny_png, write_json
from tests.evals.viewer_support import RUN, card, press
from tests.support import wait_until, write

iteration, show = viewer_support.iteration, viewer_support.show
PDF = b"%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\n%%EOF"
TRAP = "</script><!--<script>console.log('RAN')</script><img src=x onerror=\"console.log('RAN')\">{{ 7 * 7 }}\u2028"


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


@pytest.fixture
def elsewhere():
    """Another server, which notes what it is asked for. Playwright misses a sandboxed frame's requests."""

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Noting) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("how", ["served", "static"])
def test_nothing_in_a_workspace_can_run_or_load_anything(page, show, elsewhere, iteration, how):
    remote = f"http://127.0.0.1:{elsewhere.server_port}/seen"
    uncommented = TRAP.replace("<!--", "")
    files = {
        "a.html": f"<h1>Shown</h1>{uncommented}<img src={remote}><meta http-equiv=refresh content='0;url={remote}'>",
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
    logged = []
    page.on("console", lambda message: logged.append(message.text))
    show(how)

    expect(card(page, "a.html").frame_locator("iframe").locator("h1")).to_have_text("Shown")
    expect(card(page, "a.html").frame_locator("iframe").locator("img").last).to_have_js_property("complete", True)
    expect(card(page, "b.md").locator(".markdown")).to_contain_text("</script><!--<script>")
    expect(card(page, "c.svg").locator("img")).to_have_js_property("naturalWidth", 5)
    expect(card(page, "<i>e.txt").locator("pre")).to_have_text(TRAP)
    expect(page.locator(".request")).to_have_text(TRAP)
    expect(page.locator("textarea").first).to_have_value(TRAP)
    assert page.locator("main a[href]").count() == 0
    page.wait_for_load_state("networkidle")

    def turns_to_the_benchmark():
        """The damaged PDF takes the focus whenever it has loaded, until the page takes it back."""
        press(page, "b")
        return page.locator(".findings").count()

    wait_until(turns_to_the_benchmark)
    expect(page.locator(".findings").first).to_have_text(TRAP)
    assert "RAN" not in logged and not elsewhere.asked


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


def test_the_page_speaks_chinese_and_fits_a_phone(page, show):
    page.add_init_script("Object.defineProperty(navigator, 'language', {value: 'zh-CN'})")
    page.set_viewport_size({"width": 400, "height": 800})
    show()
    for tab, content in (("输出", ".markdown"), ("基准测试", ".figures")):
        page.get_by_role("button", name=tab).click()
        expect(page.locator(content)).to_have_count(2)
        assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_a_fall_since_last_time_is_shown_and_each_gain_names_its_measure(page, show, iteration):
    make_iteration(iteration.with_name("iteration-1"), *[("yy", "nn")] * 3)
    comparison = {"winner": "B", "sides": {"A": "with_skill", "B": "without_skill"}, "reasoning": "B is shorter."}
    write_json(iteration / "eval-1/comparison.json", comparison)
    show()
    expect(page.locator("#since")).to_have_text("Since iteration-1: 100% → 92%")
    first = page.locator("#evals button").first
    expect(first.locator(".against")).to_have_text(
        ["−25 points against iteration-1", "+50 points against without_skill"]
    )
    expect(first.locator(".against:not(.aside) .gain")).to_have_class("gain bad")
    expect(page.locator(".blind")).to_contain_text("A is with_skill and B is without_skill. without_skill wins.")
    press(page, "p")
    expect(first.locator(".against:not(.aside) .gain")).to_have_class("gain good")
    press(page, "b")
    expect(page.locator(".since.bad")).to_contain_text("−8.3 points of pass rate against iteration-1")
    expect(page.locator(".verdict")).to_contain_text("+66.7 points of pass rate against without_skill")
    expect(page.locator(".figures").last.locator("tbody tr").first.locator(".gain")).to_have_text(["+50", "−25"])


def test_an_interval_of_no_width_comes_with_its_cautions(page, show, iteration):
    show(folder=make_iteration(Path("alike"), ("yy", "yn"), ("yy", "yn")))
    press(page, "b")
    for caution in ("does not make it certain", "could be chance", "three evals or more"):
        expect(page.locator(".verdict")).to_contain_text(caution)


@pytest.mark.parametrize("how", ["served", "static"])
def test_a_reload_keeps_the_view_the_language_and_the_theme(page, show, iteration, how):
    make_iteration(iteration.with_name("iteration-1"), *[("yy", "nn")] * 3)
    show(how)
    press(page, "j", "p", "g")
    page.press("#language", "Enter")
    page.press("#theme", "Enter")
    page.reload()
    expect(page.locator(".run h3")).to_have_text(["with_skill候选", "without_skill基线"])
    expect(page.locator("#evals .unseen .name")).to_have_text(["eval-3"])
    expect(page.locator(".grades")).to_have_count(0)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_damage_is_named_in_words_and_last_times_does_not_stop_the_review(page, show, iteration):
    earlier = make_iteration(iteration.with_name("iteration-1"), ("nn", "nn"))
    write(earlier / "feedback.json", "{")
    show()
    expect(page.locator(".fault")).to_contain_text(f"{earlier / 'feedback.json'}: is not valid JSON")
    expect(page.locator(".score")).to_have_text(["2/2", "0/2"])
    write(earlier / "eval-1/eval_metadata.json", "{")
    page.reload()
    expect(page.locator(".fault")).to_contain_text("eval_metadata.json")
    write(iteration / "feedback.json", "{")
    page.reload()
    assert page.inner_text("body").startswith(f"wb: {iteration / 'feedback.json'}: is not valid JSON")
