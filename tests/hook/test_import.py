"""`wb import`."""

import json
import random
import shutil
import tracemalloc
from datetime import UTC, datetime

import pytest

from tests.hook.conversations import RECORDED, Transcript, files_with, runs
from tests.support import make_skill, read, snapshot, write
from workbench import agents
from workbench.capture.replay import runs_in

pytestmark = pytest.mark.usefixtures("alpha")
REAL = RECORDED / "transcript.jsonl"
ANSWER = "Acme wins on price. 结论：价格优势。"


def used(prompt="go", skill="alpha"):
    return Transcript().say(prompt).tool("Skill", skill=skill)


@pytest.mark.parametrize("saved", [lambda data: data, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")])
def test_a_real_transcript_is_previewed_and_then_imported_once(wb, skills, home, saved):
    make_skill(skills, "forky")
    path = write(home / ".claude" / "projects" / "p" / "s.jsonl", saved(REAL.read_bytes()))
    shutil.copy(path, path.with_name("forked.jsonl"))
    before, preview = snapshot(skills), wb("import")
    assert "alpha  2" in preview.stdout and "--yes" in preview.stderr
    assert wb.json("import", "--yes", "--dry-run")["new"] == 4 and snapshot(skills) == before
    assert "Imported 4 runs" in wb("import", "--yes").stdout
    assert {run.input: (run.summary, run.follow_ups) for run in runs("alpha") + runs("forky")} == {
        "compare our competitor Acme\n\nAcme 竞品": (ANSWER, (("thanks, shorter please", "Noted."),)),
        "/alpha Beta 对比": (ANSWER, ()),
        "use the forked one": ("Fork result.", ()),
        "/forky typed": ("Fork result.", ()),
    }
    assert {(run.origin, run.outcome, run.project) for run in runs("forky")} == {("import", "success", "project")}
    after = snapshot(skills)
    assert "nothing new" in wb("import", "--yes").stdout and snapshot(skills) == after
    assert after["alpha/wiki.md"] == before["alpha/wiki.md"]


def test_missed_follow_ups_are_filled_in_and_a_retracted_run_stays_out(wb, skills):
    rows = used("ERASED").answer("ok")
    rows.save()
    wb("import", "--yes")
    rows.say("no, net").answer("90").save()
    assert "Imported 1 follow-up" in wb("import", "--yes").stdout
    (run,) = runs("alpha")
    assert run.follow_ups == (("no, net", "90"),) and run.time.startswith("2026-05-0")
    wb("retract", "alpha", run.id, "--erase", "--yes")
    assert wb.json("import", "--yes")["new"] == 0 and not files_with("ERASED", skills)


def test_outcomes_and_what_is_no_follow_up(wb):
    rows = used("stopped").say("[Request interrupted by user]")
    rows.say("<local-command-caveat>x</local-command-caveat>", isMeta=True).say("<command-name>/model</command-name>")
    rows.say("<local-command-stdout>Set</local-command-stdout>").say("Summary so far", isCompactSummary=True)
    rows.say("<bash-input>ls</bash-input>").say("<task-notification>x</task-notification>").answer("seen")
    rows.say("failed").tool("Skill", skill="alpha").answer("API Error: 500", isApiErrorMessage=True)
    rows.say("refused").tool("Skill", "Denied", True, skill="alpha").answer("Sorry.")
    rows.say("cut off").tool("Skill", skill="alpha").save()
    wb("import", "--yes")
    assert {run.input: (run.outcome, [turn.user for turn in run.follow_ups]) for run in runs("alpha")} == {
        "stopped": ("interrupted", []),
        "failed": ("failure", ["refused"]),
        "cut off": ("interrupted", []),
    }


def test_what_is_left_out_is_counted_with_its_reason(wb, skills):
    make_skill(skills, "payroll")
    wb("config", "capture", "off", "--skill", "payroll")
    used(skill="payroll").answer("ok").save("off")
    used(skill="bundled").answer("ok").save("unknown")
    used().answer("Let me see.", timestamp=datetime.now(UTC).isoformat()).tool("Bash", command="x").save("old")
    live = used()
    live.rows[-1]["timestamp"] = datetime.now(UTC).isoformat()
    live.save("live")
    used().tool("Bash", command="wb archive alpha --summary x").answer("ok").save("archived itself")
    found = wb.json("import", "--yes")
    assert found["skipped"] == {"capture is off": 1, "bundled is in no library": 1, "still under way": 1}
    assert (found["new"], found["skills"][0]["known"]) == (1, 1)
    assert wb.json("import", "--since", "2026-06-01")["skills"] == []


@pytest.mark.parametrize(
    ("command", "is_archived"),
    [
        ("skill-workbench archive alpha --summary x", True),
        ("wb --library '/my skills' archive alpha", True),
        ("cd x && '/opt/bin/wb' --library=/s archive --input '" + "long " * 99 + "' \\\n /s/alpha/", True),
        ("python -m workbench archive kit:alpha --summary - <<'E'\nIt's done\nE", True),
        ("wb archive alphabet --summary alpha", False),
        ("wb context alpha; tar archive alpha", False),
        ("newb archive alpha", False),
    ],
    ids=range(7),
)
def test_a_run_that_archived_itself_is_not_imported(wb, command, is_archived):
    used().tool("Bash", command=command).answer("ok").save()
    assert wb.json("import")["new"] == (not is_archived)


def test_a_run_goes_to_its_own_projects_skill_and_is_compiled_on_request(wb, home):
    other = home.parent / "other"
    theirs = make_skill(other / ".claude" / "skills", "local")
    rows = used(skill="local").answer("Lesson: mind the gap.")
    rows.rows = [row | {"cwd": str(other)} for row in rows.rows]
    wb("import", rows.save(), "--yes", "--compile", "--backend", "offline")
    assert "mind the gap" in read(theirs / "wiki.md")
    assert "no such file" in wb("import", "missing.jsonl", code=1).stderr
    assert "no conversation" in wb("import", write(home / "list.jsonl", json.dumps(rows.rows)), code=1).stderr


def test_a_subagent_that_no_turn_claims_is_still_found(wb):
    Transcript().say("hello").answer("ok").save("s")
    used("the brief").answer("inner").save("s/subagents/agent-a1")
    wb("import", "--yes")
    assert [(run.input, run.summary) for run in runs("alpha")] == [("the brief", "inner")]


def test_memory_does_not_grow_with_the_transcript(monkeypatch):
    monkeypatch.setattr("workbench.agents.rows.MAX_ROW", 100_000)
    rows = Transcript()
    for _ in range(400):
        rows.say("go").tool("Skill", skill="alpha").tool("Read", "x" * 20_000, file_path="/a").answer("y " * 2000)
    path = rows.tool("Read", "z" * 5_000_000).save()
    next(runs_in(agents.named(), path))
    tracemalloc.start()
    found = sum(run.outcome == "success" for run in runs_in(agents.named(), path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 399 and peak < 3_000_000 < path.stat().st_size / 4


def test_damaged_rows_never_stop_the_reading(home):
    chance, lines = random.Random(5), REAL.read_bytes().splitlines()
    last = [json.dumps(row).encode() for row in used("last").answer("ok").rows]

    def damaged(value):
        if isinstance(value, dict | list) and value and chance.random() < 0.8:
            key = chance.choice(sorted(value) if isinstance(value, dict) else range(len(value)))
            key = "message" if "message" in value and chance.random() < 0.6 else key
            value[key] = damaged(value[key])
            return value
        return chance.choice([None, 3, [], [1], {}, "", "\ud800", True])

    for _ in range(150):
        rows = [json.dumps(damaged(json.loads(line))).encode() if chance.random() < 0.4 else line for line in lines]
        rows = [row[: chance.randrange(len(row))] if chance.random() < 0.05 else row for row in rows]
        found = list(runs_in(agents.named(), write(home / "t.jsonl", b"\n".join(rows + last))))
        assert ("last", "ok") in [(run.request, run.answer) for run in found]


def test_a_project_that_has_moved_is_named_with_the_way_out(wb, home):
    here = home.parent / "project" / ".claude" / "skills"
    make_skill(here, "deploy")
    told = Transcript().say("Ship it", cwd=str(home / "old"))
    told.tool("Skill", skill="deploy").answer("Shipped.").save()
    (reason,) = wb.json("import")["skipped"]
    assert f"{home / 'old'} is gone" in reason and "--library" in reason
    assert wb.json("import", "--yes", "--library", str(here))["new"] == 1
