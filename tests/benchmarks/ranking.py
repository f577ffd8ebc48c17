"""How often `match`, `context`, `search` and `discover` are right on public labelled sets, beside simple methods.

Needs WB_TEST_DATA. Everything goes through `Library` on real folders.
"""

import os
import tarfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tests.benchmarks import baselines, sets
from tests.benchmarks.harness import table
from tests.support import make_skill
from workbench import Library
from workbench.evals.tasks.versions import unpack

SETS = {"toole": 73, "nvidia": 85, "marketing": 72, "zh_skills": 72}
METHODS = {"TF-IDF": baselines.tf_idf, "FTS5": baselines.fts5}
FALSE_FIRES = 0.1


class Answer(NamedTuple):
    """`sureness` is `confident` for wb, and a simple method's best score."""

    request: sets.Request
    skill: str | None
    sureness: float


def main(scratch):
    if not os.environ.get("WB_TEST_DATA"):
        print("Ranking was not measured: set WB_TEST_DATA to the folder of public data sets.")
        return
    data = Path(os.environ["WB_TEST_DATA"])
    rows = (
        row
        for measure in (match_rows, cue_rows, untuned_rows, lesson_rows, similar_rows)
        for row in measure(data, scratch)
    )
    table(("Measure, in percent", "Best simple method", "wb", "Target"), rows)


def opened(folder, skills, cues=None):
    for skill in skills:
        meta = {"cues": cues[skill.name]} if cues else {}
        make_skill(folder / "skills", skill.name, skill.description, skill.body, **meta)
    return Library(folder / "skills", home=folder / "home", cwd=folder)


def match_rows(data, scratch):
    costs = {}
    for name, target in SETS.items():
        skills, requests = sets.skills_of(data, name), sets.requests_of(data, name)
        with opened(scratch / name, skills) as library:
            router = Router(library, skills, requests, scratch / name / "aside")
            fresh, seasoned = router.answers([([], requests)]), router.answers(sets.folds(requests))
            newcomers = router.answers(sets.halves(skills, requests))
        costs[name] = {method: hits(fresh[method]) - hits(newcomers[method]) for method in fresh}
        yield compared(f"`match` hit@1, {name}, no history", fresh, hits, 55 if name == "toole" else "")
        yield compared(f"`match` hit@1, {name}, with history", seasoned, hits, target)
        if name == "toole":
            yield compared("the same, confident answers only", seasoned, confident_hits, 62)
            yield "false fires among those", f"held to {FALSE_FIRES:.0%}", f"{false_fires(seasoned):.1f}", "at most 10"
    worst = {method: max(cost[method] for cost in costs.values()) for method in costs["toole"]}
    simple = min(METHODS, key=worst.get)
    measure = "points that others' history costs a skill with none, worst set"
    yield measure, f"{worst[simple]:.1f} ({simple})", f"{worst['wb']:.1f}", "at most 5"


def cue_rows(data, scratch):
    """With no history: Chinese tools, and what cues add among the skills that have them."""
    answers = without_history(scratch / "tools", *sets.chinese_tools())
    yield compared("`match` hit@1, Chinese tools, no history", answers, hits, "")
    cues = sets.cues()
    for name in ("toole", "zh_skills"):
        skills = [skill for skill in sets.skills_of(data, name) if skill.name in cues]
        requests = [request for request in sets.requests_of(data, name) if cues.keys() & request.skills]
        for label, given in (("no cues", None), ("cues", cues)):
            answers = without_history(scratch / f"{name} {label}", skills, requests, given)
            yield compared(f"`match` hit@1, {len(skills)} of {name}, {label}", answers, hits, "")


def untuned_rows(_, scratch):
    """The second set of Chinese tools, on which nothing may be tuned."""
    skills, requests = sets.chinese_tools("tools-zh-second.txt")
    for label, cues in (("no cues", None), ("cues", sets.cues("cues-zh-second.txt"))):
        answers = without_history(scratch / f"second {label}", skills, requests, cues)
        yield compared(f"`match` hit@1, second Chinese tools, {label}", answers, hits, "")
        yield "false fires among those", "", f"{false_fires(answers):.1f}", "at most 10"


def without_history(folder, skills, requests, cues=None):
    with opened(folder, skills, cues) as library:
        return Router(library, skills, [], folder / "aside").answers([([], requests)])


class Router:
    """Every request is archived once. A split then moves the runs that are not its history out of the library."""

    def __init__(self, library, skills, requests, aside):
        self.library, self.skills, self.aside = library, skills, aside
        self.runs = {r: library.archive(r.skills[0], r.text, "Done.").path for r in requests if r.skills}
        aside.mkdir()

    def answers(self, splits):
        """Each method's answers over all the splits."""
        found = defaultdict(list)
        for history, tested in splits:
            self.keep_only(set(history))
            for request in tested:
                best = self.library.match(request.text, limit=1)
                found["wb"].append(
                    Answer(request, best[0].skill, best[0].confident) if best else Answer(request, None, False)
                )
            for method, build in METHODS.items():
                scores = build(self.skills, history)
                found[method] += [Answer(r, *(scores(r.text).most_common(1) or [(None, 0)])[0]) for r in tested]
        return found

    def keep_only(self, history):
        for number, (request, path) in enumerate(self.runs.items()):
            away = self.aside / str(number)
            source, destination = (away, path) if request in history else (path, away)
            if source.exists():
                source.rename(destination)
                path.parent.parent.touch()


def hits(answers):
    return 100 * fmean(answer.skill in answer.request.skills for answer in answers if answer.request.skills)


def false_fires(answers):
    return 100 * fmean(answer.sureness for answer in answers["wb"] if not answer.request.skills)


def confident_hits(answers):
    """A simple method gets the best threshold for these very requests; wb's is fixed."""
    false = sorted((answer.sureness for answer in answers if not answer.request.skills), reverse=True)
    threshold = 0 if isinstance(false[0], bool) else false[int(FALSE_FIRES * len(false))]
    return hits([answer if answer.sureness > threshold else answer._replace(skill=None) for answer in answers])


def compared(measure, answers, score, target):
    simple = max(METHODS, key=lambda method: score(answers[method]))
    return measure, f"{score(answers[simple]):.1f} ({simple})", f"{score(answers['wb']):.1f}", target


def lesson_rows(data, scratch):
    """Each lesson is archived as a run's summary, with its origin as the input, and compiled without a model."""
    lessons = {row["id"]: row for row in sets.rows(data, "reviewers", "lessons")}
    skills = {row["wiki"]: row["wiki"].replace("/", "-").lower() for row in lessons.values()}
    reviewers = [sets.Skill(name, f"Reviews changes to {wiki}.", "") for wiki, name in skills.items()]
    simple = baselines.Bm25({name: f"{row['text']} {row['origin']}" for name, row in lessons.items()})
    found = defaultdict(list)
    with opened(scratch / "reviewers", reviewers) as library:
        taught = {}
        for name, row in lessons.items():
            summary = "- " + " ".join(row["text"].split())
            taught[library.archive(skills[row["wiki"]], row["origin"], summary, date=row["date"]).id] = name
        library.compile_all("offline")
        for row in sets.rows(data, "reviewers", "dev"):
            query, gold = row["query"], set(row["lessons"])
            ours = library.context(skills[row["wiki"]], query, budget=6000).lessons, library.search(query, limit=80)
            ranked = [lessons[name] for name, _ in simple.scores(query).most_common()]
            theirs = (lesson for lesson in ranked if lesson["wiki"] == row["wiki"]), ranked
            for room, served, listed in zip((2000, 10_000), ours, theirs, strict=True):
                found[room, "wb"].append(within(((s.text, {taught[r] for r in s.runs}) for s in served), gold, room))
                found[room, "FTS5"].append(within(((s["text"], {s["id"]}) for s in listed), gold, room))
    for measure, room, target in (("`context`, own wiki", 2000, 78), ("`search`, all wikis", 10_000, 68)):
        simple, ours = (100 * fmean(found[room, method]) for method in ("FTS5", "wb"))
        yield f"{measure}: right lesson within {room:,} characters", f"{simple:.1f} (FTS5)", f"{ours:.1f}", target


def within(lessons, gold, room):
    for text, names in lessons:
        room -= len(text)
        if room < 0 or names & gold:
            return room >= 0
    return False


def similar_rows(data, scratch):
    for name, right, target in (("marketing", "authors' links", 60), ("nvidia", "skills that it names", 48)):
        whole = sets.skills_of(data, name)
        skills, links = sets.without_links(whole)
        links = links if name == "marketing" else sets.mentions(whole)
        linking = [skill.name for skill in skills if links[skill.name]]
        texts = {skill.name: f"{skill.name} {skill.description} {skill.body}" for skill in skills}
        cosine = baselines.Cosine({skill: [text] for skill, text in texts.items()})
        simple = [other in links[s] for s in linking for other, _ in cosine.scores(texts[s]).most_common(4)[1:]]
        with opened(scratch / f"unlinked {name}", skills) as library:
            ours = sum(other.skill in links[s] for s in linking for other in library.discover(s, limit=3))
        measure = f"`discover`, {name}: top three among the {right}"
        yield measure, f"{100 * fmean(simple):.1f} (TF-IDF)", f"{100 * ours / len(simple):.1f}", target

    with tarfile.open(data / "real-skills.tar.gz") as archive:
        unpack(archive, scratch / "real")
    with Library(scratch / "real" / "real-skills", home=scratch / "real" / "home", cwd=scratch) as library:
        related = [bool(library.discover(entry.id, limit=1)) for entry in library.list()]
    yield f"{len(related)} real skills: have a neighbour", "", f"{100 * fmean(related):.1f}", 90
