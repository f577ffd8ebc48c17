"""One lesson, corrected differently in two places that are then merged."""

import json
import re
import time

import pytest

from tests.safety import test_sync
from tests.safety.test_sync import SKILL
from tests.support import git, learn, lesson_id, make_skill, read, reply_for, served, write
from workbench import Library

machines, plugin, remote = test_sync.machines, test_sync.plugin, test_sync.remote


@pytest.mark.parametrize("scope", [{}, {"scope": "me"}])
@pytest.mark.parametrize("by", ["run", "remember"])
def test_of_two_corrections_made_apart_the_later_is_served(machines, remote, scope, by):
    desk, laptop = machines
    desk.teach("Revenue is due on Monday.", **scope)
    desk.sync(remote), laptop.sync(remote)
    for machine, old, new in (desk, "Monday", "Tuesday"), (desk, "Tuesday", "Thursday"), (laptop, "Monday", "Friday"):
        time.sleep(machine is laptop)  # A lesson's time is kept in seconds.
        text, lesson = f"Revenue is due on {new}.", machine.id_of(old)
        if by == "run":
            machine.teach(text, op="revise", lesson=lesson)
        else:
            machine.wb("remember", text, "--replace", lesson)
    for machine in (desk, laptop, desk):
        machine.sync()
    for machine in machines:
        assert served(machine.library(), SKILL, "revenue due") == ["Revenue is due on Friday."]
        (doubted,) = json.loads(machine.wb("lessons", "--doubtful", "--json").stdout)
        assert (doubted["text"], doubted["doubt"]) == ("Revenue is due on Thursday.", "contradicted")
    time.sleep(1)
    desk.wb("accept", doubted["id"])
    assert served(desk.library(), SKILL, "revenue due") == ["Revenue is due on Thursday."]
    desk.wb("retract", doubted["id"])
    assert served(desk.library(), SKILL, "revenue due") == ["Revenue is due on Friday."]
    assert not desk.library().learned(doubtful=True)


def test_a_split_stays_whole_through_a_git_merge(tmp_path):
    def teach(clone, day, *texts, **edit):
        library = Library(clone)
        run = library.archive("sales", "A request.", " ".join(texts), date=f"2026-03-0{day}")
        library.apply("sales", reply_for(run, *({"op": "add", "text": text, "quote": text} | edit for text in texts)))
        git(clone, "add", "."), git(clone, "commit", "-m", "Learn")

    ours, theirs = make_skill(tmp_path / "ours", "sales").parent, tmp_path / "theirs"
    git(ours, "init")
    teach(ours, 1, "Revenue is due on Monday, in cents.")
    git(tmp_path, "clone", ours, theirs)
    revision = {"op": "revise", "lesson": lesson_id(Library(ours), "sales", "Monday")}
    halves = ["Revenue is due on Friday.", "Revenue is given in euros."]
    teach(ours, 2, "Revenue is due on Tuesday, in cents.", **revision)
    teach(theirs, 3, *halves, **revision)
    git(ours, "pull", "--no-rebase", "--no-edit", theirs)
    assert sorted(served(Library(ours), "sales", "revenue")) == halves
    assert ["Tuesday" in lesson.text for lesson in Library(ours).learned(doubtful=True)] == [True]


def test_of_two_edits_by_hand_the_one_that_synced_first_is_kept_for_review(machines, remote):
    desk, laptop = machines
    desk.teach("Revenue is due on Monday.")
    desk.sync(remote), laptop.sync(remote)
    for machine, day in (desk, "Tuesday"), (laptop, "Friday"):
        wiki = machine.library().index.resolve(SKILL).wiki
        write(wiki, read(wiki).replace("Monday", day))
    for machine in (desk, laptop, desk):
        machine.sync()
    for machine in machines:
        assert served(machine.library(), SKILL, "revenue due") == ["Revenue is due on Friday."]
        assert [one.text for one in machine.library().learned(held=True)] == ["Revenue is due on Tuesday."]


@pytest.fixture
def clones(tmp_path):
    """Two clones of a library with one lesson."""
    ours, theirs = make_skill(tmp_path / "ours", "sales").parent, tmp_path / "theirs"
    learn(Library(ours), "sales", "Revenue is due on Monday.")
    git(ours, "init"), git(ours, "add", "."), git(ours, "commit", "-m", "Learn")
    git(tmp_path, "clone", ours, theirs)
    return ours, theirs


@pytest.mark.parametrize("days", [("Tuesday", "Friday"), ("Friday", "Tuesday")])
@pytest.mark.parametrize(
    "settling", ["accept the held", "retract the held", "retract the served", "correct the served"]
)
def test_of_two_edits_by_hand_that_git_has_merged_one_is_told(wb, clones, days, settling):
    ours, theirs = clones
    for clone, day in zip(clones, days, strict=True):
        write(clone / "sales/wiki.md", read(clone / "sales/wiki.md").replace("Monday", day))
        git(clone, "commit", "-am", "Edit")
    git(ours, "pull", "--no-rebase", "--no-edit", theirs)
    (told,) = wb.json("--library", ours, "context", "sales")["lessons"]
    (held,) = wb.json("--library", ours, "lessons", "--doubtful")
    assert (told["text"], held["text"]) == ("Revenue is due on Tuesday.", "Revenue is due on Friday.")
    command, expected = {
        "accept the held": (["accept", held["id"]], held["text"]),
        "retract the held": (["retract", held["id"]], told["text"]),
        "retract the served": (["retract", told["id"]], held["text"]),
        "correct the served": (["remember", "It is due daily.", "--replace", told["id"]], "It is due daily."),
    }[settling]
    wb("--library", ours, *command)
    assert served(Library(ours), "sales") == [expected]


def merged(wb, folder, old, ours, theirs, is_note=False):
    """Each clone has changed the `old` lesson in its own way, given as the way and a text. Theirs is the later."""
    clones = make_skill(folder / "ours", "sales").parent, folder / "theirs"
    if is_note:
        write(clones[0] / "sales/wiki.md", f"- {old}\n- Fridays are quiet.\n\n## Lessons\n")
    else:
        learn(Library(clones[0]), "sales", old, date="2026-01-05")
    git(clones[0], "init"), git(clones[0], "add", "."), git(clones[0], "commit", "-m", "Learn")
    git(folder, "clone", *clones)
    for month, clone, (way, text) in zip((3, 4), clones, (ours, theirs), strict=True):
        library, page = Library(clone, home=folder / f"home-{month}"), clone / "sales/wiki.md"
        name = lesson_id(library, "sales", old)
        if way == "by hand":
            write(page, read(page).replace(old, text))
        elif way == "anew":
            library.retract("sales", name), library.remember(text, skill="sales")
        else:
            library.remember(text, replace=name)
        write(page, re.sub(r"at=\S+(?=.* vouched)", f"at=2026-0{month}-01T00:00:00Z", read(page)))
        git(clone, "add", "."), git(clone, "commit", "-m", "Change")
    git(clones[0], "pull", "--no-rebase", "--no-edit", clones[1])
    library = Library(clones[0])

    def state():
        doubted = wb.json("--library", clones[0], "lessons", "--doubtful")
        return {text for text in served(library, "sales") if "quiet" not in text}, {one["text"] for one in doubted}

    return library, state


@pytest.mark.parametrize("is_note", [True, False])
@pytest.mark.parametrize("ways", [("anew", "replace"), ("replace", "anew"), ("replace", "replace")])
@pytest.mark.parametrize(
    "texts",
    [
        ("Revenue is due on Monday.", "By Tuesday the revenue is due.", "Revenue is due on Friday."),
        ("朱雀网关监听7001端口。", "朱雀网关监听7002端口。", "朱雀网关监听的端口是7003。"),
    ],
    ids=["English", "Chinese"],
)
def test_what_is_taught_anew_meets_a_teammates_correction(wb, tmp_path, is_note, ways, texts):
    old, earlier, later = texts
    library, state = merged(wb, tmp_path, old, *zip(ways, (earlier, later), strict=True), is_note)
    assert state() == ({later}, {earlier})
    library.remember("Fridays are very quiet.", skill="sales")  # Any write clears away the retracted line.
    assert state() == ({later}, {earlier})
    library.accept(library.learned(doubtful=True)[0].ref)
    assert state() == ({earlier}, {later})


@pytest.mark.parametrize("settling", ["accept", "retract"])
@pytest.mark.parametrize(
    ("way", "ours"),
    [
        ("anew", "Book revenue at the weekend."),
        ("anew", "All revenue falls due by Tuesday."),
        ("by hand", "Revenue is due on Tuesday."),
    ],
)
def test_a_pair_that_the_words_do_not_decide_is_shown(wb, tmp_path, way, ours, settling):
    pair = {ours, theirs := "Revenue is due on Friday."}
    library, state = merged(wb, tmp_path, "Revenue is due on Monday.", (way, ours), ("replace", theirs), is_note=True)
    library.remember("Fridays are very quiet.", skill="sales")
    assert state() == (pair, pair)
    getattr(library, settling)(lesson_id(library, "sales", ours))
    assert state() == (pair if settling == "accept" else {theirs}, set())


@pytest.mark.parametrize("ways", [("by hand", "replace"), ("replace", "by hand")])
def test_a_line_that_is_edited_by_hand_is_not_lost_to_a_correction(wb, tmp_path, ways):
    texts = {"by hand": "Revenue is due on Tuesday.", "replace": "Revenue is due on Friday."}
    library, state = merged(wb, tmp_path, "Revenue is due on Monday.", *((way, texts[way]) for way in ways))
    assert state() == ({texts["replace"]}, {texts["by hand"]})
    library.accept(library.learned(doubtful=True)[0].ref)
    assert state() == ({texts["by hand"]}, {texts["replace"]})


@pytest.mark.parametrize("first", [0, 1])
def test_nor_is_it_by_a_sync(machines, remote, first):
    desk, laptop = machines
    desk.teach("Revenue is due on Monday.")
    desk.sync(remote), laptop.sync(remote)
    wiki = desk.library().index.resolve(SKILL).wiki
    write(wiki, read(wiki).replace("Monday", "Tuesday"))
    laptop.library().remember("Revenue is due on Friday.", replace=laptop.id_of("Monday"))
    machines[first].sync(), machines[1 - first].sync()
    library = machines[1 - first].library()
    assert served(library, SKILL) == ["Revenue is due on Friday."]
    assert [one.text for one in library.learned(held=True)] == ["Revenue is due on Tuesday."]


@pytest.mark.parametrize("ours", ["The narwhal gateway listens on port 7002.", "Amounts are in cents."])
def test_another_matter_that_follows_a_retraction_takes_no_lessons_place(wb, tmp_path, ours):
    old, theirs = (f"The quokka gateway listens on port {port}." for port in (7001, 7003))
    _, state = merged(wb, tmp_path, old, ("anew", ours), ("replace", theirs))
    assert state() == ({ours, theirs}, {ours, theirs} if "gateway" in ours else set())


@pytest.mark.parametrize(
    ("old", "theirs", "ours"),
    [
        ("Deploy to staging on Monday.", "Deploy to staging on Friday.", "Migrate before you deploy to staging."),
        ("Deploy to staging on Monday.", "Deploy to staging on Friday.", "Deploying to staging needs VPN."),
        ("The web gateway has port 7001.", "The web gateway has port 7003.", "The web gateway has metrics on port 90."),
        ("数据库用 MySQL。", "数据库改为 Postgres。", "数据库要备份。"),
        ("退款订单按周一结算。", "退款订单按周五结算。", "退款订单按周汇总，结算前需要主管审批。"),
    ],
)
def test_nor_does_another_fact_about_the_same_thing(wb, tmp_path, old, theirs, ours):
    _, state = merged(wb, tmp_path, old, ("anew", ours), ("replace", theirs))
    assert state()[0] == {ours, theirs}


@pytest.mark.parametrize("by", ["run", "lesson"])
def test_without_a_merge_nothing_is_in_doubt(skills, library, by):
    make_skill(skills, "sales")
    run = learn(library, "sales", "Revenue is due on Monday.")
    library.remember("Revenue is due on Friday.", replace=(old := lesson_id(library, "sales", "Monday")))
    library.retract("sales", run.id if by == "run" else old)
    library.remember("Revenue is in cents.", skill="sales")
    assert len(served(library, "sales")) == 2 and not library.learned(doubtful=True)


@pytest.mark.parametrize("way", ["by hand", "replace"])
def test_of_two_rewordings_of_a_note_that_are_synced_one_is_told(machines, remote, way):
    desk, laptop = machines
    pages = [machine.library().index.page("@me").wiki for machine in machines]
    write(pages[0], "- Revenue is due on Monday.\n- Lunch is at noon.\n- Tabs, not spaces.\n")
    desk.sync(remote), laptop.sync(remote)
    write(pages[0], read(pages[0]).replace("Monday", "Tuesday").replace("Tabs, not spaces", "Cents, always"))
    write(pages[1], read(pages[1]).replace("Tabs, not spaces", "Euros, always"))
    if way == "by hand":
        write(pages[1], read(pages[1]).replace("Monday", "Friday"))
    else:
        laptop.wb("remember", "Revenue is due on Friday.", "--replace", lesson_id(laptop.library(), "@me", "Monday"))
    for machine in (desk, laptop, desk):
        machine.sync()
    for machine in machines:
        assert served(machine.library(), SKILL, "revenue due") == ["Revenue is due on Friday."]
        assert [one.text for one in machine.library().learned(doubtful=True)] == ["Revenue is due on Tuesday."]


def test_only_what_you_said_is_shown_as_yours(wb, clones, tmp_path):
    def say(library, text, **edit):
        run = library.archive("sales", text, "Done.")
        library.apply("sales", reply_for(run, {"op": "add", "text": text, "quote": text} | edit))

    ours, theirs = clones
    teammate = Library(theirs, home=tmp_path / "their-home")
    say(teammate, "Revenue is due on Monday, by noon.", op="revise", lesson=lesson_id(teammate, "sales", "Monday"))
    teammate.remember("They round up.", skill="sales")
    say(Library(ours), "I said cents.")
    Library(ours).remember("I said euros.", skill="sales")
    for clone in clones:
        git(clone, "commit", "-am", "Learn")
    git(ours, "pull", "--no-rebase", "--no-edit", theirs)
    rows = wb("--library", ours, "lessons").stdout.splitlines()
    assert [sum(all(word in row for word in words) for row in rows) for words in (["you"], ["you", "I said"])] == [2, 2]
    assert sum("a person" in row for row in rows) == 2
