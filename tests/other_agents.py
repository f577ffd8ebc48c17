"""Fixtures that put the real Codex, Gemini CLI, Copilot CLI or OpenCode on PATH, set up to use `other_api`.

Each gives the program's path, and skips unless WB_TEST_CODEX, WB_TEST_GEMINI, WB_TEST_COPILOT or WB_TEST_OPENCODE
names one that was installed for the tests.
"""

import json
import os
import shutil

import pytest

from tests.scripted_api import ScriptedApi
from tests.support import write

OUTSIDE = dict(os.environ)


@pytest.fixture
def other_api(home):
    """A second scripted API, which stands for a provider other than that of `api`."""
    server = ScriptedApi()
    yield server
    server.close()


@pytest.fixture
def openai(other_api, monkeypatch):
    """`other_api`, as the endpoint of the openai back end."""
    monkeypatch.setenv("OPENAI_BASE_URL", f"{other_api.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    return other_api


@pytest.fixture
def put_on_path(home, monkeypatch):
    def put(name, **environment):
        variable = f"WB_TEST_{name.upper()}"
        if not OUTSIDE.get(variable):
            pytest.skip(f"needs `{name}`: set {variable} to one installed for testing, as .ci/run does")
        folder = home.parent / f"{name}-bin"
        folder.mkdir()
        (folder / name).symlink_to(OUTSIDE[variable])
        for helper in ("node", "rg"):
            if found := shutil.which(helper, path=OUTSIDE["PATH"]):
                (folder / helper).symlink_to(found)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        # Whatever it would fetch for itself, such as an update, goes to a closed port.
        for key, value in {"HTTPS_PROXY": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1", **environment}.items():
            monkeypatch.setenv(key, value)
        return folder / name

    return put


@pytest.fixture
def codex(home, other_api, put_on_path):
    """The model is one that Codex lists, so that tools are called through `exec`, as they are for its users."""
    write(
        home / ".codex/config.toml",
        'model = "gpt-6.2-sol"\nmodel_provider = "scripted"\n\n[model_providers.scripted]\nname = "scripted"\n'
        f'base_url = "{other_api.url}/v1"\nrequest_max_retries = 0\nstream_max_retries = 0\n',
    )
    return put_on_path("codex")


@pytest.fixture
def gemini(home, other_api, put_on_path):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"name": "gemini-2.5-flash"},
        "general": {"maxAttempts": 1},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    return put_on_path("gemini", GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=other_api.url)


@pytest.fixture
def copilot(other_api, put_on_path, tmp_path_factory):
    """It unpacks itself into its cache folder at its first start, so the tests share one."""
    return put_on_path(
        "copilot",
        COPILOT_OFFLINE="true",
        COPILOT_PROVIDER_BASE_URL=f"{other_api.url}/v1",
        COPILOT_MODEL="scripted",
        COPILOT_CACHE_HOME=str(tmp_path_factory.getbasetemp() / "copilot-cache"),
    )


@pytest.fixture
def opencode(home, other_api, put_on_path):
    options = {"baseURL": f"{other_api.url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
    settings = {"model": "scripted/scripted", "enabled_providers": ["scripted"], "provider": {"scripted": provider}}
    write(home / ".config/opencode/opencode.json", json.dumps(settings))
    return put_on_path(
        "opencode", npm_config_offline="true", OPENCODE_DISABLE_AUTOUPDATE="1", OPENCODE_DISABLE_MODELS_FETCH="1"
    )
