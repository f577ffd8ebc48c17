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


def demo_command(
    folder: Annotated[Path | None, Argument("A new or empty folder. By default, a temporary one.", "[DIR]")] = None,
    language: Annotated[Literal["en", "zh"], Option("Follow the English or the Chinese skills.")] = "en",
    as_json: Json = False,
) -> None:
    """Watch a skill learn, offline, on a copy of a made-up library.

    Example:
    wb demo my-demo
    """
    story = CHINESE if language == "zh" else ENGLISH
    upstream, request, finding, downstream, task = story
    tour = take_tour(folder, story)
    if as_json:
        emit(tour)
        return
    context = f'wb context {downstream} --task "{task}"'
    say(f"Copied eight made-up skills to {tour.path}.\n{upstream} produces data that {downstream} reads.")
    _step(f"1. What an agent is told before {downstream} runs", context, tour.before.text)
    archive = f'wb archive {upstream} --input "{request}" --summary "{finding}"'
    _step(f"2. Upstream, {upstream} runs and finds that the export is in UTC", archive, f"raw/{tour.run.id}")
    compile_wiki = f"wb compile-wiki {upstream} --backend offline"
    _step("3. The run is compiled into a lesson", compile_wiki, describe_compiled(tour.compiled))
    _step(f"4. The next run of {downstream} knows it", context, "")
    new = [lesson.id for lesson in tour.after.lessons if tour.run.id in lesson.runs]
    for line in tour.after.text.splitlines():
        print(styled(f" + {line}", "32") if any(name in line for name in new) else f"   {line}")

    wb = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "wb" and not _is_on_path() else "wb"
    library = f"{wb} --library {shlex.quote(str(tour.path))}"
    print(styled("\nTry next"))
    say(f"   {library} discover {downstream}\n   {library} search revenue\n   {library} dashboard")
    say(f"   {wb} connect    # from then on, your own skills do this by themselves in Claude Code")


def _step(title: str, command: str, result: str) -> None:
    print(styled(f"\n{title}"), styled(f"   $ {command}", "36"), sep="\n")
    if result:
        say(indent(result, "   "))


def _is_on_path() -> bool:
    from shutil import which

    return which("wb") == str(Path(sys.argv[0]).absolute())
