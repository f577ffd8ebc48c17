"""Secrets whose name is itself a value: `{"name": "DB_PASSWORD", "value": "…"}` in JSON, YAML, XML and the like."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot, small_letters
from workbench.base.secrets.named import named_secrets
from workbench.base.secrets.values import is_code, is_placeholder, is_session

_KEY = r"(?:[a-z]{1,12}[_-]?)??(?:name|key|value)|domain|httponly"
# Few texts have a record that could hold a secret, and the others are spared the reading.
_WORTH_READING = (
    r"""(?:name|key)\\?["']? {0,20}[:=>]{1,2} {0,20}\\?["']?[\w./:-]{0,80}?"""
    r"""(?:pass|pw|secret|token|key|cred|auth|session|[密令秘凭])|httponly|domain\\?["']?:"""
)
_QUOTED = r"""\\"(?P<escaped>[^"\n]*?)\\"|"(?P<double>(?:\\.|[^"\\\n])*+)"|'(?P<single>[^'\n]*+)'"""
_TOKEN = (
    # A key with its value, as a setting or an attribute.
    rf"""(?:(?<![\w-])|(?<=\\n))(?P<key>{_KEY})\\?["']? {{0,20}}(?:=>|[:=]) {{0,20}}"""
    rf"""(?:{_QUOTED}|(?P<bare>(?:(?!\\[nr"]|[,;][\s\\]|,[a-z]{{0,12}}(?:value|key|name)=)[!#-&(-;=?-z|~])++))"""
    # An element, or the text of one whose attribute was just read.
    rf"|<(?P<element>{_KEY}|string)>(?:<!\[cdata\[)?(?P<content>[^<\]\n]*+)(?=</|\]\]>)"
    r"""|(?<=["'])>(?P<text>[^<\n]{1,500}+)(?=</)"""
    # The edge of a record.
    r"|[{}]|/>|\n[ \t]*+(?:- |\r?(?=\n))"
)


def paired_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    if not (("value" in lower or "</" in lower) and re.search(_WORTH_READING, lower)):
        return
    for record in _records(lower):
        if "name" in record and "value" in record:
            name, value = (text[slice(*record[role])] for role in ("name", "value"))
            if "cookie" in record and is_session(value):
                yield Spot("cookie", *record["value"])
            elif not _is_reference(text, *record["value"]) and (kind := _kind_of(name, value)):
                yield Spot(kind, *record["value"])


def _records(lower: str) -> Iterator[dict[str, tuple[int, int]]]:
    """Where each record has its `name` and its `value`, in either order, and any key that only a `cookie` has."""
    record: dict[str, tuple[int, int]] = {}
    for token in re.finditer(_TOKEN, lower):
        role = _role(token["key"] or token["element"] or ("value" if token["text"] else ""))
        if not role or (role != "cookie" and role in record):
            yield record
            record = {}
        if role:
            record[role] = token.span(token.lastindex or 0)
    yield record


def _role(key: str) -> str:
    if key.endswith(("value", "string")):
        return "value"
    return "name" if key.endswith(("name", "key")) else key and "cookie"


def _is_reference(text: str, start: int, end: int) -> bool:
    """Whether the value only says where the secret is: a placeholder or, if it is not in quotes, code."""
    value, is_bare = text[start:end], text[start - 1] not in "\"'>["
    return is_placeholder(value) or (is_bare and (is_code(value) or text.endswith(" = ", 0, start)))


def _kind_of(name: str, value: str) -> str:
    """What the value would be if the name were set to it in the usual way; empty if nothing secret."""
    if not re.fullmatch(r"[\w./:-]{2,100}", name):
        return ""
    setting = '{}="{}"'.format(name.replace("/", "_").replace(":", "_"), value[:200].replace('"', "'").rstrip("\\"))
    found = named_secrets(setting, small_letters(setting))
    return next((finding.kind for finding in found if finding.start == len(name) + 2), "")
