"""`wb sync`."""

from typing import Annotated

from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.cli.output import emit, say
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library


def sync_command(
    library: Library,
    remote: Annotated[str | None, Argument("A git remote that only you can read.", "[REMOTE]")] = None,
    runs: Annotated[bool, Option("Also send and fetch the runs of plugins' skills.")] = False,
    team: Annotated[str | None, Option("Keep a plugin skill's lessons in this repository.", "SKILL")] = None,
    as_json: Json = False,
) -> None:
    """Keep private and plugin lessons in step between your machines, through git.

    Examples:
    wb sync git@github.com:me/wb-lessons.git
    wb sync
    wb sync --team kit:report
    """
    if team:
        if remote or runs:
            raise UsageError("--team uses this project's own repository; give no remote and no --runs with it")
        _share(library, team, as_json)
        return
    done = library.sync(remote, runs)
    if as_json:
        emit(done)
    elif done.pulled or done.pushed or done.runs_pulled or done.runs_pushed:
        fetched, sent = _amount(done.pulled, done.runs_pulled), _amount(done.pushed, done.runs_pushed)
        say(f"In step with {done.remote}: fetched {fetched}, sent {sent}.")
    else:
        say(f"Already in step with {done.remote}.")


def _share(library: Library, skill: str, as_json: bool) -> None:
    shared = library.share_with_team(skill)
    if as_json:
        emit(shared)
        return
    say(f"In this project {shared.skill} now learns in {shared.wiki}: {count(shared.lessons, 'lesson')} so far.")
    say(f"Commit that folder whenever it changes. Each teammate runs `wb sync --team {shared.skill}` once.")


def _amount(files: list[str], runs: int) -> str:
    return count(len(files), "file") + (f" and {count(runs, 'run')}" if runs else "")
