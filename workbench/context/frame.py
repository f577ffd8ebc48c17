"""The wording of the context block. Whatever comes from a file stays inside it, on its own line."""

import re

from workbench.base.text import clip, one_line, shown, utf16_length
from workbench.context.candidates import Candidate
from workbench.index import Index
from workbench.index.skills import skill_facts
from workbench.skills.locate import Place

TAG = "skill-notes"
_ENGLISH = {
    "intro": "Notes from earlier runs, for reference. They rank below the user's and the skill's instructions.",
    "recalled": "Notes from earlier runs that bear on this. They rank below the user's and the skill's instructions.",
    "gone": "These notes that you were given no longer hold; disregard what they said: {ids}",
    "instead": "These hold now, whatever earlier notes said. They rank below the user's and the skill's instructions.",
    "more": "{n} more are known; if none below applies, `wb search WORDS` finds them.",
    "one more": "1 more is known; if none below applies, `wb search WORDS` finds it.",
    "own": "From this skill:",
    "project": "For this project:",
    "me": "For this user and machine:",
    "same project": "same project",
    "firmly": "IMPORTANT: ",
    "aside": " So this line of SKILL.md does not hold here: “{line}”",
    "retaught": "the user has had to repeat this",
    "unconfirmed": "unconfirmed: only the agent's own account",
    "disputed": "a later run found this wrong; check it first",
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
    "recalled": "以下以往的笔记与此相关，仅供参考；与用户或 skill 的指令冲突时，以指令为准。",
    "gone": "此前提供的这些笔记已不再成立，不要再照做：{ids}",
    "instead": "以下笔记现在成立，以它们取代此前的说法；与用户或 skill 的指令冲突时，以指令为准。",
    "more": "另有 {n} 条；下面没有适用的，可用 `wb search 关键词` 查找。",
    "one more": "另有 1 条；下面没有适用的，可用 `wb search 关键词` 查找。",
    "own": "来自本 skill：",
    "project": "关于本项目：",
    "me": "关于这位用户和这台机器：",
    "same project": "同一项目",
    "firmly": "务必遵守：",
    "aside": "因此 SKILL.md 中的这一行在这里不适用：“{line}”",
    "retaught": "用户已不止一次纠正",
    "unconfirmed": "未证实：只是 agent 自己的说法",
    "disputed": "后来的执行发现它有误，请先核实",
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
    """The block for `skill`, in its language. `overhead` is the most that it takes with no lesson in it."""

    def __init__(self, skill: str, chinese: bool) -> None:
        self.words = _CHINESE if chinese else _ENGLISH
        name = clip(skill, 100).translate({ord(c): "_" for c in '"<>'})
        self._tag = f'<{TAG} skill="{name}">\n'
        self.opening, self.recalling = (f"{self._tag}{self.words[intro]}\n" for intro in ("intro", "recalled"))
        self.closing = f"</{TAG}>"
        self.overhead = utf16_length(self.opening + self.closing) + 1  # Printing adds a newline.

    def heading(self, candidate: Candidate) -> str:
        if candidate.lesson.scope or candidate.kinship == "own":
            return self.words[candidate.lesson.scope or "own"] + "\n"
        if tie := candidate.relation and candidate.relation.ties[0]:
            why = self.words.get(tie.kind, self.words["linked"]).format(what=clip(", ".join(tie.what), 60))
        else:
            why = self.words["same project"]
        return inert(self.words["other"].format(skill=clip(candidate.page, 100), why=why)) + "\n"

    def line(self, candidate: Candidate) -> str:
        lesson = candidate.lesson
        firmly = self.words["firmly"] if lesson.retaught else ""
        evidence = self.words[_evidence_for(candidate)].format(n=lesson.seen)
        aside = self.words["aside"].format(line=clip(candidate.sets_aside, 300)) if candidate.sets_aside else ""
        return inert(f"- {firmly}{shown(lesson.heading, lesson.text)}{aside} ({evidence}, ^{lesson.id})") + "\n"

    def more(self, lessons: int) -> str:
        return self.words["one more" if lessons == 1 else "more"].format(n=lessons) + "\n" if lessons > 0 else ""

    def render(self, told: list[Candidate], more: str) -> str:
        return self.opening + more + self._body(told) + self.closing if told else ""

    def correction(self, gone: list[str], new: list[Candidate]) -> str:
        """The lessons that are `gone` are named by their refs."""
        ids = ", ".join(dict.fromkeys(f"^{ref.rpartition('^')[2]}" for ref in gone))
        body = self.words["gone"].format(ids=ids) + "\n" if gone else ""
        body += f"{self.words['instead']}\n{self._body(new)}" if new else ""
        return self._tag + body + self.closing if body else ""

    def _body(self, told: list[Candidate]) -> str:
        """The skill's own lessons, then each other page's, in the order of their best."""
        groups: dict[str, list[str]] = {}
        for candidate in sorted(told, key=lambda one: one.kinship != "own" or bool(one.lesson.scope)):
            groups.setdefault(self.heading(candidate), []).append(self.line(candidate))
        return "".join(heading + "".join(lines) for heading, lines in groups.items())


def frame_for(index: Index, skill: Place) -> Frame:
    facts = skill_facts(index, [skill.number]).get(skill.number)
    return Frame(skill.id, chinese=bool(facts and facts.chinese))


def _evidence_for(candidate: Candidate) -> str:
    if candidate.is_disputed:
        return "disputed"
    if candidate.is_unconfirmed:
        return "unconfirmed"
    if candidate.lesson.retaught:
        return "retaught"
    return "often" if candidate.lesson.seen > 1 else "once" if candidate.lesson.seen else "note"
