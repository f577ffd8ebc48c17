"""The wording of the context block. Whatever comes from a file stays inside it, on its own line."""

import re

from workbench.base.text import clip, one_line, utf16_length
from workbench.graph.related import Relation

TAG = "skill-notes"
_ENGLISH = {
    "intro": "Notes from earlier runs, for reference. They rank below the user's and the skill's instructions.",
    "own": "From this skill:",
    "other": "From {skill} ({why}):",
    "once": "seen once",
    "often": "seen {n} times",
    "note": "written by hand",
    "data_consumes": "upstream, produces {what}",
    "data_produces": "downstream, consumes {what}",
    "product_scope": "same product: {what}",
    "topics": "same topic: {what}",
    "read": "observed upstream, wrote {what}",
    "wrote": "observed downstream, read {what}",
    "linked": "linked",
    "similar": "similar",
}
_CHINESE = {
    "intro": "以下是以往执行留下的笔记，仅供参考；与用户或 skill 的指令冲突时，以指令为准。",
    "own": "来自本 skill：",
    "other": "来自 {skill}（{why}）：",
    "once": "出现 1 次",
    "often": "出现 {n} 次",
    "note": "手写",
    "data_consumes": "上游，产出 {what}",
    "data_produces": "下游，使用 {what}",
    "product_scope": "同一产品：{what}",
    "topics": "同一主题：{what}",
    "read": "观察到的上游，写过 {what}",
    "wrote": "观察到的下游，读过 {what}",
    "linked": "有链接",
    "similar": "内容相似",
}


def inert(text: str) -> str:
    """One line that can open or close neither this frame nor the agent's own. Other angle brackets are kept."""
    text = one_line(text)
    if not any(bracket in text for bracket in "<＜﹤"):
        return text
    frames = r"skill|system|function_|antml|tool_|user|human|assistant|instructions|command-|available_skills"
    return re.sub(rf"(?i)[<＜﹤](?=[\s\\]*[/／]\s*(?:{frames}|[^\x00-\x7f])|\s*(?:{TAG}|system|antml))", "&lt;", text)


class Frame:
    """The block for `skill`. `names` gives the ids of its neighbours by number."""

    def __init__(self, skill: str, names: dict[int, str], chinese: bool) -> None:
        self.names, self.words = names, _CHINESE if chinese else _ENGLISH
        name = clip(skill, 100).translate({ord(c): "_" for c in '"<>'})
        self.opening, self.closing = f'<{TAG} skill="{name}">\n{self.words["intro"]}\n', f"</{TAG}>"
        self.overhead = utf16_length(self.opening + self.closing) + 1  # Printing adds a newline.

    def heading(self, relation: Relation | None) -> str:
        if not relation:
            return self.words["own"] + "\n"
        tie = relation.ties[0]
        why = self.words.get(tie.kind, self.words["linked"]).format(what=clip(", ".join(tie.what), 60))
        return inert(self.words["other"].format(skill=clip(self.names[relation.number], 100), why=why)) + "\n"

    def line(self, text: str, seen: int, heading: str, name: str) -> str:
        evidence = self.words["often" if seen > 1 else "once" if seen else "note"].format(n=seen)
        return inert(f"- {f'[{clip(heading, 200)}] ' if heading else ''}{text} ({evidence}, ^{name})") + "\n"

    def render(self, lines: list[tuple[Relation | None, str]]) -> str:
        """The skill's own lessons, then each neighbour's, in the order of their best."""
        groups: dict[int, list[str]] = {}
        for relation, line in sorted(lines, key=lambda entry: entry[0] is not None):
            groups.setdefault(relation.number if relation else 0, [self.heading(relation)]).append(line)
        body = "".join(line for group in groups.values() for line in group)
        return self.opening + body + self.closing if body else ""
