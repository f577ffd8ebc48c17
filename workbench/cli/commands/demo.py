"""The command that shows the loop."""

import shlex
import sys
from pathlib import Path
from textwrap import indent
from typing import Annotated

from workbench.cli.commands.compile import describe
from workbench.cli.output import emit, say, styled
from workbench.cli.spec import Argument, Json
from workbench.library.demo import DOWNSTREAM, FINDING, REQUEST, TASK, UPSTREAM, take_tour


def demo_command(
    folder: Annotated[Path | None, Argument("A new or empty folder. By default, a temporary one.", "[DIR]")] = None,
    as_json: Json = False,
) -> None:
    """Watch a skill learn, offline, on a copy of a made-up library.

    Example:
    wb demo my-demo
    """
    tour = take_tour(folder)
    if as_json:
        emit(tour)
        return
    context = f'wb context {DOWNSTREAM} --task "{TASK}"'
    say(f"Copied eight made-up skills to {tour.path}. {UPSTREAM} produces the data that {DOWNSTREAM} reads.")
    _step(f"1. What an agent is told before {DOWNSTREAM} compares daily active users", context, tour.before.text)
    archive = f'wb archive {UPSTREAM} --input "{REQUEST}" --summary "{FINDING}"'
    _step(f"2. Upstream, {UPSTREAM} runs and finds that the export is in UTC", archive, f"raw/{tour.run.id}")
    compile_wiki = f"wb compile-wiki {UPSTREAM} --backend offline"
    _step("3. The run is compiled into a lesson", compile_wiki, describe(tour.compiled))
    _step(f"4. The next run of {DOWNSTREAM} knows it", context, "")
    new = [lesson.id for lesson in tour.after.lessons if tour.run.id in lesson.runs]
    for line in tour.after.text.splitlines():
        print(styled(f" + {line}", "32") if any(name in line for name in new) else f"   {line}")

    wb = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "wb" and not _is_on_path() else "wb"
    library = f"{wb} --library {shlex.quote(str(tour.path))}"
    print(styled("\nTry next"))
    say(f"   {library} discover {DOWNSTREAM}\n   {library} search revenue\n   {library} dashboard")
    say(f"   {wb} connect    # from then on, your own skills do this by themselves in Claude Code")


def _step(title: str, command: str, result: str) -> None:
    print(styled(f"\n{title}"), styled(f"   $ {command}", "36"), sep="\n")
    if result:
        say(indent(result, "   "))


def _is_on_path() -> bool:
    from shutil import which

    return which("wb") == str(Path(sys.argv[0]).absolute())
