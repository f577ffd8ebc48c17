"""The second version of a page that Dropbox, Syncthing or Nextcloud saves when two machines have both changed it."""

import os
import re
from pathlib import Path

from workbench.skills.locate import Place

_COPY = r"{}(?=[ ._(（-]).*(?:conflicted|sync-conflict|\(conflict|konflikt|conflit|冲突副本|的冲突|衝突|競合).*\.md"


def conflict_copies(place: Place, page: str = "wiki") -> list[Path]:
    try:
        with os.scandir(place.store) as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []
    alike = (name for name in sorted(names) if name.lower().startswith(page) and name != f"{page}.md")
    return [Path(place.store, name) for name in alike if re.fullmatch(_COPY.format(page), name, re.IGNORECASE)]


def conflict_notices(place: Place) -> list[str]:
    advice = {
        "wiki": f"is a conflict copy; the next change to the wiki merges it, and `wb restore {place.id}` does so now",
        "meta": "is a conflict copy, which wb does not read; move what you need into meta.md, and delete it",
    }
    return [f"{path}: {advice[page]}" for page in advice for path in conflict_copies(place, page)]
