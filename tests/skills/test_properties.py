"""Seeded random input for the parsers. WB_FUZZ_ROUNDS makes the run longer."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import yaml

from workbench.base.errors import WorkbenchError
from workbench.base.files import plain
from workbench.skills.conditions import compile_text
from workbench.skills.environment import Environment
from workbench.skills.header import load_mapping, read_header, replace_value
from workbench.skills.parse import parse_skill

ROUNDS = int(os.environ.get("WB_FUZZ_ROUNDS", "400"))
SAMPLES = [
    path.read_bytes().decode("utf-8", "replace")
    for path in sorted((Path(__file__).parent.parent / "data" / "skill-cases").glob("*/SKILL.md"))
]
PIECES = [
    *"\n\r\t :#-[]{}\"'`|>&*!?,%@\\：，“”\x00\x85\u2028\ufeff😀中",
    *["\n", "\r\n", "\n  ", ": ", " #", "\n---\n", "\n...\n", "\n```bash\n", "\n```\n", "&a ", "*a", "!!set ", "<<: "],
    *["\nname: ", "\ndescription: ", "\ntags: ", "\nrequires:\n  commands: ", "\ntriggers: ", "\nenabled: ", "no", "1"],
    *["\n## 触发条件\n", "\n## Parameters\n- `a` (int): ", "触发词：", "不触发", "\nmetadata: ", "\npip install x"],
    *["\n<!-- @if ", "os == linux", "has_env(", " -->\n", "\n<!-- @else -->\n", "\n<!-- @endif -->\n", "\nnpm i "],
]


class Equipped(Environment):
    def has_command(self, name):
        return name != "missing"

    has_env = has_command


def noise(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def damaged(seed):
    rng = random.Random(seed)
    text = rng.choice(SAMPLES)
    for _ in range(rng.randint(1, 5)):
        at = rng.randint(0, min(len(text), 200))
        text = text[:at] + noise(rng, 4) + text[at + rng.choice([0, 0, 1, 8]) :]
    return text


def test_no_content_makes_the_skill_parser_raise(tmp_path):
    for seed in range(ROUNDS):
        text = damaged(seed)
        (tmp_path / "SKILL.md").write_bytes(text.encode())
        skill = parse_skill(tmp_path)
        assert skill.name, seed
        assert (skill.status == "ok") == (not skill.diagnostics), seed
        assert skill.body in plain(text), seed


def test_the_header_agrees_with_yaml_and_keeps_the_body():
    for seed in range(ROUNDS):
        text = plain(damaged(seed))
        header = read_header(text)
        assert not header.body or "\n".join(text.split("\n")[header.body_line - 1 :]) == header.body, seed
        block = text.removeprefix("---").partition("\n---")[0]
        if not (bare := load_mapping(block)).problems:
            assert bare.data == (yaml.load(block, yaml.CBaseLoader) or {}), seed


def test_any_value_can_be_set_and_read_back_by_any_reader():
    for seed in range(ROUNDS):
        value = noise(random.Random(seed), 5)
        head, tail = "\ufeff---\r\n# note\nname: x\r\ndescription: ", "\r\nz: [1]\n---\r\nBody"
        result = replace_value(f"{head}>\r\n  old{tail}", "description", value)
        assert result.startswith(head) and result.endswith(tail), seed
        assert yaml.safe_load(result[4:].removesuffix("---\r\nBody"))["description"] == value, seed


def test_setting_a_value_in_a_damaged_file_keeps_its_body_or_is_refused():
    changed = 0
    for seed in range(ROUNDS):
        text = damaged(seed)
        with suppress(WorkbenchError):
            result = replace_value(text, "description", "new")
            assert plain(result).endswith(read_header(plain(text)).body), seed
            changed += 1
    assert changed > ROUNDS / 4


def test_compiling_only_ever_drops_whole_lines():
    for seed in range(ROUNDS):
        text = damaged(seed) + noise(random.Random(seed), 30)
        compiled = compile_text(text).text
        lines = iter(re.split("[\r\n]", text.lstrip("\ufeff")))
        assert all(line in lines for line in re.split("[\r\n]", compiled.lstrip("\ufeff")) if line), seed
        assert compiled == text or "@endif" in text, seed
        normalized = compile_text(text, normalize=True, environment=Equipped()).text
        assert re.findall("[\r\n]", normalized) == re.findall("[\r\n]", compile_text(text, environment=Equipped()).text)


def expression(rng, depth):
    """An expression, and the same in Python."""
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([("has_command(git)", "True"), ('has_env("missing")', "False")])
    (left, python_left), (right, python_right) = expression(rng, depth - 1), expression(rng, depth - 1)
    form = rng.choice(["{} && {}", "{}||{}", "!({} || {})", "({}) && !{}"])
    python = form.replace("&&", "and").replace("||", " or ").replace("!", "not ")
    return form.format(left, right), python.format(python_left, python_right)


def document(rng, depth):
    """Nested blocks, and what they should give."""
    line = f"line {rng.random()}\n"
    if depth == 0:
        return line, line
    (test, python), (yes, if_yes), (no, if_no) = expression(rng, 3), document(rng, depth - 1), document(rng, depth - 1)
    otherwise, if_no = rng.choice([(f"<!-- @else -->\n{no}", if_no), ("", "")])
    return f"<!-- @if {test} -->\n{yes}{otherwise}<!-- @endif -->\n{line}", (if_yes if eval(python) else if_no) + line


def test_nested_conditions_agree_with_python():
    for seed in range(ROUNDS // 4):
        text, expected = document(random.Random(seed), 3)
        assert compile_text(text, environment=Equipped())[:2] == (expected, ()), seed
