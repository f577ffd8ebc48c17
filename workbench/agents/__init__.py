"""All that is particular to one agent, a package each. Nothing outside knows its tools, events, folders or variables.

A package here has hooks if it has a `payloads.py`. Then its `AGENT` is a `protocol.Agent`, which goes by the
package's name, with hyphens. Hooks load this module, so it imports next to nothing.
"""

import os
from functools import cache

from workbench.agents.protocol import Agent

DEFAULT = "claude-code"


@cache
def names() -> tuple[str, ...]:
    """The default first. This is also the order in which the agents' skill folders take precedence."""
    here = os.path.dirname(__file__)
    packages = (name for name in os.listdir(here) if os.path.exists(os.path.join(here, name, "payloads.py")))
    found = (package.replace("_", "-") for package in packages)
    return tuple(sorted(found, key=lambda name: (name != DEFAULT, name)))


def named(name: str = DEFAULT) -> Agent:
    """By its name, or by that of its program."""
    if name == DEFAULT or name in names():
        return _loaded(name)
    for agent in every():
        if name.lower() in (agent.name, agent.program):
            return agent
    from workbench.base.errors import UsageError

    raise UsageError(f"no agent is named {name!r}; choose one of {', '.join(names())}")


def every() -> list[Agent]:
    return [_loaded(name) for name in names()]


def _loaded(name: str) -> Agent:
    agent: Agent = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["AGENT"]).AGENT
    return agent


def here() -> list[Agent]:
    """Those that this process runs inside. One agent may have started another."""
    return [agent for agent in every() if os.environ.get(agent.conversation_variable)]


def conversations_here() -> list[str]:
    return [os.environ[agent.conversation_variable] for agent in here()]


def provider_here() -> str:
    """The provider of the conversation that this process runs inside, if any. Nested ones give a name of no one's."""
    providers = {agent.provider(None) for agent in here()}
    return "+".join(sorted(providers))
