"""Opening a library, and finding a skill in it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Self

from workbench.base.files import StrPath
from workbench.base.settings import load_settings
from workbench.knowledge.index import Index
from workbench.skills.locate import Place
from workbench.skills.roots import Root, choose_roots, named_in_environment


class Core:
    def __init__(
        self,
        *paths: StrPath | Root,
        home: StrPath | None = None,
        cwd: StrPath | None = None,
        remark: Callable[[str], None] | None = None,
        hurry: float | None = None,
    ) -> None:
        """Open the libraries at `paths`; without any, those in `WB_LIBRARY`, or else the ones that agents read.

        `home` stands in for `WB_HOME`. `cwd` decides the project and defaults to the working folder. `remark` is
        called with what the user should know but what stops nothing, such as a file that cannot be read. `hurry`
        is for hooks: the seconds after which an answer is given from as much as has been indexed.
        """
        self.settings = load_settings(home)
        self.cwd = Path(os.path.abspath(cwd or "."))
        self.named = paths or named_in_environment()
        self.roots = choose_roots(self.named, self.cwd, self.settings.more_libraries)
        self.remark = remark or (lambda _: None)
        self.index = Index(self.roots, self.settings, self.cwd, self.remark, hurry)
        self._losses_told: set[str] = set()

    def place(self, skill: str) -> Place:
        """Where a skill is, given its id, declared name or folder. Remarks if its knowledge has vanished."""
        place = self.index.resolve(skill)
        if not self.index.hurried:
            from workbench.knowledge.safety import SafetyCopy

            copy = SafetyCopy(place, self.settings)
            if (lost := copy.keep(new_runs=True)) and place.id not in self._losses_told:
                self._losses_told.add(place.id)
                self.remark(copy.notice(lost))
        return place

    def close(self) -> None:
        """Release the index. The library can still be used, and opens it again."""
        self.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
