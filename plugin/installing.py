"""Building and updating the plugin's environment, in the background.

In DATA, `ready` says which version of the plugin is installed, `installing` is the lock, and `failed` holds why the
last try failed. An update that fails leaves the earlier version working. Each new conversation tries again.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(os.path.abspath(__file__)).parent.parent
OLDEST_PYTHON = (3, 11)
STEP_SECONDS, DAY = 900, 86400
NOTICES = {
    "installing": (
        "setting up in the background, which takes about a minute",
        "正在后台安装，大约需要一分钟",
    ),
    "failed": (
        "could not be set up ({why}); each new conversation tries again, and {log} has the details",
        "安装失败（{why}）；每次开始新对话都会重试，详情见 {log}",
    ),
    "outdated": (
        "could not be updated, so the earlier version goes on ({why}); {log} has the details",
        "更新失败，仍在使用旧版本（{why}）；详情见 {log}",
    ),
}


class Failure(Exception):
    pass


class Installation:
    def __init__(self, data: str, version: bytes) -> None:
        self.data, self.version = Path(data), version
        self.ready, self.lock, self.failed, self.log = (
            self.data / name for name in ("ready", "installing", "failed", "install.log")
        )
        self.venv = self.data / "venv"
        self.python = self.venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def attend(self, moment: str, is_working: bool) -> str:
        """Start installing if it is time, and return the hook's reply, if any. `moment` is `start` or `prompt`."""
        self.data.mkdir(parents=True, exist_ok=True)
        why = _read(self.failed)
        if (moment == "start" or not why) and self._lock():
            if not is_working:
                self.ready.unlink(missing_ok=True)
            self._start()
            if not why and not is_working:
                return _reply("installing")
        if why and self._is_first_today():
            return _reply("outdated" if is_working else "failed", why=why, log=str(self.log))
        return ""

    def run_when_ready(self, arguments: list[str]) -> int:
        """For a command that is typed before wb is installed."""
        print("wb: setting up first, which takes about a minute", file=sys.stderr)
        self.data.mkdir(parents=True, exist_ok=True)
        if self._lock():
            self.ready.unlink(missing_ok=True)
            self._start()
        while self._is_locked():
            time.sleep(0.2)
        if not self.ready.exists():
            print(f"wb: could not be set up ({_read(self.failed)}); {self.log} has the details", file=sys.stderr)
            return 1
        return subprocess.call([str(self.python), "-I", "-X", "utf8", "-m", "workbench", *arguments])

    def install(self) -> None:
        """The caller has taken the lock."""
        self.lock.write_text(str(os.getpid()))
        try:
            self._install()
            self.ready.write_bytes(self.version)
            self.failed.unlink(missing_ok=True)
            # It indexes the skills for the first hook, and leaves the notice that asks for consent.
            project = os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
            self._run(self.python, "-I", "-X", "utf8", "-m", "workbench", "hook", "--background", "index", "", project)
        except (Failure, OSError, subprocess.TimeoutExpired) as error:
            self.failed.write_text(" ".join(str(error).split())[:200] or "unknown", encoding="utf-8")
        finally:
            self.lock.unlink(missing_ok=True)

    def _install(self) -> None:
        uv = shutil.which("uv")
        if not self.ready.exists():
            shutil.rmtree(self.venv, ignore_errors=True)
            if uv:
                self._run(uv, "venv", "--no-project", "--python", ">={}.{}".format(*OLDEST_PYTHON), self.venv)
            else:
                self._run(_new_enough_python(), "-I", "-m", "venv", self.venv)
        if uv:
            self._run(uv, "pip", "install", "--python", self.python, "--reinstall-package", "skill-workbench", ROOT)
        else:
            self._run(self.python, "-I", "-m", "ensurepip")
            self._run(self.python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input", ROOT)
        (self.venv / "wb-plugin").write_text(str(ROOT), encoding="utf-8")
        self._run(self.python, "-I", "-m", "workbench", "--help")

    def _run(self, *command: object) -> None:
        """Not in the project's folder, whose own settings for an installer are none of wb's."""
        words = list(map(str, command))
        done = subprocess.run(
            words, cwd=self.data, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=STEP_SECONDS, **_NO_WINDOW
        )
        # An index's address may hold a password.
        output = re.sub(r"://[^/\s]*@", "://", done.stdout.decode("utf-8", "replace"))
        with self.log.open("a", encoding="utf-8") as log:
            log.write(f"$ {' '.join(words)}\n{output}\n")
        if done.returncode:
            lines = [line for line in output.splitlines() if line.strip()] or [f"{words[0]} failed"]
            raise Failure(next((line for line in lines if re.match(r"\W*(error|×)", line, re.I)), lines[-1]))

    def _start(self) -> None:
        """A process that outlives the agent and holds none of its pipes. It may have to replace the environment."""
        self.log.write_bytes(b"")
        python = getattr(sys, "_base_executable", "") or sys.executable
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [python, "-I", str(ROOT / "plugin" / "launch.py"), str(self.data), "--plugin-install"]
        subprocess.Popen(command, start_new_session=True, **quiet, **_NO_WINDOW)

    def _lock(self) -> bool:
        if self.lock.exists() and not self._is_locked():
            self.lock.unlink(missing_ok=True)
        with suppress(FileExistsError), self.lock.open("x"):
            return True
        return False

    def _is_locked(self) -> bool:
        """Not by a process that was killed. The lock is empty until its process has started."""
        try:
            age, holder = time.time() - self.lock.stat().st_mtime, self.lock.read_text()
            if holder and os.name == "posix":
                os.kill(int(holder), 0)
        except (OSError, ValueError):
            return False
        return age < (STEP_SECONDS if holder else 60)

    def _is_first_today(self) -> bool:
        mark = self.data / "said"
        if mark.exists() and time.time() - mark.stat().st_mtime < DAY:
            return False
        mark.touch()
        return True


_NO_WINDOW = {"creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}


def _new_enough_python() -> str:
    if sys.version_info >= OLDEST_PYTHON:
        return sys.executable
    for minor in range(OLDEST_PYTHON[1] + 9, OLDEST_PYTHON[1] - 1, -1):
        if found := shutil.which(f"python3.{minor}"):
            return found
    raise Failure("install Python {}.{} or later, or uv".format(*OLDEST_PYTHON))


def _reply(kind: str, **details: str) -> str:
    home = Path(os.environ.get("WB_HOME") or "~/.skill-workbench").expanduser()
    if re.search(r"(?m)^notices *= *false", _read(home / "config.toml")):
        return ""
    payload = json.loads(sys.stdin.buffer.read() or "{}")
    language = _read(home / "notices" / "language") or os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    is_chinese = language.startswith("zh") or bool(re.search("[\u4e00-\u9fff]{2}", str(payload.get("prompt"))))
    return json.dumps({"systemMessage": "wb: " + NOTICES[kind][is_chinese].format(**details)})


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""
