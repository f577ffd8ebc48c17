"""`wb mcp`: serving the library to any agent that speaks MCP."""

from importlib.util import find_spec

from workbench.base.errors import WorkbenchError
from workbench.library import Library


def mcp_command(library: Library) -> None:
    """Serve the library to an agent over MCP, on standard input and output.

    Example:
    wb mcp --library ~/.agents/skills
    """
    if not find_spec("mcp"):
        raise WorkbenchError('the MCP server needs an extra; in a checkout of wb, run: pip install ".[mcp]"')
    from workbench.mcp import build_server

    build_server(*library.named).run("stdio")
