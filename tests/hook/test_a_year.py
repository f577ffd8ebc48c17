"""Facts go through all that can happen to one, in a seeded order. Only the wording that stands is ever told."""

import json
import os
import random
import re
import time
from itertools import count
from pathlib import Path

import pytest

from tests.hook.conversations import Talk, settle
from tests.scopes.support import repo
from tests.support import git, make_skill, read, write

LANGUAGES = {
    "English": (["quokka", "narwhal"], "The {} gateway listens on port {}.", "{} gateway port?"),
    "Chinese": (["朱雀", "玄武"], "{}网关监听{}端口。", "{}网关的端口呢"),
}
FILLER = [f"Chapter {n} of the handbook explains procedure number {n} in every one of its details." for n in range(24)]
STEPS = """correct correct correct_back edit_by_hand retract retract_and_undo retract_a_correction promote tidy
    tidy_a_repeat move move rename switch work_unsynced fork merge""".split()


class Fact:
    def __init__(self, subject):
        self.subject, self.port, self.earlier, self.is_on_branch = subject, None, [], False


class Year:
    """The user works at a desk and on a laptop, and a teammate on a branch. Each has a home and a clone.

    The skill is the project's, or else the clone is each one's own library.
    """

    def __init__(self, wb, folder, seed, language, in_project=True):
        self.wb, self.folder, self.chance, self.ports = wb, folder, random.Random(seed), count(7001)
        subjects, self.wording, self.question = LANGUAGES[language]
        self.facts, self.skill, self.machine, self.branch = list(map(Fact, subjects)), "ops", "desk", None
        self.retracted, self.listener = set(), None
        self.clone, inside = ("shop", ".claude/skills") if in_project else (".claude", "skills")
        self.library = f"{self.clone}/{inside}"
        make_skill(folder / "start" / inside, "ops", wiki="".join(f"- {text}\n" for text in FILLER))
        git(folder, "clone", "--bare", repo(folder / "start"), "shop.git"), git(folder, "init", "--bare", "sync.git")
        for machine in ("desk", "laptop", "teammate"):
            write(folder / machine / ".skill-workbench/config.toml", "capture = false\nbudget = 1500\n")
            git(folder / machine, "clone", folder / "shop.git", self.clone)
            if not in_project:
                repo(folder / machine / "shop", "git@example.com:acme/shop.git")
        self.sit_at("desk")

    def sit_at(self, machine):
        settle()
        os.environ["HOME"] = str(self.folder / machine)
        os.chdir(self.folder / machine / "shop")

    def text(self, fact, port=None):
        return self.wording.format(fact.subject, port or fact.port)

    def lesson(self, fact):
        """The one that stands, or on a branch the one that stood."""
        wording = self.text(fact, r"\d+")
        found = [one for one in self.wb.json("lessons") if re.search(f"{wording}$", one["text"]) and not one["held"]]
        return max(found, key=lambda one: (one["text"] == self.text(fact), "SKILL.md" not in one["text"]))

    def compile(self, text, **edit):
        run = self.wb.json("archive", self.skill, "--input", text, "--summary", "Done.")["run"]
        edits = [{"run": run, "text": text, "quote": text, **edit}]
        reply = {"runs": [{"run": run, "topic": "Ports", "conclusion": "Noted"}], "edits": edits}
        self.wb("compile-wiki", self.skill, "--apply", "-", stdin=json.dumps(reply))
        return run

    def stands(self, fact, port):
        fact.earlier, fact.port = [one for one in (*fact.earlier, fact.port) if one not in (port, None)], port

    def teach(self, fact):
        self.stands(fact, next(self.ports))
        self.compile(self.text(fact), op="add", scope=self.chance.choice(["", "", "project", "me"]))

    def correct(self, fact, port=None):
        ref = self.lesson(fact)["ref"]
        self.stands(fact, port or next(self.ports))
        if self.chance.random() < 0.5 or self.text(fact) in self.retracted:  # No run can teach what was retracted.
            self.wb("remember", self.text(fact), "--replace", ref)
        else:
            self.compile(self.text(fact), op="revise", lesson=ref)

    def correct_back(self, fact):
        self.correct(fact, self.chance.choice(fact.earlier or [None]))

    def retract(self, fact):
        """A correction that had lost to it is said to be back, and is retracted too."""
        waiting = [self.lesson(fact)]
        while waiting:
            self.retracted.add((lesson := waiting.pop())["text"])
            waiting += self.wb.json("retract", lesson["id"])["restored"]
        self.stands(fact, None)
        fact.is_on_branch = False  # The branch may have an earlier wording, to which nothing ties what is taught next.

    def retract_a_correction(self, fact):
        mistake = self.text(fact, port := next(self.ports))
        self.wb("retract", self.skill, self.compile(mistake, op="revise", lesson=self.lesson(fact)["ref"]))
        fact.earlier.append(port), self.retracted.add(mistake)

    def edit_by_hand(self, fact):
        before = self.text(fact)
        self.stands(fact, next(self.ports))
        for page in (*Path.home().glob(f"{self.library}/*/wiki.md"), *Path.home().glob("*/private/**/wiki.md")):
            write(page, read(page).replace(f"- {before}", f"- {self.text(fact)}"))

    def retract_and_undo(self, fact):
        self.wb("retract", self.lesson(fact)["ref"]), self.wb("undo")

    def promote(self, fact):
        self.wb("promote", self.lesson(fact)["ref"], "--backend", "offline", "--no-bench", "--yes", code=None)

    def tidy(self, fact):
        """A run adds the new wording beside the old, and tidying settles it."""
        old = self.lesson(fact)
        self.stands(fact, next(self.ports))
        self.compile(self.text(fact), op="add", scope=old["scope"])
        (new,) = (one["ref"] for one in self.wb.json("lessons") if one["text"] == self.text(fact))
        reply = {"edits": [{"op": "retire", "lesson": old["ref"], "by": new}]}
        self.wb("compile-wiki", self.skill, "--tidy", "--apply", "-", stdin=json.dumps(reply))

    def tidy_a_repeat(self, fact):
        kept = self.lesson(fact)
        self.compile(repeat := f"{self.text(fact)} Mind {fact.subject}.", op="add", scope=kept["scope"])
        others = [one["ref"] for one in self.wb.json("lessons") if one["text"] == repeat]
        reply = {"edits": [{"op": "merge", "lesson": kept["ref"], "others": others}]} if others else {"edits": []}
        self.wb("compile-wiki", self.skill, "--tidy", "--apply", "-", stdin=json.dumps(reply))

    def move(self, fact):
        scope = self.chance.choice(["skill", "project", "me"])
        self.wb("remember", "--replace", self.lesson(fact)["ref"], "--scope", scope, "--skill", self.skill)

    def rename(self, _):
        self.merge(None)
        old, self.skill = self.skill, f"ops-{next(self.ports) % 1000}"
        (Path.home() / self.library / old).rename(Path.home() / self.library / self.skill)
        self.wb("context", self.skill)

    def exchange(self):
        """Git has no rule for a wiki that the pull itself renames, and then both sides are kept, as wb advises."""
        commit = ("add -A", "commit --allow-empty -m Learn")
        for command in (*commit, "pull --no-rebase --no-edit", *commit, "push"):
            try:
                git(Path.home() / self.clone, *command.split())
            except AssertionError as failure:
                assert "CONFLICT" in str(failure)
                for page in Path.home().glob(f"{self.library}/*/wiki.md"):
                    write(page, re.sub(r"(?m)^[<=>]{7}.*\n", "", read(page)))

    def work_unsynced(self, fact):
        """A run on the other machine bears out what still stands there."""
        self.sit_at("laptop" if self.machine == "desk" else "desk")
        known = [one for one in self.wb.json("lessons") if re.fullmatch(self.text(fact, r"\d+"), one["text"])]
        for one in known[:1] if (Path.home() / self.library / self.skill).exists() else ():
            self.compile(one["text"], op="confirm", lesson=one["ref"])
        self.sit_at(self.machine)

    def switch(self, _):
        for machine in (self.machine, "laptop" if self.machine == "desk" else "desk"):
            self.sit_at(machine), self.exchange(), self.wb("sync", self.folder / "sync.git")
        self.machine = machine

    def fork(self, fact):
        """The teammate bears out what stands today, and the branch waits."""
        if self.branch or self.lesson(fact)["scope"]:
            return
        self.exchange(), self.sit_at("teammate"), self.exchange()
        self.compile(self.text(fact), op=self.chance.choice(["confirm", "add"]), lesson=self.lesson(fact)["ref"])
        self.branch, fact.is_on_branch = fact, True
        self.sit_at(self.machine)

    def merge(self, _):
        """The teammate may first correct the lesson as it stands on the branch."""
        if not (fact := self.branch):
            return
        corrects = fact.is_on_branch and not self.lesson(fact)["scope"] and self.chance.random() < 0.5
        self.sit_at("teammate")
        if corrects:
            time.sleep(1)  # A lesson's time is kept in seconds.
            self.correct(fact)
        self.exchange(), self.sit_at(self.machine), self.exchange()
        self.branch = None

    def start(self, prompt):
        settle()
        talk = Talk()
        talk.say(prompt)
        told = talk.call(self.skill, prompt)
        talk.stop()
        return talk, told

    def step(self):
        fact = self.chance.choice(self.facts)
        name = self.chance.choice(STEPS) if fact.port else "teach"
        print(name, fact.subject)
        talk, told_before = self.start("the handbook, chapter by chapter")
        getattr(self, name)(fact)
        question = " ".join(self.question.format(one.subject) for one in self.facts)
        if name != "switch":
            # An open conversation knows a skill by its old name.
            self.check(talk.say(question), None if name == "rename" else told_before)
            if self.listener:
                settle()
                self.check_beliefs(self.listener[1], self.listener[0].say("thanks"))
        self.listener = self.start(question)
        self.check(self.listener[1], "", is_start=True)

    def check_beliefs(self, block, correction):
        """Of an agent that was told the facts as they stood, and has then been asked nothing about them."""
        gone = re.findall(r"\^[\w-]+", "".join(re.findall("no longer hold; .*|已不再成立，不要再照做.*", correction)))
        kept = [line for line in block.splitlines() if not line.endswith(tuple(f"{name})" for name in gone))]
        believed = re.sub("“.*?”", "", "\n".join([*kept, correction]))
        for fact in self.facts:
            stale = [self.text(fact, port) for port in fact.earlier]
            assert not any(text in believed for text in stale), block + correction
            if fact.port and any(text in re.sub("“.*?”", "", block) for text in (*stale, self.text(fact))):
                assert self.text(fact) in believed, block + correction

    def check(self, told, told_before, is_start=False):
        instructions = read(Path.home() / self.library / self.skill / "SKILL.md")
        warned, said = " ".join(re.findall("“.*?”", told)), re.sub("“.*?”", "", told)
        for fact in self.facts:
            for stale in (self.text(fact, port) for port in fact.earlier):
                assert stale not in said, told
                assert not is_start or stale not in instructions or stale in warned, told
            if fact.port:
                assert self.text(fact) not in warned, told
                assert told_before is None or self.text(fact) in said + told_before + instructions, told


@pytest.mark.parametrize(("seed", "language"), [(27, "English"), (2, "Chinese")])
def test_only_what_stands_is_told(wb, tmp_path, seed, language):
    year = Year(wb, tmp_path, seed, language, in_project=seed % 2)
    for _ in range(12):
        year.step()


@pytest.fixture
def year(wb, tmp_path):
    """Its first fact is a lesson of the skill, which a teammate has borne out."""
    year = Year(wb, tmp_path, 0, "English")
    year.stands(fact := year.facts[0], next(year.ports))
    year.wb("remember", year.text(fact), "--skill", "ops")
    year.fork(fact)
    return year


def told(year):
    question = year.question.format(year.facts[0].subject)
    year.check(year.start(question)[1], "", is_start=True)


def move(year, fact, scope):
    year.wb("remember", "--replace", year.lesson(fact)["ref"], "--scope", scope, "--skill", "ops")


@pytest.mark.parametrize("meanwhile", ["tidy", "retract_and_undo", "there and back", "promoted"])
def test_a_teammates_later_correction_takes_the_place_of_what_the_lesson_has_become(year, meanwhile):
    fact = year.facts[0]
    if meanwhile == "there and back":
        move(year, fact, "me"), move(year, fact, "skill")
    elif meanwhile == "promoted":
        year.correct(fact), year.promote(fact)
    else:
        getattr(year, meanwhile)(fact)
    time.sleep(1)
    year.sit_at("teammate"), year.correct(fact), year.exchange(), year.sit_at("desk"), year.exchange()
    told(year)


@pytest.mark.parametrize("then", ["made private", "retired", "retracted"])
def test_the_earlier_of_two_corrections_does_not_return_when_the_later_leaves(year, then):
    year.correct(fact := year.facts[0])
    time.sleep(1)
    year.sit_at("teammate"), year.correct(fact), year.exchange(), year.sit_at("desk"), year.exchange()
    if then == "retired":
        year.compile("That gateway is gone.", op="retire", lesson=year.lesson(fact)["ref"])
        year.stands(fact, None)
    elif then == "retracted":
        year.retract(fact)
    else:
        move(year, fact, "me")
    told(year)


@pytest.mark.parametrize("is_undone", [True, False])
def test_a_correction_back_to_a_wording_that_was_retracted_is_not_ignored(year, is_undone):
    first = (fact := year.facts[0]).port
    if is_undone:
        year.retract_and_undo(fact), year.correct(fact)
    else:
        year.retract(fact), year.teach(fact)
    year.compile(year.text(fact, first), op="revise", lesson=year.lesson(fact)["ref"])
    year.stands(fact, first if is_undone else None)
    told(year)


def test_a_wording_that_returns_on_another_page_is_not_taken_for_its_own_ancestor(year):
    year.stands(fact := year.facts[0], first := next(year.ports))
    year.wb("retract", year.lesson(fact)["ref"]), year.compile(year.text(fact), op="add", scope="me")
    for port in (next(year.ports), first):
        year.compile(year.text(fact, port), op="revise", lesson=year.lesson(fact)["ref"])
        year.stands(fact, port), move(year, fact, "skill")
    year.retract_a_correction(fact)
    told(year)


@pytest.mark.parametrize("change", ["correct", "edit_by_hand"])
def test_a_promoted_lesson_that_is_made_private_is_not_denied_to_its_owner(year, change):
    year.promote(fact := year.facts[0]), move(year, fact, "me")
    told(year)
    getattr(year, change)(fact)
    told(year)


def test_a_promoted_line_stays_outdated_when_its_lesson_is_reworded_by_hand_and_comes_back(year):
    year.promote(fact := year.facts[0]), year.edit_by_hand(fact)
    reworded = fact.port
    year.wb("remember", year.text(fact, port := next(year.ports)), "--replace", year.lesson(fact)["ref"])
    year.stands(fact, port), year.correct(fact, reworded)
    told(year)


@pytest.mark.parametrize("then", ["tidied", "shared", "shared by a run", "the rule is retracted and back"])
def test_an_exception_goes_on_standing_in_for_the_rule(year, then):
    rule = year.lesson(fact := year.facts[0])["ref"]
    year.stands(fact, next(year.ports))
    year.compile(year.text(fact), op="revise", lesson=rule, scope="me")
    if then == "tidied":
        year.tidy(fact)
    elif then == "shared":
        move(year, fact, "skill")
    elif then == "shared by a run":
        year.compile(year.text(fact), op="revise", lesson=year.lesson(fact)["ref"], scope="skill")
    else:
        year.wb("retract", rule), year.wb("undo")
    told(year)
