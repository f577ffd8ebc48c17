"""Skills that came with a repository. Anyone may have written them, so their links may not lead out of it."""

import os
import re

from workbench.base.files import FileFault, StrPath, is_inside
from workbench.base.repository import ask_git
from workbench.skills.roots import VIEW_SOURCES, project_top

_AGENT_LIBRARY = re.compile(r"(.*?)[/\\]\.[^/\\]+(?=[/\\]skills(?:[/\\]|$))")


def repository_of(path: StrPath) -> str:
    """The project whose library, such as `.agents/skills`, holds `path`. Empty for the user's own libraries."""
    found = _AGENT_LIBRARY.match(os.fspath(path))
    if not found or os.path.realpath(found[1] or os.sep) == os.path.realpath(os.path.expanduser("~")):
        return ""
    moved_homes = (value for name, value in os.environ.items() if name.endswith(("_HOME", "_CONFIG_DIR")))
    if any(os.path.abspath(folder) in (found[0], found[1]) for folder in moved_homes if folder):
        return ""
    return project_top(found[1] or os.sep)


def check_page_link(page: StrPath) -> None:
    """Raises FileFault for a wiki.md or meta.md that a repository has linked to something outside itself."""
    folder = os.path.realpath(os.path.dirname(page))
    if not os.path.islink(page) or is_inside(page, folder):
        return
    repository = repository_of(page)
    leads_out = not is_inside(page, repository) if repository else is_committed_link_out(page, project_top(folder))
    if leads_out:
        raise FileFault(page, "links out of its repository, so it is not followed; replace the link with a real file")


def is_committed_link_out(path: StrPath, repository: StrPath) -> bool:
    """A link that git does not track is one that the user made."""
    is_link_out = os.path.islink(path) and not is_inside(path, repository)
    return is_link_out and os.path.exists(os.path.join(repository, ".git")) and _is_tracked(path)


def trusted_sources(library: str, named: list[str]) -> list[str]:
    """Of the libraries that a synced folder names. A repository could name any, or pass its own off as the user's."""
    if not (repository := repository_of(library)):
        return named
    if os.path.exists(os.path.join(repository, ".git")) and _is_tracked(os.path.join(library, VIEW_SOURCES)):
        return []
    absolute = (path for path in named if os.path.isabs(path))
    return [path for path in absolute if path.startswith(repository + os.sep) or not is_inside(path, repository)]


def _is_tracked(path: StrPath) -> bool:
    """True as well when git cannot say."""
    folder, name = os.path.split(path)
    listed = ask_git("-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--", name, cwd=folder, seconds=5)
    if not listed:
        return True
    if listed.returncode:  # Beyond a link of the user's own there may be no repository at all.
        return os.path.exists(os.path.join(project_top(os.path.realpath(folder)), ".git"))
    return bool(listed.stdout)
