"""The language that the user writes in. Most events show none, so the last that was seen is remembered."""

import os
from contextlib import suppress

from workbench.base.repository import small_file
from workbench.base.settings import Settings
from workbench.base.text import has_chinese, is_chinese

# Fewer may be a skill's name and a file's, which anyone types.
ENGLISH_WORDS = 5


def note_language(settings: Settings, text: str) -> None:
    """`text` is what the user wrote."""
    text = text[:1000].lstrip()
    if text.startswith(("/", "$")):  # A skill's name.
        text = " ".join(text.split()[1:])
    is_english = not has_chinese(text) and len(text.split()) >= ENGLISH_WORDS
    language = "zh" if is_chinese(text) else "en" if is_english else ""
    if language and language != _last_seen(settings):
        with suppress(OSError):
            (settings.folder("notices") / "language").write_bytes(language.encode())


def language_of(settings: Settings) -> str:
    """`en` or `zh`."""
    return settings.language if settings.language != "auto" else _last_seen(settings)


def _last_seen(settings: Settings) -> str:
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    name = small_file(settings.in_home("notices", "language")) or locale
    return "zh" if name.startswith("zh") else "en"
