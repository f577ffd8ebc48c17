"""What a git repository says about itself: where its worktrees belong, its remote and its first commit.

Every hook comes through here, so only what comes to `ask_git` starts a program. The rest reads git's files.
"""

import os

from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import CompletedProcess

# Hosts whose ssh address differs from the web address by more than the scheme.
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}
_MAX_CONFIG = 1 << 20
_GIT_SECONDS = 10
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE")


class Repository(NamedTuple):
    """`git` is the folder that all its worktrees share, and `main` the checkout that they were made from."""

    git: str
    main: str


def repository_at(root: str) -> Repository | None:
    """The repository that has a checkout or a worktree at exactly `root`."""
    git = os.path.join(root, ".git")
    if os.path.isdir(git):
        return Repository(git, root)
    pointer = small_file(git)
    if not pointer.startswith("gitdir:"):
        return None
    git = os.path.normpath(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
    if not (shared := small_file(os.path.join(git, "commondir"))):
        return Repository(git, root)  # A submodule.
    git = os.path.normpath(os.path.join(git, shared))
    is_hidden = os.path.basename(git).startswith(".")
    return Repository(git, os.path.dirname(git) if is_hidden else git)


def small_file(path: str) -> str:
    """The trimmed text of a file that may be missing or damaged, and then counts as empty."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_CONFIG).decode("utf-8", "replace").removeprefix("\ufeff").strip()
    except OSError:
        return ""


def remote_url(repository: Repository) -> str:
    """The address of `origin`, or else of the first remote."""
    urls: dict[str, str] = {}
    remote = ""
    for line in small_file(os.path.join(repository.git, "config")).splitlines():
        line = line.strip()
        if line.startswith("["):
            section, _, line = line[1:].partition("]")
            kind, _, name = section.partition(" ")
            remote = name.strip(' "') if kind.lower() == "remote" else ""
        key, _, value = line.partition("=")
        if remote and key.strip().lower() == "url" and (url := _config_value(value.strip())):
            urls.setdefault(remote, url)
    return urls.get("origin") or next(iter(urls.values()), "")


def _config_value(text: str) -> str:
    value = text[1:].partition('"')[0] if text.startswith('"') else text.partition("#")[0].partition(";")[0]
    return value.strip().replace("\\\\", "\\")


def local_path(url: str, repository: Repository) -> str:
    """The folder that a remote names, or nothing if it is on a server."""
    host, has_colon, _ = url.partition(":")
    is_server = has_colon and len(host) > 1 and "/" not in host and host.lower() != "file"
    if is_server or not url:
        return ""
    path = os.path.realpath(os.path.join(repository.main, os.path.expanduser(url.removeprefix("file://"))))
    return os.path.dirname(path) if os.path.basename(path) == ".git" else path


def plain_address(url: str) -> str:
    """`host/path`, whatever the scheme, user, password, port, letter case and `.git`."""
    _, has_scheme, rest = url.lower().partition("://")
    server, _, path = rest.partition("/") if has_scheme else url.lower().rpartition("@")[2].partition(":")
    host = server.rpartition("@")[2]
    name, _, port = host.rpartition(":")
    host = (name if name and port.isdigit() else host).removeprefix("www.")
    host = _SSH_HOSTS.get(host, host)
    parts = [part for part in path.partition("?")[0].split("/") if part]
    if host == "dev.azure.com":
        parts = [part for part in parts if part not in ("v3", "_git")]
    elif len(parts) == 3 and parts[0] == "scm":  # Bitbucket Server adds this over https.
        parts = parts[1:]
    return "/".join([host, *parts]).removesuffix(".git").rstrip("/")


def first_commit(repository: Repository) -> str | None:
    """The oldest root of any branch: empty before the first commit, and None if git cannot say."""
    roots = _git(repository, "rev-list", "--max-parents=0", "--first-parent", "--branches")
    return None if roots is None else "".join(roots.split()[-1:])


def has_commit(repository: Repository, commit: str) -> bool:
    return _git(repository, "cat-file", "-e", commit) is not None


def _git(repository: Repository, *arguments: str) -> str | None:
    done = ask_git(f"--git-dir={repository.git}", *arguments)
    return done.stdout.decode("ascii", "replace") if done and not done.returncode else None


def ask_git(*arguments: str, cwd: str | None = None, seconds: float = _GIT_SECONDS) -> "CompletedProcess[bytes] | None":
    """None if git is missing or takes too long. No variable of git's has a say, and nothing is fetched."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_NO_LAZY_FETCH"] = "1"
    try:
        return subprocess.run(
            ["git", *arguments], cwd=cwd, env=environment, input=b"", capture_output=True, timeout=seconds
        )
    except (OSError, subprocess.SubprocessError):
        return None


def without_repository() -> dict[str, str]:
    """The environment, less what a git hook sets, which would turn every command on the user's own repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}
