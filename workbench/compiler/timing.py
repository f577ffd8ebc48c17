"""Which of a run and a lesson is the later. Runs are ordered by instant, whatever time zone each was in."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from workbench.base.dates import utc_stamp
from workbench.base.errors import WorkbenchError
from workbench.compiler.pages import Pages
from workbench.store.runs import Run, RunId, find_run

NEVER = datetime.min.replace(tzinfo=UTC)
# How long before UTC's midnight a day begins in the earliest time zone.
_EARLIEST_ZONE = timedelta(hours=14)


def stamp_of(run: Run) -> str:
    """The run's instant as a lesson records it. No clock that was set wrong can put it in the future."""
    return utc_stamp(max(min(run.instant, datetime.now(UTC)), datetime(1970, 1, 1, tzinfo=UTC)))


def latest_moment(run: Run) -> datetime:
    """A run written by hand has only a day, and may have been at the end of it."""
    has_only_a_day = len(run.time) <= len("2027-01-31")
    return run.instant + timedelta(days=1) if has_only_a_day else run.instant


def last_taught(at: str, runs: tuple[str, ...], about: str, pages: Pages) -> datetime:
    """When a lesson last had evidence: `at` if that is recorded, else by its `runs`. The future does not count."""
    moments = [_parsed(at)] if at else [_instant_of(RunId(run), about, pages) for run in sorted(runs)[-3:]]
    now = datetime.now(UTC)
    return max((moment for moment in moments if moment <= now), default=NEVER)


def _instant_of(run: RunId, about: str, pages: Pages) -> datetime:
    """A teammate's run is not here, and its id has only a local date: it was no earlier than that day began."""
    with suppress(WorkbenchError):
        if skill := pages.named(run.skill or about, None):
            return find_run(skill, run.local).instant
    return max(_parsed(f"{run.day}T00:00Z"), NEVER + _EARLIEST_ZONE) - _EARLIEST_ZONE


def _parsed(text: str) -> datetime:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text).astimezone(UTC)
    return NEVER
