"""`wb init`: drafting meta.md, offline and with a scripted model."""

import json
import shutil

import pytest

from tests.scripted_api import structured
from tests.support import DATA, ROOT, make_skill, read, snapshot, write
from workbench import Library
from workbench.base.errors import WorkbenchError
from workbench.ranking.everyday import is_generic
from workbench.skills.meta import FIELDS, read_meta


def terms(folder):
    return read_meta(folder / "meta.md").terms


def upstream(library, skill):
    found = library.discover(skill, None)
    return {other.skill for other in found if any("produces" in why for why in other.reasons) and other.upstream}


def reply(**fields):
    return lambda body: structured({field: [] for field in FIELDS} | fields, body)


@pytest.fixture
def examples(skills):
    shutil.copytree(ROOT / "examples", skills, dirs_exist_ok=True)
    return skills


def test_offline_drafts_give_the_examples_their_data_flow(examples, library):
    names = [path.parent.name for path in examples.glob("*/SKILL.md")]
    declared = {name: upstream(library, name) for name in names}
    for path in examples.glob("*/meta.md"):
        path.unlink()
    library.init(backend="offline")
    assert {name: upstream(library, name) for name in names} == declared
    assert declared["competitor-analysis"] == {"user-behavior"}
    assert "留存" in terms(examples / "user-behavior")["topics"]
    assert terms(examples / "revenue-analysis")["product_scope"] == ["Lumen"]
    assert not library.lint(rules=["generic-term", "hub-term", "near-term", "never-produced"]).findings


@pytest.mark.parametrize("skill", ["user-behavior", "competitor-analysis", "weekly-report"])
def test_a_file_takes_the_name_that_the_library_has_for_it(examples, library, skill):
    before = terms(examples / skill)
    (examples / skill / "meta.md").unlink()
    library.init(skill, "offline")
    for field in ("data_produces", "data_consumes"):
        assert terms(examples / skill)[field] == before[field]


@pytest.mark.parametrize(
    ("producer", "consumer", "term"),
    [
        ("Save the rows to `out/churn-rows.csv`.", "If `out/churn-rows.csv` exists, start there.", "churn-rows.csv"),
        ("最后产出用户行为数据。", "先读取用户行为数据，再比较。", "用户行为数据"),
        ("Output: churn table", "## Inputs\n\n- The churn table (by plan)", "churn table"),
        ("Write `README.md`.", "Read `README.md`.", None),
        ("Write `report.md`.", "Read `report.md`.", None),
        ("Do not create `churn.csv`.", "Read `churn.csv`.", None),
        ("Write `churn.csv`.", "Read `references/churn.csv`.", None),
        ("Write `churn.csv`.", "```\nread churn.csv\n```", None),
        ("Write `churn.csv`.", "Read `churn.csv`, then write `churn.csv` again.", None),
        ("Generate an audit report.", "Read the audit report.", None),
    ],
)
def test_only_plain_statements_make_data_flow(library, skills, producer, consumer, term):
    make_skill(skills, "first", body=producer)
    second = make_skill(skills, "second", body=consumer)
    library.init(backend="offline")
    assert terms(second)["data_consumes"] == ([term] if term else [])
    assert upstream(library, "second") == ({"first"} if term else set())


def test_runs_show_the_direction_but_give_away_no_name(library, skills):
    first, second = (make_skill(skills, name, body="The work is in `churn.csv`.") for name in ("first", "second"))
    library.archive("first", "For Acme", "Done.", files_written=["/p/churn.csv", "/p/acme.csv"])
    library.archive("second", "For Acme", "Done.", files_read=["/p/churn.csv", "/p/acme.csv"])
    library.init(backend="offline")
    assert terms(first)["data_produces"] == terms(second)["data_consumes"] == ["churn.csv"]
    assert "acme" not in (read(first / "meta.md") + read(second / "meta.md")).lower()


def test_a_model_sees_the_vocabulary_and_code_decides(wb, skills, api):
    make_skill(skills, "behavior", topics=["User Retention"], data_produces=["用户行为数据"])
    folder = make_skill(skills, "rivals", topics=["pricing"])
    wb("archive", "rivals", "--input", "Compare us with them", "--summary", "- Done.")
    api.rules = reply(
        topics=["ignored"],
        product_scope=["data", "ann@corp.example.org", "Lumen"],
        data_produces=["报告", "gap list, ranked: a"],
        data_consumes=["用户行为 数据"],
    )
    assert "1 model call" in wb("init", "rivals").stderr
    assert all(text in api.sent() for text in ("用户行为数据", "User Retention", "Compare us with them"))
    assert list(terms(folder).values()) == [["pricing"], ["Lumen"], ["gap list, ranked: a"], ["用户行为数据"]]


def test_a_model_gives_cues_also_to_skills_that_declare_their_terms(wb, skills, api):
    bare, declaring = make_skill(skills, "bare"), make_skill(skills, "declaring", topics=["pricing"])
    make_skill(skills, "done", topics=["pricing"], cues=["mine"])
    api.rules = reply(product_scope=["Lumen"], cues=["too expensive", "涨价", "ann@corp.example.org"])
    assert "cues: too expensive, 涨价\n" in wb("init", "--all", "--yes").stdout
    assert len(api.requests) == 2
    assert terms(bare)["cues"] == terms(declaring)["cues"] == ["too expensive", "涨价"]
    assert (terms(bare)["product_scope"], terms(declaring)["product_scope"]) == (["Lumen"], [])
    assert {match["skill"] for match in wb.json("match", "要不要涨价")} == {"bare", "declaring"}


@pytest.mark.parametrize(
    ("name", "description", "topics"),
    [
        ("cold-email", "Write cold emails that get replies.", ["cold emails"]),
        ("ad-creative", "Generate an ad and iterate on the ad.", ["ad creative"]),
        ("site-architecture", "Plan a site. Use it for a new site.", ["site architecture"]),
    ],
)
def test_half_a_name_is_no_topic(library, skills, name, description, topics):
    folder = make_skill(skills, name, description, f"# {name.replace('-', ' ')}\n\n{description * 2} {topics[0]}.")
    library.init(name, "offline")
    assert terms(folder)["topics"] == topics


def test_a_name_that_the_description_does_not_bear_out_is_no_topic(library, skills):
    folder = make_skill(skills, "zh-sales", "清洗订单并生成销售数据。", "# zh-sales\n\n输出：销售数据")
    library.init("zh-sales", "offline")
    assert terms(folder)["topics"] == ["销售数据"]


def test_later_skills_are_shown_earlier_drafts(library, skills, api):
    for name in ("first", "second"):
        make_skill(skills, name)
    api.rules = reply(data_produces=["churn table"])
    library.init()
    shown = [json.loads(body["messages"][0]["content"])["library"]["data_produces"] for body in api.requests]
    assert shown == [[], ["churn table"]]


def test_a_bad_reply_fails_one_skill_and_writes_nothing(wb, skills, api):
    for name in ("bad-one", "good"):
        make_skill(skills, name)
    api.rules = lambda body: reply(topics="x" if "bad-one" in json.dumps(body) else ["churn"])(body)
    assert "bad-one" in wb("init", "--all", code=1).stderr
    assert [path.parent.name for path in skills.glob("*/meta.md")] == ["good"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntopics: [a] # mine\n---\nText\n", "---\ntopics: [a] # mine\ndata_produces: [churn table]\n---\nText\n"),
        ("---\r\ndata_produces: []\r\n---\r\n", "---\r\ndata_produces: [churn table]\r\n---\r\n"),
        ("\ufefftopics: [a]\n", "\ufeffdata_produces: [churn table]\ntopics: [a]\n"),
        ("topics: [a]\ndata_produces: # later\n", "topics: [a]\ndata_produces: [churn table] # later\n"),
        ("---\ntopics：【a】\nData-Produces：\n---\n", "---\ntopics：【a】\ndata_produces: [churn table]\n---\n"),
        ("---\ntopics：a，b\n---\n", "---\ndata_produces: [churn table]\ntopics：a，b\n---\n"),
        ("See [[other]].\n", "---\ndata_produces: [churn table]\n---\nSee [[other]].\n"),
        ("data_produces: mine\n", "data_produces: mine\n"),
    ],
)
def test_a_kept_page_is_only_added_to(library, skills, api, before, after):
    page = write(make_skill(skills, "churn") / "meta.md", before)
    api.rules = reply(data_produces=["churn table"])
    library.init("churn")
    assert read(page) == after


def test_what_is_declared_or_unreadable_stays(wb, skills):
    shutil.copytree(DATA / "hand-kept", skills, dirs_exist_ok=True)
    before = snapshot(skills)
    assert "not UTF-8" in wb("init", "--all", code=1).stderr
    assert snapshot(skills) == before


def test_dry_run_writes_nothing_and_a_second_run_changes_nothing(wb, skills):
    make_skill(skills, "churn-report", "Explains subscription churn.", "# Churn\n\nFind subscription churn.")
    before = snapshot(skills)
    planned = wb.json("init", "churn-report", "--steps", "--dry-run")
    assert planned["added"] == {"topics": ["churn"]} and planned["steps"]
    assert snapshot(skills) == before
    assert wb.json("init", "churn-report", "--steps") == planned
    after = snapshot(skills)
    assert "nothing to add" in wb("init", "--all", "--steps").stdout
    assert snapshot(skills) == after
    assert wb.json("lint")["findings"] == []


def test_steps_never_become_the_description(library, skills):
    bare = write(skills / "bare" / "SKILL.md", "Explains churn.\n")
    headed = write(skills / "headed" / "SKILL.md", "# 流失\n\n## 描述\n分析流失。\n")
    library.init(backend="offline", steps=True)
    assert read(bare) == "Explains churn.\n"
    assert "wb context headed" in read(headed) and library.skill("headed").description == "分析流失。"


def test_a_plugins_skill_is_never_touched(home):
    root = home / ".claude" / "plugins" / "cache" / "market" / "tools" / "1.0" / "skills"
    folder = make_skill(root, "churn", "Explains churn.", "Find the churn.", product_scope=["Lumen"])
    before = snapshot(folder)
    with Library(root) as library:
        (result,) = library.init("churn", "offline", steps=True)
    assert snapshot(folder) == before and not result.steps
    assert result.path.is_relative_to(home / ".skill-workbench")
    assert list(terms(result.path.parent).values()) == [["churn"], ["Lumen"], [], []]


def test_a_linked_meta_is_not_written_through(library, skills, home):
    target = write(home / "notes.md", "Mine.\n")
    (make_skill(skills, "churn") / "meta.md").symlink_to(target)
    with pytest.raises(WorkbenchError, match="links out"):
        library.init("churn", "offline")
    assert read(target) == "Mine.\n"


def test_real_skills_get_specific_terms_and_little_data_flow(real_skills):
    with Library(real_skills) as library:
        drafts = {result.skill: result.added for result in library.init(backend="offline", dry_run=True)}
    assert sum(map(bool, drafts.values())) > 0.9 * len(drafts)
    assert not [term for added in drafts.values() for listed in added.values() for term in listed if is_generic(term)]
    consumed, produced = ({t for added in drafts.values() for t in added.get(field, [])} for field in FIELDS[:1:-1])
    assert "product-marketing.md" in consumed and consumed <= produced and len(consumed) < 10


@pytest.mark.parametrize(
    ("description", "topic"), [("Bakes sourdough bread.", "sourdough bread"), ("生成每周工作周报", "工作周报")]
)
def test_a_skill_of_a_few_words_gets_a_topic(library, skills, description, topic):
    folder = make_skill(skills, "short", description, "Do it.")
    library.init("short", "offline")
    assert terms(folder)["topics"] == [topic]
