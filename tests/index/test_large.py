"""What makes a large library quick must change no answer."""

import re
import time
from contextlib import contextmanager

import pytest

from tests.benchmarks.synthetic import build_library
from tests.support import learn, make_skill, read, write
from workbench.authoring.lint import pages
from workbench.index import bulk, database, fresh, readers, workers


@pytest.fixture
def many(skills, library, monkeypatch):
    """A few skills stand in for many. Gives what was asked of them without workers, and leaves no index."""
    writer = build_library(skills, 12)
    write(skills / "skill-00003/meta.md", "topics: {a: b}\ncues: [quince]\n")
    tasks = ["quince", *(writer.text(20, subject) for subject in range(4))]
    time.sleep(0.05)  # A file that has only just changed is read twice.

    def ask():
        lessons = [(library.search(task), library.context("skill-00011", task)) for task in tasks]
        return library.list(), lessons, [library.match(task) for task in tasks], library.lint()

    expected = ask()
    library.index.purge()
    for module in (database, fresh):
        monkeypatch.setattr(module, "LONG_WORK", 4)
    monkeypatch.setattr(workers, "SMALLEST_SHARE", 6)
    monkeypatch.setattr(workers, "processors", lambda: 2)
    return ask, expected


def test_workers_build_the_same_index_and_progress_is_told(many, library, monkeypatch):
    ask, expected = many
    told = []
    library.index.progress = contextmanager(lambda label: (yield lambda *counts: told.append((label, *counts))))
    monkeypatch.setattr(readers, "read_into", lambda *_: pytest.fail("the workers left something unread"))
    monkeypatch.setattr(bulk, "read_into", lambda *_: pytest.fail("a worker failed to read"))
    monkeypatch.setattr(pages, "_check", lambda *_: pytest.fail("a worker failed to check"))
    assert ask() == expected
    library.dashboard()
    for label in ("Indexing", "Checking", "Relating skills", "Comparing skills"):
        assert {(label, 6, 12), (label, 12, 12)} <= set(told)


def test_what_a_worker_fails_at_is_read_in_the_usual_way(many, monkeypatch):
    ask, expected = many
    monkeypatch.setattr(workers, "_WORKER", "raise SystemExit(1)")
    assert ask() == expected


def test_a_share_that_another_process_has_started_on_is_not_copied(many, library, monkeypatch):
    ask, expected = many
    copy = bulk._copy

    def overtaken(index, share, image):
        index.refresh("wiki", only=[share[0].number])
        copy(index, share, image)

    monkeypatch.setattr(bulk, "_copy", overtaken)
    assert ask() == expected


def test_a_lesson_is_known_by_its_run_whether_or_not_the_index_has_read_that(skills, library):
    make_skill(skills, "a")
    learn(library, "a", "Use net revenue.", input="Price the quince jam.", files_read=["/data/orchard.csv"])
    time.sleep(0.05)
    origins = []
    for aspects in (("runs", "wiki"), ("wiki", "runs")):
        library.index.purge()
        library.index.refresh("tree", *aspects)
        origins += library.index.column("SELECT origin FROM lesson_terms")
    assert origins[0] == origins[1] and {"jam", "/orchard"} <= set(origins[0].split())


def test_lint_and_the_dashboard_follow_every_change(skills, library):
    folder = make_skill(skills, "a", wiki="- See [[guide]].\n")

    def rules():
        return sorted({one.rule for one in library.lint().findings} & {"dead-link", "secret"})

    assert rules() == rules() == ["dead-link"]
    assert all("See [[guide]]" in read(library.dashboard()) for _ in range(2))
    write(folder / "guide.md", "Here.")
    assert rules() == []
    write(folder / "wiki.md", "- Log in with password=Zx9qL2mPv8Rt.\n")
    assert rules() == rules() == ["secret"]
    assert re.findall(r"See \[\[guide|Log in with|Zx9qL2mPv8Rt", read(library.dashboard())) == ["Log in with"]
    assert not [kept for kept in library.index.column("SELECT value FROM memos") if b"Zx9qL2mPv8Rt" in kept]
