"""Does context help? Small tasks whose answers are in one upstream lesson among a thousand others.

Needs WB_TEST_GGUF, a chat model's file, and `llama-server` on PATH or named by WB_TEST_LLAMA_SERVER. The tasks and
lessons are model-written. The other lessons have the same shapes and subjects, with other names and values.
"""

import itertools
import os
import random
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager

from tests.benchmarks.baselines import Bm25
from tests.benchmarks.harness import environment, table
from tests.support import BIN, make_skill, read, write

BUDGET, WORD_SEARCH_LESSONS = 1200, 6
UPSTREAM = ("warehouse", "billing", "platform", "support")
# A lesson, the task that needs it, and what a right answer contains.
TASKS = [
    ("The orders export is in the Europe/Lisbon time zone.", "What time zone are exported orders in?", "Lisbon"),
    ("The staging database listens on port 6543.", "Which port do I use to reach the database on staging?", "6543"),
    ("Refunds are stored in the table ledger_reversals.", "In which table do I find a refund?", "ledger_reversals"),
    ("The partner API accepts at most 175 rows a request.", "How many rows may I send to the partner API?", "175"),
    ("Invoices from Norway are in the currency DKK.", "What currency is a Norway invoice in?", "DKK"),
    ("Test accounts have ids that start with zq9.", "What prefix marks the id of a test account?", "zq9"),
    ("The nightly backup finishes at 04:35.", "When is the nightly backup finished?", "4:35"),
    ("Churn is counted after 47 days without a login.", "After how many days do we count a user as churned?", "47"),
    ("The vendor CSV is encoded in cp1251.", "Which encoding should I open the vendor's CSV with?", "cp1251"),
    ("Hotfixes are deployed from the branch ember.", "Which branch do I deploy a hotfix from?", "ember"),
    ("The survey file uses a tilde as its separator.", "What separates the columns in the survey file?", "tilde"),
    ("Crash logs are kept for 19 days.", "How long can I still get a crash log?", "19"),
    ("Net revenue is in the column amt_settled.", "Which column has net revenue?", "amt_settled"),
    ("The fiscal year starts in August.", "In which month does our fiscal year begin?", "August"),
    ("Uploads of avatars are limited to 640 KB.", "How large can an uploaded avatar be?", "640"),
    ("Outages are announced in the channel ops-lantern.", "Where do I announce an outage?", "lantern"),
    ("The search index is rebuilt every Thursday.", "On which day is the search index rebuilt?", "Thursday"),
    ("Trials of the team plan last 23 days.", "How long is a team plan trial?", "23"),
    ("Signed contracts are in the bucket vault-heron.", "Which bucket holds the signed contracts?", "heron"),
    ("The webhook times out after 38 seconds.", "What is the timeout of the webhook?", "38"),
    ("Schools get a discount of 35 percent.", "What discount do we give a school?", "35"),
    ("The mobile app needs at least Android 11.", "What is the oldest Android that the mobile app supports?", "11"),
    ("Cancelled subscriptions have the status code X7.", "Which status code means a cancelled subscription?", "X7"),
    ("The analytics cluster runs in the region eu-north-3.", "In which region is the analytics cluster?", "north-3"),
    ("Parcel weights are recorded in ounces.", "What unit is the weight of a parcel in?", "ounce"),
    ("Password reset links expire after 75 minutes.", "How long is a link to reset a password valid?", "75"),
    ("Dark mode is behind the flag nightjar.", "Which flag turns on dark mode?", "nightjar"),
    ("Duplicate tickets are tagged with echo.", "What tag do I put on a duplicate ticket?", "echo"),
    ("The payroll report is due on day 21 of the month.", "By which day must the payroll report be ready?", "21"),
    ("Failed payments are retried 6 times.", "How many retries does a failed payment get?", "6"),
    ("Thumbnails are generated at 288 pixels wide.", "How wide is a generated thumbnail?", "288"),
    ("The newsletter is sent through the queue pigeon.", "Which queue sends the newsletter?", "pigeon"),
]
SUBJECTS = """inventory shipping catalogue audit session coupon ledger metrics gateway referral review translation
tax calendar licence forecast warranty loyalty import preview quota roster sitemap telemetry voucher
wishlist""".split()
KINDS = ("export", "database", "API", "report", "queue", "log", "backup", "file")
SHAPES = [
    "The {s} {k} is in the Asia/{w} time zone.",
    "The {s} {k} listens on port {n}.",
    "The {s} {k} is stored in the table {s}_{n}.",
    "The {s} {k} accepts at most {n} rows a request.",
    "The {s} {k} is kept for {n} days.",
    "The {s} {k} times out after {n} seconds.",
    "The {s} {k} is behind the flag {s}-{n}.",
    "Uploads to the {s} {k} are limited to {n} KB.",
]


def build(root, top_only):
    """With `top_only`, each wiki keeps only its first lessons, as many as the budget can show."""
    rng = random.Random(0)
    things = rng.sample(list(itertools.product(SHAPES, SUBJECTS, KINDS)), 1000)
    cities = ("Tokyo", "Seoul", "Dubai", "Manila")
    lessons = [shape.format(s=s, k=k, n=rng.randrange(2000, 5000), w=rng.choice(cities)) for shape, s, k in things]
    lessons += [lesson for lesson, _, _ in TASKS]
    rng.shuffle(lessons)
    for number, name in enumerate(UPSTREAM):
        own = lessons[number :: len(UPSTREAM)]
        own = own[: BUDGET // len(UPSTREAM) // 90] if top_only else own
        make_skill(root, name, data_produces=[f"{name} data"], wiki="".join(f"- {lesson}\n" for lesson in own))
    consumed = [f"{name} data" for name in UPSTREAM]
    make_skill(
        root, "desk", "Answers questions about our systems.", "Answer in one sentence.\n", data_consumes=consumed
    )
    return root


def searched(root, whole, task):
    """A skill with only the lessons that SQLite's BM25 ranks first for `task`, as many as the budget can show."""
    lessons = [line for name in UPSTREAM for line in read(whole / name / "wiki.md").splitlines()]
    best = Bm25({line: line for line in lessons}).scores(task).most_common(WORD_SEARCH_LESSONS)
    wiki = "".join(f"{line}\n" for line, _ in best)
    make_skill(root, "desk", "Answers questions about our systems.", "Answer in one sentence.\n", wiki=wiki)
    return root


@contextmanager
def model_server(program, model, log):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -t 1 -c 4096 -np 1 --temp 0 --cache-ram 512 --no-ui --offline".split()
    threads = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with log.open("wb") as output:
        server = subprocess.Popen([program, "-m", model, *options], stdout=output, stderr=output, env=threads)
    try:
        url, opener = f"http://127.0.0.1:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                opener.open(f"{url}/health").close()
                break
            except OSError:
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
        yield url
    finally:
        server.terminate()
        server.wait()


def local_model(variables):
    """The server program and the model's file, or None."""
    program = variables.get("WB_TEST_LLAMA_SERVER") or shutil.which("llama-server", path=variables["PATH"])
    return (program, variables["WB_TEST_GGUF"]) if program and variables.get("WB_TEST_GGUF") else None


def measure(scratch, program, model):
    """How many tasks were answered right, by what the model was given."""
    whole, top = build(scratch / "whole", False), build(scratch / "top", True)
    ways = {"No lessons": (whole, 0), "The top of each wiki": (top, BUDGET), "wb's context": (whole, BUDGET)}
    with model_server(program, model, write(scratch / "server.log", "")) as url:
        variables = environment(scratch) | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}

        def is_right(library, budget, task, answer):
            options = ["--skill", "desk", "--backend", "api", "--no-archive", "--max-tokens", "40"]
            command = [BIN / "wb", "run", task, *options, "--budget", str(budget), "--library", library]
            done = subprocess.run(command, env=variables, cwd=scratch, capture_output=True, text=True)
            assert done.stdout.strip(), done.stderr
            return bool(re.search(rf"(?i)(?<![1-9]){re.escape(answer)}(?!\d)", done.stdout))

        scores = {way: sum(is_right(*how, task, answer) for _, task, answer in TASKS) for way, how in ways.items()}
        found = (
            is_right(searched(scratch / "searched", whole, task), BUDGET, task, answer) for _, task, answer in TASKS
        )
        return scores | {"Word search on the same lessons": sum(found)}


def main(scratch):
    if not (found := local_model(os.environ)):
        print("Skipped: set WB_TEST_GGUF to a chat model, with `llama-server` on PATH.")
        return
    scores = measure(scratch, *found)
    table(("The model is given", f"Right of {len(TASKS)}"), scores.items())
