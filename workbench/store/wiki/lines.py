"""What wb records in a wiki, and how it writes a lesson and a retraction.

    - TEXT [[skill/raw/RUN/summary|DATE]] <!-- wb project=acme --> ^ID
    <!-- wb retracted lesson=ID key=HASH runs=KEY,KEY -->

A link to another skill's run is labelled `DATE · SKILL`. The label says so, not the path, which a rename outdates.
Each line stands alone, so that a line-by-line git merge cannot damage one. No text can pass for the marks after it.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from workbench.base.text import digest, one_line, shown, without_colours
from workbench.skills.locate import Place
from workbench.store.runs import RunId
from workbench.store.wiki.markup import escape_fully, needs_full_unescape

MAX_LESSON = 2000
_NOT_IN_LINKS = str.maketrans(dict.fromkeys("#|^[]`\\", " "))
_QUOTED_IN_LINKS = {ord(c): f"%{ord(c):02X}" for c in "%#|^[]()<>`\\"}
_QUOTED = _QUOTED_IN_LINKS | {ord(" "): "%20", ord(","): "%2C", ord("\u3000"): "%E3%80%80", ord("\xa0"): "%C2%A0"}
_WEAKEST_FIRST = ("agent", "", "stated", "tool", "user")
_FLAGS = ("promoted", "retaught", "held", "vouched", "dictated")
# For a `local` lesson that does not say which project it is true of.
UNNAMED_PROJECT = "unknown"


class Lesson(NamedTuple):
    """One lesson, live or retired.

    `runs` is its evidence, and `project` the only project where it is served, if any. A `note` is something a
    person wrote, found under `heading`; wb records what happens to it on a line of its own.

    Evidence from another skill's run is `RUN|skill`. On a private page, `skill` is the skill that the lesson was
    learned with, and a bare run is that skill's. `reach` is "", "skill" or "all". `cues` are searched, never served.
    `basis` is "user", "tool", "stated" or "agent", which is unconfirmed. A `held` lesson waits for review, and a
    `retaught` one had to be taught again. `at` is the UTC instant of its latest evidence or change.
    `salt` is the `project` that a lesson from format 1 was marked with, which went into its id.
    The user has `vouched` for some: no rebuild drops them, and no retraction of the same words under another id.
    A `dictated` one was there before any run bore it out, and so outlives its runs. `inherited` has the keys of the
    runs that came with the lesson which it refines. One that is true only of the repository that its page is in has
    that project's key in `local`.
    """

    id: str
    text: str
    runs: tuple[str, ...] = ()
    project: str = ""
    replaces: str = ""
    retired: bool = False
    retired_by: tuple[str, ...] = ()
    promoted: bool = False
    note: bool = False
    heading: str = ""
    line: int = 0
    skill: str = ""
    reach: str = ""
    cues: tuple[str, ...] = ()
    basis: str = ""
    retaught: bool = False
    held: bool = False
    at: str = ""
    salt: str = ""
    vouched: bool = False
    dictated: bool = False
    local: str = ""
    inherited: tuple[str, ...] = ()

    @property
    def own_evidence(self) -> set[str]:
        """The runs that bear out these very words, and not only the lesson that they refine."""
        return {run for run in self.runs if RunId(run).local.key not in self.inherited}

    @property
    def is_local(self) -> bool:
        """Whether it is one project's, though it may be on a skill's page."""
        return bool(self.local or self.project or self.salt)

    @property
    def is_founded(self) -> bool:
        """Whether it would stand with only the runs that it has."""
        return self.note or self.dictated or bool(self.own_evidence)

    def borne_out_by(self, runs: Iterable[str]) -> "Lesson":
        dictated = self.dictated or not (self.runs or self.note)
        return self._replace(runs=tuple(sorted({*self.runs, *runs})), dictated=dictated)

    @property
    def by_hand(self) -> bool:
        """Whether a person wrote or reworded it. A compiled lesson's id is a digest of its first wording."""
        return self.note or self.id.partition("-")[0] != lesson_id(self.text, self.project or self.salt)

    @property
    def is_users(self) -> bool:
        """Whether it is the user's word, said in a run or written here."""
        return self.basis == "user" or self.by_hand

    def about(self, page: Place) -> str:
        """The id of the skill that it is about, if any, given the page that it is on."""
        return self.skill if page.scope else page.id

    @property
    def unmarked(self) -> "Lesson":
        """With the same id, for a page that is its project's own."""
        return self._replace(project="", salt=self.project or self.salt)

    @property
    def state(self) -> Literal["live", "promoted", "retired"]:
        return "retired" if self.retired else "promoted" if self.promoted else "live"

    @property
    def last_seen(self) -> str:
        return RunId(max(self.runs, default="")).day

    @property
    def shown(self) -> str:
        return shown(self.heading, self.text)


class Row(NamedTuple):
    """How far a run has been compiled: how many follow-ups were seen, and whether without a model.

    `content` is a short digest, in letters and digits, of what a hand-written run said when it was compiled.
    """

    follow_ups: int = 0
    offline: bool = False
    content: str = ""


class Tombstone(NamedTuple):
    """A retraction. `kind` is `lesson` or `run`. A lesson's has a digest of its wording and its runs' keys."""

    kind: str
    id: str
    key: str = ""
    runs: tuple[str, ...] = ()

    @property
    def marks(self) -> set[str]:
        """What it forbids: `lesson ID` or `run KEY`, and `key DIGEST`."""
        return {f"{self.kind} {self.id}", f"key {self.key}"}


def join(versions: list[Lesson]) -> Lesson:
    """One lesson from the lines with its id, in whatever order they stand.

    Evidence is joined. Retirement, a person's wording and the strongest basis win. The latest decides the rest.
    """
    if len(versions) == 1:
        return versions[0]
    latest = max(versions, key=lambda one: (one.at, one.reach, one.cues, one.held, one.skill))
    # A person's own lines say nothing of a note's basis; only wb's line does.
    recorded = [one for one in versions if not one.note or one.runs or one.basis] or versions
    salt = max(one.salt for one in versions)

    def joined(field: str) -> tuple[str, ...]:
        return tuple(sorted({_seen_from(latest, run, one) for one in versions for run in getattr(one, field)}))

    return max(versions, key=lambda one: (one.note, bool(one.text), one.by_hand))._replace(
        runs=joined("runs"),
        project="" if salt else max(one.project for one in versions),
        salt=salt,
        replaces=max(one.replaces for one in versions),
        retired=any(one.retired for one in versions),
        retired_by=joined("retired_by"),
        promoted=any(one.promoted for one in versions),
        skill=latest.skill,
        reach=latest.reach,
        cues=latest.cues,
        basis=strongest(one.basis for one in recorded),
        retaught=any(one.retaught for one in versions),
        held=latest.held,
        vouched=any(one.vouched for one in versions),
        dictated=any(one.dictated for one in versions),
        local=max(one.local for one in versions),
        inherited=max(one.inherited for one in versions),
        at=latest.at,
    )


def strongest(bases: Iterable[str]) -> str:
    """The user's words outweigh a tool's output, then a stated summary, then the agent's own account."""
    return max(bases, key=lambda basis: _WEAKEST_FIRST.index(basis) if basis in _WEAKEST_FIRST else -1)


def _seen_from(lesson: Lesson, run: str, source: Lesson) -> str:
    """How `lesson` names a run that `source` cites. On a private page the two may belong to different skills."""
    return run if lesson.skill == source.skill else str(RunId(run).with_skill(source.skill).seen_from(lesson.skill))


def lesson_id(text: str, project: str = "") -> str:
    return digest(f"{project}\n{text}")


def clean_text(text: str) -> str:
    """A lesson's text as it is stored: one line, without a terminal's colour codes, that opens no code fence."""
    return re.sub("`{3,}", "`", one_line(without_colours(text)))


def format_lesson(lesson: Lesson, base: str, chinese: bool, base_of: Callable[[str], str] = str) -> str:
    """`base` is the skill's path from the library root, and `base_of` gives another skill's.

    A live note's line has no text: the person's own has it.
    """
    fields = lesson_fields(lesson)
    text = escape_fully(lesson.text)
    if lesson.note and not lesson.retired:
        under = f" · {escape_fully(lesson.heading[:40])}" if lesson.heading else ""
        text, fields = f"（手写笔记{under}）" if chinese else f"(a note written by hand{under})", [*fields, "note"]
    elif needs_full_unescape(text, lesson.text):
        fields.append("escaped")
    if lesson.retired:
        text = f"~~{text}~~"
    # Some tools strip block ids, so one that the text does not give is kept in the comment too.
    if lesson.id != lesson_id(lesson.text, lesson.project or lesson.salt):
        fields.append(f"id={lesson.id}")
    comment = [f"<!-- {' '.join(['wb', *fields])} -->"] if fields or not lesson.runs else []
    links = []
    for run in map(RunId, lesson.runs):
        label = f"{run.day} · {run.skill.translate(_QUOTED)}" if run.skill else run.day
        skill = run.skill or lesson.skill
        links.append(run_link(run.local, base_of(skill) if skill else base, label))
    return " ".join(["-", text, *links, *comment, f"^{lesson.id}"])


def lesson_fields(lesson: Lesson) -> list[str]:
    """What goes in the comment on a lesson's line."""
    values = {
        "project": [lesson.project],
        "skill": [lesson.skill],
        "salt": [lesson.salt],
        "local": [lesson.local],
        "replaces": [lesson.replaces],
        "inherited": list(lesson.inherited),
        "retired-by": list(lesson.retired_by),
        "reach": [lesson.reach],
        "basis": [lesson.basis],
        "at": [lesson.at],
        "cues": [one_line(cue) for cue in lesson.cues],
    }
    written = {name: ",".join(item.translate(_QUOTED) for item in items if item) for name, items in values.items()}
    flags = [flag for flag in _FLAGS if getattr(lesson, flag)]
    return [*(f"{name}={value}" for name, value in written.items() if value), *flags]


def format_tombstone(stone: Tombstone) -> str:
    extra = (f" key={stone.key}" if stone.key else "") + (f" runs={','.join(stone.runs)}" if stone.runs else "")
    return f"<!-- wb retracted {stone.kind}={stone.id}{extra} -->"


def parse_tombstone(line: str) -> Tombstone | None:
    line = line.strip().lstrip("-*+>.)0123456789 \t")  # An editor may have made it an item of the list.
    if not (line.startswith("<!-- wb retracted ") and line.endswith("-->")):
        return None
    fields = read_fields(line[18:-3])
    kind = "run" if "run" in fields else "lesson"
    runs = tuple(filter(None, fields.get("runs", "").split(",")))
    return Tombstone(kind, fields.get(kind, ""), fields.get("key", ""), runs)


def run_link(run: str, base: str, label: str) -> str:
    """A link by full path from the library root, which Obsidian cannot take for another skill's file."""
    folder = link_text(base) + "/" if base else ""
    return f"[[{folder}raw/{run.translate(_QUOTED_IN_LINKS)}/summary|{link_text(label)}]]"


def link_text(text: str) -> str:
    return one_line(text).translate(_NOT_IN_LINKS).replace("%%", "%")


def read_fields(text: str) -> dict[str, str]:
    return {key: value for key, _, value in (field.partition("=") for field in text.split())}


def unquote(text: str) -> str:
    if "%" not in text:
        return text
    from urllib import parse

    return parse.unquote(text)
