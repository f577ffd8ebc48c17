"""A new skill: valid by the specification, and ready to learn and to be evaluated. It appears whole or not at all."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unicodedata import normalize

from workbench.agents.hooked import hooks_see
from workbench.agents.libraries import user_library
from workbench.authoring.file_list import entry
from workbench.authoring.instructions import as_instruction
from workbench.authoring.meta_page import new_meta
from workbench.authoring.steps import with_steps
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import write_atomic
from workbench.base.templates import render
from workbench.base.text import fold, is_chinese, one_line, slug
from workbench.index import Index
from workbench.index.skills import skill_facts
from workbench.skills.header import as_yaml
from workbench.skills.locate import list_folder
from workbench.skills.parse import MAX_DESCRIPTION, MAX_NAME, is_valid_name
from workbench.store.editing import set_merge_attribute
from workbench.store.wiki.draft import blank_page

# wb looks for no skill in a `raw` folder, and Claude Code keeps `synced` for itself.
_RESERVED = ("raw", "synced")
_UNRELATED = ("What time is it in Lisbon when it is noon in Tokyo?", "一公里等于多少英里？")


class Created(NamedTuple):
    skill: str
    path: Path


def create(index: Index, name: str, description: str, triggers: Sequence[str], chinese: bool | None) -> Created:
    name, description = _checked_name(name), one_line(description)
    if not description:
        raise UsageError("the description is empty; say what the skill does and when to use it")
    chinese = is_chinese(description) if chinese is None else chinese
    phrases = [phrase for trigger in triggers if (phrase := one_line(trigger).replace('"', "'"))]
    bilingual = chinese or any(map(is_chinese, phrases)) or _has_chinese_skills(index)
    instructions = _instructions(name, description, phrases, chinese, bilingual)
    folder = _free_folder(index, name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not hooks_see(folder, index.cwd, index.settings.more_libraries):
        instructions = with_steps(instructions, name, chinese)
    files = {
        "SKILL.md": instructions,
        "meta.md": new_meta(name, {}, chinese),
        "wiki.md": blank_page(name, chinese),
        "evals/evals.json": _as_json(_task_evals(name, description, chinese)),
        "evals/triggers.json": _as_json(_trigger_evals([*phrases, *_by_name(name, bilingual), description], bilingual)),
    }
    with TemporaryDirectory(prefix=".wb-new-", dir=folder.parent) as scratch:
        for file, text in files.items():
            write_atomic(Path(scratch, name, file), text)
        set_merge_attribute(Path(scratch, name, "wiki.md"))
        os.rename(Path(scratch, name), folder)
    return Created(name, folder)


def _checked_name(name: str) -> str:
    name = normalize("NFKC", name.strip())
    if name in _RESERVED:
        raise UsageError(f"a folder named {name!r} is not read as a skill; choose another name")
    if not is_valid_name(name):
        hint = f"; try {near!r}" if (near := slug(name, MAX_NAME)) else ""
        raise UsageError(
            f"{name!r} is no skill name: use up to {MAX_NAME} lower-case letters, digits and hyphens{hint}"
        )
    return name


def _free_folder(index: Index, name: str) -> Path:
    """In the first library that the user can write to, or else where Claude Code will look."""
    own = [root.path for root in index.roots if not (root.plugin or root.label)]
    writable = [path for path in own if list_folder(path).writable]
    if own and not writable:
        raise WorkbenchError(f"{own[0]}: is read-only; name another folder with --library")
    folder = Path(writable[0] if writable else user_library(), name)
    taken = [place.path for place in index.all_places() if not place.plugin and fold(place.path.name) == fold(name)]
    if taken or os.path.lexists(folder):
        raise WorkbenchError(f"{[*taken, folder][0]}: exists already; choose another name, or adopt it with `wb init`")
    return folder


def _instructions(name: str, description: str, phrases: list[str], chinese: bool, bilingual: bool) -> str:
    # An agent chooses a skill by its description alone, so the user's own phrases go there too.
    unsaid = [f'"{phrase}"' for phrase in phrases if fold(phrase) not in fold(description)]
    label = (" 触发词：" + "、".join(unsaid)) if chinese else (" Triggers: " + ", ".join(unsaid))
    full = description + (label if unsaid else "")
    if len(full) > MAX_DESCRIPTION:
        raise UsageError(f"the description has {len(full):,} characters with its triggers; keep to {MAX_DESCRIPTION:,}")
    english, in_chinese = (
        [f'"{as_instruction(phrase)}"' for phrase in (*(p for p in phrases if is_chinese(p) == wanted), by_name)]
        for wanted, by_name in zip((False, True), _by_name(name, True), strict=True)
    )
    values = {"english": ", ".join(english), "in_chinese": "、".join(in_chinese), "task": as_instruction(description)}
    helpers = {"as_yaml": as_yaml, "entry": entry}
    languages = {"chinese": chinese, "bilingual": bilingual}
    return render(__file__, "skill.md.j2", name=name, description=full, **languages, **values, **helpers)


def _has_chinese_skills(index: Index) -> bool:
    """Of the user's own. A plugin's language says nothing of theirs."""
    own = [place.number for place in index.all_places() if not place.plugin]
    index.refresh("text", only=own)
    return any(facts.chinese for facts in skill_facts(index, own).values())


def _by_name(name: str, bilingual: bool) -> list[str]:
    return [f"use {name}", f"使用 {name}"] if bilingual else [f"use {name}"]


def _task_evals(name: str, description: str, chinese: bool) -> dict[str, object]:
    prompt, expected, honest = (
        ("自拟一个小例子，完成这项任务：", "回答给出了完成的结果，而不只是计划。", "回答说明了哪些内容是假设的。")
        if chinese
        else (
            "Make up a small example and do this for it: ",
            "The answer holds a finished result, not only a plan.",
            "The answer says what was assumed.",
        )
    )
    case = {"id": 1, "prompt": prompt + description, "expected_output": expected, "files": []}
    return {"skill_name": name, "evals": [case | {"expectations": [expected, honest]}]}


def _trigger_evals(positives: list[str], bilingual: bool) -> list[dict[str, object]]:
    labels = dict.fromkeys(_UNRELATED if bilingual else _UNRELATED[:1], False) | dict.fromkeys(positives, True)
    return [{"query": query, "should_trigger": labels[query]} for query in sorted(labels, key=lambda q: not labels[q])]


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
