"""One file from this machine's version and the remote's, given the `base` that both have grown from."""

from pathlib import Path

from workbench.skills.meta import merge_metas
from workbench.store.losses import lacks_knowledge
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.merge import merge
from workbench.store.wiki.page import Wiki, retractions_in
from workbench.store.wiki.rivals import as_second_wording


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
    for name, lesson in before.written.items():
        versions = [side.written[name]._replace(line=0) for side in sides if name in side.written]
        is_deleted = versions == [lesson._replace(line=0)] and name in draft.lessons
        if is_deleted:  # On one side, and untouched on the other.
            draft.drop_note(name)
            draft.drop(name)
        elif len({lesson.text, *(one.text for one in versions)}) == 3 and name in draft.lessons:  # Reworded on both.
            for other in (one for one in versions if one.text != draft.lessons[name].text):
                draft.put(as_second_wording(other)._replace(held=True, promoted=False))
    return draft.text()
