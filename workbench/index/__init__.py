"""The disposable SQLite index over a set of libraries. Markdown is the truth; this only makes it quick to ask."""

from workbench.index.database import healing
from workbench.index.fresh import Index

__all__ = ["Index", "healing"]
