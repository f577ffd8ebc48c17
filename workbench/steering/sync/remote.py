"""A git remote as a set of files, read and written through a bare repository in the home.

There is no work tree, so no filter, hook, ignore rule or symlink of git's has a say in what is copied.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.repository import without_repository
from workbench.base.secrets import redact
from workbench.base.text import clip, digest

Tree = dict[str, str]
"""Each file's blob, by its path."""

_SECONDS = 600
_EMAIL = "wb@localhost"
_THEIRS, _MINE = "refs/wb/theirs", "refs/wb/mine"
_REPLACES, _DIGEST_LENGTH = "Start afresh, without what was erased\n\nIn place of:\n", 16


class GitFailed(WorkbenchError):
    """The message is git's own, without secrets."""


def blob_name(content: bytes) -> str:
    return sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class Remote:
    """The caller holds the lock on `folder`."""

    def __init__(self, folder: Path, address: str) -> None:
        self.folder, self.address, self.branch = folder, address, "refs/heads/main"
        for left_by_a_kill in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
            left_by_a_kill.unlink()
        self._git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")

    def fetch(self) -> str:
        """The remote's latest commit, or nothing if it is empty."""
        rows = [line.split() for line in self._git("ls-remote", "--symref", "--", self.address).decode().splitlines()]
        branches = [row[-1] for row in rows if row[-1].startswith("refs/heads/")]
        default = [row[1] for row in rows if row[0] == "ref:" and row[1] in branches]
        if not branches:
            return ""
        self.branch = self.branch if self.branch in branches else (default or branches)[0]
        self._git("fetch", "--quiet", "--no-tags", "--", self.address, f"+{self.branch}:{_THEIRS}")
        return self._git("rev-parse", _THEIRS).decode().strip()

    def descends_from(self, commit: str, ancestor: str) -> bool:
        """Also through a history that has been replaced, so long as `ancestor` is still on this machine."""
        with suppress(GitFailed):
            self._git("cat-file", "-e", ancestor)
            return digest(ancestor, _DIGEST_LENGTH) in self._ancestry(commit)
        return False

    def beginning(self, commit: str) -> str:
        """The first commit that touches the folders in which wb writes."""
        touching = self._git("rev-list", "--full-history", "--topo-order", commit, "--", "private", "knowledge")
        return "".join(touching.decode().split()[-1:])

    def is_all_by_wb(self, *commits: str, folder: str = "") -> bool:
        """`commits` are as `git rev-list` takes them."""
        given = "".join(f"{commit}\n" for commit in commits).encode()
        lines = self._git("rev-list", "--format=%ce", "--stdin", given=given, folder=folder).decode("utf-8", "replace")
        return set(lines.splitlines()[1::2]) <= {_EMAIL}

    def _ancestry(self, commit: str) -> list[str]:
        """As digests, since a host may show a dropped commit to whoever knows its name."""
        history = self._git("rev-list", commit).decode().split()
        message = self._git("cat-file", "commit", self.beginning(commit) or commit).decode("utf-8", "replace")
        return [*(digest(one, _DIGEST_LENGTH) for one in history), *message.partition(_REPLACES)[2].split()]

    def tree(self, commit: str) -> Tree:
        """Ordinary files only."""
        listing = self._git("ls-tree", "-r", "-z", commit).decode("utf-8", "replace") if commit else ""
        rows = (row.partition("\t") for row in listing.split("\0"))
        return {path: head.split()[2] for head, _, path in rows if head.startswith("100")}

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(blobs))
        stream = self._git("cat-file", "--batch", given="".join(f"{blob}\n" for blob in wanted).encode())
        contents, position = {}, 0
        for blob in wanted:
            start = stream.index(b"\n", position) + 1
            end = start + int(stream[position:start].split()[2])
            contents[blob], position = stream[start:end], end + 1
        return contents

    def push(self, parent: str, changes: Mapping[str, bytes | None]) -> str:
        """Commit `changes`, in which None deletes, and return the commit. It fails if the remote has moved on."""
        script = [f"from {parent}\n".encode()] if parent else []
        for path, content in changes.items():
            quoted = b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
            written = b"" if content is None else b"M 100644 inline %b\ndata %d\n%b\n" % (quoted, len(content), content)
            script.append(written or b"D %b\n" % quoted)
        return self._send("Sync", script)

    def replace_history(self, head: str) -> str:
        """Leave one commit in place of wb's, and return it. It fails if the remote has moved on."""
        earlier = self._git("rev-parse", f"{self.beginning(head)}^@").decode().split()
        if not self.is_all_by_wb(head, *(f"^{commit}" for commit in earlier)):
            raise GitFailed("that would drop commits that wb did not make")
        files = self._git("rev-parse", f"{head}^{{tree}}").strip()
        script = [*(f"from {commit}\n".encode() for commit in earlier), b'M 040000 %b ""\n' % files]
        message = _REPLACES + "\n".join(self._ancestry(head))
        return self._send(message, script, f"--force-with-lease={self.branch}:{head}")

    def forget_all_but(self, head: str) -> bool:
        """Delete the commits that no branch has: here, and in the remote if that is a folder.

        False if the folder is left as it is, because it holds other work that git might delete with them.
        """
        for ref in (_THEIRS, _MINE):
            self._git("update-ref", ref, head)
        self._git("gc", "--quiet", "--prune=now")
        if os.path.isfile(os.path.join(folder := self.address.removeprefix("file://"), "HEAD")):
            objects = self._git("cat-file", "--batch-all-objects", "--batch-check", folder=folder).decode()
            if not self.is_all_by_wb(*re.findall(r"(\w+) commit ", objects), f"^{head}", folder=folder):
                return False
            self._git("reflog", "expire", "--expire=now", "--all", folder=folder)
            self._git("gc", "--quiet", "--prune=now", folder=folder)
        return True

    def _send(self, message: str, script: list[bytes], *options: str) -> str:
        head = f"reset {_MINE}\ncommit {_MINE}\ncommitter wb <{_EMAIL}> {int(time.time())} +0000\n"
        head += f"data {len(message.encode())}\n{message}\n"
        self._git("fast-import", "--quiet", "--force", "--done", given=b"".join([head.encode(), *script, b"done\n"]))
        self._git("push", "--quiet", "--no-verify", *options, "--", self.address, f"{_MINE}:{self.branch}")
        return self._git("rev-parse", _MINE).decode().strip()

    def _git(self, *arguments: str, given: bytes = b"", folder: str = "") -> bytes:
        environment = without_repository()
        environment |= {} if sys.stdin and sys.stdin.isatty() else {"GIT_TERMINAL_PROMPT": "0"}
        command = ["git", f"--git-dir={folder or self.folder}", "-c", "gc.autoDetach=false", *arguments]
        try:
            done = subprocess.run(command, input=given, env=environment, capture_output=True, timeout=_SECONDS)
        except FileNotFoundError:
            raise WorkbenchError("syncing needs git, which is not on PATH; install it") from None
        except subprocess.TimeoutExpired:
            raise GitFailed(f"no answer in {_SECONDS // 60} minutes") from None
        if done.returncode:
            said = done.stderr.decode("utf-8", "replace").partition("\n\n")[0]
            raise GitFailed(clip(redact(said.replace("\nfatal: ", "; ").removeprefix("fatal: ")), 400).rstrip("."))
        return done.stdout
