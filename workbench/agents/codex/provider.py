"""Which provider Codex talks to. Hooks load this."""

from workbench.base.backends import provider_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def provider(environment: "Mapping[str, str]", route: str = "") -> str:
    """`route` is a conversation's `model_provider/model`. Without it, they are the ones in the user's config.toml."""
    return provider_name("codex", environment.get("OPENAI_BASE_URL"), route, "api.openai.com")
