"""`wb pack`: a skill as a package to share."""

from pathlib import Path
from typing import Annotated

from workbench.base.text import clip, count
from workbench.cli.output import emit, remark, require_consent, say
from workbench.cli.spec import Json, Option, SkillArgument, Yes
from workbench.library import Library


def pack_command(
    library: Library,
    skill: SkillArgument,
    output: Annotated[Path, Option("A folder, or a file that ends in .skill.", "PATH")] = Path(),
    with_wiki: Annotated[bool, Option("Include the lessons, except those that belong to one project.")] = False,
    exclude: Annotated[list[str] | None, Option("Leave out what matches; may be repeated.", "PATTERN")] = None,
    allow: Annotated[
        list[str] | None,
        Option("Pack this file of the skill though it seems to hold a secret; may be repeated.", "FILE"),
    ] = None,
    github: Annotated[bool, Option("Also create a private GitHub repository of the same files, with gh.")] = False,
    repo: Annotated[str | None, Option("That repository, if not named after the skill.", "OWNER/NAME")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Validate a skill, check it for secrets, and write a reproducible .skill package without its runs.

    Examples:
    wb pack user-behavior
    wb pack user-behavior --with-wiki --github
    """

    def consent(name: str, files: int) -> bool:
        require_consent(f"Create the private GitHub repository {name}, with the package's {count(files, 'file')}?", yes)
        return True

    packed = library.pack(
        skill,
        output,
        with_wiki=with_wiki,
        exclude=exclude or (),
        allow=allow or (),
        github=github,
        repo=repo,
        consent=consent,
    )
    if as_json:
        emit(packed)
        return
    say("\n".join(filter(None, [str(packed.path), packed.repository])))
    left_out = f" Left out: {clip(', '.join(packed.left_out), 300)}" if packed.left_out else ""
    remark(f"Packed {count(len(packed.files), 'file')}.{left_out}")
