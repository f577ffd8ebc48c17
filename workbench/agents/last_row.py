"""Looking up one recent row of a transcript while a hook waits."""

import json
import mmap
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields


def last_row_with(transcript: str, mark: str, within: int = 0) -> "Fields":
    """The last row that holds this text, or nothing. `within` limits the search to so many bytes at the end."""
    try:
        if not os.path.isfile(transcript):
            return {}
        with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            at = text.rfind(mark.encode("utf-8", "replace"), max(len(text) - within, 0) if within else 0)
            if at < 0:
                return {}
            text.seek(text.rfind(b"\n", 0, at) + 1)
            row = json.loads(text.readline())
    except (OSError, ValueError, RecursionError):
        return {}
    return row if isinstance(row, dict) else {}
