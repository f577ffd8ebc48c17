"""The two versions of a skill that a benchmark sets against each other, each frozen before the first trial.

Both get the same wiki and the same lessons, unless going without them is the point, so that only one thing differs.
"""

import filecmp
import io
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from workbench.agents.trials import Installed, trial
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import StrPath, absolute, is_inside, read_exact, write_atomic
from workbench.base.settings import Settings
from workbench.base.text import clip, fold
from workbench.evals.tasks.contents import files_in
from workbench.evals.tasks.workspace import iterations
from workbench.index import Index
from workbench.skills.header import read_header, replace_value
from workbench.skills.locate import Place, home_key
from workbench.skills.parse import parse_skill, skill_file

# In each iteration: the candidate as it was run. Nothing looks for skills in a dot-folder.
SNAPSHOT = ".snapshot"


class Versions(NamedTuple):
    """What the user asked to have compared, on which evals, and where. `Library.eval_bench` explains each."""

    skill: str | None
    skill_path: StrPath | None = None
    baseline: StrPath | None = None
    candidate: StrPath | None = None
    candidate_text: str | None = None
    eval_set: StrPath | None = None
    workspace: StrPath | None = None


class Side(NamedTuple):
    """`skill` is the frozen copy, if there is a skill. `lessons` has the block for each prompt."""

    configuration: str
    source: str
    skill: Path | None
    lessons: dict[str, str]


def is_without_lessons(baseline: StrPath | None) -> bool:
    return isinstance(baseline, str) and fold(baseline).replace("_", "-") in ("no-lessons", "without-lessons")


class Subject:
    """The skill under test. `lessons` has its block for each prompt, and `name` is what trials call it."""

    def __init__(self, index: Index, place: Place, eval_set: Path, lessons: dict[str, str], workspace: StrPath | None):
        self.place, self.eval_set, self.lessons, self.cwd = place, eval_set, lessons, index.cwd
        self.name = "-".join(place.path.name.replace(":", " ").split())
        self.workspace = absolute(workspace, index.cwd) if workspace else default_workspace(place, index.settings)
        if self.workspace.is_relative_to(place.path):
            raise UsageError(f"{self.workspace} is inside the skill, where trials could read it; choose another folder")

    @contextmanager
    def sides(self, candidate: StrPath | None, text: str | None, baseline: StrPath | None) -> Iterator[list[Side]]:
        """The candidate and the baseline, whose copies last as long as the block."""
        stand_in = candidate is not None or text is not None
        version = self._version(candidate) if candidate else Installed(self.place.path)
        with tempfile.TemporaryDirectory(prefix="wb-bench-") as name:
            scratch = Path(name)
            frozen = self._freeze(version if text is None else version._replace(text=text), scratch / "candidate")
            other = self._baseline(baseline or ("current" if stand_in else "none"), frozen, scratch)
            yield [Side("with_skill", str(candidate or self.place.path), frozen, self.lessons), other]

    def _baseline(self, named: StrPath, candidate: Path, scratch: Path) -> Side:
        word = fold(named).replace("_", "-") if isinstance(named, str) else ""
        if word in ("none", "no-skill", "without-skill"):
            return Side("without_skill", "none", None, {})
        if is_without_lessons(named):
            if not any(self.lessons.values()):
                raise WorkbenchError(f"{self.place.id} has no lessons to go without; `wb compile-wiki` makes them")
            bare = self._freeze(Installed(candidate), scratch / "baseline", wiki=False)
            return Side("without_lessons", "no-lessons", bare, {})
        if word == "current":
            version = Installed(self.place.path)
        elif word == "previous":
            version = self._previous()
        elif word.startswith("git:"):
            version = Installed(_from_git(self.place.path, str(named).strip()[4:], scratch / "git"))
        else:
            version = self._version(named, "; a baseline may also be none, no-lessons, current, previous or git:HEAD")
        return Side("old_skill", str(named), self._freeze(version, scratch / "baseline"), self.lessons)

    def _previous(self) -> Installed:
        kept = [path / SNAPSHOT for path in iterations(self.workspace).values() if (path / SNAPSHOT).is_dir()]
        if not kept:
            raise WorkbenchError(f"{self.workspace}: no version has been run there yet; name another baseline")
        return Installed(kept[-1])

    def _version(self, named: StrPath, advice: str = "") -> Installed:
        """A folder as it is, or a lone file among the skill's other files."""
        path = self.cwd / os.path.expanduser(named)
        if path.is_file():
            return Installed(self.place.path, text=read_exact(path))
        if not skill_file(path).is_file():
            raise WorkbenchError(f"{path}: is neither a SKILL.md nor a folder with one{advice}")
        return Installed(path)

    def _freeze(self, version: Installed, folder: Path, wiki: bool = True) -> Path:
        copy = folder / self.name
        with trial([version._replace(name=self.name, without=("wiki.md",))], {}) as fresh:
            shutil.copytree(fresh.skills[self.name], copy)
        # An eval set that is kept elsewhere in the skill than evals/ would tell a trial what it is graded on.
        if self.eval_set.is_relative_to(self.place.path):
            (copy / self.eval_set.relative_to(self.place.path)).unlink(missing_ok=True)
        if (parsed := parse_skill(copy)).status == "error":
            raise WorkbenchError(f"the SKILL.md of the {folder.name} cannot be run: {parsed.reasons[0]}")
        if wiki and (pages := [page for source in self.place.sources if (page := Path(source, "wiki.md")).is_file()]):
            shutil.copyfile(pages[-1], copy / "wiki.md")
        # Trials start the skill by typing its name, which this key forbids.
        if "user-invocable" in read_header(text := read_exact(copy / "SKILL.md")).data:
            write_atomic(copy / "SKILL.md", replace_value(text, "user-invocable", "true"), durable=False)
        return copy


def are_alike(one: Side, other: Side) -> bool:
    if not (one.skill and other.skill and one.lessons == other.lessons):
        return False
    ours, theirs = files_in(one.skill), files_in(other.skill)
    return ours.keys() == theirs.keys() and all(filecmp.cmp(ours[name], theirs[name], shallow=False) for name in ours)


def default_workspace(place: Place, settings: Settings) -> Path:
    name = f"{place.path.name}-workspace"
    if place.desk == place.folder and os.access(place.path.parent, os.W_OK):
        return place.path.with_name(name)
    return settings.folder("workspaces") / home_key(place.folder, place.plugin, place.id) / name


def find_workspace(index: Index, name: StrPath) -> Path:
    """A folder; or, where there is none, `SKILL` or `SKILL-workspace/…` for that skill's own workspace."""
    folder = absolute(name, index.cwd)
    if folder.exists() or Path(name).is_absolute():
        return folder
    first, *rest = Path(name).parts
    found = index.find(first.removesuffix("-workspace"))
    return default_workspace(found[0], index.settings).joinpath(*rest) if len(found) == 1 else folder


def _from_git(skill: Path, revision: str, target: Path) -> Path:
    if not revision or revision.startswith("-"):
        raise UsageError("name a revision after `git:`, as in git:HEAD or git:v1.2")
    try:
        done = subprocess.run(["git", "archive", "--format=tar", revision, "."], cwd=skill, capture_output=True)
    except OSError:
        raise WorkbenchError("`git` is not on PATH; install it, or give the older version as a folder") from None
    if done.returncode:
        said = clip(done.stderr.decode("utf-8", "replace"), 200)
        raise WorkbenchError(f"{skill}: git has no version of it at {revision!r} ({said}); name another revision")
    try:
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
            unpack(archive, target)
    except (tarfile.TarError, OSError) as error:
        raise WorkbenchError(f"{skill}: cannot be unpacked at {revision!r} ({error}); give it as a folder") from None
    if not skill_file(target).is_file():
        raise WorkbenchError(f"{skill}: had no SKILL.md at {revision!r}; name a later revision")
    return target


def unpack(archive: tarfile.TarFile, target: Path) -> None:
    """Files, and links that stay inside `target`. Python has a filter for this only from 3.11.4 on."""
    links = []
    for member in archive:
        path = target / member.name
        if not is_inside(path, target):
            raise tarfile.TarError(f"{member.name} lies outside it")
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.issym():
            path.symlink_to(member.linkname)
            links.append(path)
        elif member.isfile() and (content := archive.extractfile(member)):
            path.write_bytes(content.read())
            path.chmod(member.mode & 0o755 | 0o600)
    if outward := [link for link in links if not is_inside(link, target)]:
        raise tarfile.TarError(f"{outward[0].relative_to(target)} is a link that leads out of it")
