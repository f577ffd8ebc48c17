"""Every command treats a private page as it does a skill's wiki, and none lets its text out."""

import shutil

import pytest

from tests.scopes.support import repo
from tests.support import git, learn, make_skill, read, served, snapshot, write
from workbench import Library


@pytest.fixture
def acme(skills, tmp_path):
    """A project where `report` has learned one lesson of each scope."""
    make_skill(skills, "report")
    library = Library(cwd=repo(tmp_path / "acme"))
    for scope, text in (("skill", "Sum in cents."), ("project", "The ledger is OKAPI."), ("me", "No ZEBRA dashes.")):
        learn(library, "report", text, scope=scope)
    return library


def test_show_list_and_retract_by_id_alone(acme, wb, tmp_path):
    shared, mine, ours = wb.json("show", "report", "--lessons", cwd=acme.cwd)
    assert [(one["scope"], one["project"]) for one in (shared, mine, ours)] == [
        ("", ""),
        ("me", ""),
        ("project", "acme"),
    ]
    assert wb.json("search", "ledger", cwd=acme.cwd)[0]["project"] == "acme"
    assert "OKAPI" in wb("show", "@project", cwd=acme.cwd).stdout
    assert "OKAPI" not in wb("show", "report", "--lessons").stdout
    assert "A task." in wb("show", "report", "--lesson", ours["id"], cwd=acme.cwd).stdout
    assert (acme.entry("report").lessons, Library().entry("report").lessons) == (3, 2)

    assert read(acme.project().page).startswith("# acme\n")
    assert acme.restore("@me") == []
    assert "no lesson or run" in wb("retract", "nonesuch", code=1).stderr
    wb("retract", f"@me^{mine['id']}")
    wb("retract", shared["id"])
    assert served(acme, "report") == [ours["text"]]
    wb("retract", ours["id"])  # From outside its project.
    assert "not being served" in wb("retract", shared["id"]).stdout
    assert not served(acme, "report")


def test_erasing_a_run_by_its_id_alone_leaves_its_text_nowhere(acme, wb, home):
    (ours,) = acme.lessons("@project")
    acme.dashboard()
    acme.close()
    wb("retract", ours.runs[0], "--erase", "--yes")
    assert not [name for name, data in snapshot(home).items() if b"OKAPI" in data]


def test_an_id_in_two_skills_must_be_told_apart(acme, skills, wb):
    make_skill(skills, "other")
    learn(acme, "other", "Sum in cents.", scope="skill")
    (twin,) = acme.lessons("other")
    assert "other, report" in wb("retract", twin.id, code=1).stderr
    wb("retract", twin.ref)
    assert "Sum in cents." in served(acme, "report")


def test_lint_reads_private_pages(acme, wb):
    page = acme.index.page("@me").wiki
    write(page, read(page) + "\n- Mail me at li.na@acme-mail.cn.\n- The key is ghp_" + "a1B2c3D4e5F6" * 3 + ".\n")
    for names in ((), ("@me",)):
        findings = wb.json("lint", *names, "--all", code=1)["findings"]
        assert [one["rule"] for one in findings if one["skill"] == "@me"] == ["secret"]


def test_private_text_is_in_no_library_vault_or_page_to_pass_on(acme, skills, tmp_path):
    git(skills, "init", "-q")
    acme.obsidian()
    note = read(skills / "_graph/report.md")
    assert "Mine: 1 in" in note
    assert "acme: 1 in" in note
    git(skills, "add", "-A")
    outside_runs = b"".join(data for name, data in snapshot(skills).items() if "/raw/" not in name)
    for text in (git(skills, "diff", "--cached"), outside_runs.decode("latin-1"), read(acme.dashboard(tmp_path / "x"))):
        assert "Sum in cents" in text
        assert not [word for word in ("OKAPI", "ZEBRA") if word in text]


def test_the_dashboard_shows_and_finds_private_lessons(acme, page):
    mine = acme.index.page("@me").wiki
    write(mine, "- Answer in Chinese.\n\n" + read(mine))
    page.goto(acme.dashboard().as_uri())
    assert "Answer in Chinese." in page.locator("section", has_text="Lessons for any skill").inner_text()
    page.keyboard.press("/")
    page.keyboard.type("answer in")
    page.wait_for_function("document.querySelectorAll('.lesson').length === 1")
    page.goto(acme.dashboard().as_uri() + "#skill=report")
    page.reload()
    assert "only in acme" in page.locator(".lesson", has_text="OKAPI").inner_text()
    assert "only for me" in page.locator(".lesson", has_text="ZEBRA").inner_text()


def test_a_repository_s_skill_is_promoted_with_its_lessons_and_two_repositories_share_a_vault(skills, tmp_path):
    make_skill(skills, "report")
    libraries = []
    for name in ("shop", "site"):
        for skill in ("deploy", f"{name}-only"):
            make_skill(tmp_path / name / ".claude/skills", skill)
        libraries.append(library := Library(cwd=repo(tmp_path / name)))
        learn(library, "deploy", f"Restart the {name} first.", scope="project")
        library.obsidian()
    shop, site = libraries

    def notes():
        return {path.stem: read(path) for path in (skills / "_graph").glob("*.md")}

    assert notes().keys() == {"Home", "report", "deploy", "deploy (site)", "shop-only", "site-only"}
    assert "Restart the shop" in notes()["deploy"]
    learn(site, "deploy", "Clear the cache.")
    assert "Clear the cache" in notes()["deploy (site)"]
    before = notes()
    shop.obsidian()
    Library().obsidian()
    assert notes() == before
    assert "Restart the shop first" in shop.propose("deploy", "offline", min_runs=1).after
    shutil.rmtree(shop.cwd)
    site.obsidian()
    assert notes().keys() == {"Home", "report", "deploy", "site-only"}
