"""What claude.ai asks of an uploaded skill beyond the specification. Other clients take such a package as it is."""

from collections.abc import Iterator

from workbench.authoring.contents import Contents
from workbench.authoring.instructions import MarkdownFile
from workbench.authoring.lint.specification import unknown_keys
from workbench.skills.parse import FILE_NAME

_RESERVED_WORDS = ("claude", "anthropic")


def upload_faults(contents: Contents) -> Iterator[str]:
    """Each with the next step."""
    header = MarkdownFile(contents.files[FILE_NAME].data.decode("utf-8", "replace")).header.data
    name, description = str(header.get("name", "")), str(header.get("description", ""))
    if unknown := unknown_keys(header):
        yield f"the frontmatter has {', '.join(f'`{key}`' for key in unknown)}; drop or move under `metadata`"
    if "<" in description or ">" in description:
        yield "the description has `<` or `>`; say it in words"
    if not name.isascii():
        yield "the name is not ASCII; rename the skill with a to z, digits and hyphens"
    yield from (
        f"the name has the reserved word `{word}`; rename the skill" for word in _RESERVED_WORDS if word in name
    )
