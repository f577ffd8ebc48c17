"""Writing in, copying and deleting runs' folders, so that none is ever seen half made or half gone."""

import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.base import sharing
from workbench.base.files import MIB, FileFault, is_inside, read_text, write_atomic, write_if_changed
from workbench.base.home import make_private
from workbench.store.attachments import MAX_ATTACHMENTS, without_secrets
from workbench.store.runs import RunId, duplicates, is_run_name, runs_under

_DRAFT = ".wb-draft-"
_OWN_RULES = "/.gitignore\n/.ignore\n"


def prepare_raw(raw: Path) -> None:
    """Make raw/, closed to other accounts and left out when an agent lists the skill's files.

    Agents list with ripgrep, which obeys `.ignore`. That file is written only where git will not show it.
    """
    raw.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(raw)
    if os.path.lexists(raw / ".ignore"):
        return
    rules = raw / ".gitignore"
    with suppress(OSError, FileFault):
        if not os.path.lexists(rules):
            write_if_changed(rules, _OWN_RULES)
        if {"*", "/.ignore", ".ignore"} & set(read_text(rules).splitlines()):
            write_if_changed(raw / ".ignore", "*\n")


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_in_run(path: Path, text: str, durable: bool = True) -> None:
    """Add or replace one file in a run's folder, by way of a draft, so that what a kill leaves is swept up."""
    folder = path.parent
    draft = draft_in(folder.parents[1] if is_run_name(folder.name) else folder.parent)
    try:
        draft.mkdir(mode=0o700)
        write_atomic(draft / path.name, text, durable=durable)
        make_private(draft / path.name)
        sharing.replace(str(draft / path.name), str(path))
    except OSError as error:
        if folder.is_dir():  # Else the run has been erased meanwhile, and stays so.
            raise FileFault(path, f"could not be written ({error.strerror}); it is unchanged") from None
    finally:
        remove_tree(draft)


def copy_run(run_id: str, source: Path, raw: Path) -> None:
    """Copy a run into another raw/, whole, or add the files that the copy lacks. Symlinks are left behind."""
    target, draft = raw / run_id, draft_in(raw)
    by_hand = RunId(run_id).by_hand
    if not by_hand and _modified(target) >= _modified(source):
        return
    files = run_files(run_id, source)
    whole = not target.exists()
    files = [name for name in files if whole or _modified(target / name) < _modified(source / name)]
    if not files or sum((source / name).stat().st_size for name in files) > MAX_ATTACHMENTS + 16 * MIB:
        return
    try:
        draft.mkdir(mode=0o700, parents=True)
        for name in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            content = (source / name).read_bytes()
            (draft / name).write_bytes(without_secrets(content) if by_hand else content)
            make_private(draft / name)
        for name in [Path()] if whole else files:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(target / name)
    finally:
        remove_tree(draft)


def run_files(run_id: str, folder: Path) -> list[Path]:
    """By their paths in the run's folder. A date folder may also hold other runs, which are left out."""
    files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and is_inside(path, folder)]
    by_hand = RunId(run_id).by_hand
    return [name for name in files if not (by_hand and name.parent.parts and is_run_name(name.parts[0]))]


def erase_run(raw: Path, run: str) -> None:
    if run not in runs_under(str(raw)):
        return
    for each in (*duplicates(str(raw), run), run):
        _erase_folder(raw, each)
    sweep_drafts(raw)


def _erase_folder(raw: Path, run: str) -> None:
    folder, by_hand = raw / run, RunId(run).by_hand
    if not by_hand or not any(is_run_name(path.name) and path.is_dir() for path in folder.iterdir()):
        _discard(folder, raw)
    else:  # A date folder that is a run may hold other runs too.
        for path in folder.iterdir():
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif not is_run_name(path.name):
                _discard(path, raw)
    with suppress(OSError):
        if not by_hand:
            folder.parent.rmdir()


def _modified(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return -1


def draft_in(raw: Path) -> Path:
    """A name under which to build a run out of sight, before one rename publishes it."""
    return raw / f"{_DRAFT}{os.getpid()}-{os.urandom(4).hex()}"


def sweep_drafts(raw: Path) -> None:
    """Remove what killed writers left behind."""
    with suppress(OSError):
        for name in os.listdir(raw):
            if name.startswith(_DRAFT) and _is_abandoned(raw / name):
                _discard(raw / name, raw)


def _discard(folder: Path, raw: Path) -> None:
    """Delete a folder under `raw` without its ever being seen, or published, half deleted."""
    remove_tree(folder.rename(draft_in(raw)))


def remove_tree(folder: Path) -> None:
    if os.path.lexists(folder):  # Most drafts have been moved into place, and shutil is slow to import.
        import shutil

        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(draft: Path) -> bool:
    if os.name == "posix":
        try:
            os.kill(int(draft.name.removeprefix(_DRAFT).partition("-")[0]), 0)
        except ProcessLookupError:
            return True
        except (PermissionError, ValueError):
            pass
    return time.time() - draft.stat().st_mtime > 3600
