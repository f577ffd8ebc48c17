"""Finding and removing secrets."""

import re
from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    start: int
    end: int


_RULES = {
    "private text": r"(?is)(<private>.*?(?:</private>|\Z))",
    "private key": r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z))",
    "API key": r"(?<![A-Za-z0-9])((?:sk-|gh[pousr]_|xox[abp]-)[A-Za-z0-9_-]{20,}|AKIA[A-Z0-9]{16})",
    "password": r"(?i)(?:password|api_key|密码|密钥) ?[:=：是] ?(?!\[REDACTED)([!-~]{4,})",
    "password in a URL": r"://[^\s:/]{0,99}:(?!\[REDACTED)([^\s@/]{1,99})@",
}


def find_secrets(text: str) -> list[Finding]:
    """The secrets in `text`, in order, without overlaps."""
    found = [Finding(kind, *m.span(1)) for kind, rule in _RULES.items() for m in re.finditer(rule, text)]
    kept: list[Finding] = []
    for finding in sorted(found, key=lambda f: (f.start, -f.end)):
        if not kept or finding.start >= kept[-1].end:
            kept.append(finding)
    return kept


def find_personal_data(text: str) -> list[Finding]:
    """E-mail addresses in `text`."""
    return [Finding("e-mail address", *m.span()) for m in re.finditer(r"(?a)[\w.+-]{1,64}@[\w-]+\.[\w.]+", text)]


def redact(text: str) -> str:
    """`text` with each secret replaced and private text removed."""
    for kind, start, end in reversed(find_secrets(text)):
        text = text[:start] + ("" if kind == "private text" else "[REDACTED]") + text[end:]
    return text
