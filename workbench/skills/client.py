"""Reading Claude Code's settings, for what they say of the login, the model and the skill listing."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from workbench.base.files import FileFault, read_text
from workbench.skills.catalogue import LISTING_BUDGET, SMALL_LISTING_BUDGET, USUAL_FRACTION
from workbench.skills.roots import claude_home, project_root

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
    project = project_root(cwd) / ".claude"
    paths = (claude_home() / "settings.json", project / "settings.json", project / "settings.local.json")
    return [_read_settings(path) for path in paths]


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


def listing_budget_in(cwd: Path, remark: Callable[[str], None]) -> int:
    """Claude Code, too, goes on without settings that it cannot read."""
    try:
        return listing_budget(client_settings(cwd), os.environ)
    except FileFault as error:
        remark(f"{error}; the usual listing budget is assumed")
        return listing_budget({}, os.environ)


def listing_budget(settings: Mapping[str, Any], environment: Mapping[str, str]) -> int:
    """The size of Claude Code's listing under its `settings`, for a model with a 1M context unless they name Haiku."""
    own = settings.get("env")
    variables = {**environment, **(own if isinstance(own, dict) else {})}
    if (fixed := str(variables.get(BUDGET, ""))).isdecimal() and int(fixed):
        return int(fixed)
    model = str(variables.get("ANTHROPIC_MODEL") or settings.get("model"))
    budget = SMALL_LISTING_BUDGET if "haiku" in model.lower() else LISTING_BUDGET
    fraction = settings.get("skillListingBudgetFraction")
    return (
        round(budget * fraction / USUAL_FRACTION) if isinstance(fraction, int | float) and 0 < fraction <= 1 else budget
    )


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
