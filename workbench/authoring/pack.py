"""A `.skill` package: a zip of one folder, the same to the byte whenever the files' contents are."""

import glob
import io
import stat
import zipfile
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from workbench.authoring.contents import Contents, File
from workbench.authoring.github import publish, require_ready
from workbench.authoring.instructions import MarkdownFile
from workbench.authoring.lint.specification import field_findings, parser_findings
from workbench.authoring.upload import upload_faults
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import read_exact, write_atomic
from workbench.base.settings import Settings
from workbench.index import Index
from workbench.index.outside import holding
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill, skill_file
from workbench.store.projects import home_project


class Packed(NamedTuple):
    """`files` and `left_out` are paths within the skill. `repository` is empty unless one was created.

    `upload_faults` are the reasons, if any, for which claude.ai would reject the package.
    """

    path: Path
    sha256: str
    files: list[str]
    left_out: list[str]
    repository: str = ""
    upload_faults: tuple[str, ...] = ()


class Selection(NamedTuple):
    """What goes into a package. `allow` names files to pack although they seem to hold a secret."""

    with_wiki: bool
    exclude: Sequence[str]
    allow: Sequence[str]


def pack(
    index: Index,
    skill: str,
    output: Path,
    selection: Selection,
    github: bool,
    repo: str | None,
    consent: Callable[[str, int], bool] | None,
) -> Packed:
    """Write the package; with `github`, also create the private repository `repo`, unless `consent` declines."""
    if repo and not github:
        raise UsageError("--repo goes with --github")
    with holding(index, skill) as (_, place):
        repo = repo or place.path.name
        if github:
            require_ready(repo)
        contents = _checked_contents(place, index.settings, selection, output)
        if selection.with_wiki and home_project(place, index.settings):
            index.remark(f"{place.id} lives in a project, so its lessons may tell of it; read them before you share.")
    packed = _write_package(contents, output)._replace(upload_faults=tuple(upload_faults(contents)))
    if packed.upload_faults:
        index.remark(
            "\n  ".join(["claude.ai will reject this package, though other clients take it:", *packed.upload_faults])
        )
    if github and (not consent or consent(repo, len(packed.files))):
        return packed._replace(repository=publish(repo, place.path.name, contents.files))
    return packed


def _checked_contents(place: Place, settings: Settings, selection: Selection, output: Path) -> Contents:
    """Raises WorkbenchError, with every fault, if the skill breaks the specification or would leak a secret."""
    path, skill = skill_file(place.path), parse_skill(place.path, settings.max_skill_bytes)
    page = MarkdownFile("" if skill.status == "error" else read_exact(path, settings.max_skill_bytes))
    findings = [*parser_findings(place, list(skill.diagnostics), page if page.exact else None)]
    if errors := [str(one) for one in (*findings, *field_findings(place, path, page)) if one.severity == "error"]:
        raise WorkbenchError("\n  ".join(["nothing was packed, because the skill is not valid:", *errors]))
    with_wiki, exclude, allow = selection
    if output.is_file() and output.resolve().is_relative_to(top := place.path.resolve()):  # The last package.
        exclude = [*exclude, glob.escape(output.resolve().relative_to(top).as_posix())]
    contents = Contents(place, exclude)
    if with_wiki:
        contents.add_wiki(page.chinese)
    contents.require_no_leaks([Path(name).as_posix() for name in allow])
    return contents


def _write_package(contents: Contents, output: Path) -> Packed:
    """`output` is the file if it ends in .skill or .zip, and otherwise its folder."""
    name = contents.place.path.name
    path = output if output.suffix.lower() in (".skill", ".zip") and not output.is_dir() else output / f"{name}.skill"
    data = _zipped(name, contents.files)
    write_atomic(path, data)
    return Packed(path, sha256(data).hexdigest(), sorted(contents.files), contents.left_out)


def _zipped(folder: str, files: dict[str, File]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{folder}/{name}", date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, on any system, so that the modes count.
            entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED, compresslevel=9)
    return buffer.getvalue()
