"""How well each skill fits a request, and which skills read alike."""

import sqlite3
from typing import TYPE_CHECKING

from workbench.knowledge.ranking.words import any_of, words
from workbench.skills.locate import Place

if TYPE_CHECKING:
    from workbench.skills.records import Skill


def put_text(db: sqlite3.Connection, place: Place, skill: "Skill") -> None:
    drop(db, place.number)
    head = " ".join(words(" ".join([place.id, skill.description, *skill.keywords])))
    row = (place.number, head, " ".join(words(skill.body[:5000])))
    db.execute("INSERT INTO skill_words (rowid, head, body) VALUES (?, ?, ?)", row)
    put_requests(db, place.number)


def put_requests(db: sqlite3.Connection, skill: int) -> None:
    """Called when the skill's rows in `run_facts` have changed, which may be before its text is put."""
    rows = db.execute("SELECT request FROM run_facts WHERE skill = ? ORDER BY id DESC LIMIT 50", (skill,))
    db.execute("UPDATE skill_words SET requests = ? WHERE rowid = ?", (" ".join(words(str(list(rows)))), skill))


def drop(db: sqlite3.Connection, skill: int) -> None:
    db.execute("DELETE FROM skill_words WHERE rowid = ?", (skill,))


def fit(db: sqlite3.Connection, request: str, limit: int) -> dict[int, float]:
    sql = "SELECT rowid, -bm25(skill_words, 3, 1, 2) FROM skill_words(?) ORDER BY 2 DESC LIMIT ?"
    return dict(db.execute(sql, (any_of(request), limit)))


def similar(db: sqlite3.Connection, skill: int, limit: int) -> list[tuple[int, float, list[str]]]:
    """The skills that read most like this one, best first: number, likeness from 0 to 1, and telling shared words."""
    head = db.execute("SELECT description FROM heads WHERE skill = ?", (skill,)).fetchone()
    scores = fit(db, head[0] if head else "", limit + 1)
    return [(other, score / max(scores.values()), []) for other, score in scores.items() if other != skill][:limit]
