"""Which provider Claude Code talks to. Hooks load this."""

from workbench.base.backends import provider_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY")


def provider(environment: "Mapping[str, str]") -> str:
    """`environment` is as the client has it, with the `env` of its settings. That is what its hooks are given."""
    for cloud in _CLOUDS:
        if environment.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() not in ("", "0", "false", "no", "off"):
            return provider_name("anthropic", environment.get(f"ANTHROPIC_{cloud}_BASE_URL"), cloud.lower())
    return provider_name("anthropic", environment.get("ANTHROPIC_BASE_URL"), own_host="api.anthropic.com")
