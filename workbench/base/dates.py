"""Dates as users give them, and as wb stores them."""

from datetime import UTC, date, datetime, timedelta

from workbench.base.errors import UsageError

_CLOCK_SKEW = timedelta(minutes=10)


def moment(when: date | str | None) -> datetime:
    """A day alone gets the time of day that it is now."""
    now = datetime.now().astimezone()
    try:
        if isinstance(when, str):
            when = (date if len(when.strip()) <= 10 else datetime).fromisoformat(when.strip())
        if isinstance(when, datetime):
            return when.astimezone()
        return datetime.combine(when, now.time()).astimezone() if when else now
    except (ValueError, OverflowError):
        raise UsageError(f"{when!r} is not a date; write it as 2027-01-31 or 2027-01-31T09:30") from None


def past_moment(when: date | str | None) -> datetime:
    """When a run took place. One dated in the future would outrank every correction until that day."""
    given = moment(when)
    if given > moment(None) + _CLOCK_SKEW:
        raise UsageError(f"{when} is in the future; give the date on which the run took place, or none for now")
    return given


def utc_stamp(instant: datetime | None = None) -> str:
    """As in `2027-01-02T09:30:15Z`, by default for now. Stamps sort as their instants do."""
    return (instant or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
