"""`wb connect --remove` names everything that stays."""

from pathlib import Path

from tests.hook.conversations import Talk
from tests.support import make_skill, snapshot


def test_every_file_that_wb_leaves_is_named(wb, home, skills, alpha):
    make_skill(skills, "beta")
    project = home.parent / "project"
    before = {home.parent / name for name in snapshot(home.parent)}
    wb("init", "beta", "--steps", "--backend", "offline")
    wb("connect", "--yes")
    wb("connect", "--local")
    wb("graph", "--obsidian")
    talk = Talk()
    talk.turn("go", skill="beta")
    talk.turn("Lesson: Report totals in euros.")
    talk.end()

    named = [Path(path) for one in wb.json("connect", "--remove")["stays"] for path in one["paths"]]
    made = {home.parent / name for name in snapshot(home.parent)} - before - {home / ".claude" / "settings.json"}
    assert [path for path in made if not any(map(path.is_relative_to, named))] == []
    assert skills / "beta" / "SKILL.md" in named and alpha / "SKILL.md" not in named
    said = wb("connect", "--remove").stdout
    assert f"`wb connect --remove --local` in {project}" in said and "pip uninstall skill-workbench" in said
