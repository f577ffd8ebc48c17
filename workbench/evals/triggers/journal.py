"""What an optimisation has paid for so far, kept after every trial so that it can go on where it stopped."""

import json
import threading
from contextlib import suppress
from pathlib import Path

from workbench.base.files import write_atomic
from workbench.base.text import digest
from workbench.evals.triggers.probe import Probed


class SearchJournal:
    """Trials are good for as long as `conditions` hold, and rewrites for as long as the `search` is the same too.

    Queries are stored as digests, and a failed trial is not stored at all.
    """

    def __init__(self, path: Path, conditions: str, search: str, resume: bool = True) -> None:
        self._path, self._conditions, self._search = path, conditions, search
        self._lock = threading.Lock()
        self._trials: dict[str, list[Probed]] = {}
        self.rewrites: list[str] = []
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):  # All of it can be measured again.
            saved = json.loads(path.read_bytes())
            if resume and saved["conditions"] == conditions:
                self._trials = {key: [Probed(*row) for row in rows] for key, rows in saved["trials"].items()}
                self.rewrites = saved["rewrites"] if saved["search"] == search else []

    @property
    def size(self) -> int:
        return sum(map(len, self._trials.values()))

    def outcomes(self, description: str, query: str) -> list[Probed]:
        return self._trials.get(_key(description, query), [])

    def add_outcome(self, description: str, query: str, outcome: Probed) -> None:
        with self._lock:
            self._trials.setdefault(_key(description, query), []).append(outcome)
            self._save()

    def add_rewrite(self, description: str) -> None:
        self.rewrites.append(description)
        self._save()

    def _save(self) -> None:
        saved = {"conditions": self._conditions, "search": self._search, "rewrites": self.rewrites}
        write_atomic(self._path, json.dumps(saved | {"trials": self._trials}), durable=False)


def _key(description: str, query: str) -> str:
    return digest(json.dumps([description, query]), 16)
