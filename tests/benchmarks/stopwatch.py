"""Timing a scratch user's processes, in CPU time, against `python -c pass` started between them."""

import itertools
import json
import os
import random
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from tests.benchmarks import lived_in
from tests.benchmarks.harness import environment
from tests.benchmarks.payloads import Conversation
from tests.support import BIN
from workbench import Library
from workbench.index.updates import note_looked_after

MEASURED = Path(os.environ.get("WB_BENCH_BIN") or BIN)
TIMES = int(os.environ.get("WB_BENCH_TIMES") or 12)


class Done(NamedTuple):
    """`cpu` includes the processes that it waited for. Both times are in seconds."""

    cpu: float
    wall: float
    output: str


class Case(NamedTuple):
    """A skill, the request that starts it, and two of its lessons' origins for later in the run."""

    skill: str
    task: str
    later: str
    error: str


def low(times):
    """The lower quartile. Other work on the machine only ever adds to a time."""
    return sorted(times)[len(times) // 4]


class User:
    """One home with `size` skills, built unless `folder` has it from an earlier run."""

    def __init__(self, folder, corpus, size, declared=True):
        self.corpus, self.size, self.rng = corpus, size, random.Random(size)
        self.variables, self.project = environment(folder), folder / "shop"
        self.root, self.home = folder / "home/.claude/skills", folder / "home/.skill-workbench"
        self.names = (f"{time.time_ns()}-{number}" for number in itertools.count())
        if not (self.home / "config.toml").exists():
            self.project.mkdir()
            self.wb("connect", "--backend", "offline")
            lived_in.build(corpus, folder / "home", self.project, size, declared)

    @contextmanager
    def library(self):
        with patch.dict(os.environ, self.variables, clear=True), Library(cwd=self.project) as library:
            yield library

    def catch_up(self):
        """Leaves the home as the hourly background work would, less the safety copies, which take minutes to make."""
        (self.home / "caught-up").touch()
        with self.library() as library:
            note_looked_after(library.index, library.index.all_places())

    def case(self):
        subject = self.corpus.subject(self.rng.randrange(self.size - lived_in.PROJECT_SKILLS))
        first, second, third = self.rng.sample(subject.taught, 3)
        return Case(subject.name, first.origin[:300], second.text[:150], third.origin[:600])

    def run(self, command, stdin=""):
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode())
            given.seek(0)
            start, files = time.perf_counter(), {"stdin": given, "stdout": out, "stderr": errors}
            child = subprocess.Popen(command, env=self.variables, cwd=self.project, **files)
            _, child.returncode, used = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            out.seek(0), errors.seek(0)
            assert not child.returncode or command[1] in ("lint", "doctor"), errors.read().decode()
            return Done(used.ru_utime + used.ru_stime, wall, out.read().decode())

    def wb(self, *words, stdin=""):
        return self.run([MEASURED / "wb", *words], stdin)

    def bare(self):
        return self.run([MEASURED / "python", "-c", "pass"]).cpu

    def ratios(self, once, times=TIMES):
        """`once(case)` gives seconds by name. Each becomes a multiple of the bare start."""
        once(self.case())
        bare, taken = [], []
        for _ in range(times):
            taken.append(once(self.case()))
            bare += [self.bare(), self.bare()]
        return {name: low([one[name] for one in taken]) / low(bare) for name in taken[0]}

    def conversation(self, agent):
        return Conversation(agent, next(self.names), str(self.project))

    def hook(self, conversation, event):
        name, payload = event
        agent = () if conversation.agent == "claude-code" else ("--agent", conversation.agent, name)
        return self.wb("hook", *agent, stdin=json.dumps(payload))

    def start(self, conversation, case):
        """A prompt, and then the event that injects."""
        prompt = self.hook(conversation, conversation.prompt(case.task))
        injection = self.hook(conversation, conversation.skill(case.skill, str(self.root / case.skill)))
        assert "skill-notes" in injection.output, injection.output
        return prompt, injection

    def settle(self):
        """Waits for the processes that this user's hooks have left working."""
        for process in psutil.process_iter(["cmdline"]):
            if {"--background", str(self.project)} <= set(process.info["cmdline"] or ()):
                with suppress(psutil.NoSuchProcess):
                    while process.status() != psutil.STATUS_ZOMBIE:
                        time.sleep(0.01)
