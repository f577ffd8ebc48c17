"""Claude Code's `claude -p` as a model, so that a subscription is enough."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from workbench.base.errors import ModelError
from workbench.base.home import OWN_CALL
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.models.api import status_advice
from workbench.models.model import Answer, Question

TIMEOUT = 600


def program() -> str:
    if not (path := shutil.which("claude")):
        raise ModelError("`claude` is not on PATH; install Claude Code, or choose another back end")
    return path


def environment() -> dict[str, str]:
    """For a `claude` that wb starts. Left alone, it retries a failing API ten times, for minutes."""
    return {"CLAUDE_CODE_MAX_RETRIES": "2", **os.environ, OWN_CALL: "1"}


def is_logged_in() -> bool:
    try:
        command = [program(), "auth", "status"]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30).returncode == 0
    except (ModelError, OSError, subprocess.TimeoutExpired):
        return False


def ask(question: Question) -> Answer:
    """With no tools, hooks, skills, project or transcript, and with `@path` in the prompt left as text."""
    with tempfile.TemporaryDirectory(prefix="wb-") as folder:
        Path(folder, "system.md").write_text(question.system, encoding="utf-8")
        command = [program(), "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
        command += ["--system-prompt-file", "system.md", f"--model={question.model}", "--output-format", "json"]
        try:
            done = subprocess.run(
                [*command, "--json-schema", json.dumps(question.schema)],
                input=question.prompt,
                cwd=folder,
                env=environment() | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise ModelError(f"`claude` gave no answer in {TIMEOUT} seconds; try again later") from None
    try:
        result = json.loads(done.stdout)
    except ValueError:
        said = clip(redact(done.stderr or done.stdout), 300)
        raise ModelError(f"`claude` exited with {done.returncode} ({said}); check that it is up to date") from None
    return answer_of(result[-1] if isinstance(result, list) else result)


def answer_of(result: dict[str, Any]) -> Answer:
    """The client's `result` event. It says `success` even for a failure, so `is_error` decides."""
    if result.get("is_error"):
        said = clip(redact(str(result.get("result") or result.get("errors") or result.get("subtype"))), 300)
        status = result.get("api_error_status")
        raise ModelError(f"`claude` failed ({said})" + (f": {status}, {status_advice(status)}" if status else ""))
    structured, used = result.get("structured_output"), result.get("usage") or {}
    text = str(result.get("result") or "") if structured is None else json.dumps(structured, ensure_ascii=False)
    read = sum(used.get(key) or 0 for key in ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"))
    return Answer(text, read, used.get("output_tokens") or 0)
