"""What a draft of meta.md is made from."""

from typing import NamedTuple

from workbench.authoring.instructions import MarkdownFile
from workbench.authoring.steps import end_of_instructions
from workbench.index import Index
from workbench.index.listing import known_runs
from workbench.index.skills import skill_facts
from workbench.index.ties import file_name, files_of
from workbench.models import Model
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


def read_source(index: Index, place: Place, reader: Model | None = None) -> Source:
    """The index's `text` and `runs` must be fresh. Requests that `reader` may not be sent are left out."""
    skill = parse_skill(place.path, index.settings.max_skill_bytes)
    page = MarkdownFile(skill.body[:MAX_BODY])
    description = skill_facts(index, [place.number])[place.number].description
    latest = [run for run in known_runs(index, [place.number])[::-1][:RUNS_READ] if run.request]
    requests = [run.request for run in latest if not reader or reader.may_read(run.provider)]
    files = (set(map(file_name, files_of(index, place.number, wrote))) for wrote in (False, True))
    body = "".join(page.lines[: end_of_instructions(page)])
    return Source(place, description, skill.tags, skill.keywords, body, requests, *files)
