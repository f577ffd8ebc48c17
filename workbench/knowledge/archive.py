"""Writing runs. A run appears whole or not at all, holds no secret, and is never changed afterwards."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import MIB, FileFault, StrPath, is_inside, plain, size_text, write_atomic
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import digest, one_line, slug, without_folders
from workbench.knowledge.runs import FORMAT, MAX_TEXT, OUTCOMES, FollowUp, Run, is_run_name, runs_under
from workbench.skills.locate import Place

MAX_ATTACHMENTS = 200 * MIB
MAX_LISTED = 200
_DRAFT = ".wb-draft-"


def source_key(source: str) -> str:
    """The end of the id of the run captured from `source`, so that it is recognised when seen again."""
    return digest(source, 10)


def write_run(
    place: Place, settings: Settings, run: Run, when: datetime, attach: Sequence[StrPath] = (), source: str = ""
) -> Run:
    """Store `run`, whose id, path and time are assigned here, and return it as it was stored."""
    run = _cleaned(run)
    attachments = _attachments(attach)
    suffix = source_key(source) if source else os.urandom(4).hex()
    run_id = f"{when.date()}/" + "-".join(filter(None, [f"{when:%H%M%S}", slug(run.topic), suffix]))
    run = run._replace(id=run_id, path=place.raw / run_id, time=when.isoformat(timespec="seconds"))
    if not is_inside(run.path.parent, place.store) or run.path.parent.is_symlink():
        raise FileFault(place.raw, "links out of the skill's folder; replace the link with a real folder")

    # Each run carries its own .gitignore, which no rule further up can undo and no teammate's commit can remove.
    files = {} if settings.share_runs else {".gitignore": "*\n"}
    files |= {"input.md": run.input + "\n", "summary.md": _frontmatter(run) + run.summary + "\n"}
    files |= {"errors.md": run.errors + "\n"} if run.errors else {}
    files |= {f"follow-up-{n}.md": _follow_up_text(turn) for n, turn in enumerate(run.follow_ups, 1)}
    draft = draft_in(place.raw)
    try:
        if place.store != place.folder:
            settings.folder()
        draft.mkdir(parents=True)
        for name, text in files.items():
            _write(draft / name, text.encode())
        for name, path in attachments.items():
            (draft / "outputs" / name).parent.mkdir(parents=True, exist_ok=True)
            _write(draft / "outputs" / name, _without_secrets(path.read_bytes()))
        run.path.parent.mkdir(exist_ok=True)
        draft.rename(run.path)
    except OSError as error:
        raise FileFault(error.filename or place.raw, f"{error.strerror}; the run was not archived") from None
    finally:
        if draft.exists():
            remove_tree(draft)
    sweep_drafts(place.raw)
    return run


def write_follow_up(run: Run, number: int, turn: FollowUp) -> bool:
    """Add turn `number` (from 1) to a run, unless it is there. Says whether it wrote."""
    path = run.path / f"follow-up-{number}.md"
    if os.path.lexists(path):
        return False
    write_atomic(path, _follow_up_text(FollowUp(_text("a follow-up", turn.user), _text("an answer", turn.answer))))
    for folder in run.path.parents[: run.id.count("/") + 1]:
        os.utime(folder)  # The index notices follow-ups, like new runs, by the times of the day's folder and of raw/.
    return True


def copy_run(run_id: str, source: Path, raw: Path) -> None:
    """Copy a run into another raw/, whole, or add the files that the copy lacks. Symlinks are left behind."""
    target, draft = raw / run_id, draft_in(raw)
    if "/" in run_id and stamp_of(target) >= stamp_of(source):
        return
    import shutil

    files = [path.relative_to(source) for path in source.rglob("*") if path.is_file() and is_inside(path, source)]
    if "/" not in run_id:  # A date folder may hold other runs, and its own files may be edited.
        files = [name for name in files if not is_run_name(name.parts[0]) or len(name.parts) == 1]
    whole = not target.exists()
    files = [name for name in files if whole or stamp_of(target / name) < stamp_of(source / name)]
    if not files or sum((source / name).stat().st_size for name in files) > MAX_ATTACHMENTS + 16 * MIB:
        return
    try:
        for name in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            if "/" in run_id:
                shutil.copyfile(source / name, draft / name)
            else:
                (draft / name).write_bytes(_without_secrets((source / name).read_bytes()))
        for name in [Path()] if whole else files:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(target / name)
    finally:
        remove_tree(draft)


def erase_run(raw: Path, run: str) -> None:
    if run not in runs_under(str(raw)):
        return
    folder = raw / run
    if "/" in run or not any(is_run_name(path.name) and path.is_dir() for path in folder.iterdir()):
        discard(folder, raw)
    else:  # A date folder that is a run may hold other runs too.
        for path in folder.iterdir():
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif not is_run_name(path.name):
                discard(path, raw)
    with suppress(OSError):
        if "/" in run:
            folder.parent.rmdir()
    sweep_drafts(raw)


def stamp_of(path: Path) -> int:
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
                discard(raw / name, raw)


def discard(folder: Path, raw: Path) -> None:
    """Delete a folder under `raw` without its ever being seen, or published, half deleted."""
    remove_tree(folder.rename(draft_in(raw)))


def remove_tree(folder: Path) -> None:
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


def _cleaned(run: Run) -> Run:
    if run.outcome not in OUTCOMES:
        raise UsageError(f"the outcome cannot be {run.outcome!r}; choose one of {', '.join(OUTCOMES)}")
    if not (run.input.strip() or run.summary.strip() or run.captured):
        raise UsageError("there is nothing to archive; give an input, a summary or both")

    def listed(items: Sequence[str]) -> tuple[str, ...]:
        return tuple(one_line(redact(item))[:1000] for item in list(dict.fromkeys(items))[:MAX_LISTED])

    return run._replace(
        topic=without_folders(one_line(_text("the topic", run.topic))[:200]),
        project=one_line(run.project),
        input=_text("the input", run.input),
        summary=_text("the summary", run.summary),
        errors=_text("the errors", run.errors),
        follow_ups=tuple(FollowUp(*(_text("a follow-up", side) for side in turn)) for turn in run.follow_ups),
        files_read=listed(run.files_read),
        files_written=listed(run.files_written),
        injected=listed(run.injected),
    )


def _text(what: str, text: str) -> str:
    data = text.encode("utf-8", "replace")
    if len(data) > MAX_TEXT:
        raise WorkbenchError(f"{what} is over the limit of {size_text(MAX_TEXT)}; shorten it, or attach it as a file")
    return redact(plain(data.decode())).strip("\n")


def _frontmatter(run: Run) -> str:
    keys = ("time", "topic", "outcome", "project", "origin", "files_read", "files_written", "injected")
    fields = {"format": FORMAT} | {key: getattr(run, key) for key in keys}
    # JSON values are YAML too, and writing them needs no YAML library at start-up.
    return "---\n" + "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items()) + "---\n\n"


def _follow_up_text(turn: FollowUp) -> str:
    return "".join(f"> {line}\n" for line in turn.user.split("\n")) + f"\n{turn.answer}\n"


def _write(path: Path, data: bytes) -> None:
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _attachments(paths: Sequence[StrPath]) -> dict[str, Path]:
    """Each file to copy, by its name under outputs/."""
    named: dict[str, Path] = {}
    taken: set[str] = set()
    size = 0
    for name, path in (entry for given in paths for entry in _files_of(Path(os.path.abspath(given)))):
        size += path.stat().st_size
        if size > MAX_ATTACHMENTS:
            raise FileFault(path, f"takes the attachments over the limit of {size_text(MAX_ATTACHMENTS)}")
        stem, extension = os.path.splitext("/".join(one_line(redact(part)) or "_" for part in name.parts))
        unique, copies = stem + extension, 1
        while unique.casefold() in taken:
            copies += 1
            unique = f"{stem}-{copies}{extension}"
        taken.add(unique.casefold())
        named[unique] = path
    return named


def _files_of(given: Path) -> Iterator[tuple[Path, Path]]:
    if given.is_file():
        yield Path(given.name), given
    elif given.is_dir():
        for path in given.rglob("*"):
            name = path.relative_to(given.parent)
            if path.is_file() and is_inside(path, given) and ".git" not in name.parts:
                yield name, path
    else:
        raise FileFault(given, "is not a file or folder that can be attached; check the path")


def _without_secrets(data: bytes) -> bytes:
    """Text is redacted like the rest of the run. Binary files are kept as they are."""
    if b"\0" in data[:8192] or data.startswith(b"%PDF"):
        return data
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
