"""`wb promote`: what is proposed, what consent and the benchmark decide, and what is served afterwards."""

import json
import os
import subprocess

import pytest

from tests.evals.test_bench_support import play, text_of
from tests.scripted_api import structured
from tests.support import BIN, learn, lesson_id, make_skill, read, served, snapshot, write
from workbench import Library
from workbench.base.errors import ModelError, WorkbenchError

UTC, ONCE = "The export is in UTC.", "Seen only once."
BODY = "# Churn\n\n1. Load the export.\n2. Group by day.\n\n```\ncode\n```\n\n- Parent\n  - Child\n"


def confirm(library, *lessons, skill="churn"):
    for number in range(3):
        learn(library, skill, *lessons, input=f"Task {number}")


@pytest.fixture
def churn(library, skills):
    folder = make_skill(skills, "churn", body=BODY)
    confirm(library, UTC)
    learn(library, "churn", ONCE)
    return folder


def edits(library, **edit):
    reply = {
        "edits": [{"lesson": lesson_id(library, "churn", "UTC"), "op": "add", "line": 0, "text": "Use UTC."} | edit]
    }
    return lambda body: structured(reply, body)


def test_nothing_changes_without_consent(wb, churn):
    before = snapshot(churn)
    for flags in ((), ("--dry-run", "--yes")):
        done = wb("promote", "churn", *flags)
        assert f"+- {UTC}" in done.stdout and ONCE not in done.stdout
        assert snapshot(churn) == before


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [(b"y\n", "applied"), (b"n\n", "rejected")])
def test_a_terminal_is_asked(churn, answer, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [BIN / "wb", "promote", "churn", "--json"]
    done = subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=120)
    os.close(terminal)
    os.close(keyboard)
    assert json.loads(done.stdout)["status"] == status
    assert (UTC in read(churn / "SKILL.md")) == (status == "applied")


def test_a_promoted_lesson_moves_from_the_context_into_the_skill(wb, library, churn):
    before = read(churn / "SKILL.md")
    result = wb.json("promote", "churn", "--yes")
    assert (result["status"], result["unmeasured"]) == ("applied", "the skill has no evals")
    assert read(churn / "SKILL.md").startswith(f"{before}\n## Learned from use\n\n- {UTC} <!-- wb lesson ")
    learn(library, "churn", UTC)
    assert served(library, "churn") == [ONCE]
    assert wb.json("promote", "churn", "--yes")["status"] == "nothing"


def test_later_lessons_join_the_section_above_the_closing_step(library):
    path = library.new("churn", "分析流失。").path / "SKILL.md"
    write(path, read(path).replace("\n", "\r\n"))
    for lesson in ("导出时间是 UTC。", "试用不算订阅。"):
        confirm(library, lesson)
        assert "Claude Code" in library.promote(library.propose("churn", "offline")).unmeasured
    section = read(path).partition("\r\n\r\n## 经验要点\r\n\r\n")[2].split("\r\n")
    assert [line[:6] for line in section[:4]] == ["- 导出时间", "- 试用不算", "", "<!-- w"]
    assert not library.lint().findings


def test_a_rejected_proposal_is_not_made_again(wb, library, churn):
    assert wb.json("promote", "churn", "--reject")["status"] == "rejected"
    confirm(library, UTC, "Trials are not subscribers.")
    assert [lesson.text for lesson in library.propose("churn").lessons] == ["Trials are not subscribers."]
    assert UTC in served(library, "churn")
    assert library.promote(library.propose("churn"), lambda _: False).status == "rejected"
    assert not library.propose("churn").lessons
    assert UTC in library.propose("churn", lessons=[lesson_id(library, "churn", "UTC")]).diff


def test_one_projects_lessons_and_personal_data_stay_out(library, skills):
    make_skill(skills, "churn")
    for number in range(3):
        learn(library, "churn", "Lesson: Acme pays in euros.", input=f"Task {number}", origin="hook")
    confirm(library, "Mail ann@corp.example.org first.")
    assert [(len(one.runs), bool(one.project)) for one in library.lessons("churn")] == [(3, False), (3, True)]
    assert not library.propose("churn", min_runs=1).lessons
    with pytest.raises(WorkbenchError, match="one project"):
        library.propose("churn", lessons=[lesson_id(library, "churn", "Acme")])


def test_a_lesson_cannot_run_a_command_at_load(library, skills):
    make_skill(skills, "churn")
    confirm(library, "Try !`id` on @~/.ssh/key for $1 <!-- @if os == linux -->")
    assert "+- Try ! `id` on \\@~/.ssh/key for \\$1 \\<!-- @if" in library.propose("churn").diff


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        ({"line": 8}, ["1. Load the export.", "   - Use UTC.", "2. Group by day."]),
        (
            {"line": 9, "op": "replace", "text": "2. Group by UTC day."},
            ["1. Load the export.", "2. Group by UTC day.", ""],
        ),
    ],
)
def test_a_model_places_the_lesson_and_consent_is_for_that_diff(wb, library, churn, api, edit, lines):
    api.rules = edits(library, **edit)
    shown = wb.json("promote", "churn")["diff"]
    api.rules = edits(library, text="Something else.")
    assert wb.json("promote", "churn", "--yes")["diff"] == shown
    assert [line.partition(" <!--")[0] for line in read(churn / "SKILL.md").split("\n")[7:10]] == lines


@pytest.mark.parametrize(
    "edit",
    [
        *({"line": line} for line in (3, 12, 15, 99)),
        {"op": "replace"},
        {"lesson": "other"},
        {"text": "x" * 900},
        {"text": 1},
    ],
)
def test_a_bad_edit_is_refused(library, churn, api, edit):
    api.rules = edits(library, **edit)
    with pytest.raises(ModelError, match="rejected"):
        library.propose("churn")


def test_a_change_made_meanwhile_is_kept(library, churn):
    proposal = library.propose("churn")
    edited = write(churn / "SKILL.md", proposal.before + "More.\n")
    with pytest.raises(WorkbenchError, match="changed"):
        library.promote(proposal)
    assert read(edited) == proposal.before + "More.\n" and UTC in served(library, "churn")


def test_a_plugins_skill_is_refused(home):
    root = home / ".claude" / "plugins" / "cache" / "market" / "tools" / "1.0" / "skills"
    make_skill(root, "churn")
    with Library(root) as library, pytest.raises(WorkbenchError, match="belongs to a plugin"):
        library.propose("churn")


def test_lint_notices_when_the_two_pages_part(library, churn):
    proposal = library.propose("churn")
    library.promote(proposal)
    write(churn / "SKILL.md", proposal.before)
    assert len(library.lint(rules=["stale-promotion"], fix=True).fixed) == 1
    assert UTC in served(library, "churn")
    library.promote(library.propose("churn"))
    library.retract("churn", proposal.lessons[0].id)
    (finding,) = library.lint(rules=["stale-promotion"]).findings
    assert UTC in read(churn / "SKILL.md").split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    ("patched", "code", "status"),
    [({"text": "GOOD"}, 0, "applied"), ({"text": "Worse."}, 1, "regression"), ({"status": 400}, 1, None)],
)
def test_the_benchmark_decides(wb, library, churn, api, claude, patched, code, status):
    write(churn / "evals" / "evals.json", json.dumps({"evals": [{"prompt": "Go", "expectations": ["It says GOOD"]}]}))
    api.rules = play(lambda body: patched if "## Learned from use" in text_of(body) else {"text": "GOOD"})
    flags = ("promote", "churn", "--backend", "offline", "--runs-per-query", 1, "--json")
    if status == "applied":
        assert json.loads(wb(*flags).stdout)["gain"] == 0
        api.rules = [{"status": 400}]  # It is not measured a second time.
    done = wb(*flags, "--yes", code=code)
    assert (json.loads(done.stdout)["status"] if done.stdout else None) == status
    assert (UTC in read(churn / "SKILL.md")) == (status == "applied")
    assert bool(library.propose("churn", "offline").lessons) == (status is None)
