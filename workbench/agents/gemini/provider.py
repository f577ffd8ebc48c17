"""Which provider Gemini CLI talks to. Hooks load this."""

from workbench.base.backends import provider_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def provider(environment: "Mapping[str, str]") -> str:
    if environment.get("GOOGLE_GENAI_USE_VERTEXAI", "").lower() in ("1", "true"):
        return provider_name("gemini", environment.get("GOOGLE_VERTEX_BASE_URL"), "vertex")
    return provider_name("gemini", environment.get("GOOGLE_GEMINI_BASE_URL"))
