"""The index of the libraries that apply in a folder. A hook opens it without `Library`, which is slow to load."""

import os
from collections.abc import Callable, Sequence

from workbench.agents.libraries import choose_roots
from workbench.base.files import StrPath
from workbench.base.settings import load_settings
from workbench.index.fresh import Index
from workbench.skills.roots import Root


def open_index(
    named: Sequence[StrPath | Root] = (),
    home: StrPath | None = None,
    cwd: StrPath | None = None,
    remark: Callable[[str], None] | None = None,
    hurry: float | None = None,
) -> Index:
    """The arguments are those of `Library`."""
    settings, here = load_settings(home), os.path.abspath(cwd or ".")
    roots = choose_roots(named, here, settings, hurry is not None)
    return Index(roots, settings, here, remark or (lambda _: None), hurry)
