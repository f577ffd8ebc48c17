"""The skills that other projects have of their own, which `compile-wiki --all` and `doctor` also see to."""

import os
from collections.abc import Iterator
from contextlib import closing

from workbench.index import Index
from workbench.index.opening import open_index
from workbench.store.elsewhere import skills_elsewhere


def other_projects(index: Index) -> Iterator[tuple[Index, list[str]]]:
    """The index of each other project whose own skills have runs, with those skills' ids."""
    for folder, stores in skills_elsewhere(index.settings, index.all_places()).items():
        with closing(open_index(home=index.settings.home, cwd=folder, remark=index.remark)) as other:
            yield other, [place.id for place in other.all_places() if os.path.realpath(place.store) in stores]
