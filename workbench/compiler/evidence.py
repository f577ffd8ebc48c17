"""What a quote shows: whether it is there, whether it says anything, and whose words it is."""

import re

from workbench.base.text import fold
from workbench.base.voices import AGENT_SAID, NOT_THE_USER
from workbench.ranking.words import is_unspaced, telling, verbatim, weight, words
from workbench.store.runs import Run

# A quote shorter than this could be a scrap of any longer word.
SHORT_QUOTE = 12
SHORT_SENTENCE = 4
_OBJECTION = (
    r"(?i)^\W*(?:no(?:pe)?\b(?! (?:problem|worries|need|thanks|thank|more|further|rush))|wrong\b|不对|不是|错了)"
    r"|\b(?:that|this|it)(?:['’]s| is| was) (?:all |still |just )?(?:wrong|incorrect|not right|not what)\b"
    r"|\b(?:is|are) (?:all |still )?(?:wrong|incorrect)\b|\bI (?:already )?told you\b|[算搞弄写用]错了|不对[，。！啊吧]"
)


def quotes(quote: str, *texts: str) -> bool:
    """Whether `quote` occurs in one of `texts`, whatever the spacing, case, emphasis or style of quotation mark."""
    wanted = _comparable(quote)
    holders = (text for text in texts if wanted and wanted in _comparable(text))
    if len(wanted) >= SHORT_QUOTE:
        return any(holders)
    whole_words = {word for word in verbatim(fold(quote)) if not is_unspaced(word)}
    return any(whole_words.issubset(verbatim(fold(text))) for text in holders)


def _comparable(text: str) -> str:
    return re.sub(r"[\s*_`\"'“”‘’「」]+", "", fold(text).replace("&lt;", "<"))


def shows_something(quote: str, lesson: str, run: Run) -> bool:
    """A phrase can show a fact. One word can only if it is the lesson's own, or is most of what was said."""
    if _comparable(quote) in map(_comparable, replies_of(run)):
        return True
    meaningful = [word for word in words(quote) if weight(word) == 1]
    if not meaningful:
        return False
    is_phrase = len(verbatim(quote)) > 1 or _length(meaningful) >= 2
    if is_phrase or not telling(meaningful).isdisjoint(telling(words(lesson))):
        return True
    short = (part for part in re.split(r"[.!?]\s|[\n。！？，]", all_said(run)) if len(part) < 60)
    return quotes(quote, *(part for part in short if _length(verbatim(part)) <= SHORT_SENTENCE))


def _length(found: list[str]) -> float:
    """In words. Three Chinese characters say about as much as two."""
    return sum(len(word) / 1.5 if is_unspaced(word) else 1 for word in found)


def basis_of(quote: str, run: Run) -> str:
    """The best source that holds `quote`: `user`, `tool`, `stated` or `agent`. Empty if the run does not have it."""
    if quotes(quote, run.input, *replies_of(run)):
        return "user"
    if is_stated(run) and quotes(quote, run.summary):
        return "stated"
    if quotes(quote, "\n".join(line for line in run.errors.split("\n") if not line.startswith(AGENT_SAID))):
        return "tool"
    return "agent" if quotes(quote, run.summary, run.errors, *sum(run.follow_ups, ())) else ""


def is_stated(run: Run) -> bool:
    """Whether its summary was written on purpose, of work that came off."""
    return not run.captured and run.outcome not in ("failure", "interrupted")


def all_said(run: Run) -> str:
    return "\n".join((run.input, run.summary, run.errors, *sum(run.follow_ups, ())))


def replies_of(run: Run) -> list[str]:
    """What the user said after the request."""
    return [turn.user for turn in run.follow_ups if not turn.user.startswith(NOT_THE_USER)]


def was_objected_to(run: Run) -> bool:
    """Whether the user plainly called it wrong. This stands in where no model has judged the run."""
    return any(re.search(_OBJECTION, reply[:400]) for reply in replies_of(run))


def is_refinement(old: str, new: str) -> bool:
    """Whether `new` plainly says all that `old` does, and more: it goes on where the other stopped."""
    stem = old.rstrip(".。 ")
    return bool(new.startswith(stem) and re.match(r"(?:[,;.:]? |[，；。（(])(?![0-9])\S", new[len(stem) :]))
