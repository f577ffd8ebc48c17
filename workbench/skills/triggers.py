"""A skill's triggers: the entries as written, and the phrases in them that a request is matched against.

Phrases that the author lists as reasons not to trigger are never returned.
"""

import re
from collections.abc import Iterator

from workbench.skills.markdown import Line, list_item

MAX_KEYWORD = 80
TITLE = (
    r"(?:触发|觸發)(?:条件|條件|词|詞|关键词|关键字|场景|方式|时机|短语)?|何时触发"
    r"|triggers?(?: (?:conditions?|words?|phrases?|keywords?))?|when to trigger|activation triggers?"
)
LABEL = (
    r"(?i)(?:(?<![不非反勿])(?:触发|觸發)(?:词|詞|关键词|关键字|短语)(?:包括|有)?"
    r"|(?<![\w-])(?<!\w )(?:triggers(?: on| include)?|trigger (?:words|phrases|keywords)))\**[ \t]?[:：]\**"
)
REFUSAL = (
    r"(?i)(?:不|勿|别|禁止|避免|无需)[要应该会可能得再予被]{0,2}(?:触发|觸發|使用|适用|用于|激活|调用)|[非反]触发|排除|反例"
    r"|(?:\bnot|n['’]t|\bnever|\bnon|\banti|\bnegative)[ -](?:to |be )?(?:trigger|use|activate|invoke|for\b)"
    r"|\bskip (?:when|if|for)\b|\bexclu(?:de|sions?)\b"
)
INVITATION = r"(?i)触发|觸發|适用|使用|\btrigger|\buse\b|\bactivate"
QUOTED = (
    r'"([^"\n]{1,200})"|[“”]([^“”\n]{1,200})[”“]|「([^「」\n]{1,200})」|『([^『』\n]{1,200})』|‘([^‘’\n]{1,200})’'
    r"|＂([^＂\n]{1,200})＂|«([^«»\n]{1,200})»|`([^`\n]{1,200})`|(?<![A-Za-z0-9])'([^\n]{1,200}?)'(?![A-Za-z])"
)


def section_triggers(section: list[Line]) -> tuple[list[str], list[str]]:
    """The entries of a trigger section, and their quoted phrases."""
    entries = list(_inviting_entries(section))
    return entries, [phrase for entry in entries for phrase in quoted(_before_refusal(entry))]


def _inviting_entries(section: list[Line]) -> Iterator[str]:
    refused_level = 0  # the level of the heading that opened a "do not trigger" part
    refused_by: tuple[int, bool] | None = None  # the label that did: its indent, and whether it is a list item
    for line in section:
        item = list_item(line.text)
        text = line.text.strip() if item is None else item
        if line.level and not 0 < refused_level < line.level:
            refused_level, refused_by = line.level if re.search(REFUSAL, text) else 0, None
        if line.level or refused_level or not re.search(r"\w", text) or text.startswith("<!--"):
            continue
        indent = len(line.text) - len(line.text.lstrip())
        is_label = text.rstrip("* ").endswith((":", "：")) or (text.startswith("**") and text.endswith("**"))
        inviting = _before_refusal(text)
        if refused_by:
            is_sibling = refused_by[1] and indent <= refused_by[0]
            if not is_sibling and not (item is None and re.search(INVITATION, inviting)):
                continue
            refused_by = None
        if inviting != text and (is_label or not quoted(text)):
            refused_by = (indent, item is not None)
        if inviting and (not is_label or quoted(text)):
            yield text


def _before_refusal(text: str) -> str:
    """The text up to the clause that says when not to trigger."""
    masked = re.sub(QUOTED, lambda match: '"' * len(match[0]), text)
    refusal = re.search(REFUSAL, masked)
    if not refusal:
        return text
    breaks = re.finditer(r'[。；;（(]|\. |[,，](?! ?(?:or |and |或)?")', masked[: refusal.start()])
    return text[: max((match.start() for match in breaks), default=0)]


def quoted(text: str) -> list[str]:
    """The phrases in quotation marks of any style."""
    return [phrase for groups in re.findall(QUOTED, text) if (phrase := "".join(groups).strip(" ,，"))]


def may_have_label(text: str) -> bool:
    """A quick test that spares most skills the search for a label."""
    return "触发" in text or "觸發" in text or "rigger" in text or "RIGGER" in text


def labelled_triggers(lines: list[str]) -> list[str]:
    """The items of each `触发词：` or `Triggers:` line, or of the list right below a bare label."""
    found: list[str] = []
    listing = False
    for line in lines:
        if listing and (item := list_item(line)):
            found += _items(item)
        elif may_have_label(line) and (label := re.search(LABEL, line)):
            clause = re.split(r"[。；;.]", line[: label.start()])[-1]
            refused = re.search(REFUSAL, clause + label[0])
            listing = not refused and not line[label.end() :].strip()
            found += [] if refused else _items(line[label.end() :])
        else:
            listing = False
    return found


def _items(text: str) -> list[str]:
    text = _before_refusal(text)
    masked = re.sub(QUOTED, lambda match: '"' * len(match[0]), text)
    sentence = re.split(r"。|\.(?:\s|$)", masked, maxsplit=1)[0]
    items = []
    for match in re.finditer(r"(?:[^,，、;；| ]| (?!/ ))+", sentence):
        item = text[match.start() : match.end()]
        items += quoted(item) or [re.sub(r"^(?:or|and|/) |等$", "", item.strip(" *[]…\t"))]
    return [item for item in items if 0 < len(item) <= MAX_KEYWORD]
