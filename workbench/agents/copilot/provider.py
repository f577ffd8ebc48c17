"""Which provider Copilot CLI talks to. Hooks load this."""

from workbench.base.backends import provider_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def provider(environment: "Mapping[str, str]") -> str:
    github = environment.get("COPILOT_GH_HOST") or environment.get("GH_HOST")
    return provider_name("copilot", environment.get("COPILOT_PROVIDER_BASE_URL") or github, own_host="github.com")
