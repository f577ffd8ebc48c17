"""Secrets go, and everything else stays as it was."""

import gzip
import json
import random
import re
import string
import subprocess
import sys

import pytest

from tests.base.secret_corpus import HARMLESS, LEAKS, UNTUNED_HARMLESS, UNTUNED_LEAKS, fill, leak
from workbench.base.secrets import Spot, find_personal_data, find_secrets, redact
from workbench.base.secrets.keys import _long_words


@pytest.mark.parametrize("template", LEAKS)
def test_a_secret_goes_and_the_text_around_it_stays(template):
    for seed in range(5):
        text, _, expected = leak(template, seed)
        assert redact(text) == expected


@pytest.mark.parametrize("template", HARMLESS)
def test_text_without_a_secret_is_unchanged(template):
    for seed in range(5):
        text = fill(template, seed)
        assert redact(text) == text


def test_most_secrets_go_in_texts_that_the_rules_were_not_tuned_on():
    leaks = [leak(template) for template in UNTUNED_LEAKS]
    assert sum(not any(secret in redact(text) for secret in secrets) for text, secrets, _ in leaks) >= 44
    assert sum(redact(text) != text for text in map(fill, UNTUNED_HARMLESS)) <= 1


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: f"\ufeff{text}", id="bom"),
        pytest.param(lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n") + "\r\n", id="crlf"),
        pytest.param(lambda text: f"İİİ 😀 \ud800 第一行\n\n{text}\n\n最后一行", id="among other text"),
    ],
)
def test_the_way_a_text_is_saved_changes_nothing(save):
    for text, _, expected in map(leak, LEAKS):
        assert redact(save(text)) == save(expected)


def test_secrets_inside_a_json_string_go():
    for text, secrets, _ in map(leak, LEAKS):
        if "\n" not in text and "\\" not in text:
            redacted = redact(json.dumps({"prompt": f"first\n{text}\nlast"}, ensure_ascii=False))
            assert not any(secret in redacted for secret in secrets), text
            assert json.loads(redacted)["prompt"].endswith("\nlast")


@pytest.mark.parametrize(
    "form", ["DB_PASSWORD={}", '"password": "{}"', "password: {}", "密码是{}请登录", "postgres://app:{}@db/shop"]
)
def test_generated_passwords_go_whole(form):
    rng = random.Random(form)
    for _ in range(200):
        password = "".join(rng.choices(string.ascii_letters + string.digits + "!@#$%^*", k=rng.randrange(12, 90)))
        assert redact(form.format(password)) == form.format("[REDACTED]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a<private>b</private>c", "ac"),
        ("a <PRIVATE>b\r\nc</Private > d", "a  d"),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a<private>b</private>c<private>d</private>e", "ace"),
        ("a<private>b<private>c</private>d", "a"),
        ("前<private>没有结束\n的标签", "前"),
        ("前＜private＞全角＜／private＞后", "前后"),
        ('a<private reason="salary">b<\\/private>c', "ac"),
        ("a</private>b <private-key> <private key>", "a</private>b <private-key> <private key>"),
        ("a<pri<private>b</private>vate>c", "a"),
        ("pass<private>x</private>word=otter_77", "password=[REDACTED]"),
        ("password=otter_77<private>a b</private> c", "password=[REDACTED] c"),
    ],
)
def test_private_text_is_removed_whole(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Wrap it in `<private>` first.\n\nThen run the export.",
        "Text inside <private> tags is dropped. Use UTC.",
        "The macOS log shows <private> instead of the value. Use UTC.",
        "Every field came out as <private>.\nUse UTC.",
        "日志里显示<private>而不是真实的值。导出用 UTC。",
        "用<private>标签包住的内容不会保存。导出用 UTC。",
    ],
)
def test_a_tag_that_is_only_spoken_of_hides_nothing(text):
    assert redact(text) == text
    assert redact(f"{text} <private>mine</private>!") == f"{text} !"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My pay is <private> 90k a year\nplus a bonus\n\nUse UTC.", "My pay is \n\nUse UTC."),
        ("我的工资是<private>三万\n\n导出用 UTC。", "我的工资是\n\n导出用 UTC。"),
        ("Use UTC.\n<private>\nMy pay.\n\nMy health.", "Use UTC.\n"),
        ("Mind the <private>pay\n\nand health", "Mind the "),
    ],
)
def test_a_tag_that_was_left_open_still_hides(text, expected):
    assert redact(text) == expected


def test_text_that_keeps_growing_new_tags_is_dropped():
    text = "<private>x</private>"
    for _ in range(20):
        text = f"<pri{text}vate>x</private>"
    assert redact(f"kept {text}") == "[REDACTED]"


def test_findings_name_the_kind_and_the_place():
    text = fill("密码：otter_77 <private>ghp_{b36}</private> ghp_{b36}")
    assert find_secrets(text) == [
        Spot("password", 3, 11),
        Spot("private text", 12, 71),
        Spot("API key", 72, 112),
    ]


def test_any_mix_of_texts_has_ordered_findings_and_is_redacted_once_and_for_all():
    rng = random.Random(4)
    texts = [leak(template)[0] for template in LEAKS] + [*map(fill, HARMLESS)] + ["<private>", "</private>"] * 9
    for _ in range(1500):
        pieces = [piece[rng.choice([0, rng.randrange(len(piece))]) :] for piece in rng.choices(texts, k=4)]
        text = rng.choice(["", " ", "\n"]).join(pieces)
        edges = [0, *(edge for finding in find_secrets(text) for edge in finding[1:]), len(text)]
        assert edges == sorted(edges)
        redacted = redact(text)
        assert redacted != "[REDACTED]" or len(edges) > 2
        assert redact(redacted) == redacted


def test_an_ordinary_text_compiles_few_patterns():
    program = (
        "import re, typing\n"
        "compiled, compile = set(), re._compile\n"
        "re._compile = lambda pattern, flags: compiled.add(pattern) or compile(pattern, flags)\n"
        "from workbench.base.secrets import redact\n"
        "redact('帮我做 a pricing page, keep the design, see docs/plans/pricing.md')\n"
        "print(sum(map(len, compiled)))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert 0 < int(result.stdout) < 500


def test_real_lessons_are_unchanged(public_data):
    with gzip.open(public_data / "ranking/reviewers/lessons.jsonl.gz") as rows:
        lessons = [json.loads(row)["text"] for row in rows]
    assert len(lessons) > 5000
    assert [lesson for lesson in lessons if find_secrets(lesson) or find_personal_data(lesson)] == []


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("e-mail address", "buyer.7+shop@mail.example.org"),
        ("phone number", "13800138000"),
        ("phone number", "１３８００１３８０００"),
        ("phone number", "+86 138-0013-8000"),
        ("phone number", "010-65550123"),
        ("phone number", "(415) 555-0132"),
        ("phone number", "+44 20 7946 0958"),
        ("Chinese id number", "11010519491231002X"),
        ("card number", "4111 1111 1111 1111"),
        ("card number", "3782-822463-10005"),
        ("card number", "6205500000000000004"),
    ],
)
def test_personal_data_is_found_but_not_redacted(kind, value):
    for before, after in (("请联系", "谢谢"), ("Contact: ", ".")):
        text = before + value + after
        assert find_personal_data(text) == [Spot(kind, len(before), len(before + value))]
        assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "git@git.example.org:team/app.git, noreply@example.org, user@example.com",
        "logo@2x.png react@18.2.0 patches/plan@5.2.4.patch\n+@pytest.fixture",
        "postgres://app:pass@db.example.org/shop",
        "at 1798874775 or 1798874775123, pi is 3.14159265358",
        "a13800138000f order-13800138000 /items/13800138000",
        "110105194912310021 has a wrong check digit, as has 4111 1111 1111 1112",
        "2027-01-02/093015-pricing-k3f9 192.168.100.1000 +0800 2027-01-02 09:30:15",
    ],
)
def test_other_numbers_and_addresses_are_not_personal_data(text):
    assert find_personal_data(text) == []


@pytest.mark.parametrize("text", ["Bearer İzmir", "basic İstanbullu", "Bearer 300\u212a"])
def test_a_letter_whose_small_form_is_ascii_breaks_nothing(text):
    assert redact(text) == text


def test_the_words_that_may_be_keys_are_those_of_the_plain_pattern():
    rng, pieces = random.Random(0), [*map(chr, range(300)), "中", "\ud800", "😀", *["abc1_", "-", "Z" * 7] * 200]
    for text in ("".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(2000)):
        assert _long_words(text) == [word.span() for word in re.finditer(r"(?a)[\w.:/+=-]{16,}", text)]


def test_a_database_password_with_every_sign_before_a_bare_host():
    assert redact("see postgres://u:p@ss/w#rd9@host/db now") == "see postgres://u:[REDACTED]@host/db now"
