"""What `/rewind` took back. Its rows stay in the transcript, and the next prompt branches off before them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from workbench.agents.claude_code.payloads import NOTIFICATION
from workbench.agents.claude_code.tools import results_in, text_in
from workbench.agents.protocol import part_of, text_of
from workbench.agents.rows import JsonRow, lines_in, parsed

_START = ""


class TakenBack(NamedTuple):
    """The `uuid` of each such row, and the ids of their turns."""

    rows: set[str]
    prompt_ids: set[str]


def prompt_id_of(row: JsonRow) -> str:
    """A fork gives the rows that it copies a new `promptId`, and keeps the first one beside it."""
    return text_of(row, "turnPromptId") or text_of(row, "promptId")


def taken_back(path: Path) -> TakenBack:
    """A turn goes by the `uuid` of its prompt. One whose place is unclear counts as following the one before it."""
    turn_of: dict[str, str] = {}
    earlier: dict[str, str] = {}
    prompt_ids: dict[str, set[str]] = defaultdict(set)
    latest, opening = _START, ""
    for row in parsed(line for line in lines_in(path) if b'"parentUuid"' in line):
        if not (uuid := text_of(row, "uuid")) or uuid in turn_of or row.get("isSidechain"):
            continue
        turn = turn_of.get(text_of(row, "parentUuid"), latest)
        if _is_prompt(row):
            # After going back to the very start, the client links the row as usual, but counts turns from 1 again.
            is_first = part_of(row, "turnPosition").get("turnIndex") == 1
            is_first_again = is_first and opening not in ("", prompt_id_of(row))
            earlier[uuid] = _START if is_first_again or row.get("parentUuid", "") is None else turn
            opening = prompt_id_of(row) if is_first else opening
            turn = latest = uuid
        elif row.get("subtype") == "compact_boundary":
            opening = ""
        turn_of[uuid] = turn
        if turn == uuid or _is_notification(row):
            prompt_ids[turn].add(prompt_id_of(row))
    standing = {_START}
    while latest not in standing:
        standing.add(latest)
        latest = earlier[latest]
    gone = {one for turn, ids in prompt_ids.items() if turn not in standing for one in ids}
    gone -= {"", *(one for turn in standing for one in prompt_ids[turn])}
    return TakenBack({uuid for uuid, turn in turn_of.items() if turn not in standing}, gone)


def _is_prompt(row: JsonRow) -> bool:
    is_from_client = row.get("isMeta") or row.get("isCompactSummary") or _is_notification(row)
    return row.get("type") == "user" and not is_from_client and not results_in(part_of(row, "message"))


def _is_notification(row: JsonRow) -> bool:
    return row.get("type") == "user" and text_in(part_of(row, "message")).lstrip().startswith(NOTIFICATION)
