"""The queries that a trigger set has ever held, so that one which was deleted is not drafted again.

They are kept as digests beside the private cases. Deleting the set's own file starts afresh.
"""

from collections.abc import Iterable
from pathlib import Path

from workbench.base.files import write_if_changed
from workbench.base.text import digest, fold
from workbench.evals.documents import read_json, texts_of, write_json
from workbench.evals.triggers.eval_set import Case, private_path


class Offered:
    def __init__(self, eval_set: Path) -> None:
        self._path = private_path(eval_set).with_name("offered.json")
        self._digests = set(texts_of(read_json(self._path))) if eval_set.exists() else set()

    def __contains__(self, case: Case) -> bool:
        return _digest(case) in self._digests

    def add(self, cases: Iterable[Case]) -> None:
        if new := set(map(_digest, cases)) - self._digests:
            self._digests |= new
            write_if_changed(self._path.with_name(".gitignore"), "*\n")
            write_json(self._path, sorted(self._digests))


def _digest(case: Case) -> str:
    return digest(fold(case.query), 16)
