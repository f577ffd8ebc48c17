"""`skillfs-views.toml`: which skills of a library an agent sees at once, and which it has to ask for.

Every skill is in some view. Edits keep comments and layout, and a file that cannot be read is never overwritten.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import Diagnostic, WorkbenchError
from workbench.base.files import BOM, MIB, FileFault, StrPath, newline_of, plain, read_exact, write_if_changed
from workbench.base.text import did_you_mean, fold

FILE_NAME = "skillfs-views.toml"
MAX_BYTES = 8 * MIB
KEYS = {
    "name": (str, 'text in quotes, such as "major"'),
    "default": (bool, "true or false, without quotes"),
    "description": (str, "text in quotes"),
    "skills": (list, 'a list of names, such as ["a", "b"]'),
}
STRING = r"'{3}(?s:.*?)'{3}|'[^']*+'|" r'"{3}(?s:.*?)"{3}|"(?:[^"\\]|\\.)*+"'
# In a TOML array: a name with its comma and the comment on its line, a comment alone, or a comma alone.
ITEM = rf"(?P<name>{STRING})(?P<comma>\s*+,)?(?P<comment>[ \t]*+#[^\n]*+)?|#[^\n]*+|,"


class View(NamedTuple):
    name: str
    default: bool = False
    description: str = ""
    skills: tuple[str, ...] = ()


class Views(NamedTuple):
    """The views of one library, as listed. At most one is the default. With no file there are none."""

    path: Path
    views: tuple[View, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def default(self) -> View | None:
        return next((view for view in self.views if view.default), None)

    def named(self, name: str) -> View:
        for view in self.views:
            if fold(view.name) == fold(name):
                return view
        hint = did_you_mean(name, [view.name for view in self.views])
        raise WorkbenchError(f"{self.path}: there is no view `{name}`; add it first.{hint}")

    def unassigned(self, ids: Iterable[str]) -> list[str]:
        """Those of `ids` that no view lists, sorted."""
        return sorted(set(ids).difference(*(view.skills for view in self.views)))

    def missing(self, ids: Iterable[str]) -> list[str]:
        """The listed names that are not among `ids`, sorted."""
        return sorted({skill for view in self.views for skill in view.skills}.difference(ids))

    def members(self, view: View, ids: Iterable[str]) -> list[str]:
        """The skills of `view` that exist, in its order. The default view also takes the unassigned ones."""
        known = set(ids)
        return [skill for skill in view.skills if skill in known] + (self.unassigned(known) if view.default else [])

    def visible(self, ids: Iterable[str]) -> list[str]:
        """What an agent sees at once: the default view and the unassigned skills."""
        return self.members(self.default or View("", default=True), ids)

    def hidden(self, ids: Iterable[str]) -> list[str]:
        """All the rest, sorted."""
        known = set(ids)
        return sorted(known.difference(self.visible(known)))


def read_views(root: StrPath) -> Views:
    """The views of the library at `root`. A file that is there but unusable raises FileFault."""
    path = Path(root, FILE_NAME)
    return _parse(path, _read(path))


def add_view(
    root: StrPath, name: str, *, description: str = "", default: bool = False, skills: Sequence[str] = ()
) -> Views:
    """Add a view and move `skills` into it. A new default view takes over from the old one."""
    import tomlkit

    with _editing(root) as (views, tables):
        if any(fold(view.name) == fold(name) for view in views.views):
            raise WorkbenchError(f"{views.path}: there is already a view `{name}`; choose another name")
        if not name.strip():
            raise WorkbenchError("a view needs a name; give one")
        for other in tables if default else ():
            if other.get("default"):
                other["default"] = False
        table = tomlkit.inline_table() if isinstance(tables, tomlkit.items.Array) else tomlkit.table()
        table.update({"name": name.strip(), "default": default} | ({"description": description} if description else {}))
        _move(tables, table, skills)
        if not isinstance(tables, tomlkit.items.Array) and tables and not tables.as_string().endswith("\n\n"):
            table.trivia.indent = "\n"
        tables.append(table)
    return read_views(root)


def move_skills(root: StrPath, skills: Sequence[str], view: str) -> Views:
    """List `skills` in `view`, and in no other. The caller checks that they exist."""
    with _editing(root) as (views, tables):
        _move(tables, tables[views.views.index(views.named(view))], skills)
    return read_views(root)


def _move(tables: Any, target: Any, skills: Sequence[str]) -> None:
    import tomlkit

    moving = set(skills)
    comments: dict[str, str] = {}
    for table in tables:
        if table is not target and moving.intersection(table.get("skills", ())):
            table["skills"] = _without(table["skills"], moving, comments)
    present = set(target.get("skills", ()))
    added = [skill for skill in dict.fromkeys(skills) if skill not in present]
    notes = [comment for skill, comment in comments.items() if skill in present]
    if added or notes or "skills" not in target:
        rows = [f"{tomlkit.string(skill).as_string()},{comments.get(skill, '')}" for skill in added]
        target["skills"] = _with(target.get("skills", tomlkit.array()), rows + [note.strip() for note in notes])


def _without(array: Any, names: set[str], comments: dict[str, str]) -> Any:
    """The array without `names`, whose comments go into `comments`.

    This and `_with` work on the array's text, since tomlkit drops an item's comment and renumbers at every change.
    """
    import tomlkit

    values = iter(array)

    def mark(item: re.Match[str]) -> str:
        if not item["name"] or (name := str(next(values))) not in names:
            return _with_own_comma(item)
        comments[name] = comments.get(name, "") + (item["comment"] or "")
        return "\0"

    marked = re.sub(ITEM, mark, array.as_string())
    kept = (re.sub("\0 *", "", line) for line in marked.split("\n") if "\0" not in line or line.strip("\0 \t"))
    return tomlkit.array(re.sub(r", *\]\Z", "]", "\n".join(kept)))


def _with(array: Any, rows: list[str]) -> Any:
    """The array with `rows` at its end, one a line."""
    import tomlkit

    text = re.sub(ITEM, _with_own_comma, array.as_string())
    indent = re.search(r"\n([ \t]+)\S", text)
    lines = "".join(f"\n{indent[1] if indent else '    '}{row}" for row in rows)
    return tomlkit.array(f"{text[:-1].rstrip()}{lines}\n]" if rows else text)


def _with_own_comma(item: re.Match[str]) -> str:
    if item["name"]:
        return f"{item['name']}{item['comma'] or ','}{item['comment'] or ''}"
    return item[0].removeprefix(",")


@contextmanager
def _editing(root: StrPath) -> Iterator[tuple[Views, Any]]:
    """The views and their TOML tables, which are saved afterwards with the file's own BOM and line endings."""
    import tomlkit

    path = Path(root, FILE_NAME)
    exact = _read(path)
    views = _parse(path, exact)
    document = tomlkit.parse(plain(exact).removesuffix("\n") + "\n" if exact else "")
    yield views, document.setdefault("view", tomlkit.aot())
    text = (BOM if exact.startswith(BOM) else "") + tomlkit.dumps(document).replace("\n", newline_of(exact))
    _parse(path, text)
    write_if_changed(path, text)


def _read(path: Path) -> str:
    try:
        return read_exact(path, MAX_BYTES)
    except FileNotFoundError:
        return ""


def _parse(path: Path, exact: str) -> Views:
    import tomllib

    try:
        document = tomllib.loads(plain(exact))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = ", with ASCII quotes, commas and spaces" if any(mark in exact for mark in "，“”＝\xa0\u3000") else ""
        raise FileFault(path, f"is not valid TOML ({error}); mend that line{hint}") from None
    tables = document.get("view", [])
    misnamed = any(key != "view" and key.lower() in ("view", "views") for key in document)
    if misnamed or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise FileFault(path, "does not list its views as expected; start each with the line [[view]]")
    views: dict[str, View] = {}
    warnings, has_default = [], False
    for number, table in enumerate(tables, 1):
        view = _view(path, number, table)
        if fold(view.name) in views:
            raise FileFault(path, f"has two views named `{view.name}`; rename or join them")
        if view.default and has_default:
            warnings.append(
                f"`{view.name}` is a second default view, so it counts as an ordinary one; keep one default"
            )
        warnings += [
            f"`{view.name}` has the unknown key `{key}`; use {', '.join(KEYS)}" for key in table if key not in KEYS
        ]
        views[fold(view.name)] = view._replace(default=view.default and not has_default)
        has_default = has_default or view.default
    return Views(path, tuple(views.values()), tuple(Diagnostic(str(path), 0, "warning", text) for text in warnings))


def _view(path: Path, number: int, table: dict[str, Any]) -> View:
    for key, value in table.items():
        if key not in KEYS and key.lower() in KEYS:
            raise FileFault(path, f"view {number} has the key `{key}`; write it as `{key.lower()}`")
        kind, wanted = KEYS.get(key, (object, ""))
        if not isinstance(value, kind) or (kind is list and not all(isinstance(item, str) for item in table[key])):
            raise FileFault(path, f"`{key}` of view {number} must be {wanted}")
    if not table.get("name", "").strip():
        raise FileFault(path, f"view {number} has no `name`; give it one")
    skills = tuple(dict.fromkeys(table.get("skills", ())))
    return View(table["name"], table.get("default", False), table.get("description", ""), skills)
