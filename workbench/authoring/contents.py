"""What of a skill may leave the machine: its own files, without runs, credentials or one project's lessons."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from workbench.authoring.leaks import by_line
from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, FileFault, size_text
from workbench.base.secrets import find_personal_data, find_secrets
from workbench.skills.locate import Place
from workbench.skills.parse import FILE_NAME, skill_file
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import lesson_id
from workbench.store.wiki.page import read_wiki

MAX_BYTES = 200 * MIB
MAX_FILES = 10_000
_ANYWHERE = (
    r"(?i)\.(?:git|hg|svn|venv|ssh|aws|gnupg|obsidian|ds_store|envrc|netrc|npmrc|pypirc|\w+_cache)|\.env(?:\W.*)?"
    r"|__pycache__|node_modules|thumbs\.db|.*\.(?:env|pyc|skill|wb-tmp|p12|pfx|jks|keystore|swp)"
)
# What stands beside a SKILL.md for its author's use. Evals are often drafted from people's requests.
_BESIDE_A_SKILL = r"(?i)\..*|raw|evals|venv|_graph|.*-workspace|wiki(?: .*)?\.md.*"
_TEMPLATES = (".env.example", ".env.sample", ".env.template")


class File(NamedTuple):
    data: bytes
    executable: bool = False


class Contents:
    """`files` are by their path in the package. `left_out` has each path that is not, a folder as a whole."""

    def __init__(self, place: Place, exclude: Sequence[str]) -> None:
        self.place, self._exclude = place, [pattern.removeprefix("./").rstrip("/") for pattern in exclude]
        self._top = place.path.resolve()
        self._size = 0
        self.files: dict[str, File] = {}
        self.left_out: list[str] = []
        self._gather(self._top, "", (self._top,))
        if FILE_NAME not in self.files:
            fault = "is excluded, misspelled or a link out of the skill; a package needs a real SKILL.md"
            raise FileFault(skill_file(place.path), fault)
        own_meta = Path(place.desk, "meta.md")
        if place.desk != place.folder and own_meta.is_file() and not self._is_excluded("meta.md"):
            self._add("meta.md", own_meta)

    def add_wiki(self, chinese: bool) -> None:
        """A fresh page of the lessons that any project is served. The run index and withdrawn lessons stay behind."""
        name = self.place.path.name
        page = Draft("", None, name, name, chinese)
        for lesson in read_wiki(self.place).live():
            if not (lesson.is_local or lesson.held):
                name = lesson.id if not lesson.note or lesson.promoted else lesson_id(lesson.shown)
                page.put(lesson._replace(id=name, text=lesson.shown, note=False, heading="", replaces=""))
        self.files["wiki.md"] = File((page.text() or page.source).encode())
        self.left_out = [path for path in self.left_out if path != "wiki.md"]

    def require_no_leaks(self, allowed: Sequence[str]) -> None:
        leaks = [leak for name in sorted(self.files) if name not in allowed for leak in self._leaks(name)]
        if leaks:
            advice = "nothing was packed. Remove these, --exclude the file, or --allow it if they are only examples:"
            raise WorkbenchError("\n  ".join([advice, *leaks]))

    def _leaks(self, name: str) -> Iterator[str]:
        if name.lower() == "wiki.md":
            yield from self._wiki_leaks()
            return
        data = self.files[name].data
        is_wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        if is_wide or b"\0" not in data[:8000]:
            text = data.decode("utf-16" if is_wide else "utf-8", "replace")
            yield from (f"{self.place.path / name}:{n}: {kind}" for n, kind in by_line(text, find_secrets(text)))

    def _wiki_leaks(self) -> Iterator[str]:
        """By their lines in the user's own page, which is the one to mend."""
        for lesson in read_wiki(self.place).live():
            text = "" if lesson.is_local else f"{lesson.heading}\n{lesson.text}"
            kinds = dict.fromkeys(found.kind for found in (*find_secrets(text), *find_personal_data(text)))
            yield from (f"{self.place.wiki}:{lesson.line}: {kind}" for kind in kinds)

    def _gather(self, folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
        for path in sorted(folder.iterdir()):
            name, target = prefix + path.name, Path(os.path.realpath(path))
            if self._is_excluded(name) or _is_private(path) or not self._may_follow(path, target) or target in above:
                self.left_out.append(name)
            elif target.is_dir():
                self._gather(target, f"{name}/", (*above, target))
            elif target.is_file():
                self._add(name, target)
            else:
                self.left_out.append(name)

    def _is_excluded(self, name: str) -> bool:
        return any(fnmatchcase(part, pattern) for pattern in self._exclude for part in (name, os.path.basename(name)))

    def _may_follow(self, path: Path, target: Path) -> bool:
        """A link is packed as what it leads to, so that must be something which could be packed."""
        if target == path:
            return True
        inner = [step for step in (target, *target.parents) if self._top in step.parents]
        excluded = (self._is_excluded(step.relative_to(self._top).as_posix()) for step in inner)
        return bool(inner) and not any(map(_is_private, inner)) and not any(excluded)

    def _add(self, name: str, path: Path) -> None:
        status = path.stat()
        self._size += status.st_size
        if self._size > MAX_BYTES or len(self.files) >= MAX_FILES:
            limits = f"{size_text(MAX_BYTES)} or {MAX_FILES:,} files"
            raise FileFault(path, f"takes the package past the limit of {limits}; leave some out with --exclude")
        if not name.isprintable() or "\\" in name:
            raise FileFault(path, "has a name that cannot be unpacked everywhere; rename it")
        self.files[name] = File(path.read_bytes(), bool(status.st_mode & stat.S_IXUSR))


def _is_private(path: Path) -> bool:
    if path.name in _TEMPLATES:
        return False
    beside = re.fullmatch(_BESIDE_A_SKILL, path.name) and skill_file(path.parent).exists()
    return bool(beside or re.fullmatch(_ANYWHERE, path.name))
