"""What an agent must hear when lessons that it was told have since been reworded, replaced or withdrawn.

It is known what was told only by each lesson's ref and a checksum, so nothing that was erased can be quoted.
"""

from typing import NamedTuple

from workbench.base.text import utf16_length
from workbench.context.candidates import Candidate, candidates
from workbench.context.frame import frame_for
from workbench.context.recall import AT_A_TIME
from workbench.context.sources import sources_for
from workbench.index import Index, healing
from workbench.index.served import lesson_facts, lessons_on, wiki_stamps
from workbench.store.refs import first_id, id_of, page_of

# In place of its wording, once a lesson has been taken back.
DENIED = 0


class Correction(NamedTuple):
    """`text` is the block, empty when nothing has changed. It takes back the refs that are `gone` and gives the `new`.

    `told` is what the agent knows after it, and `watched` has the stamps of the files that this rests on.
    """

    text: str
    gone: list[str]
    new: list[str]
    told: list[tuple[str, int]]
    watched: dict[str, int]


@healing
def correction(index: Index, skill: str, told: list[tuple[str, int]], newest: int, budget: int) -> Correction:
    """`told` has each lesson's ref and `Candidate.wording`. `newest` was the highest lesson number at that time."""
    sources = sources_for(index, index.resolve(skill))
    pages = {page.id: page.number for page in index.private_pages()} | {skill: sources.own.number}
    others = {page_of(ref) for ref, _ in told} - pages.keys()
    pages |= {name: place.number for name in others for place in index.find(name)}
    for number in pages.values():  # One at a time, or a hook in a hurry might leave one unread.
        index.refresh("wiki", only=[number])
    watched = dict(wiki_stamps(index, list(pages.values())))
    # One that has been promoted is true all the same, and the agent has the SKILL.md from before.
    lessons = [one._replace(promoted=False) for one in lesson_facts(index, lessons_on(index, list(pages.values())))]
    standing = candidates(index, sources, lessons)
    holding = {DENIED, *(one.wording for one in standing)}
    lost = [(ref, wording) for ref, wording in told if wording not in holding and page_of(ref) in pages]
    heirs = {ref: [one for one in standing if _descends(one, {first_id(id_of(ref))})] for ref, _ in lost}
    # A warning goes when its line leaves SKILL.md, but the agent still has that line.
    lost = [(ref, wording) for ref, wording in lost if wording > 0 or heirs[ref]]
    gone = list(dict.fromkeys(ref for ref, _ in lost))

    wanted = [one for found in heirs.values() for one in found] + _news(standing, told)
    if bereft := {pages[page_of(ref)] for ref in gone if not heirs[ref]}:
        # Nothing ties a reworded note, or a lesson that is taught anew, to the old one, but that it has come since.
        said = {wording for _, wording in told}
        since = [one for one in standing if one.lesson.number > newest and one.wording not in said]
        since = [one for one in since if one.lesson.skill in bereft or one.lesson.scope]
        wanted += sorted(since, key=lambda one: -one.lesson.number)[: max(AT_A_TIME, len(gone))]

    frame, new = frame_for(index, sources.own), list[Candidate]()
    for one in {one.lesson.number: one for one in wanted}.values():
        if utf16_length(frame.correction(gone, [*new, one])) <= budget:
            new.append(one)
    known = [(ref, DENIED if (ref, wording) in lost else wording) for ref, wording in told]
    known = list(dict.fromkeys([*known, *((one.ref, one.wording) for one in new)]))
    return Correction(frame.correction(gone, new), gone, [one.ref for one in new], known, watched)


def _news(standing: list[Candidate], told: list[tuple[str, int]]) -> list[Candidate]:
    """What was taken back and holds again, and new warnings about the skill's own lines, with what holds instead."""
    said = {wording for _, wording in told}
    unsaid = [one for one in standing if one.wording not in said]
    denied = {first_id(id_of(ref)) for ref, wording in told if wording == DENIED}
    denied |= {first_id(one.lesson.id) for one in unsaid if one.wording < 0 and one.kinship == "own"}
    return [one for one in unsaid if _descends(one, denied)]


def _descends(one: Candidate, first_ids: set[str]) -> bool:
    return not first_ids.isdisjoint([first_id(one.lesson.id), *one.lesson.lineage.split(), one.lesson.overrides])
