"""Compiling without a model: take what a run itself presents as a lesson, and nothing else."""

import re
from collections.abc import Iterator

from workbench.base.text import count, fold
from workbench.compiler.reply import Edit, Reply, Summary, index_cell
from workbench.knowledge.runs import Run
from workbench.knowledge.wiki.lines import MAX_LESSON, clean_text
from workbench.knowledge.wiki.notes import list_item
from workbench.skills.markdown import lines_with_fences

_LABEL = (
    r"(?:key )?(?:lessons?(?: learn(?:ed|t))?|pitfalls?|gotchas?)(?: for next time)?"
    r"|经验(?:教训|总结)?|教训|踩坑(?:记录)?|坑点?|陷阱"
)
_NOTHING = ("none", "n/a", "nothing", "nothing new", "无", "暂无", "没有")


def offline_reply(runs: list[Run], chinese: bool) -> Reply:
    rows, edits = [], []
    for run in runs:
        # Nobody has judged whether a captured answer is safe for other projects, so it stays in its own.
        project = run.project if run.captured else ""
        found = _lessons(run.summary, every_item=not run.captured)
        found += [text for turn in run.follow_ups for side in turn for text in _lessons(side, every_item=False)]
        found = list(dict.fromkeys(found)) if project or not run.captured else []
        edits += [Edit("add", run, text, text=text, project=project) for text in found]
        conclusion = f"{len(found)} 条经验" if chinese else count(len(found), "lesson")
        rows.append(Summary(run, index_cell(run.topic), conclusion))
    return Reply(rows, edits, offline=True)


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
    """Each line outside code, with a list item's wrapped lines joined to it. An item that only heads others is
    put in front of each."""
    item: list[str] = []
    lead, lead_indent, indent = "", -1, 0
    for line, fenced in [*lines_with_fences(text), ("", True)]:
        found = None if fenced else list_item(line)
        if item and not found and not fenced and line[:1].isspace() and line.strip():
            item.append(line.strip())
            continue
        whole = " ".join(item)
        if found and found[0] > indent and whole.rstrip("*_").endswith((":", "：")):
            lead, lead_indent = whole, indent
        elif item:
            yield (f"{lead} {whole}" if lead and indent > lead_indent else whole), True
        item = [found[1]] if found else []
        if found:
            indent = found[0]
            lead = lead if indent > lead_indent else ""
        elif line.strip() and not fenced:
            lead = ""
            yield line.strip(), False
