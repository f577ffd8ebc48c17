"""Output files on the review page: shown as their own programs would show them, and readable by keyboard."""

import io
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from playwright.sync_api import expect

from tests.evals import viewer_support
from tests.evals.test_bench_support import make_run, tiny_png
from tests.evals.viewer_support import card, press, tab_to
from tests.support import wait_until, write
from workbench.evals.viewer.number_formats import formatted
from workbench.evals.viewer.previews import preview

iteration, show = viewer_support.iteration, viewer_support.show


@pytest.fixture
def outputs(iteration):
    run = iteration / "eval-1/with_skill/run-1"
    (run / "outputs/answer.md").unlink()
    return lambda files: make_run(run, **files)


def until(frame, condition):
    """Playwright's own waiting needs `eval`, which these pages forbid."""
    wait_until(lambda: frame.evaluate(condition))


def tab_into(page, iframe):
    """A frame may have a process of its own, which gets the focus a moment after the page has given it."""
    tab_to(page, iframe)
    expect(iframe.content_frame.locator("html")).to_be_focused()


def pdf_of(pages):
    kids = " ".join(f"{number} 0 R" for number in range(3, pages + 3))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {pages}>>"]
    objects += ["<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]>>"] * pages
    body = "".join(f"{number} 0 obj{text}endobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.1\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize("how", ["served", "static"])
def test_a_long_page_is_whole_with_its_images_styles_and_links(page, show, outputs, how):
    padding = f"<!--{'x' * 250_000}--><div style='height: 900px'></div>"
    html = f"""<!doctype html><link rel=stylesheet href="css/a.css?v=2">
        <a href="#chart">Jump</a><a href="b.html">Away</a>
        {padding}<h1 id=chart>Middle</h1><img src="./图%201.png">{padding}"""
    styles = {"css/a.css": "@import 'b.css'; h1 { background: url('../图 1.png') }", "css/b.css": "h1 { color: red }"}
    outputs({"a.html": html, "图 1.png": tiny_png(3), **styles})
    show(how)
    frame = card(page, "a.html").frame_locator("iframe")
    expect(frame.locator("h1")).to_have_css("color", "rgb(255, 0, 0)")
    assert "data:image/png" in frame.locator("h1").evaluate("node => getComputedStyle(node).backgroundImage")
    expect(frame.locator("img")).to_have_js_property("naturalWidth", 3)
    expect(card(page, "a.html").locator(".note")).to_have_count(0)
    expect(frame.locator("a[href]")).to_have_text(["Jump"])
    tab_into(page, card(page, "a.html").locator("iframe"))
    press(page, "Tab")
    expect(frame.get_by_text("Jump")).to_be_focused()
    press(page, "Enter")
    expect(frame.locator("h1:target")).to_have_text("Middle")
    expect(frame.locator("html")).not_to_have_js_property("scrollTop", 0)


def test_a_page_says_what_it_cannot_show(page, show, outputs):
    outputs({"a.html": "<div id=root></div><script>root.append('Drawn')</script><img src=gone.png>"})
    outputs({"b.html": "<body onload=\"document.body.append('Drawn')\">", "c.html": "<p one=1>Plain"})
    show()
    expect(card(page, "b.html").locator(".note")).to_contain_text("scripts, which are not run")
    expect(card(page, "c.html").locator("iframe")).to_be_visible()
    expect(card(page, "c.html").locator(".note")).to_have_count(0)
    expect(card(page, "a.html").locator(".note")).to_contain_text(["scripts, which are not run", "gone.png"])


def test_wide_tables_and_pages_scroll_by_keyboard(page, show, outputs):
    outputs({"a.csv": ",".join(["a wide heading"] * 40), "b.html": "<p style='height: 3000px'>Long"})
    show()
    sheet, frame = card(page, "a.csv").locator(".sheet"), card(page, "b.html").locator("iframe")
    expect(frame.content_frame.locator("p")).to_have_text("Long")
    tab_to(page, sheet)
    press(page, "ArrowRight")
    expect(sheet).not_to_have_js_property("scrollLeft", 0)
    tab_into(page, frame)
    expect(card(page, "b.html").locator(".entered")).to_be_visible()
    press(page, "PageDown")
    expect(frame.content_frame.locator("html")).not_to_have_js_property("scrollTop", 0)
    press(page, "Tab")
    expect(page.locator("textarea").first).to_be_focused()
    press(page, "Escape", "ArrowRight")
    expect(page.locator(".heading h2")).to_have_text("eval-2")


def test_a_pdf_scrolls_by_keyboard(page, show, outputs):
    outputs({"a.pdf": pdf_of(5)})
    with page.expect_event("framenavigated", lambda frame: frame.url.startswith("chrome-extension:")) as loaded:
        show()
    viewer = loaded.value
    until(viewer, "document.querySelector('pdf-viewer')?.loadState_ === 'success'")
    tab_to(page, card(page, "a.pdf").locator("iframe"))

    def scrolls():
        """The focus passes through two more frames, and nothing tells when it has arrived."""
        press(page, "PageDown")
        return viewer.evaluate("document.querySelector('pdf-viewer').viewport.position.y > 100")

    wait_until(scrolls)


def test_the_feedback_box_never_covers_the_focus(page, show, outputs):
    outputs({f"{number:02}.txt": "Text" for number in range(20)})
    show()
    expect(page.locator(".run").first.locator("pre")).to_have_count(8)
    tab_to(page, card(page, "08.txt").locator("summary"))
    is_uncovered = """() => document.activeElement.getBoundingClientRect().bottom
        <= document.querySelector("footer").getBoundingClientRect().top"""
    for _ in range(11):
        until(page, is_uncovered)
        press(page, "Tab")


def test_office_files_csv_and_chinese_markdown(page, show, outputs):
    book, workbook, document = Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append([1 / 3, 1234.5, 0.25])
    book.active["A1"].number_format, book.active["B1"].number_format = "0.0%", '"¥"#,##0.00'
    chart = BarChart()
    chart.add_data(Reference(book.active, range_string="Sheet!A1:C1"))
    book.active.add_chart(chart)
    book.save(workbook)
    stops = '<w:pPr><w:tabs><w:tab w:val="left" w:pos="9"/></w:tabs></w:pPr>'
    paragraph = f"<w:p>{stops}<w:r><w:t>Name</w:t><w:tab/><w:t>12</w:t><w:br/><w:t>34</w:t></w:r></w:p>"
    cell = "<w:tc><w:p><w:r><w:t>5</w:t></w:r></w:p></w:tc>"
    empty = '<w:tc><w:p w:rsidR="1"/></w:tc>'
    with zipfile.ZipFile(document, "w") as archive:
        archive.writestr("word/document.xml", f"{paragraph}<w:tbl><w:tr>{cell}{empty}{cell}</w:tr></w:tbl>")
    markdown = "**结论：**本周**“上涨”**，`**甲：**乙` 2 * 3，~~旧：~~新"
    outputs({"a.xlsx": workbook.getvalue(), "b.docx": document.getvalue(), "c.csv": "x;1,5\ny;2,5", "d.md": markdown})
    show()
    expect(card(page, "a.xlsx").locator("td")).to_have_text(["33.3%", "¥1,234.50", "0.25"])
    expect(card(page, "a.xlsx").locator(".note")).to_contain_text("A chart or picture in this file is not shown")
    assert card(page, "b.docx").locator("pre").text_content() == "Name\t12\n34\n5\t\t5"
    expect(card(page, "c.csv").locator("td")).to_have_text(["x", "1,5", "y", "2,5"])
    expect(card(page, "d.md").locator("strong")).to_have_text(["结论：", "“上涨”"])
    expect(card(page, "d.md").locator("s")).to_have_text("旧：")
    tab_to(page, card(page, "d.md").get_by_text("Source"))
    press(page, "Enter")
    expect(card(page, "d.md").locator("pre")).to_have_text(markdown)


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("name;price\r\na;1,5\r\n", ["a", "1,5"]),
        ("name,tags\na,x;y\n", ["a", "x;y"]),
        ('"a;b",1\n"c;d",2\n', ["c;d", "2"]),
        ('1,"a;b"\n2,"c;d"\n', ["2", "c;d"]),
        ('a,b\n1,5" disk\n', ["1", '5" disk']),
        ("sep=|\na|1,5;2\n", ["a", "1,5;2"]),
        ("名称，数量\n甲，2\n", ["甲", "2"]),
        ("名称,备注\n甲,好，很好\n", ["甲", "好，很好"]),
    ],
)
def test_a_csv_is_split_at_its_own_delimiter(tmp_path, text, last_row):
    assert preview(write(tmp_path / "a.csv", text))["sheets"][0]["rows"][-1] == last_row


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.125, "0%", "13%"),
        (-0.5, "0.00%", "-50.00%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "$-"),
        (1500000, '0.0,,"M"', "1.5M"),
        (7, "000", "007"),
        (12.5, "#,##0.## [$€-407]", "12.5 €"),
        (3, '0"%"', "3%"),
        (3, "0元", "3元"),
        (0.5, "General", None),
        (0.5, "# ?/?", None),
        (12345, "0.00E+00", None),
        (5, "[>9]0;0.0", None),
    ],
)
def test_number_formats(value, number_format, shown):
    assert formatted(value, number_format) == shown
