"""Lines in a notes file that say when an entry was made and how it is filed. They teach nothing.

A field is known by its name and its value together, since "Status: 3 means refunded" is a lesson.
"""

import re

_ENTRY_ID = r"\[[A-Z]{2,5}-[0-9]{8}-\w+\]"
_DATE = r"[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,2}日?(?:[T ][0-9:.]+(?:Z| ?UTC|[+-][0-9:]+)?)?"
_WORD = r"(?:`[^`\s]+`|[#\w./@-]{1,60}+)"
_LIST = rf"{_WORD}(?:\s?[,，、|]\s?{_WORD}| #[\w/-]+)*+"
_STATES = (
    "pending|open|new|active|in[ _-]progress|resolved|done|closed|promoted(?:_to_skill)?|wont[ _]fix|archived|draft"
    "|待处理|处理中|进行中|已解决|已完成|已关闭|已归档"
)
_FIELDS = {
    "logged|created|added|recorded|resolved|(?:last[ -])?(?:updated|modified|reviewed)|(?:first|last)[ -]seen|date"
    "|(?:记录|创建|更新)(?:时间|日期)|最后更新|日期": _DATE,
    "status|状态": _STATES,
    "priority|severity|confidence|优先级|严重程度": "low|medium|high|critical|p[0-4]|低|中|高|紧急",
    "source|来源": "user[ _](?:feedback|correction)|conversation|error|session|simplify-and-harden|用户反馈|对话",
    "area": "frontend|backend|infra|tests|docs|config",
    "reproducible": "yes|no|unknown",
    "recurrence-count|occurrences": "[0-9]+",
    "tags|related files|pattern-key|commit/pr|skill-path|标签|相关文件": _LIST,
    "id|see also": r"[A-Z]{2,5}-[0-9]{8}-\w+(?:, [A-Z]{2,5}-[0-9]{8}-\w+)*+",
}
_FIELD = "|".join(rf"(?:{names})\s?[:：]\s?(?:{values})" for names, values in _FIELDS.items())


def is_bookkeeping(text: str, heading: str = "") -> bool:
    """Whether `text` is nothing but such fields. Under "Metadata", one of these names may have any short value."""
    if (":" not in text and "：" not in text) or len(text) > 1000:
        return False
    text = text.replace("**", "")
    is_filed = heading.rpartition(" › ")[2].casefold() in ("metadata", "元数据")
    if is_filed and re.fullmatch(rf"(?:{'|'.join(_FIELDS)})\s?[:：]\s?{_LIST}", text, re.IGNORECASE):
        return True
    return bool(re.fullmatch(rf"(?:(?:{_FIELD})(?:[\s;|·]+|$))+", text, re.IGNORECASE))


def without_entry_id(title: str) -> str:
    """A heading without the serial number that opens it, as in `[LRN-20260301-001] correction`."""
    return re.sub(rf"^{_ENTRY_ID}\s*", "", title)


def with_labelled_entries(text: str) -> str:
    """A file of numbered entries, with each one's summary as a list item under "Lessons"."""
    if not re.search(rf"(?m)^#+ {_ENTRY_ID}", text):
        return text
    return re.sub(r"(?mi)^#+ (?:summary|摘要)\s*\n(?:[-*] )?(?=[^#\s])", "### Lessons\n- ", text)
