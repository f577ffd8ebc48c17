"""The last step of whatever changes lessons or skills."""

import os

from workbench.index import Index


def refresh_notes(index: Index) -> None:
    """Bring up to date every vault that shows these libraries. Most have none, and are spared the import."""
    signs = [os.path.join(index.settings.home, "vaults"), *(os.path.join(root.path, "_graph") for root in index.roots)]
    if any(map(os.path.isdir, signs)):
        from workbench.obsidian import refresh_vaults

        refresh_vaults(index)
