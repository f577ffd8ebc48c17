"""Telling a secret value from what usually stands in its place: a placeholder, code, a path or a plain word."""

import re

from workbench.base.secrets.findings import REDACTED

_NAME_WORDS = frozenset(
    "password passwd pass pwd pw passphrase secret secrets token key apikey credential credentials".split()  # noqa: SIM905
)
_PLACEHOLDER_WORDS = frozenset(
    "your yourpassword here example placeholder dummy fake mock sample redacted changeme change replace insert "  # noqa: SIM905
    "todo tbd masked hidden none null nil undefined true false".split()
)
# What people write after "password:" or "the password is" when they describe one. Endings such as -ed cover the rest.
_PLAIN_WORDS = frozenset(
    "the this that these them there then not now yes off and for any all one two new old same also still always never "  # noqa: SIM905
    "str string text char varchar int integer number bool boolean bytes object array value input field type data self "
    "env var file vault prompt auto default random empty blank unset set sent kept lost gone known unknown shown given "
    "wrong right correct incorrect valid invalid weak strong long short simple complex easy hard good bad fine okay "
    "safe unsafe secure insecure private public plain plaintext cleartext unique optional mandatory necessary present "
    "absent stale fresh reset stolen written forgotten chosen taken broken below above elsewhere enough different "
    "common important critical sensitive temporary static dynamic case ready match mismatch error failure hash salt "
    "bcrypt scrypt argon read write none null true false inherit include omit required user username login email "
    "min max minimum maximum length name form what which where mine yours ours low medium high".split()
)
_WORD_ENDINGS = ("ed", "ing", "ly", "able", "ible", "ive", "tion", "ous", "less", "ful", "ment", "ness")

_PATH_OR_URL = r"(?:~|\.\.?|[a-z]:)?[/\\]+[\w.-]+[/\\][\w./\\-]*$|[~.]+/|[a-z]{2,12}://|arn:|[\w./-]+\.[a-z]{2,4}$"
_VERSION_OR_DATE = r"[v^~>=]*\d+(?:\.[\dx]+){2}|[v^~>=]+\d[\d.]*$|\d{4}-\d\d-\d\d"
_VARIABLE = r"\$(?:[{(]|\d$|[A-Z_][A-Z\d_]*\b|[A-Za-z_:.>-]+(?:$|[(\[]))|%(?:\w+%|[sdvq]$|\(\w+\))|#\{|[:@!][A-Za-z_]+$"
_TECHNICAL_TERM = (
    r"(?:aes|rsa|sha|md|hs|rs|es|sm|ed|utf|base|argon|pbkdf|oauth|tls|hmac-sha|x|uuid|u?int|v)-?\d+(?:id|[di])?(?:-\w+)*"
    r"|\d+(?:-\d+)?\+?-?(?:bits?|bytes?|char\w*|digits?|days?|hours?|[kdhms]|fa)(?:-[a-z]+)*|\d\d?-\d{1,3}|1password"
)


def looks_random(value: str) -> bool:
    """Whether a machine made the value: it is long, and its letters and digits do not fall into words."""
    value = value[:80]
    pieces = _words(value)
    if len(value) < 16 or not pieces:
        return False
    parts = [part for part in re.split(r"[\W_]", value) if part]
    changes_within_parts = len(pieces) - len(parts)
    if any(len(part) >= 16 and not part.isalpha() and not part.isdigit() for part in parts):
        return changes_within_parts >= 2 and sum(map(len, pieces)) / len(pieces) < 5
    return changes_within_parts >= 4 and sum(map(len, pieces)) / len(pieces) < 3.2


def looks_chosen(value: str) -> bool:
    """Whether the value is no ordinary word, number or term, so that it can be taken for a password even in prose."""
    if len(value) < 4 or " " in value or not value.isascii() or re.fullmatch(_TECHNICAL_TERM, value.lower()):
        return False
    if value.isdigit():
        return True
    has_sign = any(c in "!@#$%^&*+~" for c in value.strip("*!"))
    return any(map(str.isdigit, value)) or (has_sign and any(map(str.isalpha, value))) or looks_random(value)


def is_placeholder(value: str) -> bool:
    """Whether the value stands for a secret or says where one is: `$TOKEN`, `<key>`, `your-key`, `****`, a path."""
    lower = value.lower()
    if len(value) < 3 or value.startswith(("<", "{", "[", "(", "--")) or lower in _NAME_WORDS:
        return True
    if any(mark in lower for mark in (REDACTED.lower(), "...", "…", "***", "•", "${", "{{", "你的", "您的")):
        return True
    if not any(map(str.isalnum, value)) or re.search(r"(?<![a-z\d])xxx+(?![a-z\d])|x{6}", lower):
        return True
    if re.match(_VARIABLE, value) or re.match(_VERSION_OR_DATE, value):
        return True
    if re.match(_PATH_OR_URL, lower) and not (looks_random(value) and "." not in value):
        return True
    return not _PLACEHOLDER_WORDS.isdisjoint(map(str.lower, _words(value))) and not looks_random(value)


def is_code(value: str) -> bool:
    """Whether an unquoted value is an expression: a call, a lookup, an attribute or a variable named for a secret."""
    expression = r"[&*!@]?[A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_$]\w*+)*+"
    code = re.match(expression, value)
    if not code:
        return False
    rest = value[code.end() :]
    if rest[:1] in ("(", "[", "<", "{"):
        return not looks_chosen(code[0]) or not rest[-1].isalnum() or "." in code[0] or "_" in code[0]
    if rest.strip("!?") or looks_random(value):
        return False
    return names_a_secret(value) or any(joint in value for joint in (".", "::", "->")) and not value[-1].isdigit()


def names_a_secret(value: str) -> bool:
    """Whether the value is a name or a label such as `new_password`, `API_KEY` or "Wrong password"."""
    if any(name in value for name in ("密码", "密钥", "口令", "令牌")):
        return True
    return not any(map(str.isdigit, value)) and not _NAME_WORDS.isdisjoint(map(str.lower, _words(value)))


def is_plain_word(value: str) -> bool:
    """Whether the value is the kind of word that describes a password: "required", "case-sensitive", "string"."""
    words = re.split("[-/|]", value.lower().rstrip("!?"))
    if not all(map(str.isalpha, words)):
        return bool(re.fullmatch(_TECHNICAL_TERM, value.lower()))
    return len(words) <= 3 and (words[-1] in _PLAIN_WORDS or words[-1].endswith(_WORD_ENDINGS))


def _words(value: str) -> list[str]:
    """The words and numbers of a name in any style: `myApiKey2` has my, Api, Key and 2."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", value)
