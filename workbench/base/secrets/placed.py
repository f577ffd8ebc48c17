"""Secrets known by their place: in a URL, a header, a command line, a query or a call."""

import re
from collections.abc import Callable, Iterator

from workbench.base.secrets.findings import Spot
from workbench.base.secrets.values import (
    is_code,
    is_hash_or_uuid,
    is_placeholder,
    is_plain_word,
    is_session,
    looks_chosen,
    looks_random,
)
from workbench.base.tuples import NamedTuple


class _Slot(NamedTuple):
    kind: str
    cue: str
    """Part of every match: the pattern is neither compiled nor run on a text without it."""
    pattern: str
    """Matched against the text in small letters. The last group that matched is the value."""
    holds_secret: Callable[[str], bool] = bool


def _is_credential(value: str) -> bool:
    return (looks_chosen(value) and len(value) >= 8 and not is_code(value)) or _is_basic_login(value)


def _is_basic_login(value: str) -> bool:
    from binascii import a2b_base64

    try:
        return bool(re.fullmatch(b"[!-~]+:[ -~]+", a2b_base64(value + "==")))
    except ValueError:
        return False


def _has_session(cookies: str) -> bool:
    return any(is_session(cookie.partition("=")[2].strip()) for cookie in cookies.split(";"))


def _is_phrase(words: str) -> bool:
    return {"must", "should", "the", "and", "for", "with", "from", "when", "not", "only"}.isdisjoint(words.split())


def _is_login_half(value: str) -> bool:
    """The part after the slash, unless the two are a path."""
    return looks_chosen(value) and "/" not in value


def _is_path_key(value: str) -> bool:
    return looks_random(value) and not is_hash_or_uuid(value)


def _is_argument(value: str) -> bool:
    return not is_plain_word(value)


_ARGUMENT = r"""(?:'([^'\n]{1,200})'|\\?"([^"\n]{1,200}?)\\?"|(?!-)((?:(?!\\[nr"])[!#-&(-_a-~]){1,200}+))"""
# The rest of one command: it ends at a line break that is not escaped, a pipe or a semicolon.
_OPTIONS = r"\b(?:[^\n|;]|(?<=\\)\n){0,200}?\s"
_WORD = r"""(?<![!#-&(-_a-~])([!#-&(-_a-~]{8,100}+)["'`]?"""
_PHRASE = r"(?: is:?|:|=|是) ?((?:[a-z]{3,12}+ ){3,23}[a-z]{3,12}+)(?! ?[a-z])"
_COOKIE = r"""[\w.%-]++=(?:"[\w%=:.-]++"|[!#-&(-:<-\[\]-_a-~]*+)"""
_COOKIES = rf"({_COOKIE}(?:; ?(?:{_COOKIE}|httponly|secure))*+)"
# What follows a host's colon may be a port or an image's tag, and not a password.
_URL_USER = (
    r"""://[^\s/@:"'<>\[]{0,100}+(?:@[\w.-]{1,60}+(?=:[^\s/]{1,100}@))?:"""
    r"(?!\d{2,5}[/?,](?![^\s/?@=]{1,100}@[\w.-]{1,100}+(?::\d|/)))"
)
# A password may hold any sign. It ends at the last @ before a path, or later at one before what can only be a host.
_UP_TO_PATH = r"""((?:(?!://)[!#-&(-;=?-_a-~]){1,200}?)(?<!/)@(?![^\s/?,"']{0,200}@|sha256:)"""
_UP_TO_HOST = (
    r"((?:(?!://|[?&]\w{1,30}=)[!#-&(-;=?-_a-~]){1,200}?)"
    r"@(?!sha256:)(?:[\w-]{1,60}+:\d|[\d.]{7,15}+[:/]|(?:[\w-]{1,60}+\.){1,6}[a-z]{2,20}+(?![\w@#!$%^*]))"
)
# A database's address has no @ after its host, so there the last one ends the password, whatever the host is called.
_DATABASE = r"(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql)(?:\+\w{1,20})?"
_UP_TO_LAST = r"((?:(?!://|[?&]\w{1,30}=)[!#-&(-+\--;=?-_a-~]){1,200})@(?=\w)"
# A key in a URL's path stands where no record's id would: straight after the API's version, or after a word for it.
_PATH_KEY = r"/(?:v\d/|(?:api|access)?[_-]?(?:key|token)/|secret/|(?:web)?hooks?/|private-)([\w-]{20,200}+)"
_KEYED_HOSTS = ("quiknode.pro", "ftqq.com", "api.day.app", "hc-ping.com", "p2pify.com", "getblock.io", "rpc.ankr.com")
_AFTER_HOST = r"/(?:[a-z_]{1,19}/)?([\w-]{20,200}+)"
_TAB = r"(?:\t|\\t)"
_COOKIE_FILE = _TAB.join(
    ["", "(?:true|false)", r"/\S{0,200}?", "(?:true|false)", r"\d{1,20}", r"\S{1,200}?", r'([^\s"\\]++)']
)
_ORACLE_TOOLS = ("exp", "imp", "sql", "rman target", "dgmgrl", "conn")
_AFTER_TOOL = r"(?:dp|ldr|ect)?(?: userid=|[ (])"
_ORACLE_LOGIN = r"""[\\"']{0,2}[\w#$]{1,40}+/\\?"?((?<=")[^"\\\n]{1,100}+|[^\s@"'/\\]{1,100}+)\\?"?"""
_LOGIN_PAIR = r"(?<![\w./@-])[\w.@-]{1,40}+ ?/ ?" + _ARGUMENT
# As in "账号密码是", "用户名/密码：" and "username and password:".
_BOTH_NAMED = (
    r"(?:账号|帐号|账户|用户名?|user(?:name)?|login)(?: ?[/和与及、&] ?| and )?(?:密码|口令|password)"
    r"(?:分别)?(?:[是为]| is| are)?:? ?"
)
_PGPASS = (
    r"""(?:(?<![!#-&(-_a-~])|(?<=\\n))[\w.*-]{1,100}+:(?:\d{4,5}|\*):[a-z_*][\w-]{0,60}+:[a-z_*][\w.@-]{0,60}+:"""
    r"""(?![0-9a-f]{1,4}(?::|\s|$))((?:(?!\\[nr"])[!#-&(-_a-~]){1,200}+)"""
)
_WEBHOOK_PATHS = ("slack.com/services/", "slack.com/workflows/", "/api/webhooks/", "/bot/v2/hook/", "/webhookb2/")

_SLOTS = (
    _Slot("password", "@", _URL_USER + _UP_TO_PATH),
    _Slot("password", "@", _URL_USER + _UP_TO_HOST),
    _Slot("password", "@", _DATABASE + _URL_USER + _UP_TO_LAST),
    _Slot("token", "://", r"://([\w-]{20,200}+)(?::|:x-oauth-basic)?@", looks_random),
    _Slot("API key", "://", _PATH_KEY, _is_path_key),
    *(_Slot("API key", host, re.escape(host) + _AFTER_HOST, looks_chosen) for host in _KEYED_HOSTS),
    _Slot("webhook", "/hooks/catch/", r"/hooks/catch/(\d{1,12}/\w{5,40})"),
    _Slot("password", "@tcp(", r":([!-9;-~]{1,100}?)@tcp\("),
    *(_Slot("webhook", path, re.escape(path) + r"([\w/@-]{20,})", looks_random) for path in _WEBHOOK_PATHS),
    _Slot("webhook", "webhook/send?key=", r"webhook/send\?key=([\w-]{20,})"),
    _Slot("token", "bearer", r"bearer(?::? +|%20)([\w~+/|-]++(?:\.[\w~+/-]++)*+=*+)", _is_credential),
    _Slot("password", "basic ", r"basic ([a-z\d+/]{8,}+=*+)", _is_basic_login),
    _Slot(
        "token",
        "authorization",
        r"""authorization[\\"'\]]{0,3} ?(?:[:=]|(?<=["']),) ?[\\"']{0,2}(?:[a-z-]{3,12} +)?+([\w.~+/:-]{6,}+=*+)""",
        lambda value: (looks_chosen(value) or (len(value) >= 16 and value.isalpha())) and not is_code(value),
    ),
    _Slot("cookie", "cookie", r"""cookie[\\"']{0,2} ?[:= ] ?[\\"']{0,2}""" + _COOKIES, _has_session),
    _Slot("cookie", "curl", rf"""curl{_OPTIONS}-b ["']?{_COOKIES}""", _has_session),
    _Slot("password", "curl", rf"""curl{_OPTIONS}(?:-u ?|--user[ =])["']?[\w.@$-]{{1,100}}+:{_ARGUMENT}"""),
    _Slot("password", "mysql", rf"mysql(?:dump|admin)?{_OPTIONS}-p(?!\d+:|\d{{4}}\b){_ARGUMENT}"),
    _Slot("password", "phrase", r"(?:pass|seed |recovery )phrase" + _PHRASE, _is_phrase),
    _Slot("password", "助记词", "助记词" + _PHRASE, _is_phrase),
    _Slot("password", " the password", _WORD + r" (?:is|as) the password", _is_credential),
    _Slot("password", " my password", _WORD + r" (?:is|as) my password", _is_credential),
    _Slot("password", "为密码", _WORD + r" ?作?为密码", _is_credential),
    *(
        _Slot("password", user, rf"{user}[是为]?:? ?{_LOGIN_PAIR}", _is_login_half)
        for user in ("账号", "帐号", "账户", "用户名", "管理员", "登录信息")
    ),
    *(_Slot("password", word, _BOTH_NAMED + _LOGIN_PAIR, _is_argument) for word in ("密码", "口令", "password")),
    _Slot("password", "登", rf"用 ?{_LOGIN_PAIR} ?(?:来|去|就能|可以|即可)?登[录陆入]", _is_login_half),
    _Slot("password", "jdbc:oracle:", rf"jdbc:oracle:\w{{1,8}}:{_ORACLE_LOGIN}@"),
    *(
        _Slot("password", tool, tool + _AFTER_TOOL + _ORACLE_LOGIN + r"(?=@[\w/(]| as sys| [a-z_]{3,20}=)")
        for tool in _ORACLE_TOOLS
    ),
    *(
        _Slot("password", cue, r"(?<![\w./@:-])" + _ORACLE_LOGIN + r"@(?://)?[\w.-]{1,100}:\d{4,5}[/:]\w", _is_argument)
        for cue in (":152", "@//")
    ),
    *(_Slot("password", cue, _PGPASS) for cue in (":543", ":643", ":*:", "pgpass")),
    *(_Slot("cookie", cue, _COOKIE_FILE, is_session) for cue in ("\t/", "\\t/")),
    _Slot("cookie", "\t/", r"(?m)^[\w.-]{1,100}\t(\S++)\t\.?[\w-]{1,60}(?:\.[\w-]{1,60}){1,6}\t/", is_session),
    _Slot("password", "sudo -s", rf"echo {_ARGUMENT} ?\| ?sudo -s"),
    _Slot("password", "chpasswd", r"""echo ["']?\w{1,40}:([^\s"']{1,200}+)["']? ?\| ?(?:sudo )?chpasswd"""),
    _Slot("password", "htpasswd", rf"htpasswd -[a-z]{{1,4}} (?:\S{{1,200}} ){{1,2}}{_ARGUMENT}(?! \w)", looks_chosen),
    _Slot(
        "password", "in with ", r"(?:sign|log) ?in with [\w.@-]{1,40} (?:and|/) ([!#-\[\]-~]{1,99}\w!?)", _is_credential
    ),
    _Slot("token", " below", r"(?:token|key|secret|password) below[.:]?\s++([!-~]{1,2000}+)(?! )", looks_random),
    _Slot("API key", "ossutil", rf"ossutil{_OPTIONS}-k {_ARGUMENT}", looks_random),
    _Slot("password", "sqlplus", r"sqlplus (?:-\w ){0,3}" + _ORACLE_LOGIN),
    _Slot(
        "password", "zip ", rf"zip (?:-\w )?-p {_ARGUMENT}", lambda value: _is_credential(value) and "." not in value
    ),
    _Slot("password", "sshpass", rf"sshpass +-p *{_ARGUMENT}"),
    _Slot("password", " login ", rf" login{_OPTIONS}-p +{_ARGUMENT}", _is_argument),
    _Slot("password", "mongo", rf"mongo(?:sh|dump|restore){_OPTIONS}-p +(?!\d+:){_ARGUMENT}"),
    _Slot("password", "sqlcmd", rf"sqlcmd{_OPTIONS}-p +{_ARGUMENT}"),
    _Slot("password", "redis-cli", rf"redis-cli{_OPTIONS}-a +{_ARGUMENT}"),
    _Slot("password", "requirepass", rf"requirepass +{_ARGUMENT}", looks_chosen),
    _Slot("password", " pass:", rf" -pass(?:in|out)? pass:{_ARGUMENT}"),
    _Slot("password", "identified ", r"""identified (?:with \w+ )?by ["']([^"'\n]{1,200})["']"""),
    _Slot("password", "identified by ", r"identified by ([\w#$!@]{4,100}+)(?= ?;| default| account)", _is_argument),
    _Slot("password", "auth", r"""auth ?=? ?\(["'][^"'\n]{1,100}["'], ?["']([^"'\n]{1,200})["']"""),
    _Slot("password", ".login(", r"""\.login\([^,\n]{1,100}, ?["']([^"'\n]{1,200})["']"""),
)
_BY_CUE = [(slot.cue, slot) for slot in _SLOTS]


def placed_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    for kind, _, pattern, holds_secret in [slot for cue, slot in _BY_CUE if cue in lower]:
        for match in re.finditer(pattern, lower, re.ASCII):
            start, end = match.span(match.lastindex or 0)
            value = text[start:end]
            if holds_secret(value) and (kind == "cookie" or not is_placeholder(value)):
                yield Spot(kind, start, end)
