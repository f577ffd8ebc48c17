import pytest

from tests.support import make_skill, read, served, snapshot, write
from workbench import Library
from workbench.store.recording import Retracted
from workbench.store.runs import FollowUp, find_run


@pytest.fixture(autouse=True)
def folder(skills):
    return make_skill(skills, "a")


def test_a_run_on_a_bare_skill_with_no_model(wb, folder, api):
    options = ["--topic", "五月 Pricing!", "--outcome", "partial", "--date", "2026-05-04"]
    result = wb.json("archive", "a", "--input", "问题", "--summary", "- 结论", *options)
    path = folder / "raw" / result["run"]
    assert result["path"] == str(path)
    assert (path.parent.name, path.name[7:-9]) == ("2026-05-04", "五月-pricing")
    assert read(path / "input.md") == "问题\n"
    assert read(path / "summary.md").startswith("---\nformat: 1\n")
    assert read(path / "summary.md").endswith("---\n\n- 结论\n")
    assert (api.requests, (folder / "wiki.md").exists()) == ([], False)


def test_text_from_files_and_standard_input(wb, library, tmp_path):
    saved = write(tmp_path / "in.txt", "\ufeffline 1\r\nline 2\r\n")
    for source in (["--summary", "-"], ["--summary-file", "-"]):
        run = find_run(library.place("a"), wb.json("archive", "a", "--input-file", saved, *source, stdin="- 好")["run"])
        assert (run.input, run.summary) == ("line 1\nline 2", "- 好")


def test_everything_that_is_archived_is_read_back(library):
    turns = (FollowUp("> no\n\nuse net", "> quoted\nok"), FollowUp("", "> x"))
    facts = {"files_read": ("a: b", '"c'), "files_written": ("#d",), "injected": ("a^1",), "follow_ups": turns}
    run = library.archive("a", "---\nx: y\n---", "---\nformat: 9\n---\ntext", errors="boom", topic="no", **facts)
    assert find_run(library.place("a"), run.id) == run


def test_attachments_keep_their_bytes_and_never_collide(wb, folder, tmp_path):
    files = [write(tmp_path / "x/out.csv", "a,b\r\n"), write(tmp_path / "y/out.csv", b"\xff\x00\x01")]
    write(tmp_path / "charts/deep/one.svg", "<svg/>")
    (tmp_path / "charts/leak").symlink_to(files[0])
    attach = [part for path in (*files, tmp_path / "charts") for part in ("--attach", path)]
    run = wb.json("archive", "a", "--input", "x", *attach)["run"]
    expected = {"out.csv": b"a,b\r\n", "out-2.csv": b"\xff\x00\x01", "charts/deep/one.svg": b"<svg/>"}
    assert snapshot(folder / "raw" / run / "outputs") == expected


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([], 2, "nothing to archive"),
        (["--input", "x", "--date", "01/02/2027"], 2, "is not a date"),
        (["--input", "-", "--summary", "-"], 2, "standard input"),
        (["--input", "x", "--input-file", "y"], 2, "not both"),
        (["--input", "x", "--outcome", "great"], 2, "great"),
        (["--input-file", "missing.txt"], 1, "no such file"),
        (["--input", "x", "--attach", "missing.txt"], 1, "missing.txt"),
    ],
)
def test_bad_input_writes_nothing(wb, folder, arguments, code, words):
    assert words in wb("archive", "a", *arguments, code=code).stderr
    assert not (folder / "raw").exists()


def test_compile_option_closes_the_loop(wb, library):
    wb("archive", "a", "--input", "x", "--summary", "- Use UTC.", "--compile")
    assert served(library, "a") == ["Use UTC."]


def test_one_source_is_one_run_and_stays_gone_once_erased(library):
    run = library.archive("a", "x", "y", source="turn-1")
    assert library.archive("a", "x", "z", source="turn-1", date="2020-01-01") == run
    library.retract("a", run.id, erase=True)
    with pytest.raises(Retracted):
        library.archive("a", "x", "y", source="turn-1")
    assert library.runs("a") == []


def test_a_read_only_skill_keeps_its_knowledge_in_the_home(skills, folder, home):
    write(folder / "wiki.md", "- Shipped note.\n")
    folder.chmod(0o555)
    before, library = snapshot(folder), Library(skills)
    run = library.archive("a", "x", "- Use UTC.")
    library.compile_wiki("a", "offline")
    assert run.path.is_relative_to(home / ".skill-workbench")
    assert sorted(served(library, "a")) == ["Shipped note.", "Use UTC."]
    assert snapshot(folder) == before
    assert (home / ".skill-workbench").stat().st_mode & 0o077 == 0
    folder.chmod(0o755)
