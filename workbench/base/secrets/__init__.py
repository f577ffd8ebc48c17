"""Removing secrets from text before it reaches a disk or a model.

Time is linear in the length of the text. No pattern is compiled until a text holds a word that calls for it.
"""

from itertools import chain

from workbench.base.secrets.calls import argument_secrets
from workbench.base.secrets.columns import column_secrets
from workbench.base.secrets.findings import REDACTED, Spot, merge, narrow, small_letters, through_colours
from workbench.base.secrets.keys import private_keys, vendor_keys
from workbench.base.secrets.manifests import manifest_secrets
from workbench.base.secrets.named import named_secrets
from workbench.base.secrets.pairs import paired_secrets
from workbench.base.secrets.personal import find_personal_data
from workbench.base.secrets.placed import placed_secrets
from workbench.base.secrets.private import PRIVATE_TEXT, private_passages

__all__ = [
    "PRIVATE_TEXT",
    "REDACTED",
    "Spot",
    "find_personal_data",
    "find_secrets",
    "private_passages",
    "redact",
    "small_letters",
]

_MAX_PASSES = 8


def redact(text: str) -> str:
    """The text with `[REDACTED]` for each secret and without `<private>…</private>`. A second call changes nothing."""
    # A removal can join two halves into a new secret or tag, so look again until nothing is left.
    for _ in range(_MAX_PASSES):
        findings = find_secrets(text)
        if not findings:
            return text
        text = _without(text, findings)
    # Only a text built to grow a new tag on every pass gets here.
    return REDACTED


def find_secrets(text: str) -> list[Spot]:
    """The secrets and private passages in the text, in order and without overlaps."""
    return through_colours(_secrets_and_passages, text) if text else []


def _secrets_and_passages(text: str) -> list[Spot]:
    text = narrow(text)
    lower = small_letters(text)
    findings: list[Spot] = []
    start = 0
    for passage in private_passages(lower):
        findings += _secrets_between(text, lower, start, passage.start)
        findings.append(passage)
        start = passage.end
    return findings + _secrets_between(text, lower, start, len(text))


def _secrets_between(text: str, lower: str, start: int, end: int) -> list[Spot]:
    text, lower = text[start:end], lower[start:end]
    found = chain(
        private_keys(text),
        vendor_keys(text),
        placed_secrets(text, lower),
        named_secrets(text, lower),
        column_secrets(text, lower),
        paired_secrets(text, lower),
        manifest_secrets(text, lower),
        argument_secrets(text, lower),
    )
    return [Spot(kind, start + first, start + last) for kind, first, last in merge(found)]


def _without(text: str, findings: list[Spot]) -> str:
    pieces = []
    position = 0
    for kind, start, end in findings:
        pieces += [text[position:start], "" if kind == PRIVATE_TEXT else REDACTED]
        position = end
    return "".join(pieces) + text[position:]
