"""Working out the project of a folder that is new to wb, or whose repository has changed.

A project that gains a first commit or a remote, or is moved without either, gets a new key, and its old key is joined
to the new one. Nothing else joins two keys unasked: a changed remote may be a rename, but it may as well be a copy made
for another client.
"""

import os
from contextlib import suppress
from itertools import count

from workbench.base.files import FileFault
from workbench.base.repository import (
    Repository,
    first_commit,
    has_commit,
    local_path,
    plain_address,
    remote_url,
    repository_at,
    small_file,
)
from workbench.base.settings import Settings
from workbench.base.stamps import identity
from workbench.store.projects import (
    SPLIT_FILE,
    Checkout,
    checkouts,
    fact,
    is_key,
    key_of,
    remember,
    set_fact,
    stamp_of,
)

_LONGEST_CHAIN_OF_CLONES = 5


def recognise(path: str, repository: Repository | None, known: Checkout | None, settings: Settings) -> Checkout:
    """The checkout at `path` as it is now. `known` is how it was when last seen."""
    found = _inspect(path, repository, known, settings)
    if known and known.key != found.key and known.stamp != "outgrown":
        found = found._replace(earlier=known.key)
    elif known:
        found = found._replace(earlier=known.earlier)
    with suppress(OSError, FileFault):
        for old in _outgrown(found, repository, known, settings) if repository else _former_paths(found, settings):
            if old.key != found.key and not fact(old.key, "joined", settings):
                _hand_over(old, found.key, settings)
    remember(found, settings)
    return found


def _inspect(path: str, repository: Repository | None, known: Checkout | None, settings: Settings) -> Checkout:
    if not repository:
        return Checkout(path, _path_key(path, settings), identity=identity(path))
    remote = _remote(repository)
    found = Checkout(path, "", remote, identity=identity(repository.git))
    # Taken first, so that a commit made meanwhile is noticed next time.
    stamps = {"": stamp_of(repository, found), "commit": stamp_of(repository, found._replace(commit="any"))}
    commit = "" if remote else first_commit(repository)
    if commit is None:
        commit = known.commit if known else ""
    key = key_of("remote", remote) if remote else key_of("commit", commit) if commit else _path_key(path, settings)
    own, left = _split_keys(repository)
    return found._replace(key=own if left == key else key, commit=commit, stamp=stamps["commit" if commit else ""])


def _split_keys(repository: Repository) -> tuple[str, str]:
    own, _, left = small_file(os.path.join(repository.git, SPLIT_FILE)).partition(" ")
    return (own, left) if is_key(own) else ("", "")


def _remote(repository: Repository) -> str:
    """A clone of another checkout on this machine has that one's remote, if any."""
    for _ in range(_LONGEST_CHAIN_OF_CLONES):
        url = remote_url(repository)
        if not (folder := local_path(url, repository)):
            return plain_address(url) if url else ""
        if not (origin := repository_at(folder)):
            is_bare = folder.endswith(".git") or os.path.isfile(os.path.join(folder, "HEAD"))
            return folder.removesuffix(".git") if is_bare else ""
        repository = origin
    return ""


def _path_key(path: str, settings: Settings) -> str:
    """What is made at the path of a project that has since become a repository is a new project."""
    keys = (key_of("path", path + "\n" * generation) for generation in count())
    return next(key for key in keys if not fact(key, "outgrown", settings))


def _outgrown(found: Checkout, repository: Repository, known: Checkout | None, settings: Settings) -> list[Checkout]:
    """What this very repository was known as, before it had what identifies it now."""
    if known and known.key == found.key:
        return []
    if known and known.basis == "path":
        return [known]
    without_remote = [other for other in checkouts(settings) if other.basis == "first commit"]
    if not found.remote:
        is_alone = known and [other for other in without_remote if other.key == known.key] == [known]
        was_amended = known and is_alone and known.commit != found.commit and has_commit(repository, known.commit)
        return [known] if known and was_amended else []

    def is_this_repository(other: Checkout) -> bool:
        if other.path == found.path or _has_moved(other, found):
            return True
        there = repository_at(other.path)
        return bool(there and _remote(there) == found.remote)

    return [other for other in without_remote if is_this_repository(other) and has_commit(repository, other.commit)]


def _former_paths(found: Checkout, settings: Settings) -> list[Checkout]:
    """Where a folder outside git has been. Without a time of birth, it cannot be told from one that got its inode."""
    if not found.identity.partition(":")[2]:
        return []
    return [other for other in checkouts(settings) if other.basis == "path" and _has_moved(other, found)]


def _has_moved(old: Checkout, new: Checkout) -> bool:
    return old.identity == new.identity and not os.path.exists(old.path)


def _hand_over(old: Checkout, key: str, settings: Settings) -> None:
    from workbench.store.private import join_projects

    join_projects(old.key, key, settings)
    set_fact(old.key, "outgrown", "yes", settings)
    remember(old._replace(stamp="outgrown"), settings)
