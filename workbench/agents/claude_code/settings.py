"""Reading Claude Code's settings, for what they say of the login, the model and the skill listing."""

import json
from pathlib import Path
from typing import Any

from workbench.agents.claude_code.folders import settings_path
from workbench.base.files import FileFault, read_text

# What the client needs in order to log in. These can run programs and redirect the key, so a project has no say.
LOGIN_SETTINGS = (
    "env",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "modelOverrides",
)
# What decides how the model answers, and which skills it is told of.
MODEL_SETTINGS = (
    "model",
    "effortLevel",
    "alwaysThinkingEnabled",
    "language",
    "skillListingBudgetFraction",
    "skillListingMaxDescChars",
    "skillOverrides",
    "disableBundledSkills",
)
_TABLES = ("env", "enabledPlugins", "skillOverrides")
BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


def read_client_settings(cwd: Path) -> list[dict[str, Any]]:
    """Claude Code's settings as they apply in `cwd`, weakest first: the user's, the project's, the local ones."""
    return [_read_settings(Path(settings_path(scope, cwd))) for scope in ("user", "project", "local")]


def client_settings(cwd: Path) -> dict[str, Any]:
    """What a trial keeps of the user's settings: the login, `env`, the model and the skill listing's size."""
    layers = read_client_settings(cwd)
    kept = {key: layers[0][key] for key in LOGIN_SETTINGS if key in layers[0]}
    for layer in layers:
        for key in layer.keys() & MODEL_SETTINGS:
            both = isinstance(kept.get(key), dict) and isinstance(layer[key], dict)
            kept[key] = kept[key] | layer[key] if both else layer[key]
    if budget := [layer["env"][BUDGET] for layer in layers if BUDGET in layer.get("env", {})]:
        kept["env"] = {**kept.get("env", {}), BUDGET: budget[-1]}
    return kept


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(read_text(path).strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise FileFault(path, f"is not valid JSON ({error}); mend it") from None
    if not isinstance(settings, dict):
        raise FileFault(path, "is not a JSON object; mend it")
    return {key: value for key, value in settings.items() if key not in _TABLES or isinstance(value, dict)}
