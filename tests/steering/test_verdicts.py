"""What is made of the verdicts on runs: stats, doubts, promotion and drafted evals."""

from datetime import date, timedelta

import pytest

from tests.evals.test_bench_support import play, read_json, text_of
from tests.hook.conversations import files_with
from tests.support import learn, lesson_id, read, reply_for, snapshot
from workbench.steering.stats import trend
from workbench.store.runs import FollowUp
from workbench.store.verdicts import Verdict, write_verdict

CENTS = "Amounts are in cents."


def judged(library, day, skill="report", errors="", injected=(), **verdict):
    when = date(2026, 3, 2) + timedelta(days=day)
    run = library.archive(skill, f"Task {day}", "Done.", date=when, origin="hook", errors=errors, injected=injected)
    write_verdict(run.path, Verdict(**verdict))
    return run


@pytest.fixture
def ref(report, library):
    learn(library, "report", CENTS, date="2026-01-05")
    return f"report^{lesson_id(library, 'report', 'cents')}"


def test_stats_counts_by_skill_and_week(wb, library, ref):
    missing = "- Bash(cat /tmp/{0}/a.csv) failed: Exit code 1 cat: /tmp/{0}/a.csv: No such file, line {0}"
    judged(library, 0, errors=missing.format(1), corrected=True, tokens=100, injected=[ref], wrong=(ref,))
    judged(library, 6, errors=missing.format(2), corrected=True, repeated=True, tokens=50)
    judged(library, 7, errors="- Bash(grep x) failed: Exit code 1", injected=[ref], followed=(ref,))
    judged(library, 8, errors="- Bash(grep y) failed: Exit code 1")
    judged(library, 8, "slides", errors=missing.format(3))
    found = wb.json("stats", "--since", "2026-03-01")
    told = found["total"].pop("tokens_injected")
    assert found["total"] == {
        "runs": 5,
        "judged": 5,
        "corrected": 2,
        "repeated": 1,
        "errors_back": 1,
        "followed": 1,
        "ignored": 0,
        "wrong": 1,
        "tokens_spent": 150,
    }
    assert told == pytest.approx(2 * len(library.context("report").text) / 4, rel=0.3)
    assert {week: tally["runs"] for week, tally in found["weeks"].items()} == {"2026-03-02": 2, "2026-03-09": 3}
    assert list(wb.json("stats", "slides")["skills"]) == ["slides"]
    said = wb("stats").stdout
    assert said.startswith("Too few runs") and "wb eval bench report --baseline no-lessons" in said


def test_stats_of_nothing(wb, report):
    assert wb("stats").stdout.startswith("Too few runs")


@pytest.mark.parametrize(
    ("earlier", "later", "runs", "direction"),
    [(9, 0, 9, "too few"), (12, 2, 20, "fewer"), (2, 12, 20, "more"), (6, 3, 20, "steady"), (0, 0, 20, "steady")],
)
def test_only_a_change_beyond_chance_is_called_one(earlier, later, runs, direction):
    assert trend([int(n < corrected) for corrected in (earlier, later) for n in range(runs)]).direction == direction


def test_a_corrected_run_is_no_success_of_its_lessons(wb, library, ref):
    judged(library, 0, injected=[ref], corrected=True)
    judged(library, 1, injected=[ref])
    name = ref.partition("^")[2]
    for words in ([name], ["--lesson", name], ["report", "--lesson", name]):
        assert wb.json("show", *words)["injected"] == {"corrected": 1, "success": 1}


@pytest.mark.parametrize(("kind", "doubt"), [("wrong", "contradicted"), ("ignored", "ignored")])
def test_a_doubt_lasts_until_the_user_settles_it(wb, library, ref, kind, doubt):
    assert wb.json("lessons", "--doubtful") == []
    for day in range(2):
        judged(library, day, **{kind: (ref,)})
    assert [(one["doubt"], one[kind]) for one in wb.json("lessons", "--doubtful")] == [(doubt, 2)]
    library.accept(ref)
    assert library.learned(doubtful=True) == []


def test_being_followed_bears_a_lesson_out_until_it_is_found_wrong(library, ref):
    judged(library, 0, followed=(ref,))
    judged(library, 1, followed=(ref,), corrected=True)
    assert library.propose("report", "offline").lessons == []
    judged(library, 2, followed=(ref,))
    assert [(one.text, one.runs) for one in library.propose("report", "offline").lessons] == [(CENTS, 3)]
    judged(library, 3, wrong=(ref,))
    assert library.propose("report", "offline").lessons == []


def test_following_does_not_promote_the_agents_own_claim(report, library):
    run = library.archive("report", "A task.", CENTS, origin="hook", date="2026-01-05")
    library.apply("report", reply_for(run, {"op": "add", "text": CENTS, "quote": CENTS}))
    (lesson,) = library.learned(doubtful=True)
    for day in range(4):
        judged(library, day, followed=(lesson.ref,))
    assert lesson.doubt == "unconfirmed" and library.propose("report", "offline").lessons == []


def test_an_id_alone_promotes(wb, report, ref):
    wb("promote", ref.partition("^")[2], "--backend", "offline", "--yes")
    assert CENTS in read(report / "SKILL.md")


@pytest.mark.parametrize("erased", ["run", "lesson"])
def test_evals_are_drafted_from_corrections(erased, wb, report, library, api, claude, home, ref):
    assert "no corrected run" in wb("eval", "bench", "report", "--baseline", "no-lessons", code=1).stderr
    lesson, said = "Subtract refunds first.", "No, that is wrong, subtract refunds first."
    run = library.archive("report", "Total the zebra sales", "120", origin="hook", follow_ups=[FollowUp(said, "Oh.")])
    library.apply("report", reply_for(run, {"op": "add", "text": lesson, "quote": said}))
    api.rules = play(lambda body: {"text": "told" if lesson in text_of(body) else "untold"})
    result = library.eval_bench("report", "no-lessons", runs_per_query=1, analyze=False)
    task = read_json(result.path / "eval-1" / "eval_metadata.json")
    assert task["prompt"] == "Total the zebra sales" and lesson in task["assertions"][0]
    assert {read(path).strip() for path in result.path.glob("eval-1/*/run-1/outputs/answer.md")} == {"told", "untold"}
    assert not (report / "evals").exists()
    elsewhere = library.eval_bench("report", "no-lessons", runs_per_query=1, analyze=False, workspace=home / "ws")
    library.retract("report", library.archive("report", "Another task.", "Done.").id, erase=True)
    assert result.path.exists() and elsewhere.path.exists()
    library.retract("report", run.id if erased == "run" else lesson_id(library, "report", lesson), erase=True)
    assert not snapshot(home / ".skill-workbench" / "drafts")
    assert not result.path.exists() and not elsewhere.path.exists()
    assert erased == "lesson" or not files_with("zebra", home)
