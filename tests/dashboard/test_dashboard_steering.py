"""Finding and steering lessons on the dashboard, in a real browser."""

import json
import subprocess
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.dashboard.test_dashboard import names, visit
from tests.support import BIN, learn, make_skill, read, reply_for, served, wait_until, write
from workbench import Library
from workbench.base.dates import utc_stamp

CENTS, EUROS = "Amounts are in cents.", "金额的单位是欧元。"


@pytest.fixture
def report(skills, library):
    make_skill(skills, "report", data_produces=["sums"])
    make_skill(skills, "slides", data_consumes=["sums"])
    learn(library, "report", CENTS, input="Quarterly invoices")
    return skills / "report"


@pytest.fixture
def live(report, page):
    """Opens the page of a real `wb dashboard --live`. Its timer ticks only when a test calls `tick()`."""
    page.add_init_script("window.setInterval = (action) => { window.tick = action; }")
    command = [BIN / "wb", "dashboard", "--live", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().strip()
        yield lambda address="": page.goto(url + address)
        server.terminate()


def press(page, keys, said):
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text(said)


def standing(library):
    return sorted((one.text, one.skill, one.scope, one.reach, one.held) for one in library.learned())


def hold(wb, library, *lessons):
    wb("config", "review", "true")
    learn(Library(), "report", *lessons, input="Another task")


def test_what_waits_comes_first_and_is_worked_through_by_keys(live, page, wb, library):
    hold(wb, library, "Refunds are negative.", "Taxes are separate.")
    before = standing(library)
    live()
    expect(page.locator(".lead")).to_contain_text("2 lessons need your attention. 3 lessons were learned")
    expect(page.locator("h3").first).to_have_text("Needs attention")
    expect(page.locator(".note")).to_have_text(library.stats().answer)
    first, second = page.locator(".concern .text").all_inner_texts()
    press(page, "j a", "Accepted")
    assert set(served(library, "report")) == {CENTS, first}
    expect(page.locator("summary:focus .text")).to_have_text(second)
    press(page, "x", "Retracted")
    expect(page.locator(".lead")).to_contain_text("Nothing needs")
    press(page, "u", "Undone")
    page.keyboard.press("u")
    expect(page.locator(".concern")).to_have_count(2)
    assert standing(library) == before


@pytest.mark.parametrize(
    ("keys", "said", "after"),
    [
        ("p", "Pinned", [(CENTS, "report", "", "skill", False)]),
        ("x", "Retracted", []),
        ("m ArrowDown Enter", "Moved", [(CENTS, "report", "project", "", False)]),
        ("m ArrowUp Tab Delete Enter", "Moved", [(CENTS, "", "me", "", False)]),
        ("m Tab s l i d e s Enter", "Moved", [(CENTS, "slides", "", "", False)]),
        ("e Backspace Space x / u Enter", "Reworded", [("Amounts are in cents x/u", "report", "", "", False)]),
    ],
)
def test_each_action_and_its_undo(live, page, library, keys, said, after):
    before = standing(library)
    live()
    press(page, f"j {keys}", said)
    assert standing(library) == after
    expect(page.locator("section", has_text="Recently learned").locator(".text")).to_have_text(
        [one[0] for one in after]
    )
    press(page, "u", "Undone")
    assert standing(library) == before
    expect(page.locator("summary:focus .text")).to_have_text(CENTS)
    press(page, "u", "nothing to undo")


def test_with_a_mouse_in_chinese(live, page, library, report):
    live("#skill=report")
    page.click("#language")
    page.click(".lesson .text")
    expect(page.locator(".evidence q")).to_have_text("Quarterly invoices")
    page.get_by_role("button", name="改写").click()
    page.fill("textarea", "…")
    press(page, "Enter", "未完成")
    page.fill("textarea", EUROS)
    page.get_by_role("button", name="保存").click()
    expect(page.locator(".live .evidence")).to_contain_text(f"之前的写法{CENTS}")
    page.get_by_role("button", name="置顶").click()
    page.get_by_role("button", name="取消置顶").click()
    expect(page.locator(".tag.pinned")).to_have_count(0)
    page.get_by_role("button", name="撤销").click()
    expect(page.locator(".tag.pinned")).to_have_count(1)
    page.click(".add")
    page.keyboard.type("Acme pays late.")
    press(page, "Tab ArrowDown Enter", "已记住")
    assert standing(library) == [
        ("Acme pays late.", "report", "project", "", False),
        (EUROS, "report", "", "skill", False),
    ]
    assert "Acme" not in read(report / "wiki.md")


def test_esc_leaves_a_form_and_changes_from_elsewhere_arrive(live, page, library, tmp_path):
    (tmp_path / "other").mkdir()
    Library(cwd=tmp_path / "other").remember("OTHER pays late.", scope="project", skill="report")
    live("#skill=report")
    for key in ("j", "e", "z", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("summary:focus .text")).to_have_text(CENTS)
    library.remember("Mine too.", skill="report", scope="me")
    library.retract(library.lessons("report")[0].ref)
    press(page, "p", "Not done")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".lesson .text")).to_have_text(["Mine too."])
    assert "OTHER" not in page.content()


def test_new_runs_and_skills_arrive_without_a_reload(live, page, library, skills):
    live("#skill=report")
    expect(page.locator(".tile b")).to_have_text(["1", "1", "0"])
    learn(library, "report", EUROS, input="More invoices", injected=[library.learned()[0].ref])
    page.evaluate("tick()")
    expect(page.locator(".tile b")).to_have_text(["2", "2", "1"])
    expect(page.locator(".note")).to_have_text(library.stats().answer)
    page.keyboard.press("Escape")
    expect(page.locator(".tile b")).to_have_text(["2", "2", "2", "1"])
    make_skill(skills, "third")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".tile b")).to_have_text(["3", "2", "2", "1"])


def test_the_lessons_of_one_day_are_listed_newest_first(live, page, library):
    for skill, hour in (("slides", 9), ("report", 11), ("slides", 10), ("report", 8)):
        learn(library, skill, f"Step {hour} comes next.", input=f"Task {hour}", date=f"2020-03-01T{hour:02}:00:00")
    live("#list=recent")
    expect(page.locator(".lesson .text")).to_have_text([CENTS, *(f"Step {n} comes next." for n in (11, 10, 9, 8))])


def test_a_contradicted_lesson_shows_the_run_against_it(live, page, library):
    (lesson,) = library.learned()
    run = library.archive("slides", "Slides for Japan", "The sums looked too small.", injected=[lesson.ref])
    library.apply("slides", {"runs": [{"run": run.id, "topic": "Yen", "conclusion": "Off", "wrong": [lesson.ref]}]})
    contradicted = utc_stamp()
    wait_until(lambda: utc_stamp() > contradicted)  # Times are kept to the second, and accepting must come later.
    live()
    page.click(".concern .text")
    expect(page.locator(".evidence q")).to_have_text(["Quarterly invoices", "Slides for Japan"])
    press(page, "a", "Accepted")
    assert not library.learned(doubtful=True)
    press(page, "u", "Undone")
    expect(page.locator(".concern .tag")).to_have_text("contradicted")


def test_a_bad_request_changes_nothing(live, page, library):
    live()
    before, (run,) = standing(library), library.runs("report")
    bodies = {"undo": {}, "accept": [], "remember": {"text": 1}, "retract": {"ref": run.id}, "changes": {"versions": 1}}
    for route, body in bodies.items():
        assert (
            page.evaluate(
                "([route, body]) => fetch(route, { method: 'POST', body }).then((r) => r.status)",
                [route, json.dumps(body)],
            )
            == 400
        )
    assert standing(library) == before


def test_every_command_works_as_printed(page, wb, skills, report, library, monkeypatch, tmp_path):
    make_skill(skills, "it's alone", "Paints fences.", "Brush evenly.")
    library.archive("it's alone", "A task.", "- Done is done.")
    library.remember("-v isn't `$QUIET`!", skill="report")
    hold(wb, library, "Refunds are negative.")
    monkeypatch.delenv("WB_LIBRARY", raising=False)
    file, printed = wb.json("--library", skills, "dashboard", "--no-open")["path"], []
    for address in ("#skill=it's alone", "#skill=report"):
        visit(page, file, address)
        for summary in page.locator("summary").all():
            summary.click()
        expect(page.locator(".commands")).to_have_count(page.locator("summary").count())
        printed += page.locator(".command").all_inner_texts()
    verbs = ("compile-wiki", "init", "stats", "discover", "accept", "QUIET", "--always", "--scope me", "undo")
    last_retraction = [line for line in printed if " retract " in line][-1]
    for line in [next(line for line in printed if verb in line) for verb in verbs] + [last_retraction]:
        done = subprocess.run(["sh", "-c", f"{BIN}/{line}"], capture_output=True, text=True, input="")
        assert done.returncode == 0, (line, done.stderr)
    assert len(library.learned(skill="report")) == 2


def test_search_finds_ids_runs_headings_and_word_forms(page, report, library):
    notes = "".join(f"- Rule number {number} holds.\n" for number in range(8))
    more = "\n## Ledger quirks\n\n- **Never** sum `refunded` rows, nor *.csv or *.tsv.\n- 计算留存前先排除内部账号。\n"
    write(report / "wiki.md", notes + more + read(report / "wiki.md"))
    run = library.archive("report", "A task.", "- Postage is free.")
    reply = reply_for(run, {"op": "add", "text": "Postage is free.", "quote": "Postage is free."})
    reply["runs"][0]["topic"] = "Spring invoices"
    library.apply("report", reply)
    visit(page, library.dashboard())
    (cents,) = (one for one in library.lessons("report") if one.text == CENTS)
    asked = {
        cents.id: CENTS,
        cents.ref: CENTS,
        "invoicing": "Postage",
        "排除账号": "留存",
        "quirk summing refunds": "Never",
    }
    for query, found in asked.items():
        page.keyboard.press("/")
        page.keyboard.press("/")
        page.keyboard.type(query)
        expect(page.locator("#search")).to_have_value(query)
        expect(page.locator(".lesson .text")).to_contain_text([found])
        page.keyboard.press("Enter")
        expect(page.locator("h2")).to_have_text("report")
        expect(page.locator("[open] summary:focus")).to_contain_text(found)
    expect(page.locator("[open] .text")).to_have_text("[Ledger quirks] Never sum refunded rows, nor *.csv or *.tsv.")
    expect(page.locator("[open] strong")).to_have_text("Never")
    expect(page.locator("[open] .evidence")).to_contain_text("written by hand")


@pytest.mark.parametrize("by_key", [True, False])
def test_going_back_keeps_the_search_and_the_zoom(page, report, library, by_key):
    visit(page, library.dashboard())
    page.click("#zoom-out")
    overview = names(page)
    page.keyboard.type("/cents")
    page.click("#zoom-out")
    page.click("#zoom-out")
    results = names(page)
    page.click(".lesson a")
    assert overview != names(page) != results
    for query, drawn in (("cents", results), ("", overview)):
        page.keyboard.press("Escape") if by_key else page.go_back()
        expect(page.locator("#search")).to_have_value(query)
        assert names(page) == drawn


def test_charts_tell_each_week_apart(page, report, library):
    monday = date.today() - timedelta(days=date.today().weekday())
    for weeks, text in ((9, "Dates are in UTC."), (5, "Taxes are separate.")):
        run = library.archive("report", "A task.", f"- {text}", date=str(monday - timedelta(weeks=weeks)))
        reply = reply_for(run, {"op": "add", "text": text, "quote": text})
        reply["runs"][0]["corrected"] = weeks == 9
        library.apply("report", reply)
    visit(page, library.dashboard())
    titles = page.locator("svg title").all_text_contents()
    assert [title.partition("lessons ")[2] for title in titles if "runs 1," in title] == [
        f"1 ({n} in all)" for n in (1, 2, 3)
    ]
    assert f"Week of {monday - timedelta(weeks=5)}: runs compiled 1, corrected by you 0" in titles
    page.keyboard.press("?")
    expect(page.locator("dt")).to_contain_text(["Times told", "colour: cluster", "declared", "score"])


def test_a_phone_shows_results_and_names_at_once(page, report, library):
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page, library.dashboard())
    page.locator("a.row", has_text="report").first.click()
    expect(page.locator("h2")).to_be_in_viewport()
    page.click("#flip")
    expect(page.locator("#map")).to_be_visible()
    page.keyboard.type("/cents")
    expect(page.locator(".lesson")).to_be_in_viewport()
    expect(page.locator("#map")).to_be_hidden()


def test_the_empty_page_says_where_wb_looked(page, wb, monkeypatch):
    monkeypatch.delenv("WB_LIBRARY", raising=False)
    visit(page, wb.json("dashboard", "--no-open")["path"])
    expect(page.locator("#panel")).to_contain_text("~/.claude/skills")
