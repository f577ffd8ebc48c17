"""Turns that use a skill and still must not be recorded, by a hook or by importing."""

import json
import uuid

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import Talk, Transcript, files_with, runs
from tests.hook.players import Codex, Cursor
from tests.support import DATA, make_skill, read, write


@pytest.mark.parametrize("order", [("alpha", "payroll"), ("payroll", "alpha")])
@pytest.mark.parametrize("is_live", [True, False])
def test_a_skill_whose_capture_is_off_keeps_its_whole_turn_out(order, is_live, alpha, skills, wb, home):
    make_skill(skills, "payroll")
    wb("config", "capture", "off", "--skill", "payroll")
    turns = [("before", ["alpha"]), ("ZEBRA earns", order), ("no, ZEBRA net", []), ("after", ["alpha"])]
    talk, transcript = Talk(), Transcript()
    for prompt, called in turns:
        if is_live:
            talk.say(prompt)
            for skill in called:
                talk.call(skill)
            talk.stop(f"{prompt} 120")
        else:
            transcript.say(prompt)
            for skill in called:
                transcript.tool("Skill", f"Launching skill: {skill}", skill=skill)
            transcript.answer(f"{prompt} 120")
    talk.end() if is_live else wb("import", "--yes", transcript.save())
    assert sorted(run.input for run in runs("alpha")) == ["after", "before"]
    assert not files_with("ZEBRA", skills, home / ".skill-workbench")


def test_a_skill_that_is_on_alone_is_recorded_beside_others(alpha, skills, wb):
    make_skill(skills, "other")
    wb("config", "capture", "off")
    wb("config", "capture", "on", "--skill", "alpha")
    talk = Talk()
    talk.say("both"), talk.call("other"), talk.call("alpha"), talk.stop(), talk.end()
    assert [run.input for run in runs("alpha")] == ["both"] and not runs("other")


def patch(player, path):
    call = {"tool_name": "apply_patch", "tool_input": {"command": f"*** Begin Patch\n*** Update File: {path}\n"}}
    return player.event("PostToolUse", **call, tool_use_id=uuid.uuid4().hex, turn_id=player.turn)


EDITS = [
    (Codex, patch),
    (Codex, lambda player, path: player.command(f"sed -i 's/a/b/' '{path}'")),
    (Codex, lambda player, path: player.command(f"sed -i 's/a/b/' {path} && cat {path}", read(path))),
    (Codex, lambda player, path: player.command(f"cat > \"{path}\" <<'END'\nIt's new\nEND")),
    (Cursor, lambda player, path: player.event("postToolUse", tool_name="Write", tool_input={"file_path": str(path)})),
    (Cursor, lambda player, path: player.command(f"echo more >>{path}")),
]


@pytest.mark.parametrize(("agent", "edit"), EDITS)
def test_reading_a_skill_to_edit_it_is_no_run(agent, edit, alpha, skills):
    player, other = agent(), make_skill(skills, "other")
    for prompt, edited in (("mend alpha", alpha), ("use alpha to write other", other)):
        player.told(player.prompt(prompt), player.skill(alpha), edit(player, edited / "SKILL.md"))
        player.told(player.skill(alpha), *player.answer("Done."))
    player.told(player.end())
    assert [run.input for run in runs("alpha")] == ["use alpha to write other"]


def test_a_skill_that_was_called_may_edit_itself(home):
    player, alpha = Cursor(), make_skill(home / ".agents" / "skills", "alpha", wiki=f"- {NOTE}\n")
    player.told(player.prompt("/alpha for May"))
    assert NOTE in player.told(player.command("ls"))
    player.told(player.skill(alpha), player.command(f"echo more >>{alpha}/SKILL.md"), *player.answer("Done."))
    assert len(runs("alpha")) == 1


def test_reading_a_skill_to_edit_it_is_not_imported(home, wb):
    make_skill(home / ".agents" / "skills", "report")
    rows = read(DATA / "codex" / "transcript.jsonl").splitlines()
    reading = next(n for n, row in enumerate(rows) if "CommandExecution" in row and "SKILL.md" in row)
    item = {"type": "FileChange", "changes": {"/home/user/.agents/skills/report/SKILL.md": {}}}
    rows.insert(reading + 1, json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}))
    assert not wb.json("import", "--yes", write(home / "rollout-1.jsonl", "\n".join(rows)))["skipped"]
    assert [run.input for run in runs("report")] == ["$report for April"]
