"""Which project a folder belongs to.

A project's key is a digest of its remote, or else of its first commit, or else of its path, so every clone on every
machine arrives at the same one. Each checkout's answer is kept in the home, and holds until git's files change.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from workbench.base.files import FileFault, StrPath, is_inside, is_under, write_atomic
from workbench.base.home import file_key
from workbench.base.repository import Repository, repository_at, small_file
from workbench.base.settings import Settings
from workbench.base.text import digest, one_line
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place
from workbench.skills.repositories import repository_of
from workbench.skills.roots import project_top

KEY_LENGTH = 16
# In the git folder of a repository that the user has split off: its own key, then the one that it left.
SPLIT_FILE = "wb-project"


class Project(NamedTuple):
    """`key` names its private page. `name` is for people, and two projects may share one."""

    key: str
    name: str


class Checkout(NamedTuple):
    """A folder in which wb has been used, or the main checkout of a worktree in which it has.

    `key` follows from the `remote`, else the first `commit`, else the `path`. `earlier` is the key that the folder
    had until it became another project. `stamp` changes whenever any of these could, and `identity` outlasts a move.
    """

    path: str
    key: str
    remote: str = ""
    commit: str = ""
    earlier: str = ""
    stamp: str = ""
    identity: str = ""

    @property
    def basis(self) -> str:
        return "remote" if self.remote else "first commit" if self.commit else "path"


def project_at(cwd: StrPath, settings: Settings) -> Project:
    checkout = checkout_at(cwd, settings)
    return project_with(checkout.key, os.path.basename(checkout.path), settings)


def project_with(key: str, name: str, settings: Settings) -> Project:
    """The project that `key` means today, after any joins. It is called `name` unless the user has named it."""
    passed = [key]
    while is_key(target := fact(passed[-1], "joined", settings)) and target not in passed:
        passed.append(target)
    # Two machines may each join one project to the other. Every key in such a ring comes to the same one.
    key = min(passed[passed.index(target) :]) if target in passed else passed[-1]
    return Project(key, one_line(fact(key, "name", settings) or name))


def known_project(key: str, settings: Settings) -> Project:
    """Called as the user has named it, or else as one of its folders is, or else by its key."""
    return project_with(key, min(names_of(key, settings), default=key), settings)


def names_of(key: str, settings: Settings) -> list[str]:
    """What the project's folders on this machine are called, or once were."""
    folders = (one.path for one in checkouts(settings) if project_with(one.key, "", settings).key == key)
    return [one_line(os.path.basename(folder)) for folder in folders]


def checkout_at(cwd: StrPath, settings: Settings) -> Checkout:
    root = os.path.realpath(project_top(cwd))
    repository = repository_at(root)
    path = repository.main if repository else root
    known = _read_checkout(_checkout_file(path, settings))
    if known and known.path == path and known.stamp == stamp_of(repository, known):
        return known
    from workbench.store.recognising import recognise

    return recognise(path, repository, known if known and known.path == path else None, settings)


def home_project(place: Place, settings: Settings) -> str:
    """The key of the project whose repository holds this skill and has it to itself, if there is one.

    A library that agents read everywhere belongs to no project, though it may well be kept in git.
    """
    if place.in_team:
        return project_at(place.store, settings).key
    if place.scope or place.plugin:
        return ""
    brought_by = repository_of(place.root)
    root = brought_by or project_top(place.folder)
    if not (brought_by or repository_at(root)) or not is_inside(place.folder, root):
        return ""
    user_home = os.path.normpath(os.path.expanduser("~"))
    holds_user_settings = is_under(root, user_home) and os.path.relpath(root, user_home).startswith(".")
    read_everywhere = [os.path.abspath(os.path.expanduser(path)) for path in settings.more_libraries]
    if holds_user_settings or place.root in read_everywhere or not is_under(os.path.dirname(place.root), root):
        return ""
    return project_at(root, settings).key


def stamp_of(repository: Repository | None, checkout: Checkout) -> str:
    if not repository:
        return ""
    awaits_commit = checkout.basis == "path"
    names = ("config", SPLIT_FILE, *(("refs/heads", "packed-refs", "reftable") if awaits_commit else ()))
    return " ".join(_file_stamp(os.path.join(repository.git, name)) for name in names)


def checkouts(settings: Settings) -> Iterator[Checkout]:
    """Every one that is remembered, including those that have since been moved or deleted."""
    return filter(None, map(_read_checkout, sorted((settings.home / "checkouts").glob("*.json"))))


def remember(checkout: Checkout, settings: Settings) -> None:
    """In a home that cannot be written, the answer is worked out again each time."""
    with suppress(OSError, FileFault):
        settings.folder()
        write_atomic(_checkout_file(checkout.path, settings), json.dumps(checkout._asdict()), durable=False)


def key_of(kind: str, value: str) -> str:
    return digest(f"{kind}:{value}", KEY_LENGTH)


def is_key(text: str) -> bool:
    """Keys become folder names, and those in runs may come from anyone's repository."""
    return len(text) == KEY_LENGTH and not text.strip("0123456789abcdef")


def project_folder(key: str, settings: Settings) -> str:
    return settings.in_home("private", "projects", key)


def fact(key: str, name: str, settings: Settings) -> str:
    """A project's `name`, or the key that it has `joined`. Each is a file, so two machines merge them by file."""
    return small_file(os.path.join(project_folder(key, settings), name))


def set_fact(key: str, name: str, value: str, settings: Settings) -> None:
    settings.folder()
    write_atomic(os.path.join(project_folder(key, settings), name), value + "\n")


def _checkout_file(path: str, settings: Settings) -> str:
    return settings.in_home("checkouts", f"{file_key(os.fsencode(path))}.json")


def _read_checkout(file: StrPath) -> Checkout | None:
    try:
        checkout = Checkout(**json.loads(small_file(str(file))))
    except (ValueError, TypeError):
        return None
    return checkout if is_key(str(checkout.key)) else None


def _file_stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
