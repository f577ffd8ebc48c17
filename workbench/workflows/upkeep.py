"""Work on a whole library's lessons, and the vault refresh that follows when it changed any."""

from typing import TYPE_CHECKING

from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.importing import ImportedNotes, save_filed
from workbench.steering.migration import Move, migrate
from workbench.steering.restore import Restored, restore_skills
from workbench.steering.sharing import Shared, share_with_team
from workbench.steering.sync import LessonsSynced, sync
from workbench.steering.upkeep import orphan_notices
from workbench.workflows.vaults import refresh_notes

if TYPE_CHECKING:
    from workbench.compiler.notes import NotesPlan


def migrate_all(index: Index, dry_run: bool) -> list[Move]:
    moves = migrate(index, index.all_places(), dry_run)
    if moves and not dry_run:
        refresh_notes(index)
    return moves


def sync_lessons(index: Index, remote: str | None, runs: bool) -> LessonsSynced:
    synced = sync(index, remote, runs)
    if synced.erased:
        from workbench.evals.triggers.drafting import forget_quoted

        forget_quoted(index, synced.erased)
    if synced.pulled or synced.erased:
        refresh_notes(index)
    return synced


def share_and_reopen(index: Index, place: Place) -> tuple[Shared, Index]:
    """The skill has another store afterwards, which only a new index sees."""
    shared = share_with_team(index, place)
    index.close()
    return shared, Index(index.roots, index.settings, index.cwd, index.remark)


def restore_lost(index: Index, skill: str | None, discard: bool, source: str | None) -> list[Restored]:
    restored = restore_skills(index, skill, discard, source)
    if not (skill or source):
        for notice in orphan_notices(index):
            index.remark(notice)
    if restored:
        refresh_notes(index)
    return restored


def save_notes(index: Index, plan: "NotesPlan") -> ImportedNotes:
    imported = save_filed(index.settings, plan.lessons, plan.keys)
    if imported.added:
        refresh_notes(index)
    return imported
