"""What compiling makes of a batch of runs, with a model or without: a finding for each run, and edits."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from workbench.base.secrets import redact
from workbench.base.text import clip, without_folders
from workbench.store.runs import Run
from workbench.store.verdicts import Verdict

MAX_CUES, CUE_CHARACTERS = 24, 40


class Judged(NamedTuple):
    """A run, and what was made of it."""

    run: Run
    verdict: Verdict


class Edit(NamedTuple):
    """One change that a `run` calls for, on evidence of this `basis`. `lesson` is the ref of the one to change.

    `scope` is `skill`, `project` or `me`. Like `skill`, `reach` and `cues`, it is empty where the reply does not say.
    `earlier` names the compiled runs that show the same. `again` means that the user had to repeat themselves.
    An `unshared` lesson of a project stays private even if its skill lives in that project.
    """

    op: str
    run: Run
    quote: str
    basis: str
    lesson: str = ""
    text: str = ""
    scope: str = ""
    skill: str = ""
    reach: str = ""
    cues: tuple[str, ...] = ()
    refines: bool = False
    earlier: tuple[str, ...] = ()
    again: bool = False
    unshared: bool = False


class Reply(NamedTuple):
    runs: list[Judged]
    edits: list[Edit]
    offline: bool = False


def index_cell(text: str) -> str:
    return clip(without_folders(clip(redact(text), 1000)), 160)


def clean_cues(cues: Iterable[str]) -> tuple[str, ...]:
    """A list may come as one string with commas in it."""
    pieces = (clip(piece, CUE_CHARACTERS) for cue in cues for piece in re.split("[,，、;；]", redact(cue[:1000])))
    return tuple(dict.fromkeys(filter(None, pieces)))[:MAX_CUES]
