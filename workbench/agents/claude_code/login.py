"""The token from `claude setup-token`. The client hides it from hooks, so background work needs a copy of its own."""

import os
from pathlib import Path

from workbench.base.files import text_or_nothing, write_atomic
from workbench.base.home import make_private
from workbench.base.settings import Settings

TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"


def token_file(settings: Settings) -> Path:
    return settings.home / "login" / "claude-code"


def kept_token(settings: Settings) -> str:
    return text_or_nothing(token_file(settings)).strip()


def needs_token(settings: Settings) -> bool:
    """Whether background work calls the client, and this shell logs in to it with a token."""
    return settings.background_backend == "claude" and bool(os.environ.get(TOKEN, "").strip())


def keep_token(settings: Settings) -> None:
    """Only its owner can enter the folder, so the file is never readable by others."""
    settings.folder("login").chmod(0o700)
    write_atomic(token_file(settings), os.environ[TOKEN].strip())
    make_private(token_file(settings))
