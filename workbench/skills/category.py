"""The optional `_category.yaml` that names a folder of skills."""

from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault, read_text
from workbench.skills.header import load_mapping, read_header

FILE_NAME = "_category.yaml"


class Category(NamedTuple):
    name: str
    description: str
    diagnostics: tuple[Diagnostic, ...]


def read_category(folder: Path) -> Category:
    """The category of `folder`. Without a usable file it takes the folder's name; a broken file says why."""
    path = folder / FILE_NAME
    try:
        text = read_text(path)
    except FileNotFoundError:
        return Category(folder.name, "", ())
    except FileFault as error:
        return Category(folder.name, "", (Diagnostic(str(path), 0, "error", f"the file {error.fault}"),))
    header = load_mapping(text)
    if header.problems and (fenced := read_header(text)).found and not fenced.problems:
        header = fenced
    diagnostics = [Diagnostic(str(path), *problem) for problem in header.problems]
    values = {key.lower(): value.strip() for key, value in header.data.items() if isinstance(value, str)}
    if not values.get("name") and not diagnostics:
        diagnostics.append(Diagnostic(str(path), 0, "warning", "there is no `name`, so the folder's is used; add one"))
    return Category(values.get("name") or folder.name, values.get("description", ""), tuple(diagnostics))
