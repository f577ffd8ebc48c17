"""What hooks remember of a conversation from one event to the next: one small file, changed under a lock.

While it holds any text the file is in `sessions/`, where background work looks. Once all of that is archived it moves
to `sessions/quiet/` and has only names and ids, for a conversation that is resumed. With nothing to remember,
there is no file.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from workbench.agents import DEFAULT
from workbench.base import sharing
from workbench.base.home import make_folder
from workbench.capture.conversation import Conversation
from workbench.capture.open_run import OpenRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
# Fields that 0.1.0 stored under other names.
_RENAMED = {"drafts": "runs", "agents": "subagents"}
# Agents keep a conversation for about this long, too.
QUIET_DAYS = 30
# A conversation whose client cannot be looked up is taken to be over after this long without an event.
ABANDONED_HOURS = 6
# Seconds. A conversation that has been continued once is given three times that pause to continue again.
LEAST_PATIENCE, MOST_PATIENCE = 15, 600
# How many archived runs are remembered, in case the user takes their turns back.
RUNS_REMEMBERED = 10
# Within the time that an agent gives a hook. Only a process that has been stopped holds the lock for so long.
LOCK_SECONDS = 7
# The conversations that `wb doctor` makes up. They are never archived.
TEST_PREFIX = "wb-doctor-"


class Briefing:
    """All that one agent was ever told for a `skill` in the folder `cwd`, so that it can hear of a change.

    `told` has each lesson's ref and wording, and `watched` the stamps of the files that they were read from.
    `newest` is the highest lesson number that the index had at first.
    """

    def __init__(self, skill: str, cwd: str, newest: int, told: Iterable[tuple[str, int]], watched: dict[str, int]):
        self.skill, self.cwd, self.newest, self.watched = skill, cwd, newest, watched
        self.told = [(ref, wording) for ref, wording in told]


class Session(Conversation):
    """A live conversation. `shown` has, by lane and skill, which `lessons` the agent got, and in which `turn`."""

    def __init__(self) -> None:
        super().__init__()
        self.format = FORMAT
        self.shown: dict[str, dict[str, dict[str, Any]]] = {}
        self.briefings: dict[str, list[Briefing]] = {}  # By lane.
        # Skill calls that have been announced and not yet reported on: their names and arguments, by id.
        self.calls: dict[str, tuple[str, str]] = {}
        # Skills whose lessons were chosen while runs were being compiled, so that there may be more by now, or
        # that started at an event with no room for context.
        self.early: list[str] = []
        self.agent, self.transcript = DEFAULT, ""
        self.libraries: list[str] = []
        self.client, self.time = 0, 0.0
        self.is_closed = False
        self.seeks_original = False  # A fork, until it is known what it was made from.
        # When the agent last left with the next turn likely to follow, and for how long compiling waits for that.
        self.paused_at, self.patience = 0.0, 0.0

    def close(self) -> None:
        super().close()
        self.is_closed, self.early = True, []

    def begin(self, is_fork: bool) -> None:
        """A fork has runs that only its transcript knows. Until that is read, one with no skill stands for them."""
        self.close()
        self.is_closed = False
        if self.paused_at:
            self.patience = min(max(3 * (time.time() - self.paused_at), LEAST_PATIENCE), MOST_PATIENCE)
        if is_fork and not self.runs:
            inherited = OpenRun()
            inherited.outcome, inherited.saved = "success", True
            self.runs.append(inherited)
            self.seeks_original = True

    def leave(self, may_continue: bool) -> None:
        self.close()
        self.paused_at, self.patience = (time.time(), self.patience) if may_continue else (0, 0)

    def end_turn(self, outcome: str = "") -> None:
        # Esc before any reply takes a typed prompt back out of the conversation, and its lessons with it.
        if not self.answered and any(run.typed and not (run.outcome or run.steps) for run in self.runs):
            given = self.shown.get("", {})
            self.shown[""] = {skill: mark for skill, mark in given.items() if mark["turn"] != self.turn}
        super().end_turn(outcome)
        self.calls = {}

    def briefing(self, lane: str, skill: str, cwd: str) -> Briefing | None:
        return next((one for one in self.briefings.get(lane, ()) if (one.skill, one.cwd) == (skill, cwd)), None)

    def brief(self, lane: str, new: Briefing) -> None:
        """A page that is watched already keeps its stamp, since what was told before may have changed."""
        if known := self.briefing(lane, new.skill, new.cwd):
            known.told = list(dict.fromkeys(known.told + new.told))
            known.watched = new.watched | known.watched
        elif new.watched:
            self.briefings.setdefault(lane, []).append(new)

    def tell_runs(self, skill: str, refs: list[str]) -> None:
        """The skill's runs that still listen have been told these lessons after their start."""
        for run in self.runs:
            if run.skill_id == skill and (run.listening or not run.outcome):
                run.was_told(refs)

    def is_held(self, text: str) -> bool:
        return super().is_held(text) or any(text == arguments for _, arguments in self.calls.values())

    @property
    def holds_text(self) -> bool:
        unsaved = any(run.wanted and (not run.saved or run.follow_ups) for run in self.runs)
        return unsaved or bool(self.prompt or self.answer or self.queued or self.subagents or self.calls)

    @property
    def is_abandoned(self) -> bool:
        """Whether the client went without a word, as when it is killed."""
        if self.client and os.name == "posix":
            try:
                os.kill(self.client, 0)
            except ProcessLookupError:
                return True
            except (OSError, OverflowError):
                pass
        return time.time() - self.time > ABANDONED_HOURS * 3600


class SessionFile:
    def __init__(self, home: str | os.PathLike[str], session_id: str) -> None:
        self.home = home
        self.id = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else f"_{ord(c):x}" for c in session_id)[:200]
        self._busy = os.path.join(home, "sessions", f"{self.id}.json")
        self._quiet = os.path.join(home, "sessions", "quiet", f"{self.id}.json")

    def exists(self) -> bool:
        # The file is at its new place before it leaves the old, and may move either way between two looks.
        return any(map(os.path.exists, (self._busy, self._quiet, self._busy)))

    def read(self) -> Session:
        """A file that is damaged, or from another version, counts as none."""
        session = Session()
        for path in (self._busy, self._quiet, self._busy):
            with suppress(OSError, ValueError, LookupError, TypeError), open(path, "rb") as file:
                fields = json.load(file)
                if fields["format"] == FORMAT:
                    fields = {_RENAMED.get(name, name): value for name, value in fields.items()}
                    vars(session).update(fields, runs=[_open_run(saved) for saved in fields["runs"]])
                    lanes = fields.get("briefings", {}).items()
                    session.briefings = {lane: [Briefing(**saved) for saved in its] for lane, its in lanes}
                    break
        return session

    @contextmanager
    def edit(self) -> Iterator[Session]:
        """The conversation's other hooks wait meanwhile, so do nothing slow here."""
        make_folder(self.home, "sessions")
        with _locked(self._busy + ".lock"):
            session = self.read()
            yield session
            self._write(session)

    def remove(self) -> None:
        _remove(self._busy)
        _remove(self._quiet)

    def _write(self, session: Session) -> None:
        over = [run for run in session.runs if _is_over(run)]
        remembered = [run for run in over if run.wanted and run.skill][-RUNS_REMEMBERED:]
        session.runs = [run for run in session.runs if run not in over or run in remembered]
        is_worth_keeping = session.runs or any(session.shown.values())
        target = self._busy if session.holds_text else self._quiet if is_worth_keeping else ""
        partial = self._busy + ".tmp"
        try:
            if target:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                with open(partial, "wb") as file:
                    file.write(json.dumps(session, default=vars).encode())
                sharing.replace(partial, target)
        finally:
            _remove(partial)
        for path in {self._busy, self._quiet} - {target}:
            _remove(path)


def busy_sessions(home: str | os.PathLike[str]) -> list[str]:
    """The ids of the conversations whose files hold text."""
    try:
        return sorted({name.partition(".")[0] for name in os.listdir(os.path.join(home, "sessions")) if "." in name})
    except OSError:
        return []


def all_sessions(home: str | os.PathLike[str]) -> list[str]:
    quiet = []
    with suppress(OSError):
        quiet = [name.removesuffix(".json") for name in os.listdir(os.path.join(home, "sessions", "quiet"))]
    return list(dict.fromkeys(busy_sessions(home) + quiet))


def forget_old_sessions(home: str | os.PathLike[str]) -> None:
    with suppress(OSError), os.scandir(os.path.join(home, "sessions", "quiet")) as entries:
        for entry in entries:
            if time.time() - entry.stat().st_mtime > QUIET_DAYS * 86400:
                _remove(entry.path)


def _is_over(run: OpenRun) -> bool:
    """Whether it has ended, and has nothing left to archive or to hear."""
    is_archived = run.saved and not run.follow_ups
    return bool(run.outcome) and (not run.wanted or (is_archived and not run.listening))


def _open_run(fields: "dict[str, Any]") -> OpenRun:
    run = OpenRun()
    vars(run).update(fields)
    run.follow_ups = [[*turn, ""][:3] for turn in run.follow_ups]  # 0.1.0 kept no ids.
    return run


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        sharing.unlink(path)


@contextmanager
def _locked(path: str) -> Iterator[None]:
    """Importing filelock takes longer than a hook should, so it is left for systems that have no flock."""
    if (handle := _flock(path)) is None:
        from pathlib import Path

        from workbench.base.files import locked
        from workbench.base.text import digest

        with locked(Path(path).parent.with_name("locks") / f"session-{digest(path, 2)}.lock", LOCK_SECONDS):
            yield
        return
    try:
        yield
    finally:
        _remove(path)
        os.close(handle)


def _flock(path: str) -> int | None:
    """The holder removes the file as it lets go, so a lock on a file that is no longer at `path` counts for nothing."""
    if sys.platform == "win32":
        return None
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while time.monotonic() < deadline:
        handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(handle), os.stat(path)):
                return handle
        except (BlockingIOError, FileNotFoundError):
            time.sleep(0.002)
        except OSError:
            os.close(handle)
            _remove(path)
            return None
        os.close(handle)
    raise TimeoutError(f"{path}: another hook of this conversation has held it for {LOCK_SECONDS} seconds")
