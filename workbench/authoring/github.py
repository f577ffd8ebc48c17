"""Publishing a package's files as a new private repository. It has one commit, so no history can leak."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.authoring.contents import File
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.repository import without_repository
from workbench.base.secrets import redact
from workbench.base.text import clip


def require_ready(repository: str) -> None:
    if not re.fullmatch(r"(?a)(?:\w[\w-]*/)?\w[\w.-]*", repository):
        raise UsageError(f"{repository!r} cannot name a repository; give NAME or OWNER/NAME in ASCII with --repo")
    for program in ("git", "gh"):
        if not shutil.which(program):
            raise WorkbenchError(f"--github needs `{program}` on PATH; install it, and log in with `gh auth login`")


def publish(repository: str, skill: str, files: dict[str, File]) -> str:
    """The address of the new repository."""
    with TemporaryDirectory(prefix="wb-pack-", ignore_cleanup_errors=True) as folder:
        for name, file in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            path.chmod(0o755 if file.executable else 0o644)
        _run(folder, "git", "init", "--quiet", "--initial-branch=main")
        _run(folder, "git", "-c", "core.autocrlf=false", "add", "--all", "--force")
        _run(folder, "git", *_identity(folder), "commit", "--quiet", "--message", f"Add the {skill} skill")
        said = _run(folder, "gh", "repo", "create", repository, "--private", "--source", folder, "--push")
    address = re.search(r"https?://\S+", said)
    return address[0] if address else repository


def _identity(folder: str) -> list[str]:
    """Stands in where git knows no author, as for people who set theirs in each repository."""
    try:
        _run(folder, "git", "var", "GIT_AUTHOR_IDENT")
    except WorkbenchError:
        return ["-c", "user.name=wb", "-c", "user.email=wb@localhost"]
    return []


def _run(folder: str, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, env=without_repository(), stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        said = clip(redact((done.stderr or done.stdout).decode("utf-8", "replace")), 600)
        raise WorkbenchError(f"the package is written, but `{command[0]}` could not publish it: {said}")
    return done.stdout.decode("utf-8", "replace")
