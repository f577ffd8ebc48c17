"""Telling a secret value from what usually stands in its place: a placeholder, code, a path or a plain word."""

import re

_NAME_WORDS = frozenset(
    "password passwd pass pwd pw passphrase secret secrets token key apikey credential credentials".split()
)
_PLACEHOLDER_WORDS = frozenset(
    "yourpassword here example placeholder dummy fake mock sample redacted changeme change replace insert "
    "todo tbd masked hidden none null nil undefined true false".split()
)
# What people write after "password:" or "the password is" when they describe one. Endings such as -ed cover the rest.
_PLAIN_WORDS = frozenset(
    "the this that these them there then not now yes off and for any all one two new old same also still always never "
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
# A link, a lesson's id or a run's id.
_WIKI_REFERENCE = r"\[\[\w|\^[a-z\d-]+$|(?:[\w.-]+/)*\d{4}-\d\d-\d\d[/_]"
_VERSION_OR_DATE = r"[v^~>=]*\d+(?:\.[\dx]+){2}|[v^~>=]+\d[\d.]*$|\d{4}-\d\d-\d\d"
_VARIABLE = (
    r"[\w:/-]*\$(?:\{[\w{ ]|\{\{?$|\([a-z])|\$(?:\d$|[A-Z_][A-Z\d_]*(?:$|[\s/:.,-])|[A-Za-z_:.>-]+(?:$|[(\[]))"
    r"|%(?:\w+%|[sdvq]$|\(\w+\))|#\{[a-z]|[:@!][A-Za-z_]+$|\([A-Za-z-]{4,}\)|\{[a-z_.]{3,}[!:]"
)
_TECHNICAL_TERM = (
    r"(?:aes|rsa|sha|md|hs|rs|es|sm|ed|utf|base|argon|pbkdf|oauth|tls|hmac-sha|uuid|u?int|v)-?\d{1,5}(?:\.\d|id|[di])?"
    r"(?:-\w+)*|\d{1,4}(?:-\d+)?\+?-?(?:bits?|bytes?|char\w*|digits?|days?|hours?|[kdhms]|fa)(?:-[a-z]+)*"
    r"|\d\d?-\d{1,3}|\d+/\d+|[\d.]{1,5}%|1password"
)


def looks_random(value: str) -> bool:
    """Whether a machine made the value: it is long, and its letters and digits do not fall into words."""
    if len(value) < 16:
        return False
    parts = re.findall("[A-Za-z0-9]+", value[:80])
    changes = len(_words(value[:80])) - len(parts)
    longest = max(parts, key=len, default="")
    if len(longest) >= 16 and not longest.isdigit():
        few_vowels = sum(map(longest.lower().count, "aeiou")) < len(longest) / 4
        return few_vowels or _mean_word_length(longest) < (3 if longest.isalpha() else 4.5)
    return changes >= 3 and _mean_word_length(value[:80]) < 3.5


def looks_chosen(value: str) -> bool:
    """Whether the value is no ordinary word or term, so that it can be taken for a password even in prose."""
    if len(value) < 4 or " " in value or not value.isascii() or value.isalpha():
        return value.isalpha() and (looks_random(value) or _is_scrambled(value))
    if _has_digit(value):
        return not re.fullmatch(_TECHNICAL_TERM, value.lower())
    return (
        (_has_sign(value.strip("*!")) and any(map(str.isalpha, value))) or _is_scrambled(value) or looks_random(value)
    )


def is_placeholder(value: str) -> bool:
    """Whether the value stands for a secret or says where one is: `$TOKEN`, `<key>`, `your-key`, `****`, a path."""
    lower = value.lower()
    if "[redacted" in lower or re.match(_WIKI_REFERENCE, value):
        return True
    if _is_scrambled(value) and "..." not in value:
        return False
    if len(value) < 3 or not any(map(str.isalnum, value)) or value.startswith("--"):
        return True
    if lower.strip("[]") in _NAME_WORDS and lower != "secret":
        return True
    if any(mark in lower for mark in ("...", "…", "***", "•", "xxxxxx", "你的", "您的")):
        return True
    if re.match(_VARIABLE, value) or re.match(_VERSION_OR_DATE, value):
        return True
    if re.match(_PATH_OR_URL, lower) and ("." in value or not looks_random(value)):
        return True
    if looks_random(value) or _has_sign(value):
        return False
    words = {word.lower() for word in _words(value)}
    if value.startswith(("<", "{", "[", "(")) or "{{" in value or words & {"your", "xxx", "xxxx", "xxxxx"}:
        return True
    return not _has_digit(value) and not words.isdisjoint(_PLACEHOLDER_WORDS)


def is_session(value: str) -> bool:
    """Whether a cookie's value could let someone in, unlike a language or a theme."""
    return len(value) >= 6 and looks_chosen(value) and not is_placeholder(value)


def is_hash_or_uuid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value))


def is_code(value: str) -> bool:
    """Whether an unquoted value is an expression: a call, a lookup, an attribute or a variable named for a secret."""
    name = re.match(r"[&*!@]?([A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_$]\w*+)*+)!?", value)
    if not name or not re.search("[a-z]{3}|[A-Z]{4}", name[1]) or _is_scrambled(value):
        return False
    if rest := value[name.end() :]:
        if not name[1].isalnum():
            return rest[0] in "([<{" and not _has_sign(rest[2:])
        return bool(re.match(r"""[(\[<{](?:[$&*\[]{0,2}[A-Za-z_][a-z_]*+(?![\d!@#$%^&*+~])|\d{1,4}$|\)|$)""", rest))
    if any(joint in value for joint in (".", "::", "->")):
        return not _has_digit(value) or names_a_secret(_words(value)[-1])
    return names_a_secret(value)


def names_a_secret(value: str) -> bool:
    """Whether the value is a name or a label such as `new_password`, `API_KEY` or "Wrong password"."""
    if any(name in value for name in ("密码", "密钥", "口令", "令牌")):
        return True
    if _has_digit(value) or _is_scrambled(value) or value.lower().startswith(("my", "super", "top")):
        return False
    return not _NAME_WORDS.isdisjoint(map(str.lower, _words(value)))


def is_plain_word(value: str) -> bool:
    """Whether the value is the kind of word that describes a password: "required", "case-sensitive", "string"."""
    if _is_scrambled(value):
        return False
    words = re.split("[-/|]", value.lower().rstrip("!?"))
    if not all(map(str.isalpha, words)):
        return bool(re.fullmatch(_TECHNICAL_TERM, value.lower()))
    return len(words) <= 3 and (words[-1].removeprefix("non") in _PLAIN_WORDS or words[-1].endswith(_WORD_ENDINGS))


def _is_scrambled(value: str) -> bool:
    """Whether capitals and small letters alternate faster than in any name, as in a generated password."""
    if value.islower() or value.isupper() or " " in value:
        return False
    words = _words(value[:80])
    return len(words) >= 4 and sum(map(len, words)) < 2.6 * len(words) and sum(map(str.isalpha, value[:80])) >= 6


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _has_sign(value: str) -> bool:
    return any(map(value.__contains__, "!@#$%^&*+~"))


def _mean_word_length(value: str) -> float:
    words = _words(value)
    return sum(map(len, words)) / len(words) if words else 0


def _words(value: str) -> list[str]:
    """The words and numbers of a name in any style: `myApiKey2` has my, Api, Key and 2."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", value)
