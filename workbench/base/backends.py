"""The one list of back ends, and how a provider is named. Hooks load this, so it imports next to nothing."""

# Each back end's class, as `module:name` under `workbench`. It is imported when it is chosen.
BACKENDS = {
    "api": "models.anthropic_api:AnthropicApi",
    "claude": "agents.claude_code.one_shot:ClaudeCodeBackend",
    "openai": "models.openai_api:OpenAiApi",
    "codex": "agents.codex.one_shot:CodexBackend",
    "gemini": "agents.gemini.one_shot:GeminiBackend",
    "copilot": "agents.copilot.one_shot:CopilotBackend",
    "opencode": "agents.opencode.one_shot:OpenCodeBackend",
}
BACKEND_CHOICES = ("auto", *BACKENDS, "offline")
# Of a run that an agent archived, when wb cannot tell which agent. A run that a person wrote has no provider.
UNKNOWN_PROVIDER = "unknown"


def provider_name(family: str, url: str | None = None, route: str = "", own_host: str = "") -> str:
    """Who sees what is sent, as `family[:route][@host]`. Equal names are the same provider.

    `family` is `anthropic` or a back end's name. `url` is the endpoint, which goes unsaid if it is `own_host`. `route`
    is what an agent with several providers calls the one in use. A URL can hold a key, so only its host is kept, with
    a checksum of its path, by which one gateway may lead to several providers.
    """
    route = route.replace("@", "%40")
    name = f"{family}:{route}" if route else family
    if not url or not url.strip():
        return name
    address = (url.partition("://")[2] or url).strip()
    host, _, path = address.partition("?")[0].rpartition("@")[2].partition("/")
    if host.lower() == own_host:
        return name
    if path := path.strip("/").removesuffix("v1").strip("/"):
        from zlib import crc32

        return f"{name}@{host.lower()}/{crc32(path.encode('utf-8', 'replace')) >> 8:06x}"
    return f"{name}@{host.lower()}"


def family_of(provider: str) -> str:
    return provider.partition("@")[0].partition(":")[0]


def route_of(provider: str) -> str:
    return provider.partition("@")[0].partition(":")[2].replace("%40", "@")
