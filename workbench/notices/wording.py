"""Every notice, in English and Chinese. `{lessons}` is the number `n` with its noun."""

from workbench.base.text import count, one_line

_SENTENCES = {
    "given": ("gave {skill} {lessons}", "为 {skill} 提供了 {lessons}"),
    "recalled": ("reminded {skill} of {lessons}", "为 {skill} 补充了 {lessons}"),
    "corrected": ("told {skill} of a change to {lessons}", "已告知 {skill}：{lessons}有变"),
    "learned": (
        "learned for {page}: “{text}” (undo: `wb retract {id}`)",
        "为{page}学到：“{text}”（撤回：`wb retract {id}`）",
    ),
    "learned several": (
        "learned {lessons}, such as “{text}” (undo: `wb retract {id}`; see all: `wb lessons`)",
        "学到了 {lessons}，如“{text}”（撤回：`wb retract {id}`；查看全部：`wb lessons`）",
    ),
    "learned elsewhere": (
        "learned {lessons} in {folder} (`wb lessons` there shows what, and `wb retract ID` undoes it)",
        "在 {folder} 学到了 {lessons}（在那里用 `wb lessons` 查看，用 `wb retract ID` 撤回）",
    ),
    "skill": ("{skill}", "「{skill}」"),
    "@me": ("you", "你"),
    "@project": ("this project", "本项目"),
    "review": (
        "{lessons} waiting for your review: `wb lessons --review`",
        "有 {lessons}等待你审核：`wb lessons --review`",
    ),
    "overflow": (
        "{skill} had no room for {lessons} that it should always be told; "
        "unpin some (`wb lessons --skill {skill}`) or raise `wb config budget`",
        "{skill} 有 {lessons}本应每次提供，却放不下；"
        "请取消部分置顶（`wb lessons --skill {skill}`）或调高 `wb config budget`",
    ),
    "setting": (
        "cannot use {where} in {path}; `wb doctor` says how to mend it",
        "{path} 中的 {where} 有误；`wb doctor` 会说明如何修正",
    ),
    "setting stops capture": (
        "cannot use {where} in {path}, so nothing is recorded; `wb doctor` says how to mend it",
        "{path} 中的 {where} 有误，因此已停止记录；`wb doctor` 会说明如何修正",
    ),
    "line": ("line {n}", "第 {n} 行"),
    "home": (
        "cannot use its folder {path}, and has stopped; mend that folder or set WB_HOME",
        "无法使用目录 {path}，已停止工作；请修复该目录或设置 WB_HOME",
    ),
    "hook": (
        "a hook failed, so lessons or runs may be missed; `wb doctor` says why",
        "钩子出错，可能漏掉经验或执行记录；`wb doctor` 会说明原因",
    ),
    "archiving": (
        "runs cannot be saved, and are waiting; `wb doctor` says why",
        "执行记录无法保存，正在等待；`wb doctor` 会说明原因",
    ),
    "model": (
        "not learning, because its model fails or is logged out; runs wait, and `wb doctor` has the fix",
        "模型调用失败或未登录，学习已暂停；执行记录会保留，`wb doctor` 会给出解决办法",
    ),
    "compiling": (
        "could not learn from {skill}'s runs; `wb compile-wiki {skill}` tries again and says why",
        "未能从 {skill} 的执行中学习；`wb compile-wiki {skill}` 会重试并说明原因",
    ),
    "provider": (
        "{skill}'s runs wait, since it cannot tell which model may read them; `wb doctor` has the fix",
        "无法确定 {skill} 的执行记录可以发给哪个模型，学习已暂停；`wb doctor` 会给出解决办法",
    ),
    "cap": (
        "today's model calls ({calls}) are used, so runs wait until tomorrow; `wb config daily_calls N` allows more",
        "今天的 {calls} 次模型调用已用完，明天继续学习；可用 `wb config daily_calls N` 调高",
    ),
    "outside": (
        "{skill} is in no library, so it learns nothing; `wb doctor` says how to add it",
        "{skill} 不在任何技能库中，因此无法学习；`wb doctor` 会说明如何添加",
    ),
    "consent": (
        "ready. To learn from your corrections it sends your skills' runs to your own model, in up to {calls} calls "
        "a day: type /wb:connect to allow that, or `/wb:connect --backend offline` to refuse",
        "已就绪。要从你的纠正中学习，需把技能的执行记录发给你自己的模型（每天最多 {calls} 次）："
        "输入 /wb:connect 表示同意，或输入 `/wb:connect --backend offline` 拒绝",
    ),
}


def phrase(language: str, kind: str, n: int = 0, **details: object) -> str:
    english, chinese = _SENTENCES[kind]
    sentence, lessons = (chinese, f"{n:,} 条经验") if language == "zh" else (english, count(n, "lesson"))
    return one_line(sentence.format(n=n, lessons=lessons, **details))
