"""Dates as users give them."""

from datetime import date, datetime

from workbench.base.errors import UsageError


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
