"""The private pages: one wiki for the user and one for each project, kept in wb's home and never in a library."""

from contextlib import suppress

from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.store.projects import fact, is_key, project_folder, project_with, set_fact

ME, PROJECT = "@me", "@project"


def private_page(scope: str, folder: str) -> Place:
    return Place(f"@{scope}", folder, folder, folder, "", scope=scope)


def my_page(settings: Settings) -> Place:
    return private_page("me", settings.in_home("private", "me"))


def project_page(key: str, settings: Settings) -> Place:
    return private_page("project", project_folder(key, settings))


def project_keys(settings: Settings) -> list[str]:
    """Of every project that has a page or a name, or has joined another."""
    return sorted(filter(is_key, (folder.name for folder in (settings.home / "private" / "projects").glob("*"))))


def every_page(settings: Settings) -> list[Place]:
    """Those that exist, of all projects. What is shown or served must come from `Index.private_pages` instead."""
    pages = [my_page(settings), *(project_page(key, settings) for key in project_keys(settings))]
    return [page for page in pages if page.wiki.exists()]


def join_projects(key: str, target: str, settings: Settings) -> None:
    """From now on `key` means the project `target`, which gains its lessons, and its name for want of one."""
    target = project_with(target, "", settings).key
    if key == target:
        return
    if (name := fact(key, "name", settings)) and not fact(target, "name", settings):
        set_fact(target, "name", name, settings)
    _pour(key, target, settings, keep=True)  # First, so that a kill leaves no moment without them.
    set_fact(key, "joined", target, settings)
    _pour(key, target, settings)


def finish_joins(settings: Settings) -> None:
    """Move on what a joined project's page has gained since: from a compile under way, or from another machine."""
    for key in project_keys(settings):
        if fact(key, "joined", settings) and (target := project_with(key, "", settings).key) != key:
            with suppress(OSError, FileFault):
                _pour(key, target, settings)


def _pour(key: str, target: str, settings: Settings, keep: bool = False) -> None:
    source, page = project_page(key, settings), project_page(target, settings)
    if not source.wiki.exists():
        return
    from workbench.store.editing import save_wiki, skill_lock
    from workbench.store.wiki.merge import merge
    from workbench.store.wiki.page import read_page

    first, second = sorted([source, page])
    with skill_lock(first, settings), skill_lock(second, settings):
        if text := read_page(source.wiki, source.root):
            save_wiki(page, merge(read_page(page.wiki, page.root), text, "", chinese=False))
        if not keep:
            source.wiki.unlink(missing_ok=True)
