"""Recall: the second chance for a lesson that was not told as its skill started.

It runs on every prompt and tool call of an open run, so it opens no index and imports almost nothing. It reads the
skill's reserve, a file in which `reserve.py` has laid out every lesson that the skill may be told.
"""

import marshal
import math
import re
from contextlib import suppress
from functools import cached_property
from io import BufferedReader

from workbench.base.stamps import stamp
from workbench.base.text import utf16_length

FORMAT = 7
_UNREADABLE = (OSError, ValueError, EOFError, TypeError)
AT_A_TIME = 3
MAX_READ = 2000
# A term's worth is its rarity among the lessons, where 1 is that of a term which only one lesson has.
ENOUGH, ENOUGH_FOR_AN_ERROR, OF_THE_BEST = 1.3, 1.9, 0.6
# A command's word that more lessons than this hold says nothing about which of them is needed.
MAX_HOLDERS = 4
# Commands that work are many, so past the first few they bring a lesson at most once in this many.
FIRST_FREE, COMMANDS_BETWEEN = 2, 20
_EVERYDAY = frozenset(
    """awk bash cargo cat cd chmod cp curl cut date diff docker du echo env export false file find git go grep head
    jq ls make mkdir mv node npm npx open pip pnpm printf pwd python python3 rg rm run sed set sh sleep sort source
    sudo tail tar tee test time touch tr tree true uniq uv wc which xargs yarn""".split()
)
_EVERYDAY_PAIRS = ("git status", "git diff", "git log", "git show", "npm run", "uv run", "pnpm run", "yarn run")


class Recalled:
    """`text` is the block for the agent, and `refs` has its lessons' wordings. Both are empty when nothing matches."""

    def __init__(self, text: str = "", refs: dict[str, int] | None = None) -> None:
        self.text, self.refs = text, refs or {}


class Reserve:
    """`entries` has a line for each lesson, best first: its ref, wording, heading, line and plain words, tabbed.

    `concordance` is of the entries' terms. `watched` has the stamps of the files that it was made from, and `pages`
    their numbers. The entries stay in UTF-8, since to decode them would take longer than to search them.
    """

    def __init__(
        self,
        pages: list[int],
        watched: list[tuple[str, int]],
        opening: str,
        closing: str,
        entries: bytes,
        concordance: list[bytes],
    ) -> None:
        self.pages, self.watched, self.opening, self.closing = pages, watched, opening, closing
        self.entries, self.concordance = entries, concordance

    def as_bytes(self) -> bytes:
        head, body = (FORMAT, self.pages, self.watched), (self.opening, self.closing, self.entries, self.concordance)
        return marshal.dumps(head) + marshal.dumps(body)

    def recall(self, told: set[str], room: int, prompt: str = "", command: str = "", error: str = "") -> Recalled:
        """For a `prompt`, or a `command` that ran or failed with an `error`. The refs `told` are left out."""
        scores = self._by_words(prompt, ENOUGH) if prompt else self._by_error(command, error) if error else {}
        for number in self._by_names(_names_in(command[:MAX_READ]) | _codes_in(error)):
            scores[number] = scores.get(number, 0) + ENOUGH
        if not scores:
            return Recalled()
        # If the lesson that answers best has been told, lesser matches are not brought in its place.
        least = max(ENOUGH, OF_THE_BEST * max(scores.values()))
        told_ids = {ref.rpartition("^")[2] for ref in told}
        groups: dict[str, str] = {}
        refs: dict[str, int] = {}
        room -= len(self.opening + self.closing)
        for number in sorted(scores, key=lambda number: (-scores[number], number)):
            if scores[number] < least:
                break
            ref, wording, heading, line, _ = self._lines[number].decode().split("\t")
            cost = utf16_length(f"{heading}\n{line}\n")
            if ref.rpartition("^")[2] not in told_ids and cost <= room:
                groups[heading] = groups.get(heading, f"{heading}\n") + f"{line}\n"
                refs[ref] = int(wording)
                room -= cost
            if len(refs) == AT_A_TIME:
                break
        return Recalled(self.opening + "".join(groups.values()) + self.closing, refs) if refs else Recalled()

    def _by_error(self, command: str, error: str) -> dict[int, float]:
        """Line by line, since a long trace shares a few words with anything."""
        from workbench.ranking.words import ends

        scores: dict[int, float] = {}
        for line in dict.fromkeys(ends(error, MAX_READ).split("\n")):
            for number, score in self._by_words(f"{command[:80]} {line}", ENOUGH_FOR_AN_ERROR).items():
                scores[number] = max(score, scores.get(number, 0))
        return scores

    def _by_words(self, text: str, enough: float) -> dict[int, float]:
        """A lesson must share more with a long text than with a short one, since more is shared by chance."""
        from workbench.ranking.concordance import Lookup
        from workbench.ranking.words import SMALL_TALK, ends, telling, weight, words

        terms = telling(words(ends(text, MAX_READ)))
        wanted = [term for term in terms if len(term) > 1 and weight(term) == 1 and f" {term} " not in SMALL_TALK]
        scores: dict[int, float] = {}
        for holders in map(list, Lookup(wanted).holders_in(self.concordance).values()):
            for number in holders:
                scores[number] = scores.get(number, 0) + math.log(self._size / len(holders), self._size)
        allowance = max(len(wanted) / 8, 0.1) ** 0.3
        return {number: score / allowance for number, score in scores.items() if score / allowance >= enough}

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.entries.split(b"\n")

    @cached_property
    def _size(self) -> int:
        """With a few imagined lessons, so that rarity means something in a small library."""
        return self.entries.count(b"\n") + 20

    def _by_names(self, names: set[str]) -> set[int]:
        """The lessons that have one of these, letter for letter."""
        found: set[int] = set()
        for name in (f" {name} ".encode("utf-8", "replace") for name in names):
            if self.entries.count(name) in range(1, 4 * MAX_HOLDERS):
                entries = [(number, entry) for number, entry in enumerate(self._lines) if name in entry]
                holders = [number for number, entry in entries if name in entry.rpartition(b"\t")[2]]
                found.update(holders if len(holders) <= MAX_HOLDERS else ())
        return found


def is_too_soon(recalls: int, commands: int) -> bool:
    """For another recall by a command that worked, when `commands` have brought this many `recalls`."""
    return recalls >= FIRST_FREE + commands // COMMANDS_BETWEEN


def plain_words(text: str) -> list[str]:
    """Lower-case words with the marks of code left in them. A path gives its last part."""
    pieces = re.findall(r"[-a-z0-9_.:/]+", text.lower().replace("\\", "/"))
    return list(filter(None, (piece.rstrip(".:/").rpartition("/")[2] for piece in pieces)))


def _codes_in(error: str) -> set[str]:
    """Such as `ENOSPC`, `TS2345` and `UnicodeDecodeError`."""
    words = {word.strip("[]():,.'\"") for word in (error[:MAX_READ] + " " + error[-MAX_READ:]).split()}
    codes = (word for word in words if len(word) > 5 and word.isalnum())
    named = (word for word in codes if word.endswith(("Error", "Exception")) or _is_error_code(word))
    return {word.lower() for word in named}


def _is_error_code(word: str) -> bool:
    return word.isupper() and (not word.isalpha() or (word.startswith("E") and not word.startswith(("ERROR", "EXP"))))


def _names_in(command: str) -> set[str]:
    """Its programs, subcommands, options, files and identifiers, but for those of any day's work."""
    names = set()
    for part in command.replace("&&", "\n").replace("|", "\n").replace(";", "\n").split("\n")[:20]:
        words = plain_words(" ".join(word for word in part.split() if "=" not in word or word.startswith("-")))
        while words[:1] in (["sudo"], ["npx"], ["time"], ["env"], ["uvx"]):
            words.pop(0)
        if words and words[0] not in _EVERYDAY and len(words[0]) > 2 and " = " not in part:
            names.add(words[0])
        if len(words) > 1 and not words[1].startswith("-") and " ".join(words[:2]) not in _EVERYDAY_PAIRS:
            names.add(" ".join(words[:2]))
        names.update(word for word in words[1:] if len(word) > 5 and not word.lstrip("-").isalnum())
    return names


def read_reserve(path: str) -> Reserve | None:
    """None if it is missing or damaged, or if a wiki has changed since it was made."""
    with suppress(*_UNREADABLE), open(path, "rb") as file:
        if head := _current_head(file):
            return Reserve(*head, *marshal.load(file))
    return None


def reserved_pages(path: str) -> list[int] | None:
    """The `pages` of what `read_reserve` would give, without reading the lessons."""
    with suppress(*_UNREADABLE), open(path, "rb") as file:
        if head := _current_head(file):
            return head[0]
    return None


def _current_head(file: BufferedReader) -> tuple[list[int], list[tuple[str, int]]] | None:
    version, pages, watched = marshal.load(file)
    return (pages, watched) if version == FORMAT and all(stamp(path) == known for path, known in watched) else None
