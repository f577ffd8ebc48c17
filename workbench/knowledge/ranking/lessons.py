"""How well each lesson fits a text."""

import sqlite3

from workbench.knowledge.ranking.words import any_of, words


def put(db: sqlite3.Connection, number: int, skill: int, text: str, origin: str) -> None:
    """`origin` is the input and the file paths of the runs that taught the lesson."""
    row = (number, " ".join(words(text)), " ".join(words(origin)), f"s{skill}")
    db.execute("INSERT INTO lesson_words (rowid, text, origin, owner) VALUES (?, ?, ?, ?)", row)


def drop(db: sqlite3.Connection, number: int) -> None:
    """Called while the lesson's row is still in `lessons`."""
    db.execute("DELETE FROM lesson_words WHERE rowid = ?", (number,))


def fit(db: sqlite3.Connection, text: str, skills: list[int] | None, limit: int) -> dict[int, float]:
    """The best lessons of these skills, or of all, by number and best first. Those that fit nothing are left out."""
    query = f"{{text origin}}: ({any_of(text)})"
    if skills is not None:
        query += f" AND owner: ({' OR '.join(f's{skill}' for skill in skills)})"
    sql = "SELECT rowid, -bm25(lesson_words, 1, 1, 0) FROM lesson_words(?) ORDER BY 2 DESC LIMIT ?"
    return dict(db.execute(sql, (query, limit)))
