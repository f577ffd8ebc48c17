"""A worktree's wiki is read beneath the main checkout's, where it must not bring back what a person took out."""

from collections.abc import Iterable

from workbench.base.repository import ask_git
from workbench.store.wiki.lines import Tombstone, format_tombstone
from workbench.store.wiki.page import Wiki


def taken_out(folder: str, file: str, pages: tuple[str, str]) -> str:
    """Tombstones for the lessons that one of the two `pages` has lost since the worktree with `folder` branched off."""
    if pages[0] == pages[1] or not all(page.strip() for page in pages):
        return ""
    fork = ask_git("merge-base", "HEAD", "main-worktree/HEAD", cwd=folder)
    commit = fork.stdout.decode().strip() if fork else ""
    if not (commit and (shown := ask_git("cat-file", "blob", f"{commit}:./{file}", cwd=folder))):
        return ""
    before = Wiki(shown.stdout.decode("utf-8", "replace")).lessons
    # Above the tombstone of its old id, a note that has only been formatted keeps that id.
    old_ids = Wiki(_tombstones(name for name, lesson in before.items() if lesson.note))
    wikis = [Wiki(page, old_ids) for page in pages]
    if any(wiki.conflicts for wiki in wikis):  # No note between the markers is read.
        return ""
    gone = {name for wiki in wikis for name in before if name not in wiki.written}
    left = (wiki.written[name] for wiki in wikis for name in gone if name in wiki.written)
    # A promoted one's line in SKILL.md would be warned of, and the user may have taught one again.
    spared = {one.id for one in left if one.promoted or (one.vouched and one.at != before[one.id].at)}
    return _tombstones(gone - spared)


def _tombstones(lesson_ids: Iterable[str]) -> str:
    return "".join(f"{format_tombstone(Tombstone('lesson', name))}\n" for name in sorted(lesson_ids))
