"""Nothing outside `agents/` knows an agent's tools, events, folders or variables."""

import ast
import re

import pytest

from tests.support import ROOT
from workbench import agents

PARTICULAR = re.compile(
    r"""CLAUDE_[A-Z]|CLAUDECODE|CODEX_[A-Z]|GEMINI_[A-Z]|COPILOT_[A-Z]|OPENCODE_[A-Z]|CURSOR_[A-Z]
    |(?<![\w~/])\.(claude|codex|gemini|copilot|cursor|opencode)\b|installed_plugins
    |^(Skill|Bash|Read|Write|Edit|MultiEdit|NotebookEdit|AskUserQuestion|apply_patch|activate_skill)$
    |Session(Start|End)|UserPrompt|(Pre|Post)ToolUse|Subagent(Start|Stop)\b|StopFailure|(Before|After)(Agent|Tool)
    |hook_event_name|hookSpecificOutput|additionalContext|systemMessage|transcript_path|toolUseResult""",
    re.VERBOSE,
)


def particulars(source):
    nodes = list(ast.walk(ast.parse(source)))
    types = {getattr(node, "annotation", None) for node in nodes}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in types)
    return [found[0] for text in texts if isinstance(text, str) and (found := PARTICULAR.search(text))]


def test_the_search_finds_what_it_is_for():
    assert len(particulars('f(home / ".claude", "Bash", f"{x}PostToolUse", env["CLAUDE_PID"], "Read it")')) == 4


@pytest.mark.parametrize("part", sorted(path.name for path in (ROOT / "workbench").glob("[a-z]*")))
def test_only_agents_know_an_agent(part):
    top = ROOT / "workbench" / part
    files = [] if part == "agents" else [top] if top.suffix == ".py" else top.rglob("*.py")
    assert not {str(file): found for file in files if (found := particulars(file.read_bytes()))}


def test_every_package_is_an_agent_that_goes_by_its_name():
    assert [agent.name for agent in agents.every()] == list(agents.names())
    assert agents.names()[0] == agents.named("claude").name == agents.DEFAULT


def test_an_unknown_agent_is_refused(wb):
    assert "claude-code" in wb("connect", "--agent", "nobody", code=2).stderr
