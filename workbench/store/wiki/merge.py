"""Joining two versions of one wiki, with nothing lost from either and every retraction kept."""

from workbench.base.files import newline_of
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import join
from workbench.store.wiki.page import Wiki, needs_compiling


def merge(older: str, newer: str, base: str, chinese: bool) -> str:
    """`older` as it is, with what only `newer` has."""
    if not older.strip() or not newer.strip():
        return older if older.strip() else newer
    kept, other = Wiki(older), Wiki(newer)
    if other.notes.keys() - kept.notes.keys():
        older = older.rstrip("\r\n") + _new_prose(kept, other).replace("\n", newline_of(older))
    draft = Draft(older, None, base, "", chinese)
    for stone in sorted(other.tombstones):
        draft.bury(stone)
    for name in other.lesson_lines:
        mine, theirs = draft.written.get(name), other.written[name]
        if (joined := join([mine, theirs]) if mine else theirs) != mine and joined.text:
            draft.put(joined)
    for run, row in other.rows.items():
        if needs_compiling(draft.rows.get(run), row.follow_ups, not row.offline):
            draft.put_row_line(run, row, other.lines[other.row_lines[run][-1]].rstrip("\r"))
    tidied = Draft(draft.text(), None, base, "", chinese)
    tidied.tidy()
    return tidied.text()


def _new_prose(kept: Wiki, other: Wiki) -> str:
    """The blocks that hold notes which `kept` lacks, as they were written and under their own headings."""
    new = (note for name, notes in other.notes.items() if name not in kept.notes for note in notes)
    wanted = {line for note in new for line in range(note.first, note.last + 1)}
    known = (note for name, notes in other.notes.items() if name in kept.notes for note in notes)
    repeated = {line for note in known for line in range(note.first, note.last + 1)} - wanted
    blocks: list[str] = []
    heading, first = "", 0
    for block in other.prose.split("\n\n"):
        last = first + block.count("\n")
        titled = block.lstrip().startswith("#")
        if not wanted.isdisjoint(range(first, last + 1)):
            lines = (line for number, line in enumerate(block.split("\n"), first) if number not in repeated)
            text = "\n".join(lines).strip("\n")
            blocks += [text] if titled or not heading else [heading, text]
            heading = ""
        elif titled:
            heading = block.lstrip().partition("\n")[0]
        first = last + 2
    return "".join(f"\n\n{block}" for block in blocks) + "\n"
