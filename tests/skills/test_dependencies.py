"""A skill that says which other skills it requires."""

from tests.support import make_skill


def test_a_dependency_is_an_edge_and_a_missing_one_is_reported(wb, skills):
    make_skill(skills, "report", header="requires:\n  skills: [导出, /zebra-export]\n")
    make_skill(skills, "导出", description="别的事情。", wiki="- Totals are in cents.\n")
    assert "导出" in wb("discover", "report").stdout and "in cents" in wb("context", "report").stdout
    (missing,) = wb.json("lint", "--all", "--rule", "missing-skill")["findings"]
    assert "zebra-export" in missing["message"] and missing["line"]
    assert "zebra-export" in wb("doctor").stdout
    make_skill(skills, "zebra-export")
    assert "zebra-export" not in wb("doctor").stdout
