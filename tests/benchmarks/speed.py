"""How long whole processes take, as multiples of `python -c pass` timed between them in the same run."""

import asyncio
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from tests.benchmarks.harness import environment, table
from tests.benchmarks.synthetic import add_runs, build_library, skill_name
from tests.support import BIN, read, write
from workbench import Library

SIZES = (500, 10_000)
# Run by a small process, since a child's peak memory starts from its parent's.
PEAK = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"


class Bench:
    """One user with one library. Each call is about another skill and another task."""

    def __init__(self, scratch, size):
        self.scratch, self.size, self.variables = scratch, size, environment(scratch)
        self.root, self.home = scratch / "home/.claude/skills", scratch / "home/.skill-workbench"
        self.writer, self.sessions = build_library(self.root, size, seed=size), itertools.count()
        self.run(["connect", "--backend", "offline"])

    def pick(self):
        number = self.writer.rng.randrange(self.size)
        return skill_name(number), self.writer.text(20, number // 3)

    def run(self, words, stdin="", program=(BIN / "wb",)):
        start = time.perf_counter()
        command = [*program, *map(str, words)]
        done = subprocess.run(command, input=stdin.encode(), env=self.variables, cwd=self.scratch, capture_output=True)
        assert done.returncode == 0 or words[0] in ("lint", "doctor"), done.stderr.decode()
        return time.perf_counter() - start, done.stdout.decode()

    def bare(self):
        return self.run(["-c", "pass"], program=[sys.executable])[0]

    def ratio(self, once, times=21):
        """The median of `once(skill, task)`, which returns its own seconds, over the median bare start."""
        once(*self.pick())
        pairs = [(once(*self.pick()), min(self.bare(), self.bare())) for _ in range(times)]
        taken, bare = map(statistics.median, zip(*pairs, strict=True))
        return f"{taken / bare:.1f}x" if taken < 30 * bare else f"{taken / bare:.0f}x ({taken:.1f} s)"

    def command(self, line, times=21):
        def once(skill, task):
            names = {"SKILL": skill, "TASK": task, "NEW": f"new-{next(self.sessions)}"}
            return self.run([names.get(word, word) for word in line.split()])[0]

        return self.ratio(once, times)

    def event(self, name, session, **fields):
        payload = {"hook_event_name": name, "session_id": f"s{session}", "prompt_id": "p", "cwd": str(self.scratch)}
        return json.dumps(payload | fields)

    def before_skill(self, skill, task):
        """Starts a conversation, and returns its session and the event that injects."""
        session, call = next(self.sessions), {"tool_name": "Skill", "tool_input": {"skill": skill}, "tool_use_id": "t"}
        self.run(["hook"], self.event("UserPromptSubmit", session, prompt=task))
        self.run(["hook"], self.event("PreToolUse", session, **call))
        return session, self.event("PostToolUse", session, tool_response={"success": True}, **call)

    def inject(self, skill, task):
        seconds, output = self.run(["hook"], self.before_skill(skill, task)[1])
        assert "From this skill" in output or "来自本 skill" in output or "\\u6765" in output, output
        return seconds

    def inject_after_edit(self, skill, task):
        write(self.root / skill / "wiki.md", f"{read(self.root / skill / 'wiki.md')}\n- {task}\n")
        return self.inject(skill, task)

    def other_event(self, name, **fields):
        def once(skill, task):
            session, event = self.before_skill(skill, task)
            self.run(["hook"], event)
            seconds = self.run(["hook"], self.event(name, session, **fields))[0]
            self.settle()
            return seconds

        return self.ratio(once, 11)

    def peak_memory(self):
        event = self.before_skill(*self.pick())[1]
        output = self.run(["-S", "-c", PEAK, BIN / "wb", "hook"], event, program=[sys.executable])[1]
        return f"{int(output.rpartition('}')[2]) / (1 << 20 if sys.platform == 'darwin' else 1 << 10):.0f} MB"

    def settle(self):
        """Waits for the processes that this user's hooks have left working."""
        for process in psutil.process_iter(["cmdline"]):
            if {"--background", str(self.scratch)} <= set(process.info["cmdline"] or ()):
                with suppress(psutil.NoSuchProcess):
                    while process.status() != psutil.STATUS_ZOMBIE:
                        time.sleep(0.05)

    def cold(self):
        """The hook's answer with no index, and then the time that a command takes to build all of it."""
        shutil.rmtree(self.home / "index")
        answer = self.inject(*self.pick())
        self.settle()
        shutil.rmtree(self.home / "index")
        return f"{answer:.2f} s", f"{self.run(['list'])[0]:.0f} s"


def processes(bench):
    answer, indexing = bench.cold()
    yield "The hook, injecting", bench.ratio(bench.inject)
    yield "Its peak memory", bench.peak_memory()
    yield "The first hook after one wiki changed", bench.ratio(bench.inject_after_edit)
    yield "The hook, on a prompt", bench.other_event("UserPromptSubmit", prompt="No, use the net figure.")
    yield "The hook, on a tool", bench.other_event("PostToolUse", tool_name="Read", tool_input={"file_path": "/a.csv"})
    yield "The hook, on Stop", bench.other_event("Stop", last_assistant_message="Done.")
    yield "The hook, with no index", answer
    yield "Building the whole index, once", indexing
    for line in ("discover SKILL", "context SKILL --task TASK", "search TASK", "match TASK"):
        yield f"`{line.split()[0]}`", bench.command(line)
    yield "`archive`", bench.command("archive SKILL --input TASK --summary TASK")


def other_commands(bench):
    lines = [
        *["show SKILL", "list", "list --format prompt", "run TASK --skill SKILL --dry-run", "views", "doctor"],
        *["views classify --dry-run", "compile-wiki --all", "compile-wiki SKILL --prompt", "restore", "lint"],
        *["init SKILL --dry-run", "promote SKILL --dry-run", "pack SKILL", "new NEW --description TASK"],
        *["graph", "graph --format json", "dashboard --no-open", "graph --obsidian"],
    ]
    for line in lines:
        yield f"`{line.replace(' TASK', ' …')}`", bench.command(line, times=1)

    def learn(skill, task):
        return bench.run(["archive", skill, "--input", task, "--summary", f"- {task}", "--compile"])[0]

    yield "`archive --compile`, keeping Obsidian notes fresh", bench.ratio(learn, times=1)
    shutil.rmtree(bench.root / "_graph")


def calls(skill, task):
    return {
        "context": {"skill": skill, "task": task},
        "discover": {"skill": skill},
        "search": {"words": task},
        "match": {"request": task},
        "archive": {"skill": skill, "input": task, "summary": task},
    }


def in_process(bench):
    """Through Python and through a running MCP server, where no start-up is paid."""
    from mcp import Client, StdioServerParameters

    async def measure():
        library, rows = Library(bench.root, home=bench.home, cwd=bench.scratch), []
        server = StdioServerParameters(command=str(BIN / "wb"), args=["mcp"], env=bench.variables, cwd=bench.scratch)
        async with Client(server) as client:
            for tool in [*calls("", ""), "compile_prompt"]:
                python, mcp = [], []
                for _ in range(12):
                    arguments = calls(*(picked := bench.pick())).get(tool, {"skill": picked[0]})
                    start = time.perf_counter()
                    assert not (await client.call_tool(tool, arguments)).is_error
                    middle = time.perf_counter()
                    getattr(library, tool)(**arguments)
                    mcp.append(middle - start), python.append(time.perf_counter() - middle)
                bare = statistics.median(bench.bare() for _ in range(5))
                rows.append((f"`{tool}`", " / ".join(f"{statistics.median(way) / bare:.1f}x" for way in (python, mcp))))
        return rows

    return asyncio.run(measure())


def long_history(bench, runs):
    folder = bench.root / skill_name(0)
    shutil.rmtree(folder / "raw")
    add_runs(folder, bench.writer, 0, runs, lessons=80)
    bench.run(["restore", "--discard", "--yes"])

    def archive(_, task):
        return bench.run(["archive", folder.name, "--input", task, "--summary", f"- {task}"])[0]

    def compile_one(*picked):
        archive(*picked)
        return bench.run(["compile-wiki", folder.name])[0]

    archive(None, "One more run.")
    yield "Its compile prompt, in characters", f"{len(bench.run(['compile-wiki', folder.name, '--prompt'])[1]):,}"
    yield "`compile-wiki` of one more run, offline", bench.ratio(compile_one)
    yield "`archive`", bench.ratio(archive)
    yield "`context`", bench.command(f"context {folder.name} --task TASK")
    yield "The hook, injecting", bench.ratio(lambda _, task: bench.inject(folder.name, task))


def side_by_side(header, columns):
    columns = [dict(column) for column in columns]
    table(header, [(name, *(column[name] for column in columns)) for name in columns[0]])


def main(scratch):
    benches = [Bench(scratch / str(size), size) for size in SIZES]
    print(
        f"`python -c pass` takes {statistics.median(benches[0].bare() for _ in range(21)) * 1000:.1f} ms.\n", flush=True
    )
    sizes = [f"{size:,} skills" for size in SIZES]
    side_by_side(("Whole process", *sizes), map(processes, benches))
    side_by_side(("One call, Python / MCP", *sizes), map(in_process, benches))
    side_by_side(("Whole process", *sizes), map(other_commands, benches))
    histories = (long_history(Bench(scratch / f"runs-{runs}", 20), runs) for runs in (100, 10_000))
    side_by_side(("One skill with", "100 runs", "10,000 runs"), histories)
