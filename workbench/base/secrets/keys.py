"""Secrets known by their own form, wherever they stand: vendors' keys, JWTs and private keys."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot
from workbench.base.secrets.values import looks_chosen, looks_random

# What follows one of these is a key if it is long and not made of words. Lengths are left open, as vendors change them.
_PREFIXES = (
    "sk- sk_ gsk_ xai- pplx- hf_ r8_ nvapi- tvly- csk- fw_ pcsk_ lsv2_ jina_ tgp_v1_ wandb_v1_ "  # models and search
    "gho_ ghu_ ghs_ ghr_ glptt- gldt- glrt- gloas- npm_ pypi-Ag dckr_pat_ rubygems_ "  # code
    "CCIPAT_ bkua_ sqp_ squ_ sqa_ sntrys_ sntryu_ glsa_ glc_ NRAK- PMAK- phx_ "  # builds and monitoring
    "ya29. GOCSPX- dop_v1_ doo_v1_ hvs. hvb. dp.pt. dp.st. sbp_ sb_secret_ pscale_tkn_ pscale_pw_ "  # clouds
    "nfp_ vcp_ rnd_ fo1_ fm2_ pul- tskey- HRKU- ops_eyJ AGE-SECRET-KEY- "
    "xoxp- xoxa- xoxc- xoxd- xoxe- xoxr- xoxs- xapp- lin_api_ ntn_ figd_ pat-na1- pat-eu1- "  # work tools
    "rk_live_ rk_test_ whsec_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- SG. xkeysib-"  # payments and mail
).split()

# Keys whose mark is too common to count without the exact shape: a piece of the key, and the whole.
_SHAPES = {
    "eyJ": r"eyJ[\w-]{8,}+\.[\w-]*+\.[\w-]*+(?:\.[\w-]{16,}+){0,2}",
    "AIza": r"AIza[\w-]{30,60}+(?![\w+/-])",
    "ATATT": r"ATATT3[\w=-]{40,}",
    "dapi": r"dapi[0-9a-f]{32}(?:-\d)?\b",
    "key-": r"(?<![_-])key-[0-9a-f]{32}\b",  # Mailgun
    "-us": r"[0-9a-f]{32}-us\d\d?\b",  # Mailchimp
    "secret_": r"secret_[^\W_]{43}\b",  # Notion
    "re_": r"re_[^\W_]{8}_[^\W_]{24}\b",  # Resend
    "ALTAK-": r"(?:bce-v3/)?ALTAK-\w{16,}+(?:/[0-9a-f]{32,}+)?",  # Baidu
    ":AA": r"(?:bot)?\d{8,10}:AA[\w-]{32,}",  # Telegram
}
# Zhipu keys and Discord bot tokens have no mark but their dots.
_DOTTED = r"(?:[0-9a-f]{32}\.(?=[a-z\d]{0,15}[A-Z])[^\W_]{16}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38})(?![\w-])"
# Access key ids of AWS, Alibaba, Tencent and Volcengine, whose unmarked secret half often follows.
_KEY_IDS = {
    "AKIA": r"AKIA[A-Z\d]{16}",
    "ASIA": r"ASIA[A-Z\d]{16}",
    "LTAI": r"LTAI[^\W_]{12,26}",
    "AKID": r"AKID[^\W_]{28,36}",
    "AKLT": r"AKLT[\w-]{16,60}",
}
# These end no ordinary word, so they count even when glued to one.
_UNMISTAKABLE = ("sk-ant-", "ghp_", "github_pat_", "glpat-", "xoxb-")
_MARKS = (*_UNMISTAKABLE, *_PREFIXES, *_SHAPES, *_KEY_IDS)
# A text's shape has an x for each character that a key may hold, and a space for any other.
_AS_SHAPE = bytes(ord("x" if chr(code).isalnum() or chr(code) in "_.:/+=-" else " ") for code in range(256))
_SHORTEST_WORD = b"x" * 16
# A key starts a word, or follows an escape: \n, %20 or a terminal colour.
_START = r"(?a)(?:(?<![^\W_])(?<!\w\+)|(?<=\\[nrt])|(?<=%\w\w)|(?<=\dm))"
_KEY_BODY = r"([\w-]++(?:\.[\w-]{16,}+)*+=*+)"

_PEM_LINE = r"-{3,5} ?(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?(?: ?-{3,5})?"
_LINE_BREAK = r"(?:\\+[rn]|\d{1,6}[\t→]|[\s\"',>#+])"
_KEY_LINES = (
    rf"(?:{_LINE_BREAK}*+(?:[A-Za-z\d+/=]{{16,}}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{{1,80}}+))++"
    r"(?:(?:\r?\n|\\n)[A-Za-z\d+/=]{1,15}+(?![^\r\n\\\"]))?"
)
_LONGEST_PRIVATE_KEY = 20_000


def vendor_keys(text: str) -> Iterator[Spot]:
    """API keys, access key ids and JWTs."""
    words = _long_words(text)
    together = " ".join({text[start:end] for start, end in words})
    marks = [mark for mark in _MARKS if mark in together] if words else []
    for start, end in words:
        word = text[start:end]
        for mark in filter(word.__contains__, marks):
            yield from _keys_marked(mark, text, start, end)
        if len(word) > 48 and "." in word:
            yield from (Spot("API key", *key.span()) for key in _matches(_DOTTED, text, start, end))


def _long_words(text: str) -> list[tuple[int, int]]:
    """Where there is room for a key. A pattern would try each letter of each word, and take ten times as long."""
    shape = text.encode("ascii", "replace").translate(_AS_SHAPE) + b" "
    words, end = [], 0
    while (start := shape.find(_SHORTEST_WORD, end)) >= 0:
        end = shape.find(b" ", start)
        words.append((start, end))
    return words


def _keys_marked(mark: str, text: str, start: int, end: int) -> Iterator[Spot]:
    if mark in _SHAPES:
        # The second branch steps over a word that only starts like a key, so that it is read once.
        for key in _matches(rf"({_SHAPES[mark]})|{mark}[\w-]*+", text, start, end):
            if key[1]:
                yield Spot("JWT" if mark == "eyJ" else "API key", *key.span())
    elif mark in _KEY_IDS:
        for key in _matches(_KEY_IDS[mark] + r"(?![^\W_]|\+)", text, start, end):
            yield Spot("API key", *key.span())
            yield from _secret_half(text, key.end())
    else:
        pattern = ("(?a)" if mark in _UNMISTAKABLE else _START) + re.escape(mark) + _KEY_BODY
        for key in re.compile(pattern).finditer(text, start, end):
            if _is_key_body(key[1]):
                yield Spot("API key", *key.span())


def _matches(pattern: str, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return re.compile(f"{_START}(?:{pattern})").finditer(text, start, end)


def _is_key_body(body: str) -> bool:
    if len(body) < 16 or "xxxxxxxx" in body.lower():
        return False
    if any(len(part) >= 16 for part in body.replace("_", "-").split("-")):
        return True
    return looks_random(body) or (not body.islower() and not body.istitle() and looks_chosen(body))


def _secret_half(text: str, start: int) -> Iterator[Spot]:
    half = re.compile(r"(?a)[\W_]{1,12}?([A-Za-z\d+/]{30,64}={0,2})(?![\w+/])").match(text, start)
    if half and looks_random(half[1]) and not half[1].islower():
        yield Spot("API key", *half.span(1))


def private_keys(text: str) -> Iterator[Spot]:
    """PEM, OpenSSH, PGP and PuTTY private keys, even if their start or end is cut off."""
    if "Private-Lines:" in text:
        for key in re.finditer(rf"Private-Lines: \d++\s*+({_KEY_LINES})", text):
            yield Spot("private key", *key.span(1))
    if "PRIVATE KEY" not in text:
        return
    lines = list(re.finditer(_PEM_LINE, text))
    for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        if line[1] == "BEGIN":
            start, end = line.start(), _key_end(text, line, after)
        else:
            start, end = _key_start(text, before.end() if before else 0, line.start()), line.end()
        if (start, end) != line.span():
            yield Spot("private key", start, end)


def _key_end(text: str, begin: re.Match[str], after: re.Match[str] | None) -> int:
    """Where the key that opens with the line `begin` ends: at the end of that line if no key follows."""
    limit = after.start() if after else len(text)
    if after and after[1] == "END" and limit - begin.end() < _LONGEST_PRIVATE_KEY:
        body = text[begin.end() : limit]
        if re.search(r"[A-Za-z\d+/]{16}|^(?:\r?\n|\\n)[A-Za-z\d]", body):
            return after.end()
    lines = re.compile(_KEY_LINES).match(text, begin.end(), limit)
    return lines.end() if lines else begin.end()


def _key_start(text: str, floor: int, end: int) -> int:
    """Where the lines of Base64 that lead up to `end` start."""
    backwards = text[max(floor, end - _LONGEST_PRIVATE_KEY) : end][::-1]
    gap, base64 = r"(?:\s|[nr]\\)++", r"(?:(?![nr]\\)[A-Za-z\d+/=])"
    lines = re.match(rf"(?:{gap}{base64}{{1,39}}+)?(?:{gap}{base64}{{40,}}+)++", backwards)
    return end - lines.end() if lines else end
