"""Spot personal data, to warn about before it is shared. Check digits and strict shapes keep false alarms rare."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot, merge, narrow, through_colours

_EMAIL = (
    r"(?a)(?<![\w.%+/-])(\w[\w.%+-]{0,63}+)@(?!\d+\.\d)(?:[A-Za-z\d-]{1,63}+\.){1,8}([A-Za-z]{2,24}+)(?![\w-]|:[\w~/])"
)
_NOBODY = frozenset(
    "git noreply no-reply user username you your name email your.email your-email test example foo someone".split()
)
_FILE_TYPES = frozenset("png jpg jpeg gif svg webp js ts css json md yaml yml service".split())

# Each of the numbers below has these, and a date has not.
_TEN_DIGITS = r"[0-9](?:[ ().-]{0,2}[0-9]){9}"
# A number counts only when it stands alone, and not inside a hash, a decimal, a path or an id.
_ALONE = r"(?a)(?<![\w./+#-])(?:{})(?![\w/]|[.-]\w)"
_PHONE = (
    r"(?:\+?86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})"
    r"|0\d{2,3}-[2-8]\d{6,7}"
    r"|(?:\+?1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}"
    r"|\+[1-9](?:[ ()-]{0,2}\d){9,13}"
)
_CHINESE_ID = r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])\d{3}[\dXx]"
_CARD = (
    r"(?:4\d|5[1-5]|2[2-7]|35|6[025])\d\d(?:[ -]?\d{4}){3}"
    r"|62\d\d(?:[ -]?\d{4}){3}[ -]?\d{3}"
    r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5}"
)


def find_personal_data(text: str) -> list[Spot]:
    """E-mail addresses, phone numbers, Chinese id numbers and card numbers, in order and without overlaps."""
    return through_colours(lambda shown: merge(_personal_data(narrow(shown))), text)


def _personal_data(text: str) -> Iterator[Spot]:
    for email in re.finditer(_EMAIL, text) if "@" in text else ():
        if _is_a_persons(email, text):
            yield Spot("e-mail address", *email.span())
    if not re.search(_TEN_DIGITS, text):
        return
    for kind, pattern, is_valid in (
        ("Chinese id number", _CHINESE_ID, _has_id_check_digit),
        ("card number", _CARD, _has_luhn_check_digit),
        ("phone number", _PHONE, bool),
    ):
        yield from (Spot(kind, *m.span()) for m in re.finditer(_ALONE.format(pattern), text) if is_valid(m[0]))


def _is_a_persons(email: re.Match[str], text: str) -> bool:
    in_url = re.search(r"://[\w.-]*:$", text[max(email.start() - 60, 0) : email.start()])
    return not (in_url or email[1].lower() in _NOBODY or email[2].lower() in _FILE_TYPES or "noreply" in email[0])


def _has_id_check_digit(number: str) -> bool:
    """ISO 7064 MOD 11-2, as GB 11643 prescribes."""
    digits = [10 if c in "Xx" else int(c) for c in number]
    return sum(digit << place for place, digit in enumerate(reversed(digits))) % 11 == 1


def _has_luhn_check_digit(number: str) -> bool:
    digits = [int(c) for c in reversed(number) if c.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
