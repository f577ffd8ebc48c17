"""Task evals made from a skill's own corrections: the request that went wrong, and what the user had to say."""

from contextlib import suppress
from pathlib import Path

from workbench import agents
from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault
from workbench.base.text import count, digest, is_chinese, shown
from workbench.evals.documents import write_json
from workbench.index import Index
from workbench.index.listing import run_facts
from workbench.index.served import Served, lesson_ids, served
from workbench.skills.locate import Place
from workbench.store.runs import RunId, find_run

MAX_DRAFTED = 10
_EXPECTATION = ("The response and the work behind it keep to this: {}", "回答及其背后的做法符合这一点：{}")


def draft_from_corrections(index: Index, place: Place) -> Path:
    """Returns the eval set. It quotes private runs, so it is kept in wb's home, which erasing a run clears of it."""
    taught, evals = _taught_by_run(index, place), []
    # The trials go to the provider of the default agent, which must have seen the request already.
    readable, covered = ("", UNKNOWN_PROVIDER, agents.named().provider(None)), set[str]()
    for facts in reversed(run_facts(index, place.id)):
        lessons = [lesson for lesson in taught.get(facts.id, []) if lesson.id not in covered]
        if facts.corrected and lessons and facts.provider in readable:
            with suppress(FileFault):
                if request := find_run(place, facts.id).input.strip():
                    evals.append({"name": facts.id, "prompt": request, "expectations": [*map(_expectation, lessons)]})
                    covered.update(lesson.id for lesson in lessons)
        if len(evals) == MAX_DRAFTED:
            break
    if not evals:
        raise WorkbenchError(
            f"{place.id} has no evals/evals.json, and no corrected run with a lesson to draft one from; "
            'write {"evals": [{"prompt": "…", "expectations": ["…"]}]} there'
        )
    path = index.settings.folder("drafts") / f"{digest(place.store, 16)}.json"
    write_json(path, {"skill_name": place.id, "evals": evals})
    index.remark(
        f"Drafted {count(len(evals), 'eval')} from your corrections, in {path}. The lessons came from these very "
        "requests, so this shows whether they prevent the same mistakes. The runs' input files are not included."
    )
    return path


def _taught_by_run(index: Index, place: Place) -> dict[str, list[Served]]:
    """The lessons that stand and apply here, by the run of this skill that is evidence for them."""
    index.refresh("tree")
    pages = [*index.places(), *index.private_pages()]
    index.refresh("wiki")
    found: dict[str, list[Served]] = {}
    for lesson in served(index, [number for page in pages for number in lesson_ids(index, page.number)]):
        for run in map(RunId, lesson.runs if lesson.basis != "agent" else ()):
            if (run.skill or lesson.skill) == place.id:
                found.setdefault(run.local, []).append(lesson)
    return found


def _expectation(lesson: Served) -> str:
    return _EXPECTATION[is_chinese(lesson.text)].format(shown(lesson.heading, lesson.text))
