"""Does it compound? Planted histories, compiled with recorded model-written replies, and then probed.

A probe is a casual request and a question that the run meets later. It is met if every fact that it needs is told, as
the skill starts or when the question is the next prompt, and nothing that is stale or another project's.
"""

import html
import os
import re
import tarfile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tests.benchmarks.baselines import Bm25
from tests.benchmarks.harness import table
from tests.benchmarks.planted import Planted, load

NAMES = ("first", "second")
WORD_SEARCH_CHARACTERS = 2600


class Probed(NamedTuple):
    met: int
    met_at_start: int
    stale: int
    characters: float
    missed: list


class Replayed(NamedTuple):
    """`unshown` are edits of a lesson that today's prompt would not have shown to the model."""

    planted: Planted
    stale_blocks: int
    unshown: list


def has(fact, texts):
    return any(re.search(fact["marker"], text, re.IGNORECASE) for text in texts)


def learned(planted, texts):
    """A background lesson may hold a marker's words by chance, and counts neither for nor against."""
    background = {row["text"] for row in planted.background}
    return [text for text in texts if text not in background]


def replay_runs(name, scratch):
    planted, facts = Planted(name, scratch), {fact["id"]: fact for fact in load(name, "key")["facts"]}
    replies = {step["run"]: step["reply"] for step in load(name, "replies") if "run" in step}
    planted.begin()
    past, stale_blocks, unshown = set(), 0, []
    for run in planted.runs:
        given = learned(planted, [lesson.text for lesson in planted.live_through(run)])
        superseded = [f for f in facts.values() if f["superseded_by"] and facts[f["superseded_by"]]["runs"][0] in past]
        stale_blocks += any(has(fact, given) for fact in superseded)
        with planted.library(run["project"]) as library:
            shown = html.unescape(library.compile_prompt(run["skill"]))
            edits = replies[run["id"]].get("edits", [])
            unshown += [edit for edit in edits if edit.get("lesson") and f'{edit["lesson"]}"' not in shown]
            library.apply(run["skill"], replies[run["id"]])
        past.add(run["id"])
    return Replayed(planted, stale_blocks, unshown)


def replay_tidying(planted):
    for step in load(planted.name, "replies"):
        if "run" not in step:
            with planted.library(step["project"]) as library:
                library.tidy(step["skill"], reply=step["reply"])


def live_lessons(planted, project):
    with planted.library(project) as library:
        pages = [skill["name"] for skill in planted.skills] + ["@me", "@project"]
        return list(dict.fromkeys(one.text for page in pages for one in library.lessons(page) if one.state == "live"))


def kept(planted):
    """The lasting facts that were kept, all lasting facts, and the traps that were learned."""
    key = load(planted.name, "key")
    projects = {run["project"] for run in planted.runs}
    texts = learned(planted, [text for project in projects for text in live_lessons(planted, project)])
    lasting = [fact for fact in key["facts"] if not fact["superseded_by"]]
    return [fact for fact in lasting if has(fact, texts)], lasting, [trap for trap in key["traps"] if has(trap, texts)]


def by_wb(planted, probe):
    """The lessons told at the start, those recalled, and the characters of both blocks."""
    with planted.library(probe["project"]) as library:
        start = library.context(probe["skill"], probe["request"])
        later = library.recall(probe["skill"], probe["question"], told=[lesson.ref for lesson in start.lessons])
    return [one.text for one in start.lessons], [one.text for one in later.lessons], len(start.text + later.text)


def by_word_search(planted, probe):
    """SQLite's BM25 over the same lessons: for the skill and the request, then three more for the question."""
    texts = live_lessons(planted, probe["project"])
    search, start, room = Bm25({text: text for text in texts}), [], WORD_SEARCH_CHARACTERS
    description = next(skill["description"] for skill in planted.skills if skill["name"] == probe["skill"])
    ranked = (text for words in (probe["request"], description) for text, _ in search.scores(words).most_common())
    for text in dict.fromkeys(ranked):
        if (room := room - len(text) - 3) < 0:
            break
        start.append(text)
    later = [text for text, _ in search.scores(probe["question"]).most_common() if text not in start][:3]
    return start, later, sum(len(text) + 3 for text in start + later)


def probed(planted, method):
    key = load(planted.name, "key")
    facts = {fact["id"]: fact for fact in key["facts"]}
    superseded = [fact for fact in key["facts"] if fact["superseded_by"]]
    met, at_start, stale, sizes, missed = 0, 0, 0, [], []
    for probe in key["probes"]:
        start, later, size = method(planted, probe)
        start, told = learned(planted, start), learned(planted, start + later)
        is_clean = not any(has(facts[name], told) for name in probe["must_not"])
        is_met = is_clean and all(has(facts[name], told) for name in probe["needs"])
        met += is_met
        at_start += is_clean and all(has(facts[name], start) for name in probe["needs"])
        stale += any(has(fact, told) for fact in superseded)
        sizes.append(size)
        missed += [] if is_met else [probe["id"]]
    return Probed(met, at_start, stale, fmean(sizes), missed)


def ordinary_commands(data):
    """The shell lines of the published skills: what agents run all day, and nothing to do with these lessons."""
    with tarfile.open(Path(data, "real-skills.tar.gz")) as archive:
        pages = (archive.extractfile(entry).read().decode("utf-8", "replace") for entry in archive if entry.isfile())
        blocks = (block for page in pages for block in re.findall(r"(?s)```(?:bash|sh)\n(.*?)```", page))
        return [line for block in blocks for line in block.split("\n") if re.match(r"[a-z./]", line)]


def recalls_per_hundred(planted, commands):
    """Each command on its own, as the first of a run of each skill in turn, so that pacing hides nothing."""
    with planted.library(planted.runs[0]["project"]) as library:
        skills = [skill["name"] for skill in planted.skills]
        found = [library.recall(skills[n % len(skills)], command=line).text for n, line in enumerate(commands)]
    return 100 * fmean(map(bool, found))


def main(scratch):
    columns = []
    for name in NAMES:
        planted, stale_blocks, _ = replay_runs(name, scratch / name)
        untidied = probed(planted, by_wb)
        replay_tidying(planted)
        (facts, lasting, traps), ours, simple = kept(planted), probed(planted, by_wb), probed(planted, by_word_search)
        commands = ordinary_commands(os.environ["WB_TEST_DATA"])[::5] if os.environ.get("WB_TEST_DATA") else []
        probes = len(load(name, "key")["probes"])
        columns.append(
            {
                "Lasting facts kept": f"{len(facts)} of {len(lasting)}",
                "Traps learned": f"{len(traps)} of {len(load(name, 'key')['traps'])}",
                "Blocks with a superseded lesson": f"{stale_blocks + ours.stale} of {len(planted.runs) + probes}",
                "Probes met": f"{ours.met} of {probes}",
                "… as the skill starts": ours.met_at_start,
                "… before the old lessons are tidied": untidied.met,
                "… by word search": simple.met,
                "Characters told for a probe": f"{ours.characters:,.0f}",
                "… before tidying": f"{untidied.characters:,.0f}",
                "… by word search, with no frame": f"{simple.characters:,.0f}",
                "Recalls in 100 unrelated commands": f"{recalls_per_hundred(planted, commands):.1f}"
                if commands
                else "",
            }
        )
    table(("Measure", *NAMES), [(measure, *(column[measure] for column in columns)) for measure in columns[0]])
