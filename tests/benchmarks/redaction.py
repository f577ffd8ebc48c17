"""How many secrets redaction removes, and how much harmless text it changes."""

from tests.base import secret_corpus as corpus
from tests.benchmarks.harness import table
from workbench.base.secrets import redact


def is_removed(template):
    """No eight characters of any secret are left, but for a vendor's fixed prefix."""
    text, secrets, _ = corpus.leak(template)
    pieces = [(secret, secret[i : i + 8]) for secret in secrets for i in range(max(1, len(secret) - 7))]
    left = redact(text)
    return not any(piece in left for secret, piece in pieces if piece not in template or len(secret) < 20)


def row(name, leaks, harmless):
    changed = sum(redact(text) != text for text in map(corpus.fill, harmless))
    return name, f"{sum(map(is_removed, leaks))} of {len(leaks)}", f"{changed} of {len(harmless)}"


def main(scratch):
    tuned = row("Used for tuning", corpus.LEAKS, corpus.HARMLESS)
    untuned = row("Written afterwards", corpus.UNTUNED_LEAKS, corpus.UNTUNED_HARMLESS)
    table(("Texts", "Secrets removed", "Harmless texts changed"), [tuned, untuned])
