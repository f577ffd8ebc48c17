"""`wb list`: the skills as a table, or as a catalogue for a system prompt."""

from typing import Annotated, Any, Literal

from workbench.base.text import count, one_line
from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Json, Option
from workbench.cli.wording import why_left_out
from workbench.library import Library
from workbench.views.rows import skill_rows


def list_command(
    library: Library,
    format: Annotated[Literal["table", "prompt"], Option("`prompt` is the catalogue for a system prompt.")] = "table",
    style: Annotated[
        Literal["xml", "markdown"] | None, Option("The catalogue as <available_skills> (the default) or as a list.")
    ] = None,
    view: Annotated[str | None, Option("Only the skills in this view.", "VIEW")] = None,
    as_json: Json = False,
) -> None:
    """List the skills, with their status, their runs, and what they cost in context.

    TOKENS estimates the three levels: the catalogue entry, the instructions, and all bundled text files.

    Examples:
    wb list
    wb list --format prompt --style markdown
    """
    if format == "prompt" or style:
        text = library.catalogue(style or "xml", view)
        if as_json:
            emit({"text": text})
        else:
            say(text, end="")
        return
    rows = _rows(library, view)
    if as_json:
        emit(rows)
    elif rows:
        _print_list(rows)
    else:
        remark(
            "That view is empty." if view else "No skills found. Name their folder with --library, or try `wb demo`."
        )


def _rows(library: Library, view: str | None) -> list[dict[str, Any]]:
    members = None if view is None else set(library.view(view))
    return [row for row in skill_rows(library.index) if members is None or row["id"] in members]


def _print_list(rows: list[dict[str, Any]]) -> None:
    columns = {"SKILL": "id", "CATEGORY": "category_name", "STATUS": "status", "RUNS": "runs", "PENDING": "pending"}
    columns |= {"LESSONS": "lessons", "TOKENS": "cost", "DESCRIPTION": "description"}
    if not any(row["category"] for row in rows):
        del columns["CATEGORY"]
    rows = sorted(rows, key=lambda row: row["category"])
    cells = [row | {"cost": "{catalogue_tokens}/{tokens}/{file_tokens}".format_map(row)} for row in rows]
    table(list(columns), [[row[key] for key in columns.values()] for row in cells])
    notes = [f"{row['category_name']}: {row['category_description']}" for row in rows if row["category_description"]]
    notes += [f"{row['id']} is {row['status']}: {'; '.join(row['reasons'])}" for row in rows if row["reasons"]]
    notes += [
        f"{row['id']} is {why}" for row in rows if (why := why_left_out(row["unavailable"], row["model_invocable"]))
    ]
    if notes:
        say("\n" + "\n".join(map(one_line, dict.fromkeys(notes))))
    listed = [row["catalogue_tokens"] for row in rows if row["catalogue_tokens"]]
    remark(
        f"TOKENS: catalogue entry/instructions/files. The catalogue of {count(len(listed), 'skill')} "
        f"costs about {count(sum(listed), 'token')}."
    )
