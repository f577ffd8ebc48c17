"""A skill's folder that is in no library, treated as a library of its own."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from workbench.base.files import StrPath, absolute
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.skills.parse import skill_file
from workbench.skills.roots import named_roots


@contextmanager
def alone(index: Index, folder: StrPath) -> Iterator[tuple[Index, Place]]:
    """The skill in `folder`, with an index that holds nothing else."""
    roots = named_roots([folder])
    with closing(Index(roots, index.settings, index.cwd, index.remark)) as own:
        yield own, own.resolve(str(folder))


@contextmanager
def holding(index: Index, skill: str) -> Iterator[tuple[Index, Place]]:
    """The skill of that name or else in that folder, however broken it is, with the index that knows it."""
    folder = absolute(skill, index.cwd)
    if index.find(skill) or not skill_file(folder).exists():
        yield index, index.page(skill)
    else:
        with alone(index, folder) as found:
            yield found
