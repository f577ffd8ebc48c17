"""Compiling without a model: take what a run itself presents as a lesson, and nothing else."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from workbench.base.text import clip, count, fold
from workbench.compiler.reply import Edit, Reply, Summary, index_cell
from workbench.skills.markdown import heading, lines_with_fences
from workbench.store.runs import Run
from workbench.store.wiki.lines import MAX_LESSON, Row, clean_text
from workbench.store.wiki.notes import item_of, warns

_LABEL = (
    r"(?:key )?(?:lessons?(?: learn(?:ed|t))?|pitfalls?|gotchas?)(?: for next time)?"
    r"|经验(?:教训|总结)?|教训|踩坑(?:记录)?|坑点?|陷阱"
)
_NOTHING = ("none", "n/a", "nothing", "nothing new", "无", "暂无", "没有")


def offline_reply(runs: list[Run], compiled: Mapping[str, Row], chinese: bool) -> Reply:
    """Of a run that has a row in `compiled`, only the new follow-ups are read: a model may have judged the rest."""
    rows, edits = [], []
    for run in runs:
        # Nobody has judged whether a captured answer is safe for other projects, so it stays in its own.
        project = run.project if run.captured else ""
        found = [] if run.id in compiled else _lessons(run.summary, every_item=not run.captured)
        turns = run.follow_ups[compiled.get(run.id, Row()).follow_ups :]
        found += [text for turn in turns for side in turn for text in _lessons(side, every_item=False)]
        found = list(dict.fromkeys(found)) if project or not run.captured else []
        edits += [Edit("add", run, text, text=text, project=project) for text in found]
        conclusion = f"{len(found)} 条经验" if chinese else count(len(found), "lesson")
        rows.append(Summary(run, index_cell(run.topic), conclusion))
    return Reply(rows, edits, offline=True)


def is_offline_conclusion(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9,]+ (?:lessons?|条经验)", text))


def _lessons(text: str, every_item: bool) -> list[str]:
    """List items under a label such as `## Lessons`, lines that start with one, and with `every_item` all items."""
    found, under_label = [], False
    for block, is_item in _blocks(text):
        label = re.match(rf"(?i)\W{{0,12}}(?:{_LABEL})(?: ?#?[0-9]+)?[*_ ]*(?:[:：](?:[*_]+(?!\w))?|$)", block)
        rest = block[label.end() :].strip() if label else block
        if label and not rest:
            under_label = True
        elif label or (is_item and (every_item or under_label)):
            found.append(clean_text(rest))
        elif under_label and not is_item:
            under_label = False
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
        item = None if fenced else item_of(line)
        in_code = fenced and is_item and (in_code or last.endswith((":", "：")))
        unfinished = not last.endswith(tuple(".!?。！？")) and not re.match(r"#|.{0,30}[:：]", line)
        if in_code and line.strip(" `~") and not line.lstrip().startswith(("```", "~~~")):
            blocks[-1][1].append(f"`{line.strip()}`")
        elif item:
            blocks.append((item[0], [item[1]]))
        elif line.strip() and not fenced and is_open and (line[0].isspace() or unfinished):
            blocks[-1][1].append(line.strip())
        elif line.strip() and not fenced:
            blocks.append((-1, [line.strip()]))
        is_open = bool(line.strip()) and not fenced and blocks[-1][0] >= 0
    return [(indent, " ".join(lines)) for indent, lines in blocks]
