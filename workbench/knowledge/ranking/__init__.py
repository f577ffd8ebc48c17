"""How well a text fits a skill or a lesson. These tables live in the index, which calls `put` and `drop`."""

import sqlite3

# Raise this when a table here, or what is put in one, changes.
VERSION = 1

# Statements end in a semicolon and a newline.
SCHEMA = """
CREATE VIRTUAL TABLE lesson_words USING fts5 (text, origin, owner);
CREATE VIRTUAL TABLE skill_words USING fts5 (head, body, requests);
"""


def settle(db: sqlite3.Connection, aspect: str, hurried: bool) -> None:
    """Called in the last transaction of a refresh that read `aspect` of some skills."""
