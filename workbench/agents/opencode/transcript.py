"""OpenCode's conversations, as events: from its database, which is only read, or from what `opencode export` prints."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from workbench.agents.events import Event
from workbench.agents.opencode.payloads import call_ended, message_sent, stopped
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.rows import JsonRow, parsed

_HEAD_SIZE = 200


def is_transcript(path: Path) -> bool:
    head = _head(path)
    return _is_database(path) or (b'"info"' in head and b'"ses_' in head)


def conversations_in(path: Path) -> Iterator[Iterator[Event]]:
    """Subagents' are left out: their prompts are not the user's."""
    if not _is_database(path):
        for export in parsed([path.read_bytes()]):
            if not (session := part_of(export, "info")).get("parentID"):
                yield _events(parts_of(export.get("messages")), text_of(session, "directory"))
        return
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = bytes
            sessions = db.execute("SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created")
            for id, folder in sessions.fetchall():
                yield _events(_messages(db, id.decode()), folder.decode("utf-8", "replace"))
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from None


def _head(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(_HEAD_SIZE)


def _is_database(path: Path) -> bool:
    return _head(path).startswith(b"SQLite format 3")


def _messages(db: sqlite3.Connection, session: str) -> list[JsonRow]:
    """In the form of an export."""
    messages = []
    for id, data in db.execute(
        "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session]
    ):
        parts = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [id.decode()])
        info = next(parsed([data]), {}) | {"id": id.decode()}
        messages.append({"info": info, "parts": list(parsed(part for (part,) in parts))})
    return messages


def _events(messages: Iterable[JsonRow], cwd: str) -> Iterator[Event]:
    for message in messages:
        info, parts = part_of(message, "info"), parts_of(message.get("parts"))
        created = part_of(info, "time").get("created")
        is_users = info.get("role") == "user"
        for event in message_sent(text_of(info, "id"), parts, {}) if is_users else _replied(info, parts):
            event.time, event.cwd = created / 1000 if isinstance(created, int) else 0, cwd
            yield event


def _replied(info: JsonRow, parts: list[JsonRow]) -> Iterator[Event]:
    said = ""
    for part in parts:
        if part.get("type") == "text":
            said = text_of(part, "text")
        elif part_of(part, "state").get("status") in ("completed", "error"):
            yield call_ended(part, said)
            said = ""
    is_last = info.get("finish") not in (None, "tool-calls") and not info.get("summary")
    if is_last or info.get("error"):
        yield stopped(said, part_of(info, "error"))
