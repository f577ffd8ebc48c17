"""The short-lived process that a hook leaves behind: it archives what is finished, compiles what is due, and exits.

Any number may start at once. They archive in turn, and one compiles for all. What cannot be done now stays in the
session files and the queue, and the alarm tells a later hook when to try again.
"""

import os
import time
from contextlib import closing, suppress
from pathlib import Path

from workbench.agents.connections import remember_present
from workbench.background.archiving import archive_finished, logged, release
from workbench.background.forks import link_fork
from workbench.background.model import Compilers, awaits_consent
from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.errors import ModelError
from workbench.base.locks import try_lock
from workbench.base.log import log, log_error
from workbench.base.settings import Settings, load_settings
from workbench.base.text import count
from workbench.capture.alarm import RETRY_SECONDS, compiling, set_alarm
from workbench.capture.queue import IDLE_SECONDS, LONGEST_PAUSE, QueuedSkill, edit_queue, read_queue
from workbench.capture.sessions import SessionFile, busy_sessions, forget_old_sessions
from workbench.compiler.job import Job, compile_skills
from workbench.compiler.tidy import Tidying
from workbench.context.reserve import reserve_of
from workbench.index import Index
from workbench.index.opening import open_index
from workbench.models import BadReply, Model, usage
from workbench.models.model import is_out_of_reach
from workbench.notices import mailbox
from workbench.notices.learned import post_learned
from workbench.obsidian import refresh_vaults
from workbench.steering.upkeep import keep_all, look_after

# The user may raise the cap, so it is not waited out until midnight.
CAP_SECONDS = 600
CATCH_UP_SECONDS = 3600
POLL_SECONDS = 0.5


def work(home: str, reason: str, session: str, cwd: str) -> None:
    """`reason` is `archive`, `index` (a hook ran out of time), or the `start` or `end` of the given `session`."""
    settings = load_settings(home)
    # Each conversation recorded the libraries that it saw, and this process may work for any of them.
    named = [path for path in os.environ.pop("WB_LIBRARY", "").split(os.pathsep) if path]
    with logged(settings, "looking for a fork's original"):
        link_fork(SessionFile(home, session), is_start=reason == "start")
    is_stuck = not archive_finished(settings)
    if is_stuck:
        mailbox.post_trouble(home, "archiving")
    else:
        mailbox.withdraw_trouble(home, "archiving")
    if reason in ("start", "end"):
        _reconsider(settings, session, is_start=reason == "start")
    _compile_all(settings)
    while _stay_for_awaited(settings):
        _compile_all(settings)
    with edit_queue(settings) as queue:
        waits = [max(entry.next_try - time.time(), 0) or RETRY_SECONDS for entry in queue.values()]
        waits += [RETRY_SECONDS if is_stuck else IDLE_SECONDS] if busy_sessions(home) else []
        set_alarm(home, min(waits, default=None))
    if awaits_consent(settings):
        mailbox.post_trouble(home, "consent", calls=settings.daily_calls)
    _catch_up(settings, named, cwd, is_behind=reason == "index")


def _reconsider(settings: Settings, session_id: str, is_start: bool) -> None:
    """A conversation has begun or ended. One that begins should be told what the others have taught."""
    with edit_queue(settings) as queue:
        for entry in queue.values():
            if entry.needs_provider or (is_start and entry.session != session_id):
                entry.due = 0
    release(settings, session_id, SessionFile(settings.home, session_id).read())


def _compile_all(settings: Settings) -> None:
    while _next_due(settings):
        with try_lock(settings.folder("locks") / "compile.lock") as is_free:
            if not is_free:  # The other process looks at the queue again before it goes.
                break
            with compiling(settings.home):
                _compile_due(settings)


def _stay_for_awaited(settings: Settings) -> bool:
    """One process stays while a conversation may yet continue. Says whether this one did."""

    def is_awaited() -> bool:
        return any(entry.is_awaited and entry.due > time.time() for entry in read_queue(settings).values())

    if not is_awaited():
        return False
    with try_lock(settings.folder("locks") / "staying.lock") as is_free:
        while is_free and is_awaited():
            time.sleep(POLL_SECONDS)
            _compile_all(settings)
    return is_free


def _next_due(settings: Settings) -> tuple[str, QueuedSkill] | None:
    return next((item for item in read_queue(settings).items() if item[1].next_try <= time.time()), None)


def _compile_due(settings: Settings) -> None:
    compilers = Compilers(settings)
    while due := _next_due(settings):
        store, entry = due
        if entry.is_awaited:  # If it is put off now, the alarm will do.
            with edit_queue(settings) as queue:
                queue.get(store, entry).is_awaited = False
        try:
            needs_provider = _compile(settings, entry, compilers)
        except Exception as error:
            _put_off(settings, store, error)
            _post_failure(settings, entry.skill, error)
            continue
        with edit_queue(settings) as queue:
            if store in queue and queue[store].added == entry.added:  # Else it has gained a run meanwhile.
                if needs_provider:
                    queue[store].needs_provider, queue[store].due = True, time.time() + LONGEST_PAUSE
                else:
                    del queue[store]


def _compile(settings: Settings, entry: QueuedSkill, compilers: Compilers) -> bool:
    """Says whether runs wait for consent or for another provider. One model's failure does not stop the others."""
    if not all(map(os.path.isdir, entry.libraries)):
        return False
    with closing(open_index(entry.libraries, settings.home, entry.cwd)) as index:
        if not index.find(entry.skill):
            return False
        shares, failures = compilers.share_out(index, entry.skill), []
        for model, runs in shares.by_model.items():
            try:
                _compile_share(index, entry, model, runs)
            except ModelError as error:
                failures.append(error)
        index.refresh("tree", "text", "meta", "wiki")  # So that the next hook need not.
        reserve_of(index, entry.skill)
        look_after(index, index.resolve(entry.skill))
    if failures:
        raise failures[0]
    if any(run.origin == "hook" and run.provider.endswith(UNKNOWN_PROVIDER) for run in shares.waiting):
        mailbox.post_trouble(settings.home, "provider", skill=entry.skill)
    return awaits_consent(settings) or any(run.provider not in ("", UNKNOWN_PROVIDER) for run in shares.waiting)


def _compile_share(index: Index, entry: QueuedSkill, model: Model | None, runs: set[str]) -> None:
    if model:
        model.check_present()
    (done,) = compile_skills(index, model, Job(entry.skill, only=runs))
    if done.runs:
        log(index.settings.home, "compiled", f"{done.skill}: {count(done.runs, 'run')}, {done.backend}")
        post_learned(index, done.learned, entry.session)
        if model:
            mailbox.withdraw_trouble(index.settings.home, "model", "cap")
        refresh_vaults(index)
    if model and done.added + done.revised:  # Only then, so that a run which teaches nothing changes nothing.
        _tidy_lessons(index, entry.skill, model)


def _tidy_lessons(index: Index, skill: str, model: Model) -> None:
    """One call, if it is worth one. The runs are compiled whatever becomes of it."""
    tidying = Tidying(index, index.resolve(skill))
    with suppress(ModelError):
        if tidying.is_worth_a_call():
            done = tidying.run(model, max_calls=1)
            log(index.settings.home, "tidied", f"{skill}: {done.merged + done.retired} put away, {done.cued} cued")


def _post_failure(settings: Settings, skill: str, error: Exception) -> None:
    if isinstance(error, usage.CapReached):
        if settings.daily_calls:  # With none, the user has asked for no calls.
            mailbox.post_trouble(settings.home, "cap", calls=settings.daily_calls)
    elif is_out_of_reach(error):
        mailbox.post_trouble(settings.home, "model")
    else:
        mailbox.post_trouble(settings.home, "compiling", skill=skill)


def _put_off(settings: Settings, store: str, error: Exception) -> None:
    """A model that cannot be reached pauses every skill that is due; any other failure only its own."""
    with edit_queue(settings) as queue:
        for key, entry in queue.items():
            if key == store or (is_out_of_reach(error) and entry.next_try <= time.time()):
                if isinstance(error, usage.CapReached):
                    entry.due = time.time() + CAP_SECONDS
                else:
                    entry.back_off()
    if isinstance(error, BadReply):  # Its message may quote a run, and the log holds none.
        said = f"compiling {store}: the model's reply was rejected; `wb compile-wiki --all` says why"
        log(settings.home, "error", said)
    elif not isinstance(error, usage.CapReached):
        log_error(settings.home, "compiling", error)


def _catch_up(settings: Settings, named: list[str], cwd: str, is_behind: bool) -> None:
    """Read what hooks have no time for, now and then: other skills' edits, and wikis that need a safety copy."""
    stamp = settings.home / "caught-up"
    with suppress(FileNotFoundError):
        if not is_behind and time.time() - stamp.stat().st_mtime < CATCH_UP_SECONDS:
            return
    with try_lock(settings.folder("locks") / "catch-up.lock") as is_free:
        if is_free:
            stamp.touch()
            forget_old_sessions(settings.home)
            mailbox.forget_old_letters(settings.home)
            remember_present(settings, Path(cwd))
            with closing(open_index(named, settings.home, cwd)) as index:
                index.refresh_all()
                keep_all(index)
