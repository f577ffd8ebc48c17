"""What each hook event, command and call costs, as a multiple of `python -c pass`. Needs WB_TEST_DATA.

WB_BENCH_BIN names the `bin` folder of the installation to measure, and WB_BENCH_KEEP a folder in which the libraries
are kept for the next run. docs/benchmarks.md has the method.
"""

import asyncio
import json
import os
import shutil
import sys
import threading
import time
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

from tests.benchmarks.harness import table
from tests.benchmarks.lived_in import Corpus
from tests.benchmarks.stopwatch import MEASURED, TIMES, User, low
from tests.support import read, write
from workbench import agents
from workbench.index.contents import wiki_checksums

SIZES = (500, 10_000)
# Run by a small process, since a child's peak memory starts from its parent's.
PEAK = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
COMMAND = "pytest tests/test_orders.py --maxfail=1 -k refund"
ANSWER = "Done. The refund test passes now; I changed `orders/refund.py` to round each line before adding the tax."


def one_run(user, agent, case):
    """Every kind of event, in a conversation with a skill that has been used before."""
    user.start(user.conversation(agent), case)
    user.settle()
    talk = user.conversation(agent)
    idle = user.hook(talk, talk.command(COMMAND))
    prompt, injection = user.start(talk, case)
    events = {
        "Injecting": injection,
        "A tool call, no run open": idle,
        "A prompt, no run open": prompt,
        "A tool call, with recall": user.hook(talk, talk.command(COMMAND)),
        "A failed tool call, with recall": user.hook(talk, talk.command(COMMAND, case.error)),
        "The answer": user.hook(talk, talk.answer(ANSWER)),
    }
    user.settle()
    events["A later prompt, with recall"] = user.hook(talk, talk.prompt(case.later))
    user.settle()
    return {name: done.cpu for name, done in events.items()}


def after_a_change(user, case):
    def inject():
        _, injection = user.start(user.conversation("claude-code"), case)
        user.settle()
        return injection.cpu

    taken, wiki = {"Injecting, a skill's first run": inject()}, user.root / case.skill / "wiki.md"
    talk = user.conversation("claude-code")
    typed = user.hook(talk, talk.typed(case.skill, case.task))
    assert "skill-notes" in typed.output, typed.output
    taken["Injecting, typed with the request as arguments"] = typed.cpu
    write(wiki, f"{read(wiki)}\n- {' '.join(case.later.split())}\n")
    time.sleep(0.03)
    return taken | {"Injecting, its wiki edited by hand": inject()}


def hooks(user):
    return user.ratios(partial(one_run, user, "claude-code")) | user.ratios(partial(after_a_change, user), TIMES // 2)


def commands(user):
    def once(case):
        lines = {
            "discover": [case.skill],
            "context": [case.skill, f"--task={case.task}"],
            "search": [f" {case.later}"],
            "match": [f" {case.task}"],
            "archive": [case.skill, f"--input={case.task}", f"--summary={ANSWER}"],
            "remember": [f"{next(user.names)} {case.later}", "--skill", case.skill],
            "lessons": [],
            "stats": [],
        }
        user.wb("context", case.skill)
        taken = {f"`{name}`": user.wb(name, *words).cpu for name, words in lines.items()}
        time.sleep(0.03)
        user.wb("context", case.skill)  # Reading what was just written is not the next case's cost.
        return taken

    return user.ratios(once, TIMES if user.size < 1000 else TIMES // 3)


def calls(user, case):
    """The arguments of each MCP tool, which are those of `Library` too."""
    return {
        "context": {"skill": case.skill, "task": case.task},
        "recall": {"skill": case.skill, "prompt": case.later},
        "discover": {"skill": case.skill},
        "search": {"words": case.later},
        "match": {"request": case.task},
        "archive": {"skill": case.skill, "input": case.task, "summary": ANSWER},
        "remember": {"text": f"{next(user.names)} {case.later}", "skill": case.skill},
        "lessons": {"skill": case.skill},
    }


def in_process(user):
    """Through Python and through a running MCP server, where no start-up is paid. These are wall times."""
    from mcp import Client, StdioServerParameters

    async def measure(library):
        python, mcp, bare = {}, {}, []
        server = StdioServerParameters(command=str(MEASURED / "wb"), args=["mcp"], env=user.variables, cwd=user.project)
        async with Client(server) as client:
            for _ in range(TIMES // 2):
                for tool, arguments in calls(user, user.case()).items():
                    start = time.perf_counter()
                    assert not (await client.call_tool(tool, arguments)).is_error
                    mcp.setdefault(tool, []).append(time.perf_counter() - start)
                for tool, arguments in calls(user, user.case()).items():
                    start = time.perf_counter()
                    getattr(library, "learned" if tool == "lessons" else tool)(**arguments)
                    python.setdefault(tool, []).append(time.perf_counter() - start)
                bare += [user.bare(), user.bare()]
        return {f"`{tool}`": " / ".join(shown(low(way[tool]) / low(bare)) for way in (python, mcp)) for tool in mcp}

    with user.library() as library:
        return asyncio.run(measure(library)) | on_the_dashboard(user, library)


def on_the_dashboard(user, library):
    """A lesson is added on the live page, which is answered with the wikis that changed."""
    server, index = library.live_dashboard(), library.index
    checksums = wiki_checksums(index)
    versions = {page.id: checksums.get(page.number) for page in (*index.places(), *index.private_pages())}
    headers = {"Origin": server.url.removesuffix(server.root), "Content-Type": "application/json"}
    threading.Thread(target=server.run, daemon=True).start()

    def once(case):
        asked = {"text": f"{next(user.names)} {case.later}", "skill": case.skill, "versions": versions}
        start = time.process_time()
        with urlopen(Request(f"{server.url}remember", json.dumps(asked).encode(), headers)) as answer:
            versions.update({page["id"]: page["version"] for page in json.load(answer)["pages"]})
        return {"A live dashboard action": time.process_time() - start}

    try:
        return user.ratios(once, TIMES // 2)
    finally:
        server.stop()


def from_nothing(user):
    """Each once, in seconds."""
    shutil.rmtree(user.home / "index", ignore_errors=True)
    steps = {
        "The first index": ["list"],
        "The first `lint`": ["lint"],
        "The first `dashboard`": ["dashboard", "--no-open"],
    }
    taken = {name: user.wb(*words) for name, words in steps.items()}
    user.catch_up()
    return {name: f"{done.wall:.1f} ({done.cpu:.1f})" for name, done in taken.items()}


def peak_memory(user):
    talk, case = user.conversation("claude-code"), user.case()
    user.start(user.conversation("claude-code"), case)
    user.settle()
    payload = json.dumps(talk.skill(case.skill, "")[1])
    output = user.run([MEASURED / "python", "-S", "-c", PEAK, MEASURED / "wb", "hook"], payload).output
    return f"{int(output.rpartition('}')[2]) / (1 << 20 if sys.platform == 'darwin' else 1 << 10):.0f} MB"


def shown(figure):
    return f"{figure:.1f}x" if isinstance(figure, float) else figure


def side_by_side(header, columns):
    columns = list(columns)
    table(header, [(name, *(shown(column[name]) for column in columns)) for name in columns[0]])


def main(scratch):
    if not os.environ.get("WB_TEST_DATA"):
        print("Speed was not measured: set WB_TEST_DATA to the folder of public data sets.")
        return
    corpus, folder = Corpus(Path(os.environ["WB_TEST_DATA"])), Path(os.environ.get("WB_BENCH_KEEP") or scratch)
    users = [User(folder / str(size), corpus, size) for size in SIZES]
    small, sizes = users[0], [f"{size:,} skills" for size in SIZES]
    print(f"`python -c pass` takes {low([small.bare() for _ in range(40)]) * 1000:.1f} ms.\n", flush=True)
    side_by_side(("Seconds (of CPU)", *sizes), map(from_nothing, users))
    plain = User(folder / "plain", corpus, small.size, declared=False)
    from_nothing(plain)
    by_library = (hooks(user) | {"Peak memory": peak_memory(user)} for user in (plain, *users))
    side_by_side(("The hook", f"{sizes[0]}, no meta.md", *sizes), by_library)
    others = agents.names()[1:]
    by_agent = (small.ratios(partial(one_run, small, agent), TIMES // 2) for agent in others)
    side_by_side((f"The hook, {sizes[0]}", *others), by_agent)
    side_by_side(("A command", *sizes), map(commands, users))
    side_by_side(("One call, Python / MCP", *sizes), map(in_process, users))
