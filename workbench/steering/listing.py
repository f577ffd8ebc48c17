"""The lessons that a person asks to see."""

import re
from datetime import date, timedelta

from workbench.base.dates import moment
from workbench.index import Index
from workbench.index.learned import Learned, Wanted, learned
from workbench.store.runs import check_scope

_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


def list_lessons(index: Index, wanted: Wanted) -> list[Learned]:
    """`wanted.skill` is any name for a skill, or a private page."""
    check_scope(wanted.scope)
    if wanted.skill:
        page = index.page(wanted.skill)
        wanted = wanted._replace(skill=None if page.scope else page.id, scope=page.scope or wanted.scope)
    return learned(index, wanted)


def first_day(since: date | str | None) -> str:
    """`since` is a date, `today`, `yesterday`, or a span such as `7d`, `2w`, `3m` or `1y`."""
    if not since:
        return ""
    words = {"today": "0d", "yesterday": "1d"}.get(said := str(since).strip().lower(), said)
    if span := re.fullmatch(r"(\d{1,3}) ?([dwmy])(?:ays?|eeks?|onths?|ears?)?", words):
        return str(date.today() - timedelta(days=int(span[1]) * _DAYS[span[2]]))
    return str(moment(since).date())
