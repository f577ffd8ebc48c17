"""`wb import` of notes files: the preview, the question and the result."""

from typing import Any

from workbench.base.text import count
from workbench.cli.output import emit, has_terminal, offer, remark, say, table
from workbench.compiler.notes import NotesPlan
from workbench.library import Library

LEFT_OUT_SHOWN = 5


def import_notes(library: Library, plan: NotesPlan, dry_run: bool, yes: bool, as_json: bool) -> None:
    if not as_json:
        _preview(plan)
    lessons = count(len(plan.lessons), "lesson")
    agreed = not dry_run and (offer(f"Learn {lessons}?", yes) if plan.lessons else yes)
    done = library.import_notes(plan) if agreed else None
    if as_json:
        shown: list[dict[str, Any]] = [one._asdict() | {"page": one.page.id} for one in plan.lessons]
        new, undo = (len(done.added), done.undo) if done else (len(shown), "")
        rest = {"known": plan.known, "left_out": plan.left_out, "undo": undo}
        emit({"dry_run": not done, "new": new, "lessons": shown, **rest})
    elif not plan.lessons:
        say("There is nothing new to import.")
    elif done:
        skipped = f"; {done.skipped:,} more had been known, corrected or retracted" if done.skipped else ""
        say(f"Learned {count(len(done.added), 'lesson')}{skipped}." + " `wb undo` takes that back." * bool(done.undo))
    elif not dry_run:
        remark("Nothing was imported." + ("" if has_terminal() else " Pass --yes to import them."))


def _preview(plan: NotesPlan) -> None:
    if plan.lessons:
        rows = [(one.skill or "-", f"{one.scope or 'skill'} {one.project}", one.text) for one in plan.lessons]
        table(("SKILL", "SCOPE", "LESSON"), rows, whole=True)
    if any(not lesson.scope for lesson in plan.lessons):
        say("Those of the scope `skill` go in the skill's wiki.md, which may be committed. The others stay private.")
    if plan.known:
        say(f"Imported before: {count(plan.known, 'note')}.")
    if plan.left_out:
        more = ", and more" if plan.left_out[LEFT_OUT_SHOWN:] else ""
        say(f"Left out, as no lesson or too long: {', '.join(plan.left_out[:LEFT_OUT_SHOWN])}{more}.")
