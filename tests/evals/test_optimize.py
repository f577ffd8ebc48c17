"""`wb eval optimize` with the real client, and its report in a browser."""

import json

import pytest

from tests.evals.trigger_support import by_description, is_trial, trials, write_set
from tests.scripted_api import strings, structured
from tests.support import read, write
from workbench.evals.triggers.eval_set import read_cases
from workbench.evals.triggers.search import SearchBudget, split

SKILL = (
    "\ufeff---\r\nname: report  # kept\r\ndescription: >\r\n  Does\r\n  {}.\r\nlicense: MIT\r\n---\r\n\r\nWrite.\r\n"
)
QUICK = ("eval", "optimize", "report", "--runs-per-query", 1)
MARKUP = "</td><script>document.title='ran'</script> 周报"


@pytest.fixture
def skill_md(skills):
    """With the default seed, `bb` and `yy` are for training, and `aa` and `xx` are held out."""
    yes, no = ([f"about <{word}> {MARKUP}" for word in words] for words in (("bb", "aa"), ("yy", "xx")))
    path = write_set(skills / "report/evals/triggers.json", yes, no)
    assert [case.query for case in split(read_cases(path), SearchBudget(holdout=0.4)).train] == [yes[0], no[0]]
    return write(skills / "report/SKILL.md", SKILL.format("+yy"))


def script(api, *rewrites):
    left = list(rewrites)

    def rules(body):
        if is_trial(body):
            return by_description(body)
        answered = any(message["role"] == "assistant" for message in body["messages"])
        reply = {} if answered else left.pop(0)
        return reply if isinstance(reply, dict) else structured({"description": reply}, body)

    api.rules = rules


def test_it_finds_reports_and_applies_a_better_description(wb, api, claude, skill_md, page):
    winner = "Does: +aa and +bb # 周报"
    script(api, "Does +yy +aa.", "Too <b>old</b>", winner)
    result = wb.json(*QUICK, "--report", "out/report.html")
    assert (result["best_description"], result["exit_reason"], result["iterations_run"]) == (winner, "all_passed", 3)
    scores = [result[f"{who}_{side}_score"] for who in ("original", "best") for side in ("train", "test")]
    assert (scores, result["holdout_check"]) == (["0/2", "1/2", "2/2", "2/2"], "better")
    assert result["trials"] == len(trials(api)) == 10
    shown = "\n".join(strings([body for body in api.requests if not is_trial(body)]))
    assert "<bb>" in shown and "<aa>" not in shown and "<xx>" not in shown
    assert read(skill_md) == SKILL.format("+yy")

    page.goto(skill_md.parents[4].joinpath("project/out/report.html").as_uri())
    assert "2/2 against 1/2" in page.inner_text("#conclusion") and page.title() == "Description of report"
    assert MARKUP in page.inner_text("#train") and "<aa>" in page.inner_text("#test")

    calls = len(api.requests)
    done = wb(*QUICK, "--apply")
    assert "now in SKILL.md" in done.stdout and len(api.requests) == calls and "model call" not in done.stderr
    assert read(skill_md) == SKILL.replace(">\r\n  Does\r\n  {}.", json.dumps(winner, ensure_ascii=False))


def test_a_winner_that_is_worse_on_the_holdout_is_not_applied(wb, api, claude, skill_md, page):
    script(api, "Does +bb +xx.")
    done = wb(*QUICK, "--apply", "--backend", "claude", "--report", "report.html", code=1)
    assert "0/2 against 1/2" in done.stdout and "unchanged" in done.stderr
    page.goto(skill_md.parents[4].joinpath("project/report.html").as_uri())
    assert page.locator("section h2").all_inner_texts() == ["Original", "Not recommended: round 2"]
    assert "Keep the original" in page.inner_text("#conclusion") and "1 ★" in page.inner_text("#rounds")
    assert page.inner_text("#caution") in " ".join(done.stderr.split())
    page.press("#language", "Enter")
    assert "不如原描述：0/2 对 1/2" in page.inner_text("#conclusion")
    assert read(skill_md) == SKILL.format("+yy")


def test_it_resumes_and_measures_nothing_twice(wb, api, claude, skill_md):
    script(api, "Does +yy.", "Does nothing.", {"status": 401})
    assert "401" in wb(*QUICK, code=1).stderr
    assert len(trials(api)) == 4
    script(api, "Does nothing.", "Does +bb.")
    result = wb.json(*QUICK)
    descriptions = ["Does +yy.", "Does +yy.", "Does nothing.", "Does nothing.", "Does +bb."]
    assert [entry["description"] for entry in result["history"]] == descriptions
    assert (result["rewrites"], result["trials"], len(trials(api))) == (2, 6, 10)

    once = (*QUICK, "--max-iterations", 1, "--holdout", 0)
    assert wb.json(*once)["trials"] == 0
    assert wb.json(*once, "--model", "claude-haiku-5-5")["trials"] == 4
    assert wb.json(*once, "--model", "claude-haiku-5-5", "--fresh")["trials"] == 4


def test_it_stops_instead_of_tuning_on_errors(wb, api, claude, skill_md):
    api.rules = [{"status": 401}]
    assert "not accepted" in wb(*QUICK, code=1).stderr
    assert api.requests and all(map(is_trial, api.requests))
