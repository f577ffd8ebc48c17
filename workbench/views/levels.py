"""A skill in three levels: its line in the catalogue, its instructions, and its files. Each is read when asked for."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from workbench.base.errors import UsageError
from workbench.base.files import FileFault, read_exact
from workbench.index import Index, healing
from workbench.index.skills import skill_facts
from workbench.skills.catalogue import CatalogueRow, as_markdown, as_xml, estimate_tokens
from workbench.skills.locate import Place
from workbench.views.bundle import bundled_files

if TYPE_CHECKING:
    from workbench.skills.conditions import Resolved

Style = Literal["xml", "markdown"]
# An agent does not read these as text, so their size says nothing of their cost.
_BINARY = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".mp3", ".mp4", ".wav", ".mov", ".ttf", ".otf", ".woff"),
    *(".woff2", ".pdf", ".docx", ".xlsx", ".pptx", ".zip", ".gz", ".tar", ".skill", ".sqlite", ".db", ".wasm"),
)


class Head(NamedTuple):
    """The first level of one skill. `unavailable` says why it cannot be used on this machine."""

    place: Place
    name: str
    description: str
    status: str
    model_invocable: bool
    chinese: bool
    unavailable: list[str]

    @property
    def listed(self) -> bool:
        return self.model_invocable and not self.unavailable

    @property
    def file(self) -> str:
        """Its SKILL.md, whose name can be spelt otherwise only if something is wrong with the skill."""
        if self.status == "ok":
            return os.path.join(self.place.folder, "SKILL.md")
        from workbench.skills.parse import skill_file

        return str(skill_file(self.place.path))


class Cost(NamedTuple):
    """Estimated tokens: the skill's entry in the catalogue, and all its bundled text files together."""

    catalogue_tokens: int
    file_tokens: int


@healing
def heads(index: Index, skill: str | None = None) -> list[Head]:
    """Every skill by id, or the one named. Only a SKILL.md that has changed is opened."""
    places = [index.resolve(skill)] if skill else index.all_places()
    only = [places[0].number] if skill else None
    index.refresh("text", only=only)
    skills, found = skill_facts(index, only), []
    for place in places:
        facts = skills[place.number]
        about = (facts.name, facts.description, facts.status, facts.model_invocable, facts.chinese)
        found.append(Head(place, *about, facts.why_unavailable(index.settings)))
    return found


def catalogue_of(index: Index, style: Style, only: Iterable[str] | None) -> str:
    """Of every skill, or `only` of those with these ids."""
    if style not in ("xml", "markdown"):
        raise UsageError(f"there is no style {style!r}; choose xml or markdown")
    wanted = None if only is None else set(only)
    return catalogue([head for head in heads(index) if wanted is None or head.place.id in wanted], style)


def catalogue(skills: list[Head], style: Style) -> str:
    """The block for a system prompt, with those of `skills` that a model may start here."""
    rows = [CatalogueRow(head.place.id, head.description, head.file) for head in skills if head.listed]
    return as_xml(rows) if style == "xml" else as_markdown(rows)


def cost(head: Head) -> Cost:
    entry = f"<skill> <name>{head.place.id}</name> <description></description> <location></location> </skill>"
    sizes = bundled_files(head.place.folder)
    text_bytes = sum(size for name, size in sizes.items() if not name.lower().endswith(_BINARY))
    return Cost(estimate_tokens(entry + head.description + head.file) if head.listed else 0, -(-text_bytes // 4))


def compiled(head: Head, index: Index, normalize: bool | None = None) -> "Resolved":
    """The whole SKILL.md as it applies on this machine. `normalize` defaults to the `normalize_commands` setting."""
    from workbench.skills.conditions import compile_text

    path = Path(head.file)
    try:
        exact = read_exact(path, index.settings.max_skill_bytes)
    except FileNotFoundError:
        raise FileFault(path, "is missing; restore it or mend its link") from None
    normalize = index.settings.normalize_commands if normalize is None else normalize
    return compile_text(exact, normalize=normalize, path=path, project=index.cwd)
