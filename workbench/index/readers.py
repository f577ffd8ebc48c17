"""Reading one aspect of one skill into the index.

Each reader returns the stamps to watch, taken before it read, and the problems that it met.
"""

import json
import sqlite3
from collections.abc import Callable

from workbench.base.errors import Diagnostic
from workbench.base.settings import Settings
from workbench.base.text import fold, is_chinese
from workbench.index.database import insert, insert_row
from workbench.index.run_reader import read_runs
from workbench.index.stamps import settled_stamp, source_stamps, watch
from workbench.index.ties import DeclaredTerm, Link
from workbench.ranking import skills
from workbench.skills.locate import Place

Reading = tuple[dict[str, int], list[Diagnostic]]


def read_text(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.base.secrets import redact
    from workbench.skills.catalogue import estimate_tokens
    from workbench.skills.mentions import mentioned_names
    from workbench.skills.parse import parse_place, skill_file
    from workbench.skills.steps import without_steps

    path = str(skill_file(place.path))
    stamps = {path: settled_stamp(path)}
    written = parse_place(place, settings)
    skill = written._replace(description=redact(written.description), body=redact(without_steps(written.body)))
    insert_row(
        db,
        "heads",
        skill=place.number,
        name=skill.name,
        alias=fold(skill.name),
        description=skill.description,
        status=skill.status,
        enabled=skill.enabled,
        model_invocable=skill.model_invocable,
        fork=skill.fork,
        chinese=is_chinese(f"{skill.description}\n{skill.body}"),
        requires=json.dumps(skill.requires),
        tokens=estimate_tokens(written.body),
    )
    mentioned = mentioned_names(f"{skill.description}\n\n{skill.body}")
    _put_links(db, place, "text", mentioned | set(map(fold, skill.requires.skills)))
    skills.put_text(db, place, skill)
    return stamps, list(skill.diagnostics)


def read_meta(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    stamps, cues = source_stamps(place, "meta.md"), skills.cues_of(db, place.number)
    db.execute("DELETE FROM terms WHERE skill = ?", (place.number,))
    linked, problems = set[str](), []
    if not stamps.keys() <= set(place.sources):
        from workbench.skills import meta

        declared = meta.read_meta(place.meta)
        for field, terms in declared.terms.items():
            insert(db, "terms", [DeclaredTerm(place.number, field, fold(term), term) for term in terms])
        linked, problems = {meta.linked_name(target) for _, target in declared.links}, declared.diagnostics
    _put_links(db, place, "meta", linked)
    if skills.cues_of(db, place.number) != cues:
        skills.put_requests(db, place.number)
    return stamps, problems


def read_wiki(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.index import wiki_reader

    return wiki_reader.read_wiki(db, place, settings)


READERS: dict[str, Callable[[sqlite3.Connection, Place, Settings], Reading]] = {
    "text": read_text,
    "meta": read_meta,
    "wiki": read_wiki,
    "runs": read_runs,
}


def read_into(db: sqlite3.Connection, aspect: str, place: Place, settings: Settings) -> None:
    stamps, problems = READERS[aspect](db, place, settings)
    watch(db, aspect, place.number, stamps)
    db.execute("DELETE FROM problems WHERE skill = ? AND aspect = ?", (place.number, aspect))
    insert(db, "problems", [(place.number, aspect, *problem) for problem in problems])


def _put_links(db: sqlite3.Connection, place: Place, aspect: str, targets: set[str]) -> None:
    db.execute("DELETE FROM links WHERE skill = ? AND aspect = ?", (place.number, aspect))
    bases = {target: target.replace(":", "/").rpartition("/")[2] for target in targets if target}
    insert(db, "links", [Link(place.number, aspect, target, base) for target, base in bases.items()])
