"""Many processes at once, killed ones, and a full disk."""

import multiprocessing
import os
import random
import signal
import subprocess
import time

import pytest

from tests.support import BIN, learn, make_skill, read, served, snapshot, write
from workbench import Library

resource = pytest.importorskip("resource", reason="needs fork, signals and resource limits")
FORK = multiprocessing.get_context("fork")


def assert_whole(library, folder):
    """Every run is complete, has one row, and has taught its lesson; nothing else lies about."""
    page, runs = read(folder / "wiki.md"), library.runs("a")
    lessons = {lesson.text: lesson.runs for lesson in library.lessons("a")}
    assert lessons == {f"Lesson {run.request}.": [run.id] for run in runs}
    assert all(page.count(f"{run.id}/summary\\|") == 1 for run in runs)
    assert not [path for path in folder.rglob(".*") if "wb-" in path.name]
    return runs


def test_16_processes_archive_200_runs_while_4_compile(skills):
    folder, done = make_skill(skills, "a"), FORK.Event()

    def archive(worker):
        for number in range(worker, 200, 16):
            Library(skills).archive("a", str(number), f"- Lesson {number}.")

    def compile_wiki():
        while not done.is_set():
            Library(skills).compile_wiki("a", "offline")

    archivers = [FORK.Process(target=archive, args=(worker,)) for worker in range(16)]
    compilers = [FORK.Process(target=compile_wiki) for _ in range(4)]
    for process in compilers + archivers:
        process.start()
    for process in archivers + compilers:
        if process is compilers[0]:
            done.set()
        process.join()
    assert [process.exitcode for process in archivers + compilers] == [0] * 20
    library = Library(skills)
    library.compile_wiki("a", "offline")
    assert len(assert_whole(library, folder)) == 200
    assert library.losses() == {}


def test_200_kills_leave_nothing_half_written(skills, tmp_path):
    folder, rng = make_skill(skills, "a", wiki="Kept by hand.\n"), random.Random(6)
    attachment = write(tmp_path / "out.bin", b"\0" * 20_000)

    def work(name, count=10**6):
        with Library(skills) as library:
            for step in range(count):
                learn(library, "a", f"Lesson {name}-{step}.", input=f"{name}-{step}", attach=[attachment])

    work("warm", 1)
    for attempt in range(200):
        start = time.monotonic()
        if attempt % 50 == 0:
            work(f"timed{attempt}", 1)
            one_round = time.monotonic() - start
        process = FORK.Process(target=work, args=(attempt,))
        process.start()
        time.sleep(rng.uniform(0, 1.5 * one_round))
        os.kill(process.pid, signal.SIGKILL)
        process.join()
        assert process.exitcode == -signal.SIGKILL
        page = read(folder / "wiki.md")
        assert page.startswith("Kept by hand.\n")
        assert page.count("summary\\|") == page.count("- Lesson ")
    write(folder / "wiki.md", read(folder / "wiki.md").removeprefix("Kept by hand.\n"))
    work("last", 1)
    library = Library(skills)
    runs = assert_whole(library, folder)
    assert len(runs) > 20
    assert all((folder / "raw" / run.id / "outputs/out.bin").stat().st_size == 20_000 for run in runs)


def test_a_kill_while_a_runs_private_row_is_written_leaves_nothing_in_the_run(skills):
    folder = make_skill(skills, "a")

    def killed():
        replace = os.replace
        os.replace = lambda draft, path: os._exit(9) if str(path).endswith("compiled.json") else replace(draft, path)
        learn(Library(skills), "a", "Lesson 1.", input="1")

    process = FORK.Process(target=killed)
    process.start()
    process.join()
    assert process.exitcode == 9
    library = Library(skills)
    learn(library, "a", "Lesson 2.", input="2")
    assert len(assert_whole(library, folder)) == 2


def limited(kind, size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (size, size))

    return {"preexec_fn": limit}


@pytest.mark.parametrize("room", [0, 3000])
def test_a_write_that_fails_for_lack_of_room_loses_nothing(wb, skills, room, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would leave cut-off .pyc files in the checkout.
    folder = make_skill(skills, "a", wiki="".join(f"- Note {number}.\n" for number in range(500)))
    wb("archive", "a", "--input", "x", "--summary", "- Use UTC.", "--compile")
    wb("archive", "a", "--input", "x", "--summary", "- Use cents.")
    before, full = snapshot(folder), limited(resource.RLIMIT_FSIZE, room)
    assert "not archived" in wb("archive", "a", "--input", "x" * 5000, code=1, **full).stderr
    assert "unchanged" in wb("compile-wiki", "a", code=1, **full).stderr
    assert "Use UTC." in wb("context", "a", "--task", "UTC", **full).stdout
    assert snapshot(folder) == before
    assert wb.json("compile-wiki", "a")["added"] == 1
    assert served(Library(skills), "a", "cents")[0] == "Use cents."


def sparse(path, size):
    with open(path, "wb") as file:
        file.truncate(size)
    return path


def test_limits_refuse_under_a_memory_cap(wb, skills, tmp_path):
    folder, capped = make_skill(skills, "a"), limited(resource.RLIMIT_AS, 400 << 20)
    huge = sparse(tmp_path / "huge", 8 << 30)
    assert "1 MiB" in wb("archive", "a", "--input-file", huge, code=1, **capped).stderr
    assert "200 MiB" in wb("archive", "a", "--input", "x", "--attach", huge, code=1, **capped).stderr
    with open("/dev/zero", "rb") as endless:
        done = subprocess.run(
            [BIN / "wb", "archive", "a", "--input", "-"], stdin=endless, capture_output=True, **capped
        )
    assert (done.returncode, b"1 MiB" in done.stderr) == (1, True)

    wb("archive", "a", "--input", "x")
    sparse(folder / "wiki.md", 8 << 30)
    assert "32 MiB" in wb("compile-wiki", "a", code=1, **capped).stderr
    sparse(make_skill(skills, "big") / "SKILL.md", 8 << 30)
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    write(make_skill(skills, "bomb", header=bomb) / "meta.md", f"---\n{bomb}topics: *a40\n---\n")
    done = wb("list", "--json", **capped)
    assert done.stdout.count('"status": "error"') == 2
    assert "bomb/meta.md" in done.stderr
    assert "limit" in done.stderr
