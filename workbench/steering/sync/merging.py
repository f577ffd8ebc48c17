"""One file from this machine's version and the remote's, given the `base` that both have grown from."""

from difflib import SequenceMatcher
from itertools import permutations
from pathlib import Path

from workbench.base.dates import utc_stamp
from workbench.skills.meta import merge_metas
from workbench.store.losses import lacks_knowledge
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import Wiki, retractions_in
from workbench.store.wiki.rivals import as_second_wording, was_reworded_meanwhile
from workbench.store.wiki.wording import subject_words


def merge_files(path: Path, base: str, mine: str, theirs: str, erased: set[str]) -> str:
    """A project's name cannot be joined, so where both have changed it, the last to sync wins."""
    if path.name == "wiki.md":
        return _without_notes(_merge_wikis(base, mine, theirs), erased)
    if not theirs or theirs == base:
        return mine or theirs
    if mine in ("", base):
        return theirs
    return merge_metas(mine, theirs, path) if path.name == "meta.md" else mine


def _without_notes(text: str, erased: set[str]) -> str:
    """A merge keeps a person's own lines, even those of a note that is retracted."""
    if not erased:
        return text
    draft = Draft(text, None, "", "", chinese=False)
    for name in filter(draft.has_retracted, erased):
        draft.drop_note(name)
    return draft.text()


def _merge_wikis(base: str, mine: str, theirs: str) -> str:
    """A line that a person deleted or reworded on one side stays so. A page that has been emptied is no deletion."""
    if any(not side.strip() or lacks_knowledge(base, side, "", suspect=False) for side in (mine, theirs)):
        base = ""
    if base in (mine, theirs) and base:
        unchanged, changed = (mine, theirs) if base == mine else (theirs, mine)
        return merge(changed, retractions_in(unchanged).source, "", chinese=False)
    draft = Draft(merge(mine, theirs, "", chinese=False), None, "", "", chinese=False)
    before, sides = Wiki(base), (Wiki(mine), Wiki(theirs))
    replaced = {one.replaces for one in draft.lessons.values()}
    for name, lesson in before.written.items():
        versions = [side.written[name]._replace(line=0) for side in sides if name in side.written]
        is_deleted = versions == [lesson._replace(line=0)] and name in draft.lessons
        if is_deleted:  # On one side, and untouched on the other.
            draft.drop_note(name)
            draft.drop(name)
        elif len({lesson.text, *(one.text for one in versions)}) == 3 and name in draft.lessons:  # Reworded on both.
            for other in (one for one in versions if one.text != draft.lessons[name].text):
                draft.put(as_second_wording(other)._replace(held=True, promoted=False))
        elif name in replaced and name in draft.lessons:
            for one, other in permutations(versions, 2):
                if was_reworded_meanwhile(one, other):
                    draft.put(other)
                    draft.put(as_second_wording(one)._replace(promoted=False))
    _tie_reworded_notes(draft, replaced, *(_reworded_notes(before, side) for side in sides))
    return draft.text()


def _tie_reworded_notes(draft: Draft, replaced: set[str], mine: dict[str, str], theirs: dict[str, str]) -> None:
    """Where the other side has corrected the same note, the two become rivals. Of two notes, this machine's wins."""
    twice = {old for old in mine.keys() & theirs.keys() if mine[old] != theirs[old]}
    for side in (mine, theirs):
        for old, new in side.items():
            if (old in twice or old in replaced) and (note := draft.lessons.get(new)):
                draft.put(note._replace(replaces=old, at=utc_stamp() if old in twice and side is mine else note.at))


def _reworded_notes(before: Wiki, now: Wiki) -> dict[str, str]:
    """By its old id, the new id of each note that stands where one stood, and has kept some of its words."""
    old, new = list(before.notes), list(now.notes)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    spans = ((old[start:end], new[first:last]) for kind, start, end, first, last in changes if kind == "replace")
    found = {}
    for gone, come in spans:
        for name in gone:
            words = subject_words(before.written[name].text)
            shared = {other: len(words & subject_words(now.written[other].text)) for other in come}
            if 2 * max(shared.values()) >= max(len(words), 1):
                found[name] = max(shared, key=shared.__getitem__)
    return found
