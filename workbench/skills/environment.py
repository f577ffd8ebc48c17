"""What this machine offers a skill, looked up at the moment of asking. Nothing is ever run."""

import os
import sys

from workbench.skills.records import Requires

PLATFORMS = {
    "darwin": "darwin",
    "macos": "darwin",
    "mac": "darwin",
    "osx": "darwin",
    "linux": "linux",
    "windows": "windows",
    "win32": "windows",
    "win": "windows",
    "freebsd": "freebsd",
    "openbsd": "openbsd",
}


def platform_named(name: str) -> str | None:
    """The usual name of a platform (`darwin` for `macOS`), or None for an unknown one."""
    return PLATFORMS.get(name.lower())


class Environment:
    """The running machine. A subclass can stand for another one."""

    @property
    def os(self) -> str:
        return platform_named(sys.platform) or sys.platform.rstrip("0123456789")

    def has_command(self, name: str) -> bool:
        from shutil import which

        return "\0" not in name and which(name) is not None

    def has_env(self, name: str) -> bool:
        """Whether the variable is set to something: an empty key is of no more use than a missing one."""
        return bool(os.environ.get(name))


HERE = Environment()


def unmet(requires: Requires, environment: Environment = HERE) -> list[str]:
    """A reason for each requirement that is not met; empty if the skill can work here."""
    reasons = []
    if requires.platforms and environment.os not in map(platform_named, requires.platforms):
        reasons.append(f"needs {' or '.join(requires.platforms)}, and this is {environment.os}")
    reasons += [f"needs the command `{name}`" for name in requires.commands if not environment.has_command(name)]
    reasons += [f"needs the variable {name}" for name in requires.env_vars if not environment.has_env(name)]
    return reasons
