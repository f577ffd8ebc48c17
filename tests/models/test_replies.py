"""Reading a reply out of what a model says."""

import json
import random
import subprocess
import sys
from typing import Literal

import pytest

from tests.support import make_skill
from workbench.models import BadReply
from workbench.models.replies import ModelReply, read_reply
from workbench.models.thoughts import ThoughtFilter


class Item(ModelReply):
    op: Literal["add"]
    text: str = ""


class Items(ModelReply):
    items: list[Item]


TEXT = 'Keep </think>, ``` and {"items": []} 原样'
GOOD = json.dumps({"items": [{"op": "add", "text": TEXT}]}, ensure_ascii=False)
DRAFT = '{"items": []}'


@pytest.mark.parametrize(
    "said",
    [
        GOOD,
        f"\ufeff{GOOD}\r\n",
        f"```json\r\n{GOOD}\r\n```",
        f"好的，结果如下：{GOOD}。",
        f"<think>\n{DRAFT}\n</think>\n{GOOD}",
        f"Perhaps {DRAFT}.</think>{GOOD}",
        f'Use {{braces}} and {{"a": 1}}: {GOOD} Each is like {{"op": "add"}} or {{"op": …}}',
    ],
)
def test_the_reply_is_found(said):
    assert read_reply(said, Items).items[0].text == TEXT


@pytest.mark.parametrize(
    "said",
    ["", "No.", "{}", "[]", "null", f"<think>{DRAFT}", f"<think>{DRAFT}</think>No.", f"{DRAFT} No: {GOOD[:-3]}"],
)
def test_neither_a_draft_nor_nothing_is_a_reply(said):
    with pytest.raises(BadReply):
        read_reply(said, Items)


def test_every_problem_is_told_with_its_place():
    with pytest.raises(BadReply, match=r'"items" 1 "op": .*add.*; "items" 2 "op": Field required'):
        read_reply('{"items": [{"op": "drop"}, {}]}', Items)


def test_any_text_is_a_reply_or_a_bad_reply():
    rng, pieces = random.Random(1), [*'{}[]":, \\', '"items"', GOOD, "\\ud83d", "<think>", "</think>", '{"a":' * 2000]
    for _ in range(500):
        try:
            assert read_reply("".join(rng.choices(pieces, k=8)), Items).model_dump_json().encode()
        except BadReply as problem:
            assert str(problem)


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("\n<think>a <b> c</think>\n\nYes <think>.", "Yes <think>."),
        ("<thinking></thinking>是", "是"),
        ("<th", "<th"),
        ("<table>", "<table>"),
        ("<think>never done", ""),
    ],
)
def test_thoughts_are_left_out_however_the_text_is_split(said, answer):
    for size in range(1, len(said) + 1):
        heard = []
        spoken = ThoughtFilter(heard.append)
        for start in range(0, len(said), size):
            spoken.add(said[start : start + size])
        spoken.end()
        assert "".join(heard) == answer


def test_compiling_offline_loads_neither_pydantic_nor_an_sdk(skills):
    make_skill(skills, "a")
    program = (
        "import sys; from workbench import Library; library = Library(); library.archive('a', 'Go.', '- Use UTC.');"
        "print(library.compile_wiki('a').added, {'pydantic', 'anthropic', 'openai'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1 set()\n"
