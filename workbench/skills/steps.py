"""The opening and closing steps that `wb new` and `wb init --steps` put in a SKILL.md, known by their marks."""

import re

OPENING_MARK = "<!-- wb opening step -->"
CLOSING_MARK = "<!-- wb closing step -->"


def without_steps(body: str) -> str:
    """What the skill itself says. The steps read alike in every skill, and say nothing of any."""
    if "<!-- wb " not in body:
        return body
    through_command = r"\n(?:(?!```).*\n){0,8}```.*\n(?:(?!```).*\n){1,8}```"
    return re.sub(rf"(?:{OPENING_MARK}|{CLOSING_MARK}){through_command}(?:\n\n.*`--outcome .*)?", "", body)
