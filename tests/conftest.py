"""Every test gets its own home, PATH, environment and project folder, and talks only to loopback.

Some need more, and skip without it: WB_TEST_CLAUDE is a `claude` program installed for the tests, WB_TEST_DATA the
folder of public data sets, and WB_TEST_CHROMIUM a browser (by default `chromium` on PATH).
"""

import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from tests.scripted_api import ScriptedApi
from tests.support import BIN, Wb
from workbench import Library

pytest_plugins = ["tests.other_agents"]
OUTSIDE = dict(os.environ)
CHROMIUM = OUTSIDE.get("WB_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
PROGRAMS = ("sh", "bash", "env", "git", "cat", "ls", "head", "grep", "mkdir", "sleep", "true", "uname", "dirname")


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A folder with `wb` and a few ordinary programs, so that no agent on this machine can be found."""
    folder = tmp_path_factory.mktemp("programs")
    found = {name: shutil.which(name, path=OUTSIDE["PATH"]) for name in PROGRAMS}
    for name, target in (found | {"wb": BIN / "wb", "python3": sys.executable}).items():
        if target:
            (folder / name).symlink_to(target)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, programs, monkeypatch):
    """The user's home. The working folder is `project` beside it."""
    machine = tmp_path_factory.mktemp("machine")
    for name in ("home", "project", "tmp"):
        (machine / name).mkdir()
    for name in os.environ.keys() - {"SYSTEMROOT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    environment = {
        **dict.fromkeys(("HOME", "USERPROFILE"), machine / "home"),
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), machine / "tmp"),
        "PATH": programs,
        "LANG": "C.UTF-8",
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_MANAGED_SETTINGS_PATH": machine / "managed",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(machine / "project")
    return machine / "home"


@pytest.fixture
def skills(home):
    """The user's own skills folder, which both wb and Claude Code read by default."""
    folder = home / ".claude" / "skills"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def library(skills):
    with Library(skills) as opened:
        yield opened


@pytest.fixture
def wb():
    return Wb()


@pytest.fixture
def api(home, monkeypatch):
    """The scripted Messages API, with a dummy key. Set `api.rules`; read `api.requests`."""
    server = ScriptedApi()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    yield server
    server.close()


@pytest.fixture
def claude(home, monkeypatch):
    """Puts the real Claude Code on PATH, and gives its path."""
    if not OUTSIDE.get("WB_TEST_CLAUDE"):
        pytest.skip("needs Claude Code: set WB_TEST_CLAUDE to a `claude` installed for testing, as .ci/run does")
    link = home.parent / "claude-bin" / "claude"
    link.parent.mkdir()
    link.symlink_to(OUTSIDE["WB_TEST_CLAUDE"])
    monkeypatch.setenv("PATH", str(link.parent), prepend=os.pathsep)
    return link


@pytest.fixture
def powershell(home, monkeypatch):
    """How to run a line in the real PowerShell."""
    if not (program := OUTSIDE.get("WB_TEST_POWERSHELL") or shutil.which("pwsh", path=OUTSIDE["PATH"])):
        pytest.skip("needs PowerShell: put `pwsh` on PATH, or set WB_TEST_POWERSHELL")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    return [program, "-NoProfile", "-NonInteractive", "-Command"]


@pytest.fixture
def page(home):
    """A Playwright page in real Chromium. A script error on it fails the test."""
    if not CHROMIUM:
        pytest.skip("needs Chromium: put `chromium` on PATH, or set WB_TEST_CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # As long as an action may wait. A busy machine needs more than the usual 5 s.
    with sync_playwright() as playwright:
        environment = {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8"}
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, env=environment, args=flags)
        opened, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        browser.close()
    assert not errors


@pytest.fixture(scope="session")
def public_data():
    if not OUTSIDE.get("WB_TEST_DATA"):
        pytest.skip("needs the public data sets: set WB_TEST_DATA to their folder")
    return Path(OUTSIDE["WB_TEST_DATA"])


@pytest.fixture(scope="session")
def real_skills(public_data, tmp_path_factory):
    """933 published skills. Shared between tests, so copy it before writing."""
    from workbench.evals.tasks.versions import unpack

    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(public_data / "real-skills.tar.gz") as archive:
        unpack(archive, folder)
    return folder / "real-skills"
