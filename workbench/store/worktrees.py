"""A worktree's wiki is read beneath the main checkout's, where it must not bring back what a person took out."""

from workbench.base.repository import ask_git
from workbench.store.wiki.lines import Tombstone, format_tombstone
from workbench.store.wiki.page import Wiki


def taken_out(folder: str, name: str, pages: tuple[str, str]) -> str:
    """Tombstones for the lessons that one of the two `pages` has lost since the worktree with `folder` branched off."""
    if pages[0] == pages[1] or not all(page.strip() for page in pages):
        return ""
    fork = ask_git("merge-base", "HEAD", "main-worktree/HEAD", cwd=folder)
    commit = fork.stdout.decode().strip() if fork else ""
    if not (commit and (shown := ask_git("cat-file", "blob", f"{commit}:./{name}", cwd=folder))):
        return ""
    wikis = [Wiki(page) for page in pages]
    # With a tombstone, its line in SKILL.md would be warned of.
    promoted = {one.id for wiki in wikis for one in wiki.written.values() if one.promoted}
    before = Wiki(shown.stdout.decode("utf-8", "replace")).lessons.keys() - promoted
    gone = sorted(lesson for lesson in before if not all(lesson in wiki.written for wiki in wikis))
    return "".join(f"{format_tombstone(Tombstone('lesson', lesson))}\n" for lesson in gone)
