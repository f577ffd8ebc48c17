"""`wb demo`: the loop, shown offline on a made-up library."""

import shlex
import sys
from pathlib import Path
from textwrap import indent
from typing import Annotated, Literal

from workbench.cli.output import emit, say, styled
from workbench.cli.spec import Argument, Json, Option
from workbench.cli.tour import CHINESE, ENGLISH, take_tour
from workbench.cli.wording import describe_compiled
from workbench.context.choosing import Context
from workbench.index.served import Served

_ENGLISH = {
    "copied": "Copied eight made-up skills to {path}.\n{upstream} produces data that {downstream} reads.",
    "before": "1. What an agent is told before {downstream} runs",
    "learns": "2. Upstream, {upstream} runs, and what it finds becomes a lesson",
    "after": "3. The next run of {downstream} is told that too",
    "corrected": '4. You correct that run: "{correction}"',
    "scripted": "A model would write that reply. Here it is scripted, and passes the same checks.",
    "travels": "5. The correction has travelled upstream, to {upstream}",
    "recalled": "6. One run of {upstream} gets past an error. When a later one meets it, the fix is recalled",
    "error": "Error: {error}",
    "next": "Try next",
    "connect": "from then on, your own skills do this by themselves",
}
_CHINESE = {
    "copied": "已把 8 个虚构的 skill 复制到 {path}。\n{upstream} 产出的数据由 {downstream} 使用。",
    "before": "1. {downstream} 执行前，agent 会被告知这些",
    "learns": "2. 上游的 {upstream} 执行了一次，它的发现成为一条经验",
    "after": "3. {downstream} 下次执行时也会被告知",
    "corrected": "4. 你纠正了这次执行：“{correction}”",
    "scripted": "这份回复本应由模型写出；这里是预先写好的，但经过同样的检查。",
    "travels": "5. 纠正传回了上游的 {upstream}",
    "recalled": "6. {upstream} 的一次执行解决了某个报错。以后再遇到，解决办法会被想起来",
    "error": "报错：{error}",
    "next": "接下来可以试试",
    "connect": "从此你自己的 skill 也会自动这样学习",
}


def demo_command(
    folder: Annotated[Path | None, Argument("A new or empty folder. By default, a temporary one.", "[DIR]")] = None,
    language: Annotated[Literal["en", "zh"], Option("Follow the English or the Chinese skills.")] = "en",
    as_json: Json = False,
) -> None:
    """Watch a skill learn, offline, on a copy of a made-up library.

    Example:
    wb demo my-demo
    """
    story, words = (CHINESE, _CHINESE) if language == "zh" else (ENGLISH, _ENGLISH)
    tour = take_tour(folder, story)
    if as_json:
        emit(tour)
        return
    said = {name: text.format(**story._asdict(), path=tour.path) for name, text in words.items()}
    say(said["copied"])
    context = f'wb context {story.downstream} --task "{story.task}"'
    _step(said["before"], context, tour.before.text)
    archive = f'wb archive {story.upstream} --input "{story.request}" --summary "{story.finding}"'
    _step(said["learns"], f"{archive}\nwb compile-wiki {story.upstream} --backend offline")
    say(indent(describe_compiled(tour.compiled), "   "))
    _step(said["after"], context)
    learned = [lesson for lesson in tour.after.lessons if tour.run.id in lesson.runs]
    _show_lines(tour.after, learned, "+", "32")
    _step(said["corrected"], f"wb compile-wiki {story.downstream} --apply reply.json", said["scripted"])
    _step(said["travels"], f'wb context {story.upstream} --task "{story.request}"')
    _show_lines(tour.after, [one for one in learned if one.id not in tour.corrected.text], "-", "31")
    _show_lines(tour.corrected, [one for one in tour.corrected.lessons if one.text == story.revised], "+", "32")
    _step(said["recalled"], "", f"{said['error']}\n{tour.recalled.text}")

    wb = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "wb" and not _is_on_path() else "wb"
    library = f"{wb} --library {shlex.quote(str(tour.path))}"
    print(styled(f"\n{said['next']}"))
    say(f"   {library} dashboard --live\n   {library} lessons\n   {library} discover {story.downstream}")
    say(f"   {wb} connect    # {said['connect']}")


def _step(title: str, commands: str, result: str = "") -> None:
    print(styled(f"\n{title}"), *(styled(f"   $ {command}", "36") for command in commands.splitlines()), sep="\n")
    if result:
        say(indent(result, "   "))


def _show_lines(context: Context, lessons: list[Served], sign: str, colour: str) -> None:
    """The lines of the block that tell these lessons."""
    for line in context.text.splitlines():
        if any(lesson.id in line for lesson in lessons):
            print(styled(f" {sign} {line}", colour))


def _is_on_path() -> bool:
    from shutil import which

    return which("wb") == str(Path(sys.argv[0]).absolute())
