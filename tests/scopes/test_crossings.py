"""Where features meet: a lesson that has crossed to another page is retracted, erased, rebuilt, tidied or packed."""

import json
import zipfile

import pytest

from tests.support import git, learn, make_skill, read, reply_for, served, snapshot, write
from workbench import Library, WorkbenchError
from workbench.store.runs import FollowUp

OLD, NEW = "Amounts are in cents.", "Amounts are in cents, except 日元."


@pytest.fixture(autouse=True)
def pair(skills):
    make_skill(skills, "up", "Exports orders.", data_produces=["orders"])
    make_skill(skills, "down", "Writes the monthly report.", data_consumes=["orders"])


@pytest.fixture
def shop(home):
    """A repository with a skill of its own, seen from inside."""
    make_skill(home / "shop/.claude/skills", "deploy", "Ships orders.", data_consumes=["orders"])
    git(home / "shop", "init")
    with Library(cwd=home / "shop") as opened:
        yield opened


def talk(library, skill, text, **details):
    return library.archive(skill, "Go.", "Done.", **{"origin": "hook", "follow_ups": [FollowUp(text, "")]} | details)


def say(library, skill, text, lesson="", op="revise", **more):
    """The user says `text`, which adds a lesson or bears on `lesson`. Returns the run and any new lesson's ref."""
    run = talk(library, skill, text)
    edit = {"op": op if lesson else "add", "lesson": lesson, "text": text, "quote": text} | more
    return run, next(iter(library.apply(skill, reply_for(run, edit)).learned), "")


def standing(library):
    return sorted((lesson.text, lesson.scope) for lesson in library.learned())


@pytest.mark.parametrize("skill", ["up", "down"])
@pytest.mark.parametrize("text", [OLD, NEW])
@pytest.mark.parametrize(("old", "new"), [("", "project"), ("", "me"), ("project", "skill"), ("project", "me")])
def test_retracting_the_run_that_moved_a_lesson_moves_it_back(library, old, new, text, skill):
    _, ref = say(library, "up", OLD, scope=old)
    run, _ = say(library, skill, text, ref, scope=new)
    library.retract(skill, run.id)
    assert standing(library) == [(OLD, old)]
    assert served(library, "up") == [OLD]
    again = talk(library, "up", OLD)
    assert library.apply("up", reply_for(again, {"op": "add", "text": OLD, "quote": OLD, "scope": old})).confirmed


def test_retracting_the_run_that_made_an_exception_leaves_the_rule(library, skills, home):
    with Library(skills, cwd=home) as elsewhere:
        _, ref = say(elsewhere, "up", OLD)
    run, _ = say(library, "up", NEW, ref, scope="project")
    assert served(library, "up") == [NEW]
    library.retract("up", run.id)
    assert served(library, "up") == [OLD]


@pytest.mark.parametrize("op", ["confirm", "revise"])
def test_a_moved_correction_that_has_other_evidence_keeps_the_old_lesson_away(library, op):
    _, ref = say(library, "up", OLD)
    run, moved = say(library, "up", "Amounts are whole.", ref, scope="project")
    say(library, "up", "Amounts are whole yen.", moved, op)
    before = standing(library)
    library.retract("up", run.id)
    assert standing(library) == before


def test_refinements_are_retracted_one_after_another(library):
    first, ref = say(library, "up", OLD)
    second, ref = say(library, "up", NEW, ref)
    third, _ = say(library, "down", NEW[:-1] + ", and won.", ref)
    for skill, run, left in (("down", third, [NEW]), ("up", second, [OLD]), ("up", first, [])):
        library.retract(skill, run.id)
        assert served(library, "up") == left


@pytest.mark.parametrize("skill", ["up", "down"])
def test_what_the_user_dictated_outlives_a_run_that_confirmed_it(library, skill):
    run, _ = say(library, skill, OLD, library.remember(OLD, skill="up").ref, "confirm")
    library.retract(skill, run.id)
    assert served(library, "up") == [OLD]


def test_erasing_a_moved_lesson_takes_the_line_that_it_left(library, home):
    _, ref = say(library, "up", "The quokka deal is net.")
    _, moved = say(library, "up", "The quokka deal is net.", ref, scope="project")
    write(library.settings.home / "history", "Price the quokka deal.\n")
    library.retract(moved, erase=True)
    assert [name for name, data in snapshot(home).items() if b"quokka" in data and "/raw/" not in name] == []


def test_turning_down_a_correction_in_review_brings_the_lesson_back(wb, library, skills):
    _, ref = say(library, "up", OLD)
    wb("config", "review", "true")
    with Library(skills) as reviewing:
        _, held = say(reviewing, "up", "Amounts are whole.", ref)
        assert served(reviewing, "up") == []
        token = reviewing.retract(held).undo
        assert served(reviewing, "up") == [OLD]
        reviewing.undo(token)
        assert served(reviewing, "up") == []


@pytest.mark.parametrize("op", ["merge", "retire"])
def test_tidying_puts_nothing_away_for_a_lesson_that_waits_for_review(wb, library, skills, op):
    _, old = say(library, "up", OLD)
    wb("config", "review", "true")
    with Library(skills) as reviewing:
        _, held = say(reviewing, "up", "Sums are in cents.")
        edit = {"lesson": held, "others": [old]} if op == "merge" else {"lesson": old, "by": held}
        reviewing.tidy("up", reply={"edits": [edit | {"op": op}]})
        assert served(reviewing, "up") == [OLD]


def test_tidying_lets_no_repository_overrule_a_skill_that_is_used_everywhere(shop):
    (_, rule), (_, local) = say(shop, "up", OLD), say(shop, "deploy", "Amounts are whole.", scope="project")
    assert shop.tidy("deploy", reply={"edits": [{"op": "retire", "lesson": rule, "by": local}]}).skipped == 1


def test_rebuilding_without_a_model_keeps_what_tidying_settled(library):
    learn(library, "up", "The port is 80.", date="2026-01-01")
    learn(library, "up", "The port is 90.", date="2026-02-01")
    learn(library, "up", OLD)
    old, new, other = (lesson.id for lesson in library.lessons("up"))
    edits = [{"op": "retire", "lesson": old, "by": new}, {"op": "cues", "lesson": other, "cues": ["money"]}]
    library.tidy("up", reply={"edits": edits})
    library.compile_wiki("up", "offline", rebuild=True)
    assert sorted(served(library, "up")) == [OLD, "The port is 90."]
    assert "money" in read(library.place("up").wiki) or OLD in library.compile_prompt("up", tidy=True)


@pytest.mark.parametrize("scope", ["", "project"])
def test_rebuilding_forgets_a_refinement_of_a_neighbours_lesson(library, api, scope):
    _, ref = say(library, "up", OLD)
    run, _ = say(library, "down", NEW, ref, scope=scope)
    api.rules = [{"text": json.dumps(reply_for(run))}]
    library.compile_wiki("down", "api", rebuild=True)
    assert standing(library) == [(OLD, "")]


@pytest.mark.parametrize("how", ["by hand", "renamed"])
def test_rebuilding_finds_what_a_run_taught_a_neighbour(library, skills, api, how):
    if how == "by hand":
        write(skills / "down/raw/2026-01-01/summary.md", OLD)
    run = "2026-01-01" if how == "by hand" else talk(library, "down", OLD).id
    rows = [{"run": run}]
    library.apply(
        "down", {"runs": rows, "edits": [{"op": "add", "run": run, "text": OLD, "quote": OLD, "skill": "up"}]}
    )
    if how == "renamed":
        (skills / "up").rename(skills / "export")
        assert served(Library(skills), "export") == [OLD]
    api.rules = [{"text": json.dumps({"runs": rows, "edits": []})}]
    Library(skills).compile_wiki("down", "api", rebuild=True)
    assert standing(Library(skills)) == []


def test_a_rename_keeps_a_runs_lessons_and_the_links_in_meta(library, skills):
    _, ref = say(library, "up", OLD)
    run = talk(library, "down", "Thanks.", injected=[ref])
    links = "\nSee [[{0}]], [[../{0}/SKILL|it]], [[{0}/wiki#Lessons]] and [[upper]].\n"
    meta = read(skills / "down/meta.md")
    write(skills / "down/meta.md", meta + links.format("up"))
    (skills / "up").rename(skills / "export")
    with Library(skills) as renamed:
        assert served(renamed, "export") == [OLD]
        assert read(skills / "down/meta.md") == meta + links.format("export")
        assert f"<given>\nexport{ref[2:]}\n" in renamed.compile_prompt("down")
        assert renamed.lesson(ref[3:]).injected
    assert run.path.exists()


def test_a_lesson_that_is_widened_leaves_its_private_cues_behind(library):
    _, ref = say(library, "up", "Acme pays in cents.", scope="project", cues=["quokka merger"])
    say(library, "up", OLD, ref, scope="skill")
    assert "quokka" not in read(library.place("up").wiki)


@pytest.mark.parametrize("scope", ["project", "me"])
@pytest.mark.parametrize("op", ["revise", "confirm"])
def test_a_run_archived_as_private_puts_no_word_in_a_shared_wiki(library, skills, home, op, scope):
    _, ref = say(library, "up", OLD)
    run = library.archive("up", "Go.", text := "The quokka deal is whole.", scope=scope)
    reply = reply_for(run, {"op": op, "lesson": ref, "text": text, "quote": text, "cues": ["quokka"]})
    reply["runs"][0]["noticed"] = [{"note": text}]
    library.apply("up", reply)
    assert "quokka" not in read(library.place("up").wiki)
    with Library(skills, cwd=home) as elsewhere:
        talk(elsewhere, "up", "Fine.")
        assert scope == "me" or "quokka" not in elsewhere.compile_prompt("up")


@pytest.mark.parametrize(
    "line",
    [
        "Set TMPDIR=/Users/li/tmp.",
        "Keys are in ~/keys.",
        "Ask li.wei@gmail.com.",
        "My laptop has no IPv6.",
        "我的代理很慢",
    ],
)
def test_offline_a_captured_line_about_the_user_stays_out_of_the_repository(shop, line):
    shop.archive("deploy", "Go.", f"Lesson: {line}\nLesson: Start Redis first.", origin="hook")
    shop.compile_wiki("deploy", "offline")
    assert standing(shop) == sorted([(line, "project"), ("Start Redis first.", "")])


def test_a_package_has_none_of_the_projects_own_lessons(shop, tmp_path):
    _, ref = say(shop, "deploy", "The quokka host is slow.", scope="project")
    say(shop, "deploy", "The quokka host is down.", ref)
    shop.remember("The quokka port is 90.", skill="deploy", scope="project")
    learn(shop, "deploy", "Shop has a quokka.", OLD)
    assert len(served(shop, "deploy")) == 4
    page = zipfile.ZipFile(shop.pack("deploy", tmp_path, with_wiki=True).path).read("deploy/wiki.md").decode()
    assert (OLD in page, "quokka" in page) == (True, False)


def test_an_agent_is_handed_only_the_runs_of_its_provider_and_project(wb, library, skills, home, monkeypatch):
    talk(library, "up", "The wombat is ours.", provider="anthropic")
    talk(library, "up", "The quokka is the gateway's.", provider="anthropic@gateway.example")
    with Library(skills, cwd=home) as elsewhere:
        talk(elsewhere, "down", "The okapi is another client's.", provider="anthropic")
    assert "quokka" in wb("compile-wiki", "up", "--prompt").stdout
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    done = wb("compile-wiki", "up", "--prompt")
    assert ("wombat" in done.stdout, "quokka" in done.stdout, "left out 1 run" in done.stderr) == (True, False, True)
    assert "okapi" not in wb("compile-wiki", "down", "--prompt").stdout


@pytest.mark.parametrize("scope", ["", "me"])
def test_an_exception_outlasts_changes_to_its_rule(library, skills, home, scope):
    with Library(skills, cwd=home) as elsewhere:
        _, rule = say(elsewhere, "up", OLD, scope=scope)
        say(library, "up", "Amounts are whole.", rule, scope="project")
        run, _ = say(elsewhere, "up", NEW, rule)
        assert (served(library, "up"), served(elsewhere, "up")) == (["Amounts are whole."], [NEW])
        elsewhere.retract("up", run.id)
        assert (served(library, "up"), served(elsewhere, "up")) == (["Amounts are whole."], [OLD])


def test_an_exception_to_a_promoted_lesson_says_which_line_does_not_hold(wb, library, skills, home):
    _, rule = say(library, "up", OLD)
    wb("promote", "up", "--lesson", rule[3:], "--yes")
    say(library, "up", "Yen are whole.", rule, scope="project")
    assert all(words in library.context("up", "go").text for words in ("Yen are whole.", "SKILL.md", OLD))
    with Library(skills, cwd=home) as elsewhere:
        assert elsewhere.context("up").text == ""
    library.retract(rule)
    assert "no longer holds" in library.context("up").text


def test_a_retracted_lesson_does_not_return_through_a_neighbour_that_was_given_it(library):
    _, ref = say(library, "up", OLD)
    library.archive("down", "Go.", f"- {OLD}", injected=[ref])
    library.retract(ref)
    library.compile_wiki("down", "offline")
    assert standing(library) == []


def test_a_skill_that_leaves_its_repository_leaves_the_projects_lessons_there(shop, skills, home):
    say(shop, "deploy", "The quokka host is slow.", scope="project")
    say(shop, "deploy", OLD)
    (home / "shop/.claude/skills/deploy").rename(skills / "deploy")
    assert sorted(served(Library(cwd=home / "shop"), "deploy")) == [OLD, "The quokka host is slow."]
    assert served(Library(), "deploy") == [OLD]
    assert "quokka" not in read(skills / "deploy/wiki.md")


def test_colour_codes_are_no_part_of_a_lesson(library):
    run = talk(library, "up", OLD)
    library.apply("up", reply_for(run, {"op": "add", "quote": OLD, "text": f"\x1b[32m{OLD}\x1b[0m"}))
    assert served(library, "up") == [OLD]


@pytest.mark.parametrize("since", ["corrected", "retracted"])
def test_undoing_a_merge_brings_no_rewording_of_a_lesson_that_has_gone_since(library, since):
    (_, kept), (_, other) = say(library, "up", OLD), say(library, "up", "Sums are in cents.")
    library.tidy("up", reply={"edits": [{"op": "merge", "lesson": kept, "others": [other]}]})
    library.retract(kept) if since == "retracted" else say(library, "up", "Amounts are whole.", kept)
    before = standing(library)
    library.tidy("up", undo=True)
    assert standing(library) == before


@pytest.mark.parametrize("since", ["corrected", "back"])
def test_undoing_a_retirement_leaves_what_has_happened_since(library, since):
    (_, old), (run, new) = say(library, "up", "The port is 80."), say(library, "up", "The port is 90.")
    library.tidy("up", reply={"edits": [{"op": "retire", "lesson": old, "by": new}]})
    library.retract("up", run.id) if since == "back" else say(library, "up", "The port is 99.", old)
    before = standing(library)
    library.tidy("up", undo=True)
    assert standing(library) == before


def test_a_projects_tidying_is_not_used_up_by_an_undo_elsewhere(library, skills, home):
    old, new = (say(library, "up", f"The port is {port}.", scope="project")[1] for port in (80, 90))
    library.tidy("up", reply={"edits": [{"op": "retire", "lesson": old, "by": new}]})
    with pytest.raises(WorkbenchError, match="another project"):
        Library(skills, cwd=home).tidy("up", undo=True)
    assert library.tidy("up", undo=True).undone == 1


@pytest.mark.parametrize("how", ["remembered", "promoted"])
def test_tidying_merges_away_nothing_that_a_person_put_there(wb, library, how):
    theirs = library.remember(OLD, skill="up").ref if how == "remembered" else say(library, "up", OLD)[1]
    if how == "promoted":
        wb("promote", "up", "--lesson", theirs[3:], "--yes")
    _, other = say(library, "up", "Sums are in cents.")
    assert library.tidy("up", reply={"edits": [{"op": "merge", "lesson": other, "others": [theirs]}]}).skipped == 1


def test_a_run_that_has_only_its_projects_folder_name_keeps_the_clients_name_private(library, skills, home):
    (folder := home / "acme/backend").mkdir(parents=True)
    git(folder, "init")
    git(folder, "remote", "add", "origin", "git@example.com:acme/backend.git")
    Library(skills, cwd=folder).project()
    learn(library, "up", "Acme owes 5.", OLD, project="backend")
    assert served(library, "up") == [OLD]
