"""A draft of meta.md by a model, which is shown the library's terms so that it can reuse them."""

import json

from workbench.authoring.adopt.source import Source
from workbench.authoring.terms import Vocabulary
from workbench.base.secrets import redact
from workbench.base.templates import render
from workbench.base.text import clip, fold, shorten
from workbench.models import Model
from workbench.skills.meta import CUES, FIELDS

MAX_TERMS = 5
MAX_CUES = 20
TERMS_SHOWN = 80


def ask(model: Model, source: Source, declared: dict[str, list[str]], vocabulary: Vocabulary) -> dict[str, list[str]]:
    from workbench.authoring.replies import MetaTerms

    text = shorten(redact(source.body), 12_000)
    material = {
        "name": source.place.path.name,
        "description": source.description,
        "instructions": text,
        "requests": [clip(request, 300) for request in source.requests],
        "files_read": sorted(source.read)[:20],
        "files_written": sorted(source.written)[:20],
        "already_declared": declared,
        "library": {field: _nearest(vocabulary, field, fold(f"{source.description} {text}")) for field in FIELDS},
    }
    system = render(__file__, "init.md.j2", most=MAX_TERMS, most_cues=MAX_CUES)
    reply = model.ask(system, json.dumps(material, ensure_ascii=False), MetaTerms)
    return {field: terms[: MAX_CUES if field == CUES else MAX_TERMS] for field, terms in reply}


def _nearest(vocabulary: Vocabulary, field: str, text: str) -> list[str]:
    """The terms that have most of their letter triples (or Chinese pairs) in the text, and then the most used."""
    pieces = {text[start : start + size] for size in (2, 3) for start in range(len(text))}

    def nearness(term: str) -> tuple[float, int]:
        folded, size = fold(term), 3 if term.isascii() else 2
        own = [folded[start : start + size] for start in range(max(len(folded) - size + 1, 1))]
        return sum(piece in pieces for piece in own) / len(own), vocabulary.uses[field][term]

    return sorted(vocabulary.uses[field], key=nearness, reverse=True)[:TERMS_SHOWN]
