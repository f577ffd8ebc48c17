"""`wb dashboard`, in a real browser."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.obsidian.test_vault import teach
from tests.support import ROOT, git, make_skill, read, reply_for, wait_until, write
from workbench import Library

# Notes every text that a frame writes on the canvas, with its box.
WATCH_CANVAS = """
const pen = CanvasRenderingContext2D.prototype, { fillText, clearRect } = pen;
pen.clearRect = function (...given) { window.written = []; clearRect.apply(this, given); };
pen.fillText = function (text, x, y) {
  window.written.push({ text, x, y, width: this.measureText(text).width });
  fillText.call(this, text, x, y);
};
"""


def visit(page, file, address=""):
    page.add_init_script(WATCH_CANVAS)
    page.emulate_media(reduced_motion="reduce")
    page.goto(Path(file).as_uri() + address)
    return names(page)


def names(page):
    """What is written on the map, after checking that no two texts overlap."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    written = page.evaluate("written")
    for a, b in combinations(written, 2):
        assert abs(a["y"] - b["y"]) > 11 or abs(a["x"] - b["x"]) > (a["width"] + b["width"]) / 2, (a, b)
    return {one["text"]: one for one in written}


def centre_of(page, skill):
    spot = page.evaluate("(id) => library.skills.find((skill) => skill.id === id).spot", skill)
    return spot["x"], spot["y"] + page.locator("#map").bounding_box()["y"]


@pytest.fixture
def examples():
    with Library(ROOT / "examples") as library:
        yield library


def test_eight_skills(page, examples):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    shown = visit(page, examples.dashboard())
    assert {entry.id for entry in examples.list()} | {"用户行为数据"} < set(shown)
    assert shown["user-behavior"]["x"] < shown["competitor-analysis"]["x"] < shown["weekly-report"]["x"]
    assert len(asked) == 1

    page.mouse.click(*centre_of(page, "user-behavior"))
    expect(page.locator("h2")).to_have_text("user-behavior")
    expect(page.locator("a.row b")).to_have_text([one.skill for one in examples.discover("user-behavior")])
    for lesson in examples.lessons("user-behavior"):
        card = page.locator(f".lesson.{lesson.state}", has_text=lesson.text.replace("`", ""))
        if given := sum(examples.lesson("user-behavior", lesson.id).injected.values()):
            expect(card).to_contain_text(f"told {given}×")
        card.locator("summary").click()
        expect(card.locator("time")).to_have_text([run[:10] for run in reversed(lesson.runs)])
    expect(page.locator(".timeline:not(.trend) rect.runs:not([height='0'])")).to_have_count(
        len(examples.runs("user-behavior"))
    )
    page.go_back()
    expect(page.locator("h2")).to_have_text("Overview")


def test_pan_and_zoom(page, examples):
    before = visit(page, examples.dashboard())
    page.mouse.move(30, 100)
    page.mouse.down()
    page.mouse.move(70, 130, steps=3)
    page.mouse.up()
    assert names(page)["user-behavior"]["x"] == pytest.approx(before["user-behavior"]["x"] + 40)
    zoom = page.evaluate("map.view.zoom")
    page.mouse.wheel(0, 150)
    wait_until(lambda: page.evaluate("map.view.zoom") != zoom)
    after = names(page)
    spread = [shown["weekly-report"]["x"] - shown["user-behavior"]["x"] for shown in (before, after)]
    assert spread[1] < 0.8 * spread[0]


def test_searching_from_the_keyboard(page, examples):
    visit(page, examples.dashboard())
    page.keyboard.type("/Weekly-rx")
    page.keyboard.press("Backspace")
    expect(page.locator("#search")).to_have_value("Weekly-r")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("weekly-report")
    page.keyboard.type("/" + examples.lessons("competitor-analysis")[0].text)
    expect(page.locator(".lesson a")).to_have_text(["competitor-analysis"])
    page.keyboard.press("Escape")
    expect(page.locator("h2")).to_have_text("weekly-report")
    page.keyboard.press("/")
    # Full-width letters come from an input method, which sends no keys.
    page.keyboard.insert_text("ＷＥＥＫＬＹ－Ｒ")
    expect(page.locator("a.row b").first).to_have_text("weekly-report")
    page.keyboard.press("Tab")
    expect(page.locator("#language")).to_be_focused()


def test_themes_languages_and_a_phone(page, examples):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, examples.dashboard())
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 25)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 251)")
    page.press("#language", "Enter")
    expect(page.locator("h2")).to_have_text("总览")
    page.reload()
    expect(page.locator("h2")).to_have_text("总览")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 251)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_published_skills(page, real_skills):
    with Library(real_skills) as library:
        shown = visit(page, library.dashboard())
        clusters = library.overview().clusters
    assert {cluster.name for cluster in clusters[:10]} < set(shown)
    page.locator("a.row").first.click()
    expect(page.locator("h2")).to_have_text(clusters[0].name)
    assert len(names(page)) > 0.6 * len(clusters[0].skills)
    page.mouse.click(*centre_of(page, clusters[0].skills[0]))
    expect(page.locator("h3", has_text="Neighbours")).to_be_visible()
    nearest = page.locator("a.row b").all_inner_texts()
    assert len(nearest) >= 3 and {name[:27] for name in nearest} <= {name[:27] for name in names(page)}


def test_text_stays_text(page, skills, library):
    hostile = "</script><img src=x onerror=alert(1)><!-- {0} $& {{ 1 }}"
    make_skill(skills, "a&b#c %41", hostile, data_produces=[hostile], wiki=f"- Keep {hostile[:36]} as it is.\n")
    make_skill(skills, "__proto__", data_consumes=[hostile])
    write(skills / "__proto__" / "raw" / "2026-99-99" / "summary.md", "---\noutcome: a b.c\n---\nDone.")
    visit(page, library.dashboard())
    page.locator("a.row", has_text="__proto__").first.click()
    expect(page.locator(".why")).to_have_text(f"upstream, produces {hostile}")
    page.locator("a.row").click()
    expect(page.locator("h2")).to_have_text("a&b#c %41")
    expect(page.locator("p.dim").first).to_have_text(hostile)
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize("size", [0, 1, 35])
def test_libraries_without_edges(page, skills, library, size):
    for number in range(size):
        make_skill(skills, f"s{number}", f"word{number}", "")
    assert len(visit(page, library.dashboard())) >= size
    expect(page.locator("#panel")).to_contain_text("Overview" if size else "no skills")


def test_what_the_page_holds_and_where_it_goes(wb, home, skills, library):
    make_skill(skills, "a")
    run = teach(library, "a", "Dates are in UTC.")
    teach(library, "a", "OTHER-CLIENT pays late.", project="other", files_read=[home / "secret.csv"])
    library.remember("MY-OWN way is short.")
    git(home, "init", "-q")
    done = wb.json("dashboard")
    private, shared = Path(done["path"]), Path(wb("dashboard", "--output", "out.html", "--no-open").stdout.strip())
    assert (private.parent, done["opened"]) == (home / ".skill-workbench" / "pages", False)
    assert "MY-OWN" in read(private) and "MY-OWN" not in read(shared) and "in UTC" in read(shared)
    assert "OTHER-CLIENT" not in read(private) + read(shared)
    assert private.name not in git(home, "status", "--short", "--untracked-files=all")
    assert not [text for text in ("PRIVATE", str(home.parent), "secret.csv") if text in read(private) + read(shared)]
    library.retract("a", run.id, erase=True)
    assert not private.exists()


def test_a_browser_is_started_only_on_a_desktop_and_never_waited_for(wb, home, skills, monkeypatch):
    opened, release = home / "opened", home / "release"
    script = f'#!/bin/sh\necho "$1" >> {opened}\nfor _ in {"x " * 300}; do [ -e {release} ] || sleep 0.1; done\n'
    browser = write(home / "browser", script + f"echo closed >> {opened}\n")
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("SSH_CONNECTION", "remote")
    assert "no desktop" in wb("dashboard").stderr
    monkeypatch.setenv("DISPLAY", "unused")
    wb("dashboard", "--no-open")
    path = Path(wb("dashboard").stdout.strip())
    wait_until(lambda: opened.exists() and read(opened))
    assert read(opened) == f"{path.as_uri()}\n"
    release.touch()


def test_a_run_that_was_corrected_is_not_shown_as_a_success(page, library, skills, wb):
    make_skill(skills, "report")
    run = library.archive("report", "Sales for May. No, use net revenue.", "Summed.")
    reply = reply_for(run, {"op": "add", "text": "Use net revenue.", "quote": "use net revenue"})
    reply["runs"][0]["corrected"] = True
    wb("compile-wiki", "report", "--apply", "-", stdin=json.dumps(reply))
    assert "corrected" in wb("show", "report", "--runs").stdout
    visit(page, library.dashboard())
    page.locator(".lesson summary").click()
    expect(page.locator(".outcome")).to_have_text("corrected")
