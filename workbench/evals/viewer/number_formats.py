"""A spreadsheet's number as its format shows it: percentages, decimals, thousands, currencies and units."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+,*|.')
_PLAIN = set("$€£¥￥%+-()': ")
_AS_EXCEL_ROUNDS = Context(prec=1000, rounding=ROUND_HALF_UP)


def formatted(value: float, number_format: str) -> str | None:
    """None for a format that is not understood here, such as General, a fraction or one with conditions."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # The sections are for positive numbers, negative ones and zero. The second writes its own sign.
    wanted = 1 if value < 0 else 2 if value == 0 else 0
    has_own = wanted < len(sections)
    tokens = sections[wanted if has_own else 0]
    digits = [token for token in tokens if _is_digits(token)]
    size = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%")
    if len(digits) > 1 or not size.is_finite() or re.search(r"\[[<>=]", number_format):
        return None
    parts = [_digits(size, token) if _is_digits(token) else _literal(token) for token in tokens]
    if None in parts:
        return None
    return ("-" if value < 0 and not has_own else "") + "".join(filter(None, parts)).strip()


def _is_digits(token: str) -> bool:
    return bool(re.match(r"\.?[#0?]", token))


def _digits(size: Decimal, pattern: str) -> str:
    """Each comma at the end divides by a thousand, and one among the digits groups them."""
    bare = pattern.rstrip(",")
    whole, _, fraction = bare.partition(".")
    scaled = size / 1000 ** (len(pattern) - len(bare))
    units, _, decimals = f"{_AS_EXCEL_ROUNDS.quantize(scaled, Decimal(10) ** -len(fraction)):f}".partition(".")
    units = f"{int(units):,}" if "," in whole and int(units) else units.lstrip("0").zfill(whole.count("0"))
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{units}.{decimals}" if decimals else units


def _literal(token: str) -> str | None:
    """Colours and padding show nothing, and `[$€-407]` shows its symbol."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    if token[0] in '"\\':
        return token.strip('"') if token[0] == '"' else token[1:]
    return token if token in _PLAIN or not token.isascii() else None
