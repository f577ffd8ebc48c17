"""Words that name a project stay in it, whoever wrote the lesson and whatever scope they gave it."""

import json

import pytest

from tests.scopes.support import repo
from tests.support import learn, make_skill, read, reply_for, served, write
from workbench import Library

RULE = "Amounts are in cents."


@pytest.fixture(autouse=True)
def report(skills):
    return make_skill(skills, "report")


@pytest.fixture
def client(home):
    write(home / "work/api/exports/ledger.csv", "")
    write(home / "work/api/docs/README.md", "")
    with Library(cwd=repo(home / "work/api", "git@example.com:quokka/api.git")) as opened:
        yield opened


def propose(library, text, skill="report", **edit):
    run = library.archive(skill, text, "Done.", origin="hook")
    return library.apply(skill, reply_for(run, {"op": "add", "text": text, "quote": text} | edit)).learned


@pytest.mark.parametrize("scope", ["", "skill", "me"])
@pytest.mark.parametrize(
    "text",
    [
        "Quokka pays in yen.",
        "给Quokka的报价要含税。",
        "Totals are in exports/ledger.csv.",
        "The api repo bills in yen.",
    ],
)
def test_a_models_lesson_that_names_the_project_is_told_only_there(wb, client, report, text, scope):
    run = client.archive("report", text, "Done.")
    reply = reply_for(run, {"op": "add", "text": text, "quote": text, "scope": scope})
    wb("compile-wiki", "report", "--apply", "-", stdin=json.dumps(reply), cwd=client.cwd)
    assert text in wb("context", "report", cwd=client.cwd).stdout
    assert text not in wb("context", "report").stdout + read(report / "wiki.md")


@pytest.mark.parametrize("text", ["The API gives amounts in cents.", "Keep reports in docs/, beside docs/README.md."])
def test_a_name_or_a_path_that_any_project_has_makes_nothing_private(client, text):
    propose(client, text)
    learn(client, "report", f"Note: {text}")
    assert sorted(served(Library(), "report")) == sorted([text, f"Note: {text}"])


def test_a_revision_that_brings_in_the_projects_name_is_its_exception(client):
    (rule,) = propose(Library(), RULE)
    propose(client, "Quokka's amounts are whole.", op="revise", lesson=rule)
    assert (served(client, "report"), served(Library(), "report")) == (["Quokka's amounts are whole."], [RULE])


def test_a_shared_lesson_that_already_has_the_name_is_corrected_for_everyone(client):
    rule = client.remember("Quokka's tool needs port 80.", skill="report").ref
    propose(client, "Quokka's tool needs port 90.", op="revise", lesson=rule)
    assert served(Library(), "report") == ["Quokka's tool needs port 90."]


def test_a_private_lesson_is_not_widened_while_it_has_the_name(client):
    (own,) = propose(client, "Quokka pays in yen.", scope="project")
    propose(client, "Quokka pays in yen.", op="revise", lesson=own, scope="skill")
    assert served(Library(), "report") == []


def test_a_personal_lesson_that_names_the_project_stays_out_of_its_repository(client):
    own = make_skill(client.cwd / ".claude/skills", "deploy")
    inside = Library(cwd=client.cwd)
    propose(inside, "I find Quokka tiring.", skill="deploy", scope="me")
    assert [one.scope for one in inside.learned()] == ["project"]
    assert not (own / "wiki.md").exists()


def test_a_personal_lesson_from_the_home_folder_is_told_everywhere(home):
    propose(Library(cwd=home), "Scratch files go in ~/tmp/scratch.", scope="me")
    assert served(Library(), "report") == ["Scratch files go in ~/tmp/scratch."]


def test_cues_notes_and_folder_names_do_not_carry_the_name_out(client, report):
    cues = ["money", "quokka invoice"]
    run = client.archive("report", RULE, "Done.", topic="Quokka pricing")
    reply = reply_for(run, {"op": "add", "text": RULE, "quote": RULE, "cues": cues})
    reply["runs"][0]["noticed"] = [{"note": "Quokka asked for a discount."}]
    client.apply("report", reply)
    confirmed, tidied = (client.remember(text, skill="report").ref for text in ("Use UTC.", "Round up."))
    propose(client, "Always use UTC here.", op="confirm", lesson=confirmed, cues=cues)
    client.tidy("report", reply={"edits": [{"op": "cues", "lesson": tidied, "cues": cues}]})
    assert read(report / "wiki.md").count("money") == 3
    Library().archive("report", "Go.", "Done.")
    assert "quokka" not in (read(report / "wiki.md") + Library().compile_prompt("report")).lower()


def test_a_lesson_that_you_make_private_leaves_no_conclusion_behind(wb, client, report):
    run = client.archive("report", text := "The okapi deal is net.", "Done.")
    reply = reply_for(run, {"op": "add", "text": text, "quote": text})
    reply["runs"][0]["conclusion"] = "Found that okapi is billed net"
    (ref,) = client.apply("report", reply).learned
    wb("remember", "--replace", ref, "--scope", "project", cwd=client.cwd)
    assert "okapi" not in read(report / "wiki.md")


@pytest.mark.parametrize("wording", [[], ["Sums are in cents."]])
def test_a_lesson_that_you_share_takes_no_unseen_cue_along(wb, client, report, wording):
    (ref,) = propose(client, RULE, scope="project", cues=["okapi merger"])
    wb("remember", *wording, "--replace", ref, "--scope", "skill", cwd=client.cwd)
    assert ("cents" in read(report / "wiki.md"), "okapi" in read(report / "wiki.md")) == (True, False)


@pytest.mark.parametrize(
    ("folder", "skill", "text"),
    [
        ("invoices", "send-invoices", "Number invoices without gaps."),
        ("周报", "写周报", "周报先写结论。"),
        ("quokka", "lint", "Pin versions in Cargo.toml and docker-compose.yml."),
    ],
)
def test_a_skill_goes_on_learning_its_own_subject(wb, home, skills, folder, skill, text):
    make_skill(skills, skill)
    write(home / folder / "Cargo.toml", ""), write(home / folder / "docker-compose.yml", "")
    propose(Library(cwd=repo(home / folder)), text, skill)
    assert text in wb("context", skill).stdout
