"""Secrets known by the name before them, in settings, code, flags and prose: `DB_PASSWORD=…`, "the key is …", 密码：….

The surer the name and the firmer its link to the value, the less the value itself has to look like a secret.
"""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot
from workbench.base.secrets.values import (
    is_code,
    is_hash_or_uuid,
    is_placeholder,
    is_plain_word,
    looks_chosen,
    looks_random,
    names_a_secret,
)
from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    _Sureness = Literal["password", "secret", "token", "vague"]
    _Link = Literal["sets", "assigns", "says", "stands by"]

_NAMES: "dict[str, _Sureness]" = {
    **dict.fromkeys(("password", "passwd", "passphrase", "passcode", "pass", "pwd", "psk"), "password"),
    **dict.fromkeys(("密码", "密碼", "口令", "提取码"), "password"),
    **dict.fromkeys(("secret", "pw", "密钥", "秘钥", "密匙", "密鑰", "金鑰", "私钥", "授权码"), "secret"),
    **dict.fromkeys(("token", "credentials", "credential", "creds", "令牌", "凭证", "凭据"), "token"),
    **dict.fromkeys(("key", "auth", "signature", "sig", "sessionid", "appcode", "sk", "ak"), "vague"),
}
_SECRET_KEYS = ("api", "secret", "access", "private", "app", "account", "auth", "master", "signing", "encryption")
_OPEN_KEYS = ("public", "publickey", "cache", "primary", "foreign", "sort", "idempotency", "issue", "ssh", "design")
_OPEN_SUFFIXES = ("id", "hash", "sha", "digest", "name", "url", "uri", "path", "file", "address", "fingerprint")
_SAME_SUFFIXES = ("", "base", "data", "value", "prod", "staging", "dev", "test", "old", "new", "confirmation")

# A name and what may follow it in one identifier, as in API_KEYS, TOKEN_2 and PASSWORD_PROD.
_AFTER_NAME = r"(?:(?<![a-z])|(s|_(?!key|token|secret|pass)[a-z]{1,12}|-data|_?\d\d?)(?=\W?[:=])|(?![a-z_]))"
_NAME = f"({'|'.join(_NAMES)}){_AFTER_NAME}"
# Most of a tool's errors need no more than this, which a hook compiles in half the time.
_ASCII_NAME = f"({'|'.join(filter(str.isascii, _NAMES))}){_AFTER_NAME}"
_ASSIGNS = (
    r"""(?: ?[(（][^()（）\n]{1,30}[)）](?=:))?[\\"'`*\]]{0,4}"""
    r"(?:: ?&?str(?:ing)? ?(?==)| string (?==))?[ \t]{0,40}(?::=|=>|={1,3}|:)(?:\*\*(?= ))?"
    r"""|>(?=[^<\s]{1,200}</)|\\?["'],?\s{1,20}[\\"']{0,2}value[\\"']{0,2} ?[:=]|\r?\n {1,20}value:"""
)
_SAYS = (
    r"[a-z' ]{0,30}, it(?:'s| is)(?= \S{1,30}\d)|[*`]{0,2}(?: (?:for|of|on|to)(?: [\w.@'-]{1,40}){1,5}?)?"
    r"(?:'s| (?:is|are|was|to|as|be|now|still|will|should|has|been|set|reset|changed)\b){1,4}:?"
    r"| ?(?:[已就都还也被]|已经|默认|应该|现在)?(?:[是为為]|如下|(?:[修更]?改|设置?|重置|换|更新)[为成了])[:]?"
)
_STANDS_BY = (
    r"""(?:\\?["'], ?|\()(?=\\?["'])|[*`]{0,2} {1,40}\|| ?(?:[→】]|->)| [-–—](?= )"""
    r"|[^ -~，。；！？\n]{1,6}?(?:[是为:]|[改设][成的]了?)(?!\d+\b)"
    r"| (?:for|of)(?: [\w.@'-]{1,40}){1,5}:|(?=[ \t])|(?<![ -~])"
)
_USER = r"(?:[\w.@-]{1,40} / )?"
_LINK = rf"(?:(?P<assigns>{_ASSIGNS})|(?P<says>{_SAYS})|{_STANDS_BY})[ \t]{{0,40}}{_USER}"

_BELOW = r"(?:[|>]-?)?\r?\n\s{0,40}(?=[!-9;<>-~]{6,200}+\r?(?:\n|$))"
_QUOTED = (
    r"""\\"([^"\n]*?)\\"|[bru]?"((?:\\.|[^"\\\n])*+)"|[bru]?'([^'\n]*+)'|`([^`\n]*+)`|\*\*([^*\s]++)\*\*"""
    r"|[“‘「【]([^“”‘’「」【】\n]*+)[”’」】]"
)
# An unquoted value ends at a space, a quote, Chinese text, an escaped line break, a closing tag or the next setting.
_BARE = r"(?:(?![&;,](?:[A-Za-z_][\w .-]{0,30}=|[a-z_]{3,30}:)|\\[nr\"]|</)[!#-&(-_a-~]|(?<=\w)'(?=\w\w))"
_JUDGED_LENGTH = 64
# Words that show Chinese text after 密码： to be a remark on the password and not the password.
_REMARK = "必须需要请至少不未无没空位长度包含由从在见用的是已同默认随机加密输填设置错误字符略找问存过期重修改可应将待保"


class _Value(NamedTuple):
    start: int
    end: int
    quoted: bool


def named_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    if not any(map(lower.__contains__, _NAMES)):
        return
    position = 0
    for name in re.finditer(_ASCII_NAME if lower.isascii() else _NAME, lower):
        if name.start() < position or not (sureness := _sureness(text, name)):
            continue
        link = re.compile(_LINK, re.ASCII).match(lower, name.end())
        if not link or not (value := _value_at(text, link.end())):
            continue
        how = _how_linked(text, name, link, value)
        if _is_secret(text, value, sureness, how):
            position = value.end if value.quoted else _bare_end(text, value.start, len(text)) or value.end
            yield Spot("password" if sureness == "password" else "secret", value.start, position)


def _sureness(text: str, name: re.Match[str]) -> "_Sureness | None":
    """How surely the name stands for a secret, if it does at all."""
    word, suffix = name[1], (name[2] or "").strip("_-0123456789")
    before = text[max(name.start() - 12, 0) : name.start()]
    qualifier = before.lower().rstrip("_- ")
    if word in ("key", "token") and qualifier.endswith(_OPEN_KEYS):
        return None
    if word == "pass" and qualifier.endswith(("-store", "-key")):
        return "password"
    if word in ("pass", "pwd", "psk", "pw", "auth", "sig", "sk", "ak") and _continues_word(before, text[name.start()]):
        return "secret" if word == "pwd" else None
    if suffix not in _SAME_SUFFIXES:
        return None if suffix in _OPEN_SUFFIXES else "vague"
    if word == "key" and qualifier.endswith(_SECRET_KEYS):
        return "secret"
    if word == "pass" and not (before[-1:] == "_" or before[-1:].islower()):
        return "secret"
    return _NAMES[word]


def _continues_word(before: str, letter: str) -> bool:
    last = "" if before.endswith(("\\n", "\\t")) else before[-1:]
    is_camel_hump = last.islower() and letter.isupper()
    return last == "/" or (last.isascii() and last.isalpha() and not is_camel_hump)


def _value_at(text: str, start: int) -> _Value | None:
    below = text.startswith(("|", ">", "\r", "\n"), start) and re.compile(_BELOW).match(text, start)
    if below:
        start = below.end()
    may_be_quoted = any(mark in text[start : start + 2] for mark in "\"'`*“‘「【")
    if may_be_quoted and (quoted := re.compile(_QUOTED).match(text, start)):
        return _Value(*quoted.span(quoted.lastindex or 0), quoted=True)
    if text[start : start + 1] in ('"', "'", "“"):
        start += 1
    end = _bare_end(text, start, start + _JUDGED_LENGTH)
    if end is None and not text[start : start + 1].isascii():
        word = re.compile(r"[^\W_]{2,20}+(?!\w)").match(text, start)
        end = word.end() if word else None
    return _Value(start, end, quoted=False) if end else None


def _bare_end(text: str, start: int, limit: int) -> int | None:
    """Where an unquoted value ends, less the punctuation of the sentence or the code around it."""
    bare = re.compile(_BARE + "++", re.ASCII).match(text, start, limit)
    value = bare[0].rstrip(".,;:)]}?\\|") if bare else ""
    return start + len(value) if value else None


def _how_linked(text: str, name: re.Match[str], link: re.Match[str], value: _Value) -> "_Link":
    """`sets` is for forms in which a bare word is the value itself: `NAME=word`, `?name=word` and `--name word`."""
    if "\n" in text[link.end() : value.start]:
        return "stands by"
    if link["says"]:
        return "says" if re.search("is|are|was|'s|[^ -~]", link["says"]) else "stands by"
    lead = text[max(name.start() - 30, 0) : name.start()]
    is_flag = bool(re.search(r"(?<![\w-])--(?:[a-z]+-)*$", lead))
    in_query = lead.rstrip("abcdefghijklmnopqrstuvwxyz_-").endswith(("?", "&", ";"))
    if link[0] == "=" and (is_flag or in_query or text[name.start() : name.end()].isupper()):
        return "sets"
    if link["assigns"]:
        return "assigns"
    return "says" if is_flag else "stands by"


def _is_secret(text: str, span: _Value, sureness: "_Sureness", link: "_Link") -> bool:
    value = text[span.start : min(span.end, span.start + 200)]
    after = text[span.end : span.end + 3]
    # The quote that closes a label, as in print("Password: ", x), opens no value; and sk_test_... is no key.
    if (
        not value
        or value.startswith((" ", ", ", "; ", ") ", ").", "),", ");", "))", "}}"))
        or (after == "..." and value[-1] in "-_")
    ):
        return False
    if not _fits(value, span.quoted, sureness, link, after):
        return False
    return not is_placeholder(value) and (span.quoted or not is_code(value) or _is_plain_setting(value, link))


def _is_plain_setting(value: str, link: "_Link") -> bool:
    return link == "sets" and value.replace("_", "").isalnum() and not value.isupper()


def _fits(value: str, quoted: bool, sureness: "_Sureness", link: "_Link", after: str) -> bool:
    """Whether the value looks enough like a secret, for so sure a name and so firm a link."""
    if sureness == "vague":
        return _is_key_like(value) and (link == "sets" or not is_hash_or_uuid(value))
    is_firm = link == "sets" or (quoted and link == "assigns")
    if sureness == "password" or (sureness == "secret" and is_firm):
        return _fits_password(value, quoted, link, after)
    if link == "stands by":
        return _is_key_like(value)
    if value.isalpha() and value.isascii() and not looks_chosen(value):
        is_long = len(value) >= 8 if link == "sets" else link == "assigns" and len(value) >= 12 and value.islower()
        return is_long and not names_a_secret(value) and not is_plain_word(value)
    # A number after "token" is a count.
    return len(value) >= 6 and looks_chosen(value) and (sureness == "secret" or any(map(str.isalpha, value)))


def _fits_password(value: str, quoted: bool, link: "_Link", after: str) -> bool:
    if link == "stands by":
        return len(value) >= 6 and looks_chosen(value)
    if looks_chosen(value):
        return True
    if is_plain_word(value) or value.isdigit():
        return False
    if link == "sets":
        return value.isascii()
    if names_a_secret(value):
        is_one_word = value.isascii() and " " not in value
        return quoted and link == "assigns" and is_one_word and not value.isupper()
    if not value.isascii():
        return (quoted or link == "assigns") and " " not in value and not any(c in _REMARK for c in value)
    if quoted:
        is_sentence = " " in value and (value[0].isupper() or value[-1] in ".?:")
        return not is_sentence and not (link == "says" and value.isupper())
    ends_clause = not after.startswith((" ", ":", "\t")) or after.startswith(" #")
    return (ends_clause or value.count("-") >= 3) and len(value) >= 4 and "_" not in value


def _is_key_like(value: str) -> bool:
    return len(value) >= 16 and bool(re.fullmatch(r"[\w+/.:%~-]+=*", value, re.ASCII)) and looks_random(value)
