"""Passwords known by their position among a call's arguments: `connect("db.internal", "app", "…")`."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot
from workbench.base.secrets.values import is_placeholder, looks_chosen

# Which argument is the password, counting from 0 and passing over a port.
_POSITIONS = {
    **dict.fromkeys(("oracle.connect(", "oracledb.connect(", "oci_connect(", "credential(", "credentials("), 1),
    **dict.fromkeys(("wifi.begin(", "wlan.connect("), 1),
    **dict.fromkeys(("mysql.connect(", "mysqldb.connect(", "mssql.connect(", "dbi->connect(", "_connect("), 2),
    **dict.fromkeys(("mysqli(", " pdo(", "getconnection(", "sequelize(", "ftp(", "ftp_tls("), 2),
}
_CALLS = (*_POSITIONS, "connect(", "connection(")
_ARGUMENT = r"""\s{0,40}(?:\\"([^"\n]{0,200}?)\\"|"([^"\n]{0,200})"|'([^'\n]{0,200})'|[\w$.>-]{1,60}+)\s{0,40}[,)]"""
_HOST = r"host|server|url|dsn|\bdb|\w\.\w|://"


def argument_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    calls = [call for call in _CALLS if call in lower] if "(" in lower else []
    for call in re.finditer("|".join(map(re.escape, calls)), lower) if calls else ():
        arguments = _positional(text, call.end())
        position = _POSITIONS.get(call[0]) or _likely_position(arguments)
        if position and position < len(arguments) and (quoted := arguments[position].lastindex):
            value = arguments[position][quoted]
            if not is_placeholder(value) and (call[0] != "_connect(" or _likely_position(arguments)):
                yield Spot("password", *arguments[position].span(quoted))


def _positional(text: str, start: int) -> list[re.Match[str]]:
    """The first few, as far as they are literals or plain names."""
    arguments = []
    for _ in range(5):
        if not (argument := re.compile(_ARGUMENT).match(text, start)):
            break
        if not argument[0][:-1].strip().isdigit():
            arguments.append(argument)
        if argument[0].endswith(")"):
            break
        start = argument.end()
    return arguments


def _likely_position(arguments: list[re.Match[str]]) -> int:
    """Much else is called `connect`, so there must be a host with a user, or something that looks like a password."""
    literals = [argument[argument.lastindex] if argument.lastindex else "" for argument in arguments]
    for position in (2, 1):
        if position >= len(literals) or not re.fullmatch(r"[\w@.-]+", literals[position - 1]):
            continue
        value = literals[position]
        if " " in value or re.search(r"\w[:/]\w|^[\w-]+(\.[\w-]+)+$", value):
            continue
        after_host = position == 2 and re.search(_HOST, arguments[0][0].lower())
        if after_host or (looks_chosen(value) and len(value) >= 8 and not re.fullmatch(r"[a-z_-]+\d{0,2}", value)):
            return position
    return 0
