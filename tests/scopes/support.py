"""Repositories, and the home that version 0.1.0 left."""

import os

from tests.support import DATA, git, read, write
from workbench.base.text import digest

RELEASED_HOME = "/home/user"


def repo(folder, remote=""):
    """A repository with a first commit of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"Start {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def released_home(home):
    """Lays tests/data/home-0.1.0 out in `home`, as if it had been made there. Never regenerate that folder.

    It is stored with `dot-` for a leading dot, so that git and agents do not act on it, and without its repositories.
    """
    source = DATA / "home-0.1.0"
    for path in filter(os.path.isfile, source.rglob("*")):
        name = path.relative_to(source).as_posix().replace("dot-", ".")
        write(home / name, read(path).replace(RELEASED_HOME, str(home)))
    for copy in list((home / ".skill-workbench" / "safety").iterdir()):
        copy.rename(copy.with_name(f"{copy.name[:-10]}{digest(read(copy / 'source'), 10)}"))
    for name in ("work/shop", "work/博客", "acme/backend", "globex/backend"):
        repo(home / name)
    return home
