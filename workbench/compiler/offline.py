"""Compiling without a model: take what a run itself presents as a lesson, and nothing else."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from workbench.base.text import clip, count, fold
from workbench.base.voices import NOT_THE_USER
from workbench.compiler.evidence import is_stated, was_objected_to
from workbench.compiler.pages import Pages
from workbench.compiler.reply import Edit, Judged, Reply, index_cell
from workbench.skills.markdown import heading, lines_with_fences
from workbench.store.privacy import is_personal
from workbench.store.runs import Run
from workbench.store.verdicts import Verdict
from workbench.store.wiki.bookkeeping import is_bookkeeping, with_labelled_entries
from workbench.store.wiki.lines import MAX_LESSON, Row, clean_text
from workbench.store.wiki.notes import item_of, warns

_LABEL = (
    r"(?:key )?(?:lessons?(?: learn(?:ed|t))?|pitfalls?|gotchas?)(?: for next time)?"
    r"|经验(?:教训|总结)?|教训|踩坑(?:记录)?|坑点?|陷阱"
)
_NOTHING = ("none", "n/a", "nothing", "nothing new", "无", "暂无", "没有")


def offline_reply(runs: Iterable[tuple[Run, Row | None]], pages: Pages, chinese: bool) -> Reply:
    """Of a run that has a row, only the new follow-ups are read: a model may have judged the rest."""
    judged, edits = [], []
    for run, row in runs:
        found = _presented(run, row)
        for text, basis in found.items():
            scope = _scope(text, run, pages)
            if scope != "project" or "project" in pages.private(run):
                unshared = run.captured and is_personal(text)
                edits.append(Edit("add", run, text, basis, text=text, scope=scope, unshared=unshared))
        conclusion = f"{len(found)} 条经验" if chinese else count(len(found), "lesson")
        verdict = Verdict(len(run.follow_ups), True, index_cell(run.topic), conclusion, was_objected_to(run))
        judged.append(Judged(run, verdict))
    return Reply(judged, edits, offline=True)


def _presented(run: Run, row: Row | None) -> dict[str, str]:
    """Each lesson, with its basis."""
    summary = [] if row else _lessons(run.summary, every_item=not run.captured)
    found = dict.fromkeys(summary, "stated" if is_stated(run) else "agent")
    for turn in run.follow_ups[row.follow_ups if row else 0 :]:
        is_users = not turn.user.startswith(NOT_THE_USER)
        found |= dict.fromkeys(_lessons(turn.user, every_item=False), "user" if is_users else "agent")
        found |= {text: "agent" for text in _lessons(turn.answer, every_item=False) if text not in found}
    return found


def _scope(text: str, run: Run, pages: Pages) -> str:
    """Nobody has judged whether a captured answer is safe for other projects, so it stays in its own."""
    if run.scope:
        return run.scope
    return "project" if run.captured or pages.marks(run).found_in(text) else ""


def is_offline_conclusion(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9,]+ (?:lessons?|条经验)", text))


def _lessons(text: str, every_item: bool) -> list[str]:
    """List items under a label such as `## Lessons`, lines that start with one, and with `every_item` all items."""
    found, under_label = [], False
    for block, is_item in _blocks(with_labelled_entries(text)):
        label = re.match(rf"(?i)\W{{0,12}}(?:{_LABEL})(?: ?#?[0-9]+)?[*_ ]*(?:[:：](?:[*_]+(?!\w))?|$)", block)
        rest = block[label.end() :].strip() if label else block
        if label and not rest:
            under_label = True
        elif label or (is_item and (every_item or under_label)):
            found.append(clean_text(rest))
        elif under_label and not is_item:
            under_label = False
    found = [text for text in found if not is_bookkeeping(text)]
    return [text for text in found if 1 < len(text) <= MAX_LESSON and fold(text).strip(".。") not in _NOTHING]


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Each line outside code, and whether it is a list item. An item comes with the words that it depends on: those
    of the items that head it, and of a line such as "Never do these:" above the list."""
    leads: list[tuple[int, str]] = []
    for (indent, block), (below, _) in pairwise([*_joined(text), (-1, "")]):
        while leads and leads[-1][0] >= indent:
            leads.pop()
        if indent < 0:
            level, title = heading(block)
            if warns(title) and (level or title.endswith((":", "：", "**"))):
                leads.append((-1, clip(title.strip("*_").rstrip(":："), 100) + ":"))
            yield block, False
        elif below > indent and block.rstrip("*_").endswith((":", "：")):
            leads.append((indent, clip(block, 200)))
        else:
            yield " ".join([*(lead for _, lead in leads[:4]), block]), True


def _joined(text: str) -> list[tuple[int, str]]:
    """Items with their indentation, their wrapped lines and the code that they introduce; other lines at -1."""
    blocks: list[tuple[int, list[str]]] = []
    is_open = in_code = False
    for line, fenced in lines_with_fences(text):
        last, is_item = (blocks[-1][1][-1], blocks[-1][0] >= 0) if blocks else ("", False)
        item, is_prose = None if fenced else item_of(line), bool(line.strip()) and not fenced
        in_code = bool(fenced) and is_item and (in_code or last.endswith((":", "：")))
        unfinished = not last.endswith(tuple(".!?。！？")) and not re.match(r"#|.{0,30}[:：]", line)
        if in_code and line.strip(" `~") and not line.lstrip().startswith(("```", "~~~")):
            blocks[-1][1].append(f"`{line.strip()}`")
        elif item:
            blocks.append((item[0], [item[1]]))
        elif is_prose and is_open and (line[0].isspace() or unfinished):
            blocks[-1][1].append(line.strip())
        elif is_prose:
            blocks.append((-1, [line.strip()]))
        is_open = is_prose and blocks[-1][0] >= 0
    return [(indent, " ".join(lines)) for indent, lines in blocks]
