"""What is kept about each skill for ranking: its head (name, description, triggers, cues), body and requests."""

from __future__ import annotations

import marshal
import math
import os
import re
from collections import Counter
from typing import TYPE_CHECKING

from workbench.base.text import fold
from workbench.base.tuples import NamedTuple
from workbench.ranking import SKILL_TABLES, likeness
from workbench.ranking.postings import Postings
from workbench.ranking.topics import with_kin
from workbench.ranking.words import ends, flow, sayings, terms, verbatim, weight, words
from workbench.skills.locate import Place

if TYPE_CHECKING:
    import sqlite3

    from workbench.skills.records import Skill

MAX_HEAD, MAX_BODY, MAX_TRIGGERS = 4000, 20_000, 200
MAX_REQUESTS, MAX_REQUEST, MAX_WORDING = 100, 500, 8000
# A clause that sends the reader elsewhere describes some other skill.
_ELSEWHERE = (
    r"(?i)(?:\b(?:do not|don['’]t|never|not) (?:use|trigger|invoke|for|to be used|intended)\b"
    r"|不适用|不适合|不要用|不用于|不触发|不要触发|\bfor [^.]{3,120}, see\b)"
    r".*?(?:\.(?:\s|$)|。|$|(?=\buse (?:when|this|for)\b))"
)


class PastRequests(NamedTuple):
    """A skill's latest distinct requests.

    Bit n of a term's number in `asked` is set if request n holds the term. `norms` are the requests' lengths, and
    `norm` is that of them all together with the head. `wording` has them word for word.
    """

    asked: dict[str, int]
    norms: list[float]
    size: int
    norm: float
    wording: str


class Profile(NamedTuple):
    """`head` counts the head's terms, and `triggers` has them as written, by the form that a request must hold.

    `flow` is the head and the body, and `counts` their terms: `size` in all, of which the head has `head_share`.
    `cues` are the terms that the head has only from meta.md.
    """

    name: str
    head: dict[str, int]
    triggers: dict[str, str]
    counts: dict[str, int]
    size: int
    head_share: float
    flow: str
    history: PastRequests
    cues: dict[str, int]


def put_text(db: sqlite3.Connection, place: Place, skill: Skill) -> None:
    name, description = os.path.basename(place.folder), " ".join(skill.description[:MAX_HEAD].split())
    keywords = skill.keywords[:MAX_TRIGGERS]
    triggers = {said: keyword for keyword in keywords if (said := flow(sayings(keyword)))}
    names = dict.fromkeys(" ".join(words(alias)) for alias in (name, skill.name))
    head = " ".join(names).split() + words(" ".join([re.sub(_ELSEWHERE, " ", description), *skill.tags, *keywords]))
    body = words(skill.body[:MAX_BODY])
    whole = Counter(terms(head + body))
    sizes = (whole.total(), len(terms(head)) / (whole.total() or 1))
    facts = (fold(name), dict(Counter(with_kin(head))), triggers, dict(whole), *sizes)
    row = (place.number, marshal.dumps(facts), f" {' '.join(head + body)} ")
    db.execute("REPLACE INTO profiles VALUES (?, ?, ?)", row)
    Postings(db, "body_terms").put(place.number, whole)
    likeness.put(db, place, f"{name} {description}", body, skill.body)
    put_requests(db, place.number)


def put_requests(db: sqlite3.Connection, skill: int) -> None:
    """Called when the skill's runs or cues have changed, which may be before its text is put."""
    profile = db.execute("SELECT facts FROM profiles WHERE skill = ?", (skill,)).fetchone()
    if not profile:
        return
    head: dict[str, int] = marshal.loads(profile[0])[1]
    cues = {term: 1 for term in with_kin(words(" ".join(cues_of(db, skill))[:MAX_HEAD])) if term not in head}
    head |= cues
    texts = _requests(db, skill)
    requests = [list(dict.fromkeys(with_kin(words(text)))) for text in texts]
    asked: dict[str, int] = {}
    for position, request in enumerate(requests):
        for term in request:
            asked[term] = asked.get(term, 0) | 1 << position
    norms = [norm(dict.fromkeys(request, 1)) for request in requests]
    both = {term: merged(head, asked, term) for term in head | asked}
    wording = "|".join(f" {' '.join(verbatim(text.casefold()))} " for text in texts)[:MAX_WORDING]
    history = PastRequests(asked, norms, sum(map(len, requests)), norm(both), wording)
    db.execute("REPLACE INTO histories VALUES (?, ?, ?)", (skill, marshal.dumps(tuple(history)), marshal.dumps(cues)))
    Postings(db, "head_terms").put(skill, both)


def cues_of(db: sqlite3.Connection, skill: int) -> list[str]:
    query = "SELECT written FROM terms WHERE skill = ? AND field = 'cues' ORDER BY term"
    return [cue for (cue,) in db.execute(query, (skill,))]


def drop(db: sqlite3.Connection, skill: int) -> None:
    for table in (*SKILL_TABLES, "head_terms", "body_terms", "gist_terms"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", (skill,))


def read_profile(db: sqlite3.Connection, skill: int) -> Profile:
    query = "SELECT facts, flow, history, cues FROM profiles JOIN histories USING (skill) WHERE skill = ?"
    facts, text, history, cues = db.execute(query, (skill,)).fetchone()
    profile = Profile._make((*marshal.loads(facts), text, PastRequests(*marshal.loads(history)), marshal.loads(cues)))
    return profile._replace(head=profile.head | profile.cues)


def merged(head: dict[str, int], asked: dict[str, int], term: str) -> int:
    """A term's count in the head and the requests together. The author's word is worth two requests."""
    return 2 * head.get(term, 0) + asked.get(term, 0).bit_count()


def norm(counts: dict[str, int]) -> float:
    """The length of a text as a vector of dampened counts."""
    return math.hypot(*(weight(term) * (1 + math.log(count)) for term, count in counts.items())) or 1


def _requests(db: sqlite3.Connection, skill: int) -> list[str]:
    """A failed run may have been the wrong skill, so it teaches nothing about routing."""
    query = "SELECT request FROM run_facts WHERE skill = ? AND outcome != 'failure' ORDER BY id DESC LIMIT ?"
    texts = dict.fromkeys(text for (text,) in db.execute(query, (skill, 5 * MAX_REQUESTS)))
    return [ends(text, MAX_REQUEST) for text in texts if text.strip()][:MAX_REQUESTS]
