"""What a draft of meta.md is made from."""

from typing import NamedTuple

from workbench.authoring.instructions import Page
from workbench.authoring.steps import end_of_instructions
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill

MAX_BODY = 60_000
RUNS_READ = 10


class Source(NamedTuple):
    """One skill's text and its latest runs. `read` and `written` are the names of their files."""

    place: Place
    description: str
    tags: tuple[str, ...]
    keywords: tuple[str, ...]
    body: str
    requests: list[str]
    read: set[str]
    written: set[str]


def read_source(index: Index, place: Place) -> Source:
    """The index's `text` and `runs` must be fresh."""
    skill, key = parse_skill(place.path, index.settings.max_skill_bytes), (place.number,)
    page = Page(skill.body[:MAX_BODY])
    (description,) = index.db.execute("SELECT description FROM heads WHERE skill = ?", key).fetchone()
    asked = index.db.execute(f"SELECT request FROM run_facts WHERE skill = ? ORDER BY id DESC LIMIT {RUNS_READ}", key)
    requests = [request for (request,) in asked if request]
    files: tuple[set[str], set[str]] = (set(), set())
    for path, wrote in index.db.execute("SELECT DISTINCT path, wrote FROM run_files WHERE skill = ?", key):
        files[wrote].add(path.replace("\\", "/").rpartition("/")[2])
    body = "".join(page.lines[: end_of_instructions(page)])
    return Source(place, description, skill.tags, skill.keywords, body, requests, *files)
