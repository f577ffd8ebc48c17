"""Telling a page that an installer or git replaced from one that a person edited."""

from pathlib import Path

from workbench.base.files import plain
from workbench.base.repository import ask_git
from workbench.base.text import fold
from workbench.store.runs import RunId
from workbench.store.wiki.page import Wiki, retractions_in

_EDITS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "--ignored")
_FIRST_COMMIT = ("log", "--full-history", "-1", "--format=%h", "--no-textconv", "--no-show-signature")


def lacks_knowledge(before: str, now: str, retractions: str, suspect: bool) -> bool:
    """People reword and delete lines of a wiki. They do not lose the whole run index, or every one of its lessons."""
    if not set(before.splitlines()) - set(now.splitlines()):
        return False
    retracted = Wiki(f"{retractions}\n{retractions_in(now).source}")
    old, new = (Wiki(text, retracted) for text in (before, now))
    rows = {run for run in old.rows if not old.is_retracted(run)}
    if suspect:
        return bool(rows - new.rows.keys() or old.lessons.keys() - new.lessons.keys())
    return (bool(rows) and rows.isdisjoint(new.rows)) or (len(old.lessons) > 1 and not new.lessons)


def undone_run(before: str, now: str, retractions: str) -> str:
    """The latest run whose row has gone while the lessons changed, as when git puts back an earlier page."""
    retracted = Wiki(f"{retractions}\n{retractions_in(now).source}")
    old, new = (Wiki(text, retracted) for text in (before, now))
    runs = [run for run in old.rows.keys() - new.rows.keys() if not old.is_retracted(run)]
    return max(runs) if runs and {one.id for one in old.live()} != {one.id for one in new.live()} else ""


def was_thrown_away(run: RunId, page: Path) -> bool:
    """Whether git, and no person, took the run off the page. One that any commit has is safe there."""
    mark = run.day if run.by_hand else run.key
    search = ("--all", f"--since={run.day}T00:00+14", f"-S{mark}")
    return _is_as_committed(page) and _git_says(page, *_FIRST_COMMIT, *search) == ""


def is_on_another_branch(copy: Path, page: Path) -> bool:
    """Whether `page` has only been switched, from a branch that has exactly what its safety `copy` has."""
    hashed = _is_as_committed(page) and ask_git("hash-object", "--no-filters", str(copy), cwd=str(page.parent))
    if not (hashed and (blob := hashed.stdout.decode().strip())):
        return False
    return bool(_git_says(page, *_FIRST_COMMIT, f"--find-object={blob}", "--branches", "--remotes", "--not", "HEAD"))


def lacks_terms(before: str, now: str) -> bool:
    """Whether a meta.md has lost a term or a link, or is gone."""
    from workbench.skills.meta import parse_meta

    def declared(text: str) -> set[tuple[str, str]]:
        meta = parse_meta(plain(text), Path("meta.md"))
        terms = {(field, fold(term)) for field, terms in meta.terms.items() for term in terms}
        return terms | {("link", target) for _, target in meta.links}

    return bool(before.strip()) and (not now.strip() or bool(declared(before) - declared(now)))


def _is_as_committed(page: Path) -> bool:
    """Git sees no edit to a page through a link."""
    return not page.is_symlink() and _git_says(page, *_EDITS) == ""


def _git_says(page: Path, *command: str) -> str | None:
    """About this page alone. None if git fails."""
    done = ask_git(*command, "--", page.name, cwd=str(page.parent))
    return done.stdout.decode("utf-8", "replace") if done and not done.returncode else None
