import random
from pathlib import Path

import pytest

from tests.support import write
from workbench.skills.meta import FIELDS, linked_name, parse_meta, read_meta

CLEAN = {"topics": ["留存", "Pricing"], "product_scope": [], "data_produces": ["3.10"], "data_consumes": []}


@pytest.mark.parametrize(
    "text",
    [
        "---\ntopics: [留存, Pricing]\ndata_produces: [3.10]\n---\n",
        "\ufeff\r\n---\r\ntopics:\r\n  - 留存\r\n  - Pricing\r\ndata_produces: 3.10\r\ndata_consumes:\r\n---\r\n",
        "---\nTopics: [留存，Pricing、pricing]\nData-Produces: '3.10'\nproduct_scope: ~\n---",
        "---\ntopics：【留存，Pricing】\ndata_produces：3.10\n---\n",
        "---\ntopics:[“留存”, “Pricing”]\ndata_produces: [[3.10]]\n---\n",
        "topics: 留存, Pricing\n\ndata_produces: [3.10]\n\n## Related\n\nSome: prose: here.\n",
        "# Title\n\n---\nskill: s\ntopics: [留存, Pricing,]\ndata_produces: [3.10]\n---\n\nBody.\n",
        "---\ntopics: [留存, Pricing]\ndata_produces: [3.10]\n",
        '---\ntopics: ["留存"，"Pricing"]\ndata_produces: 3.10\n---\n',
        "---\ntopics:\n-留存\n- Pricing\ndata_produces: 3.10\n---\n",
        "- topics: 留存；Pricing\n- data_produces: 3.10\n",
    ],
)
def test_meta_as_people_type_it(tmp_path, text):
    meta = read_meta(write(tmp_path / "meta.md", text))
    assert meta.terms == CLEAN
    assert [problem for problem in meta.diagnostics if problem.severity == "error"] == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("---\ntopics: [甲]\n---\n".encode("gbk"), 0, "not UTF-8"),
        ("---\nskill: s\ntopic: [a]\n---\n", 3, "Did you mean topics"),
        ("---\ntopics:\n  a: b\n---\n", 2, "must be a list"),
        ("---\ntopics: [a]\n---\n" + "x" * 2**20, 0, "limit of 1 MiB"),
    ],
    ids=["gbk", "typo", "mapping", "large"],
)
def test_a_fault_is_named(tmp_path, text, line, words):
    (problem,) = read_meta(write(tmp_path / "meta.md", text)).diagnostics
    assert problem.line == line
    assert words in problem.message


def test_parsing_never_raises():
    pieces = [
        *FIELDS,
        "---",
        "\n",
        "\n",
        ": ",
        "：",
        "[",
        "]",
        "{",
        "}",
        ",",
        "，",
        "- ",
        "  ",
        "&a",
        "*a",
        "甲",
        "'",
        "#",
    ]
    rng = random.Random(4)
    for _ in range(3000):
        meta = parse_meta("".join(rng.choices(pieces, k=rng.randint(0, 25))), Path("meta.md"))
        assert all(term.strip() for terms in meta.terms.values() for term in terms)


@pytest.mark.parametrize("target", ["Other", "other/SKILL", "../other/wiki.md", "other/raw/2027-01-02/summary"])
def test_links_name_a_skill(target):
    assert linked_name(target) == "other"
