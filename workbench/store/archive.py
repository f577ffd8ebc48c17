"""Writing runs. A run appears whole or not at all, holds no secret, and is never changed afterwards."""

import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from workbench.base import sharing
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault, StrPath, is_inside, plain, read_text, size_text
from workbench.base.secrets import redact
from workbench.base.settings import Settings
from workbench.base.text import digest, one_line, slug, without_folders
from workbench.skills.locate import Place
from workbench.store.attachments import named_attachments, without_secrets
from workbench.store.run_folders import draft_in, open_private, prepare_raw, remove_tree, sweep_drafts, write_in_run
from workbench.store.runs import FORMAT, MAX_TEXT, OUTCOMES, RECALLED, FollowUp, Run, check_scope, note_change

MAX_LISTED = 200


def source_key(source: str) -> str:
    """The end of the id of the run captured from `source`, so that it is recognised when seen again."""
    return digest(source, 10)


def write_run(
    place: Place, settings: Settings, run: Run, when: datetime, attach: Sequence[StrPath] = (), source: str = ""
) -> Run:
    """Store `run`, whose id, path and time are assigned here, and return it as it was stored."""
    run = _cleaned(run)
    attachments = named_attachments(attach)
    suffix = source_key(source) if source else os.urandom(4).hex()
    run_id = f"{when.date()}/" + "-".join(filter(None, [f"{when:%H%M%S}", _shareable_topic(run, settings), suffix]))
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
        if not place.in_library:
            settings.folder()
        prepare_raw(place.raw)
        draft.mkdir(mode=0o700)
        if not (place.raw / ".ignore").exists() and not settings.share_runs:
            files[".ignore"] = "*\n"
        for name, text in files.items():
            _write(draft / name, text.encode())
        for name, path in attachments.items():
            (draft / "outputs" / name).parent.mkdir(parents=True, exist_ok=True)
            _write(draft / "outputs" / name, without_secrets(path.read_bytes()))
        run.path.parent.mkdir(exist_ok=True)
        sharing.replace(draft, run.path)
    except OSError as error:
        raise FileFault(error.filename or place.raw, f"{error.strerror}; the run was not archived") from None
    finally:
        if draft.exists():
            remove_tree(draft)
    sweep_drafts(place.raw)
    return run


def _shareable_topic(run: Run, settings: Settings) -> str:
    """A run's id stands in wiki.md, so a topic that is private or names the project stays out of it."""
    if not run.topic or run.scope in ("project", "me"):
        return ""
    from workbench.store.privacy import marks_of

    return "" if marks_of(run.project, run.project_key, settings).found_in(run.topic) else slug(run.topic)


def write_follow_up(run: Run, number: int, turn: FollowUp) -> bool:
    """Add turn `number` (from 1) to a run, unless it is there. Says whether it wrote."""
    path = run.path / f"follow-up-{number}.md"
    if os.path.lexists(path):
        return False
    write_in_run(path, _follow_up_text(FollowUp(_text("a follow-up", turn.user), _text("an answer", turn.answer))))
    note_change(run.path)
    return True


def write_recalled(run: Run, told: Sequence[str]) -> None:
    """Note the lessons that a run was told in its follow-ups. It is written before them, so compiling has both."""
    path = run.path / RECALLED
    if new := [one_line(ref) for ref in told[:MAX_LISTED] if ref not in run.injected]:
        write_in_run(path, "\n".join([*(read_text(path).splitlines() if path.is_file() else ()), *new, ""]))


def _cleaned(run: Run) -> Run:
    if run.outcome not in OUTCOMES:
        raise UsageError(f"the outcome cannot be {run.outcome!r}; choose one of {', '.join(OUTCOMES)}")
    check_scope(run.scope or None)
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
    fields |= {key: value for key in ("project_key", "provider", "scope") if (value := getattr(run, key))}
    # JSON values are YAML too, and writing them needs no YAML library at start-up.
    return "---\n" + "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items()) + "---\n\n"


def _follow_up_text(turn: FollowUp) -> str:
    return "".join(f"> {line}\n" for line in turn.user.split("\n")) + f"\n{turn.answer}\n"


def _write(path: Path, data: bytes) -> None:
    with open(path, "xb", opener=open_private) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
