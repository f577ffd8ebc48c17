"""A library written in format 1. Every later version must open it whole, so never regenerate it."""

import shutil

import pytest

from tests.support import DATA, learn, served, snapshot
from workbench import Library
from workbench.store.recording import Retracted
from workbench.store.runs import FollowUp, find_run


@pytest.fixture
def library(tmp_path):
    home = shutil.copytree(DATA / "format-1", tmp_path / "home")
    return Library(home / "skills", home=home, cwd=tmp_path / "acme")


def test_settings_lessons_and_runs_are_read_whole(library):
    assert (library.settings.budget, library.settings.daily_calls) == (3000, 5)
    assert [(x.text, x.state, x.project, len(x.runs), x.by_hand) for x in library.lessons("events")] == [
        ("日活按设备去重。", "live", "", 1, True),
        ("导出时间是 UTC。", "live", "", 1, False),
        ("端口是 80。", "retired", "", 1, False),
        ("端口是 8080。", "live", "acme", 1, False),
    ]
    assert set(served(library, "report")) == {
        "Keep [[ -f x ]] and <b> as typed.",
        "日活按设备去重。",
        "导出时间是 UTC。",
        "端口是 8080。",
    }
    assert [(e.runs, e.pending, e.offline) for e in library.list()] == [(2, 0, 1), (2, 1, 1)]
    first, second = (find_run(library.place("events"), run.id) for run in library.runs("events"))
    assert (first.topic, first.input, first.files_written, first.project) == ("五月", "统计五月", ("out.csv",), "acme")
    assert (second.origin, second.errors, len(second.injected)) == ("hook", "连接被拒绝", 4)
    assert second.follow_ups == (FollowUp("端口已经改成 8080", "好的。"),)


def test_it_is_not_rewritten_and_its_retractions_and_sources_hold(library):
    before = snapshot(library.place("events").path)
    library.compile_wiki("events")
    assert library.archive("events", "x", source="turn-1").input == "再统计一次"
    assert snapshot(library.place("events").path) == before
    learn(library, "report", "Use gross revenue.", "An erased lesson.")
    assert [x.text for x in library.lessons("report")] == ["Keep [[ -f x ]] and <b> as typed.", "A pending lesson."]
    with pytest.raises(Retracted):
        library.archive("report", "x", source="turn-2")
    assert [x.text for x in library.retract("events", library.runs("events")[1].id).restored] == ["端口是 80。"]
