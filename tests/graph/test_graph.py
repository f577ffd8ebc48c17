"""The graph, `discover` and the formula agree; and what the graph command makes of them."""

import json
import random
import shutil
from itertools import combinations

import networkx as nx
import pytest

from tests.support import make_skill, read, write
from workbench.graph.network import KEPT, skill_graph
from workbench.graph.structure import path, stages

# Each row is one term, however it is written.
SPELLINGS = [
    ("留存", " 留存 "),
    ("API", "api", "ＡＰＩ"),
    ("Straße", "STRASSE"),
    ("no",),
    ("1.10",),
    ("1.1",),
    ("a b", "A  b"),
]
FIELDS = ("topics", "product_scope", "data_produces", "data_consumes")


def random_library(skills, seed, size):
    chance = random.Random(seed)
    declared = {}
    for number in range(size):
        terms = {field: set(chance.sample(range(len(SPELLINGS)), chance.choice((0, 0, 1, 2)))) for field in FIELDS}
        written = {field: [chance.choice(SPELLINGS[n]) for n in [*its, *its]] for field, its in terms.items()}
        body = f"See `s-{chance.randrange(size * 2)}`."
        make_skill(skills, f"s-{number}", chance.choice(("Bakes rye bread.", "分析用户留存", None)), body, **written)
        declared[f"s-{number}"] = terms
    return declared


def formula(a, b):
    flows = len(a["data_produces"] & b["data_consumes"]) + len(b["data_produces"] & a["data_consumes"])
    return 2 * len(a["topics"] & b["topics"]) + 3 * len(a["product_scope"] & b["product_scope"]) + 4 * flows


@pytest.mark.parametrize("seed", range(8))
def test_graph_discover_and_formula_agree(skills, library, seed):
    declared = random_library(skills, seed, 16)
    chance = random.Random(seed)
    for name in chance.sample(sorted(declared), 6):
        library.archive(name, "go", "done", **{chance.choice(("files_read", "files_written")): [f"{seed % 2}.csv"]})
    graph = nx.node_link_graph(json.loads("".join(library.export_graph("json"))), edges="edges")
    assert nx.utils.graphs_equal(graph, library.graph())
    assert set(graph) == set(declared)
    found = {(name, one.skill): one for name in declared for one in library.discover(name, None)}
    for a, b in combinations(declared, 2):
        score, views = formula(declared[a], declared[b]), [found.get(pair) for pair in ((a, b), (b, a))]
        assert graph.has_edge(a, b) == any(views)
        assert [view.score if view else 0 for view in views] == [score, score]
        if edge := graph.get_edge_data(a, b):
            assert (edge["weight"], edge["basis"] == "declared") == (score, score > 0)
            assert {view.basis for view in views if view} == {edge["basis"]}
            assert all(views) or edge["basis"] == "similar"
            flows = (views[0].upstream, views[0].downstream) if views[0] else (False, False)
            assert ([b, a] in edge["flows"], [a, b] in edge["flows"]) == flows


@pytest.mark.parametrize("seed", range(4))
def test_a_trimmed_graph_keeps_the_strongest_with_exact_weights(skills, library, seed):
    declared = random_library(skills, seed, 50)
    whole, trimmed = skill_graph(library.index, similar=False), skill_graph(library.index, 10, similar=False)
    names = [place.id for place in trimmed.places]
    scored = sum(formula(a, b) > 0 for a, b in combinations(declared.values(), 2))
    kept = sum(edge.score > 0 for edge in trimmed.edges())
    assert trimmed.left_out[0].startswith(f"{scored - kept} of {scored} declared edges are left out")
    assert all(
        edge.score == formula(declared[names[edge.source]], declared[names[edge.target]]) for edge in trimmed.edges()
    )
    for skill in range(50):
        best = [[edge.score for edge in graph.nearest(skill, KEPT, 0)] for graph in (whole, trimmed)]
        assert best[0] == best[1]
        if skill:
            reach = nx.shortest_path_length(whole.network, 0)
            assert len(path(trimmed, 0, skill)) == reach.get(skill, 0)
    assert stages(trimmed) == stages(whole)


def test_ties_go_to_rarer_terms_and_then_by_name(skills, library):
    for name in ("z", "m"):
        make_skill(skills, name, topics=["common"])
    make_skill(skills, "me", topics=["common", "rare"])
    library.list()
    make_skill(skills, "a", topics=["common"])
    make_skill(skills, "y", topics=["rare"])
    assert [one.skill for one in library.discover("me")] == ["y", "a", "m", "z"]


def observed(library, skill):
    return {one.skill: one.reasons for one in library.discover(skill, None) if one.basis == "observed"}


def test_a_file_that_one_wrote_and_another_read(skills, library):
    for name in ("export", "chart", "elsewhere"):
        make_skill(skills, name)
    library.archive("export", "go", "done", files_written=["out/sales.csv"])
    library.archive("chart", "go", "done", files_read=["out/sales.csv"])
    library.archive("elsewhere", "go", "done", files_read=["out/sales.csv"], project="another")
    assert observed(library, "export") == {
        "chart": ["downstream: a run of export wrote sales.csv, which a run of chart read"]
    }
    assert [stage.skills for stage in library.flow("chart", "upstream")] == [["export"], ["chart"]]


@pytest.mark.parametrize(
    ("name", "writers", "readers"), [("log.txt", 3, 3), ("brief.md", 1, 8), ("docs/README.md", 1, 2)]
)
def test_a_file_that_everyone_touches_ties_no_one(skills, library, name, writers, readers):
    for number in range(readers):
        make_skill(skills, f"s{number}")
        library.archive(f"s{number}", "go", "done", files_read=[name], files_written=[name] * (number < writers))
    assert not observed(library, "s0") and not observed(library, "s1")
    assert library.overview().edges["observed"] == 0


@pytest.fixture
def chain(skills):
    make_skill(skills, "collect", "Gathers clicks.", data_produces=["events"])
    make_skill(skills, "draft", "写初稿", data_consumes=["events", "notes"], data_produces=["稿件"])
    make_skill(skills, "edit", "Marks faults.", data_consumes=["稿件"], data_produces=["notes", "final"])
    make_skill(skills, "publish", "Uploads pages.", data_consumes=["final", "events"])
    make_skill(skills, "tidy", "Sweeps floors.", data_consumes=["dust"], data_produces=["dust"])


def test_order_with_a_cycle(wb, chain):
    cycle = {"skills": ["draft", "edit"], "cycles": [["draft", "edit"]]}
    first, last = ({"skills": [name], "cycles": []} for name in ("collect", "publish"))
    assert wb.json("graph")["flow"] == wb.json("graph", "--upstream", "publish") == [first, cycle, last]
    assert wb("graph", "--downstream", "edit").stdout == "1. draft, edit\n   in a cycle: draft, edit\n2. publish\n"
    assert "No skill is upstream of tidy" in wb("graph", "--upstream", "tidy").stderr


def test_a_step_between_similar_skills_shows_no_score(wb, skills, chain):
    make_skill(skills, "cold", "Writes email sequences for prospects.")
    make_skill(skills, "warm", "Writes email sequences for customers.")
    assert wb("graph", "--from", "cold", "--to", "warm").stdout.splitlines()[0] == "cold -> warm  similar"


def test_paths(wb, chain):
    assert wb("graph", "--from", "publish", "--to", "collect").stdout.splitlines() == [
        "publish -> collect  score 4  declared",
        "  collect produces events, which publish consumes",
    ]
    assert [step["target"] for step in wb.json("graph", "--from", "collect", "--to", "edit")] == ["draft", "edit"]
    assert "no path joins tidy and edit" in wb("graph", "--from", "tidy", "--to", "edit", code=1).stderr


def test_clusters_and_central_skills(wb, skills):
    for name in ("rye", "spelt", "wheat"):
        make_skill(skills, name, name, topics=["bread"])
    for name in ("alpha", "beta", "gamma", "delta"):
        make_skill(skills, name, name, product_scope=["字母"], topics=["bread"] * (name == "gamma"))
    make_skill(skills, "lone", "lone")
    found = wb.json("graph")
    clusters = {cluster["name"]: sorted(cluster["skills"]) for cluster in found["clusters"]}
    assert clusters == {"字母": ["alpha", "beta", "delta", "gamma"], "bread": ["rye", "spelt", "wheat"]}
    assert (found["central"][0]["skill"], found["alone"]) == ("gamma", ["lone"])
    assert wb("graph").stdout.startswith("8 skills. Edges: 12 declared, 0 linked, 0 observed, 0 similar\n")


def test_text_stays_text_in_exports(wb, skills):
    term = '"]--> x <b>&amp; %% `a` |\x01'
    make_skill(skills, "end", data_produces=[term])
    make_skill(skills, "a&b 图", data_consumes=[term])
    wb("graph", "--format", "graphml", "--output", "out/graph.xml")
    edge = nx.read_graphml("out/graph.xml").edges["end", "a&b 图"]
    assert (edge["weight"], edge["flows"]) == (4, "end -> a&b 图")
    assert term[:-1] in edge["reasons"]
    assert wb("graph", "--format", "mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  n0["a#38;b 图"]',
        '  n1["end"]',
        '  n1 ==>|"#34;#93;--#62; x #60;b#62;#38;amp#59; #37;#37; #96;a#96; #124;"| n0',
    ]


def test_mermaid_says_what_it_cannot_draw(wb, skills):
    for number in range(40):
        make_skill(skills, f"s{number}", topics=["all"])
    done = wb("graph", "--format", "mermaid")
    assert done.stdout.count("---|") == 500
    assert "%% 280 weaker edges are left out" in done.stdout and "280 weaker edges" in done.stderr
    assert len(json.loads(wb("graph", "--format", "json").stdout)["edges"]) == 780


def test_a_broken_meta_is_one_remark(wb, skills, chain):
    write(skills / "publish" / "meta.md", read(skills / "publish" / "meta.md").encode("utf-16"))
    done = wb("graph", "--format", "json")
    assert "meta.md: is not UTF-8" in done.stderr
    assert sum(edge["weight"] for edge in json.loads(done.stdout)["edges"]) == 12


def test_an_empty_library(wb, skills):
    assert wb.json("graph")["skills"] == 0
    assert json.loads(wb("graph", "--format", "json").stdout)["nodes"] == []
    shutil.rmtree(skills)
    assert "--library" in wb("graph", "--obsidian", code=1).stderr


@pytest.mark.parametrize("words", ["--from edit", "--obsidian --format json", "--output x", "--from edit --to edit"])
def test_usage_errors(wb, chain, words):
    assert wb("graph", *words.split(), code=2).stderr.startswith("wb: ")
