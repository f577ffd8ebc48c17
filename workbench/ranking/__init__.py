"""How well a text fits a skill or a lesson. These tables live in the index, which calls `put` and `drop`.

Nothing stored depends on any other skill, so one change costs one update and gives what a rebuild would. Only `alikes`
does, and a row of it counts only for the `gists_edition` that it was made from.
"""

# Raise this when a table here, or what is put in one, changes.
VERSION = 13

_TERMS = "tokenize = \"ascii tokenchars '*/#'\", columnsize = 0"
# The tables with a row for each skill, and the full-text ones with their columns.
SKILL_TABLES = ("profiles", "histories", "gists", "alikes", "concordances")
TERM_TABLES = {"head_terms": "terms", "body_terms": "terms", "gist_terms": "terms", "lesson_terms": "text, origin"}

# Statements end in a semicolon and a newline.
SCHEMA = f"""
CREATE TABLE profiles (skill INTEGER PRIMARY KEY, facts BLOB, flow TEXT);
CREATE TABLE gists (skill INTEGER PRIMARY KEY, name_words TEXT, gist BLOB, spellings BLOB);
CREATE TABLE gists_edition AS SELECT 0 AS edition;
CREATE TRIGGER gist_put AFTER INSERT ON gists BEGIN UPDATE gists_edition SET edition = edition + 1; END;
CREATE TRIGGER gist_dropped AFTER DELETE ON gists BEGIN UPDATE gists_edition SET edition = edition + 1; END;
CREATE TABLE alikes (skill INTEGER PRIMARY KEY, key TEXT, found BLOB);
CREATE TABLE histories (skill INTEGER PRIMARY KEY, history BLOB, cues BLOB);
CREATE TABLE concordances (skill INTEGER PRIMARY KEY, lessons INT, page BLOB);
CREATE VIRTUAL TABLE head_terms USING fts5 (terms, detail = none, {_TERMS});
CREATE VIRTUAL TABLE body_terms USING fts5 (terms, detail = none, {_TERMS});
CREATE VIRTUAL TABLE gist_terms USING fts5 (terms, detail = none, {_TERMS});
CREATE VIRTUAL TABLE lesson_terms USING fts5 (text, origin, detail = column, {_TERMS});
CREATE VIRTUAL TABLE head_terms_counts USING fts5vocab (head_terms, row);
CREATE VIRTUAL TABLE body_terms_counts USING fts5vocab (body_terms, row);
CREATE VIRTUAL TABLE gist_terms_counts USING fts5vocab (gist_terms, row);
CREATE VIRTUAL TABLE lesson_terms_counts USING fts5vocab (lesson_terms, row);
"""
