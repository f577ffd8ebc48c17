import shutil

from tests.support import ROOT, snapshot, write
from workbench import Library


def test_the_demo_does_the_loop_and_touches_nothing_else(wb, home, tmp_path, api):
    examples, machine = snapshot(ROOT / "examples"), snapshot(home.parent)
    before, _, after = wb("demo", tmp_path / "copy").stdout.partition("\n2. ")
    assert "UTC" not in before
    assert " + - The billing export is in UTC" in after
    corrected, _, recalled = after.partition("\n5. ")[2].partition("\n6. ")
    assert " - - The billing export is in UTC" in corrected and " + - The billing export is in local" in corrected
    assert "scripted" in after and "billing-cli login --refresh" in recalled and "cents" not in recalled
    chinese = wb("demo", tmp_path / "zh", "--language", "zh").stdout
    assert " + - 事件导出表的时间是 UTC" in chinese and " + - 事件导出表的时间已是北京时间" in chinese
    assert "events-cli login --refresh" in chinese
    told = Library(tmp_path / "copy", home=tmp_path / "home").context("revenue-analysis").text
    assert "is in local time" in told and "UTC" not in told
    assert (snapshot(ROOT / "examples"), snapshot(home.parent), api.requests) == (examples, machine, [])
    assert "not an empty folder" in wb("demo", tmp_path / "copy", code=1).stderr


def test_the_examples_have_a_data_chain_a_repeat_and_a_correction(wb):
    library = Library(ROOT / "examples")
    flow = {n.skill: (n.upstream, n.downstream) for n in library.discover("competitor-analysis")}
    assert (flow["user-behavior"], flow["weekly-report"]) == ((True, False), (False, True))
    assert max(len(lesson.runs) for lesson in library.lessons("user-behavior")) == 2
    assert [lesson.state for lesson in library.lessons("revenue-analysis")] == ["retired", "live", "live"]
    best = wb.json("match", "帮我写一篇关于Claude Skills的AI文章", "--library", ROOT / "examples")[0]
    assert (best["skill"], best["confident"]) == ("ai-article", True)


def test_the_loop_on_933_real_skills(wb, real_skills, tmp_path, monkeypatch):
    monkeypatch.setenv("WB_LIBRARY", str(shutil.copytree(real_skills, tmp_path / "real")))
    listed = wb.json("list")
    assert len({row["id"] for row in listed}) == len(listed) == 933
    first, middle, last = listed[100], listed[400], listed[800]
    metas = ["data_produces: [a]", "data_consumes: [a]\ndata_produces: [b]", "data_consumes: [b]"]
    for row, meta in zip((first, middle, last), metas, strict=True):
        write(tmp_path / row["path"] / "meta.md", f"---\n{meta}\n---\n")
    wb("archive", first["id"], "--input", "Export it", "--summary", "- The export is in UTC.")
    assert wb.json("compile-wiki", "--all")[0]["added"] == 1
    assert "The export is in UTC." in wb("context", middle["id"], "--task", "Chart it").stdout
    assert {n["skill"] for n in wb.json("discover", middle["id"])["related"][:2]} == {first["id"], last["id"]}
    library = Library()
    for row in listed:
        assert library.skill(row["id"]).description == row["description"] or "[REDACTED]" in row["description"]
