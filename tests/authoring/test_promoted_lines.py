"""A promoted lesson is served whenever SKILL.md lacks it, and a line there that no longer holds is warned of."""

import textwrap

import pytest

from tests.support import learn, lesson_id, make_skill, read, reply_for, served, write

UTC, LOCAL = "The export is in UTC, whatever the settings page of the account says.", "The export is in Berlin time."
WARNING = f"This line in the SKILL.md of churn no longer holds; do not follow it: “{UTC}”"


@pytest.fixture
def proposal(library, skills):
    make_skill(skills, "churn")
    learn(library, "churn", UTC)
    proposal = library.propose("churn", "offline", lessons=[lesson_id(library, "churn", "UTC")])
    library.promote(proposal)
    assert served(library, "churn") == []
    return proposal


def test_it_is_served_once_an_update_has_replaced_skill_md(library, proposal):
    write(proposal.path, proposal.before)
    assert served(library, "churn") == [UTC]
    learn(library, "churn", UTC)
    assert served(library, "churn") == [UTC]
    assert [(one.state, len(one.runs)) for one in library.lessons("churn")] == [("live", 2)]
    library.promote(library.propose("churn", "offline", min_runs=2))
    assert (served(library, "churn"), read(proposal.path)) == ([], proposal.after)


def test_a_correction_brings_a_warning_until_the_line_is_removed(library, proposal):
    run = library.archive("churn", f"No. {LOCAL}", "Done.")
    edit = {"op": "revise", "lesson": proposal.lessons[0].id, "text": LOCAL, "quote": LOCAL}
    library.apply("churn", reply_for(run, edit))
    assert set(served(library, "churn")) == {LOCAL, f"{WARNING} Instead: {LOCAL}"}
    write(proposal.path, proposal.before)
    assert served(library, "churn") == [LOCAL]


def test_the_warning_goes_when_the_correction_is_retracted(library, proposal):
    run = library.archive("churn", f"No. {LOCAL}", "Done.")
    library.apply("churn", reply_for(run, {"op": "retire", "lesson": proposal.lessons[0].id, "quote": LOCAL}))
    assert served(library, "churn") == [WARNING]
    library.retract("churn", run.id)
    assert WARNING not in served(library, "churn")


def test_a_retraction_brings_a_warning_that_quotes_a_wrapped_line(library, proposal):
    item = next(line for line in proposal.after.split("\n") if UTC in line)
    wrapped = textwrap.fill(item.partition(" <!--")[0], 40, subsequent_indent="  ")
    write(proposal.path, proposal.after.replace(f"- {UTC} ", f"{wrapped}\n  "))
    library.retract("churn", proposal.lessons[0].id)
    assert served(library, "churn") == [WARNING]


def test_a_rewording_by_hand_is_a_correction_too(library, proposal):
    wiki = proposal.path.with_name("wiki.md")
    write(wiki, read(wiki).replace(UTC, LOCAL))
    assert served(library, "churn") == [f"{WARNING} Instead: {LOCAL}"]


def test_a_note_is_promoted_with_its_heading(library, skills):
    make_skill(skills, "db", wiki="## Never do this\n\n- Drop the tables\n")
    proposal = library.propose("db", "offline", lessons=[lesson_id(library, "db", "Drop")])
    assert "- [Never do this] Drop the tables <!--" in proposal.after
