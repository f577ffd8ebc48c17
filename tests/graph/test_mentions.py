"""What counts as naming another skill in SKILL.md, and which skill is meant."""

import pytest

from tests.support import make_skill, write
from workbench import Library
from workbench.skills.mentions import mentioned_names

NAMES = {"review", "pricing", "python", "cold-email", "problem-solving", "写作", "竞品分析"}


def found(text):
    return {name.replace(":", "/").rpartition("/")[2] for name in mentioned_names(f"Does a job.\n\n{text}")} & NAMES


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Then hand over to the `review` skill.", "review"),
        ("Use the pricing skill first.", "pricing"),
        ("Load the **pricing** skill.", "pricing"),
        ("Read [how to review](../review/SKILL.md).", "review"),
        ("See [pricing](../pricing/).", "pricing"),
        ("See [[review]] and [[../pricing/SKILL|prices]].", "review pricing"),
        ('Call Skill(skill="review").', "review"),
        ("Run `/pack:review` now.", "review"),
        ("Run /cold-email afterwards.", "cold-email"),
        ("Draft it with `cold-email`.", "cold-email"),
        ("Not for outreach (use cold-email).", "cold-email"),
        ("- For outreach, see cold-email\n- When stuck, use problem-solving \n- Done", "cold-email problem-solving"),
        ("| Outreach | **cold-email** |", "cold-email"),
        ("## Related Skills\n\n- **pricing**: tiers\n- `review` — checks\n\n## Tools\n\n- python", "pricing review"),
        ("## Related Skills\n\n- **Outreach** (`sales/cold-email/`)", "cold-email"),
        ("**Related skills:** `pricing`, review", "pricing review"),
        ("| When | Skill |\n|---|---|\n| python | pricing |", "pricing"),
        ("不要用于冷邮件（那个用cold-email）。", "cold-email"),
        ("详细定义请参考 pricing skill：", "pricing"),
        ("先调用竞品分析技能，再使用「写作」技能。", "竞品分析 写作"),
        ("## 关联 Skill\n\n- 竞品分析：上游\n- `review`", "竞品分析 review"),
        ("数据来自 `竞品分析` 这个 skill。", "竞品分析"),
    ],
)
def test_a_mention(text, names):
    assert found(text) == found(text.replace(" ", "\xa0")) == set(names.split())
    assert found(text.replace("\n", "\n\n") if "|" not in text else text) == set(names.split())


@pytest.mark.parametrize(
    "text",
    [
        "Review the pricing, then review it again.",
        "For the details, see pricing.",
        "Set `review` to true and run `python`.",
        "- **pricing**: what it costs",
        "Open /pricing or https://example.com/pricing and docs/review.md.",
        "It needs good problem-solving skills, a problem-solving skill above all.",
        "Use the review skills that you have, with the pricing skill of a trader.",
        "Use cold-email tactics. Cold-email is dead. A cold-email campaign works.",
        "Add the `cold-email` label.",
        "Read `.agents/cold-email.md` and `src/cold-email/`.",
        "Connect to jdbc:python://host and run spring-boot:review.",
        "```\nuse the `review` skill\n```",
        "## Skills\n\n- python\n- problem-solving",
        "## Related Skills\n\n- review the draft before sending\n- Pricing",
        "| Skill | Level |\n|---|---|\n| Python | high |",
        "做竞品分析之前，先提升写作技能，掌握 python 技能，练好“写作”技能。",
    ],
)
def test_ordinary_words(text):
    assert found(text) == set()


def test_a_description_points_elsewhere():
    assert mentioned_names("Writes copy. For plans and tiers, see pricing. Use to see analytics.\n\n") == {"pricing"}


@pytest.mark.parametrize("piece", ["a-", "a/", "`a", "**a", "a:", "调用写", "| ", "For a ", "other ", " ", "](../a"])
def test_long_runs_of_near_misses(piece):
    text = piece * (200_000 // len(piece))
    assert not mentioned_names(f"{text} skill\n\n## Related skills\n- {text} /SKILL.md skill(") & NAMES


def linked(library, skill):
    return [one.skill for one in library.discover(skill, None) if one.basis == "linked"]


def test_of_two_with_one_name_only_a_nearer_one_is_meant(skills, library):
    for name in ("web/review", "data/review"):
        make_skill(skills, name)
    make_skill(skills, "web/deploy", body="Use the `review` skill.")
    make_skill(skills, "misc/notes", body="Use the `review` skill.")
    make_skill(skills, "misc/report", body="Read data/review/SKILL.md.")
    assert [linked(library, name) for name in ("deploy", "notes", "report")] == [["web/review"], [], ["data/review"]]
    assert linked(library, "web/review") == ["deploy"]


def test_a_prefix_keeps_a_name_to_its_pack(skills, library):
    make_skill(skills, "testing/skills/fix")
    make_skill(skills, "testing/skills/report", body="Then run `/t:fix`.")
    make_skill(skills, "cooking", body="Then run `/kitchen:fix`.")
    assert linked(library, "fix") == ["report"]


def test_a_declared_name_is_a_name(skills, library):
    write(skills / "v2" / "SKILL.md", "---\nname: cold-email\ndescription: Outreach.\n---\n")
    make_skill(skills, "leads", body="Use `cold-email`.")
    assert (linked(library, "leads"), linked(library, "v2")) == (["v2"], ["leads"])


def test_published_skills(real_skills):
    with Library(real_skills) as library:
        graph = library.graph()
    assert sum(1 for _, degree in graph.degree if degree) >= 0.9 * 933
    assert not graph.graph["left_out"]
    links = [(one, other) for one, other, basis in graph.edges(data="basis") if basis == "linked"]
    pack = {skill: category.partition("/")[0] for skill, category in graph.nodes(data="category")}
    assert len(links) > 700
    # The eight repositories hardly know each other, but all use the words that the others' skills are named by.
    assert sum(pack[one] != pack[other] for one, other in links) <= 5
