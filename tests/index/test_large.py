"""What makes a large library quick must change no answer."""

import re
import shutil
import time
from contextlib import contextmanager

import pytest

from tests.benchmarks.synthetic import build_library
from tests.support import learn, make_skill, read, write
from workbench import Library
from workbench.authoring.lint import pages
from workbench.graph import related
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


@pytest.fixture
def very_large(skills, library, monkeypatch):
    """Three skills count as a very large library. `report` consumes what `export` produces; `other` is tied to none."""
    monkeypatch.setattr(related, "CHECKED_IN_A_HURRY", 2)
    for name in ("report", "export", "other"):
        make_skill(skills, name)
        write(skills / name / "wiki.md", f"- The totals of {name} are in cents.\n")
    write(skills / "report/meta.md", "data_consumes: [orders]\n")
    write(skills / "export/meta.md", "data_produces: [orders]\n")
    write(skills / "other/meta.md", "topics: [nothing]\n")
    time.sleep(0.05)
    library.index.refresh_all()


def in_place(path, text):
    """As some editors save, which leaves the folder as it was."""
    path.write_text(text, encoding="utf-8")


def told_by_a_hook(library):
    with Library(*library.roots, hurry=10) as hooked:
        return {lesson.skill for lesson in hooked.context("report").lessons}


def test_a_hook_in_a_very_large_library_drops_a_cut_tie_and_meets_a_new_skill(very_large, skills, library):
    assert told_by_a_hook(library) == {"report", "export"}
    in_place(skills / "export/meta.md", "data_produces: [invoices]\n")
    make_skill(skills, "fresh")
    write(skills / "fresh/meta.md", "data_produces: [orders]\n")
    write(skills / "fresh/wiki.md", "- Dates are in UTC.\n")
    assert told_by_a_hook(library) == {"report", "fresh"}


def test_a_command_there_sees_every_edit_and_passes_it_on_to_hooks(very_large, skills, library):
    in_place(skills / "other/meta.md", "data_produces: [orders]\n")
    assert {one.skill for one in library.discover("report") if one.upstream} == {"export", "other"}
    assert told_by_a_hook(library) == {"report", "export", "other"}


def test_the_skills_that_read_alike_follow_every_change(skills, library):
    def describe(name, subject):
        write(skills / name / "SKILL.md", f"---\nname: {name}\ndescription: {subject}\n---\n{subject} {subject}")

    def alike():
        return {one.skill for one in library.discover("first") if one.basis == "similar"}

    jam, tax = "Boil quince jam with pectin in copper pans.", "File quarterly sales tax returns for each state."
    for name, subject in (("first", jam), ("second", jam), ("third", tax)):
        describe(name, subject)
    time.sleep(0.05)
    assert alike() == alike() == {"second"}
    describe("third", jam)
    time.sleep(0.05)
    assert alike() == {"second", "third"}
    shutil.rmtree(skills / "second")
    assert alike() == {"third"}
