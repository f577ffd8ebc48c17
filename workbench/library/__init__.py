"""`Library`, the front door that the command line, the hooks, the MCP server and Python programs share.

Each module here holds one group of its methods. They only resolve names and hand the work to a lower layer, which
they import when called, because every hook and command pays for what is imported here.
"""

from workbench.library.authoring import Authoring
from workbench.library.benchmarks import Benchmarks
from workbench.library.capture import Capture
from workbench.library.correcting import Correcting
from workbench.library.exploring import Exploring
from workbench.library.graphs import Graphs
from workbench.library.learning import Learning
from workbench.library.linting import Linting
from workbench.library.running import Running
from workbench.library.triggers import Triggers


class Library(Capture, Running, Authoring, Linting, Benchmarks, Triggers, Correcting, Learning, Graphs, Exploring):
    """One or more folders of skills, and what those skills have learned.

    >>> library = Library("path/to/skills")
    >>> library.archive("user-behavior", input="Retention for May", summary="- The export is in UTC.")
    >>> library.compile_wiki("user-behavior", backend="offline")
    >>> library.context("competitor-analysis", task="Compare daily retention").text

    Every call sees the files as they are at that moment. A failure raises `WorkbenchError`.
    """
