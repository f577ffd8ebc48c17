"""Work on a whole library's lessons, and the vault refresh that follows when it changed any."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.index import Index
from workbench.skills.locate import Place
from workbench.workflows.vaults import refresh_notes

if TYPE_CHECKING:
    from workbench.compiler.notes import NotesPlan
    from workbench.steering.importing import ImportedNotes
    from workbench.steering.migration import Move
    from workbench.steering.restore import Restored
    from workbench.steering.sharing import Shared
    from workbench.steering.sync import LessonsSynced


def migrate_all(index: Index, dry_run: bool) -> list[Move]:
    from workbench.steering.migration import migrate

    moves = migrate(index, index.all_places(), dry_run)
    if moves and not dry_run:
        refresh_notes(index)
    return moves


def sync_lessons(index: Index, remote: str | None, runs: bool) -> LessonsSynced:
    from workbench.steering.sync import sync

    synced = sync(index, remote, runs)
    if synced.erased:
        from workbench.evals.triggers.drafting import forget_quoted

        forget_quoted(index, synced.erased)
    if synced.pulled or synced.erased:
        refresh_notes(index)
    return synced


def share_and_reopen(index: Index, place: Place) -> tuple[Shared, Index]:
    """The skill has another store afterwards, which only a new index sees."""
    from workbench.steering.sharing import share_with_team

    shared = share_with_team(index, place)
    index.close()
    return shared, Index(index.roots, index.settings, index.cwd, index.remark)


def restore_lost(index: Index, skill: str | None, discard: bool, source: str | None) -> list[Restored]:
    from workbench.steering.restore import restore_skills
    from workbench.steering.upkeep import orphan_notices

    restored = restore_skills(index, skill, discard, source)
    if not (skill or source):
        for notice in orphan_notices(index):
            index.remark(notice)
    if restored:
        refresh_notes(index)
    return restored


def save_notes(index: Index, plan: NotesPlan) -> ImportedNotes:
    from workbench.steering.importing import save_filed

    imported = save_filed(index.settings, plan.lessons, plan.keys)
    if imported.added:
        refresh_notes(index)
    return imported
