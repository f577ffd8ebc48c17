"""Loading skills level by level: the catalogue, one skill's instructions, one of its files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.errors import UsageError
from workbench.library.viewing import Viewing

if TYPE_CHECKING:
    from workbench.runtime.levels import Cost, Style
    from workbench.skills.category import Category
    from workbench.skills.conditions import Compiled


class Loading(Viewing):
    def catalogue(self, style: Style = "xml", view: str | None = None) -> str:
        """The skills that a model may start here, for a system prompt; with `view`, only that view's.

        `style` is xml, for `<available_skills>`, or markdown. With no such skill the text is empty.
        """
        from workbench.runtime.levels import catalogue, heads

        if style not in ("xml", "markdown"):
            raise UsageError(f"there is no style {style!r}; choose xml or markdown")
        skills = heads(self.index)
        members = None if view is None else set(self.view(view))
        return catalogue([head for head in skills if members is None or head.place.id in members], style)

    def costs(self, skill: str | None = None) -> dict[str, Cost]:
        """What the catalogue entry and the bundled files cost in context, by id, for every skill or the one named."""
        from workbench.runtime.levels import cost, heads

        return {head.place.id: cost(head) for head in heads(self.index, skill)}

    def categories(self, skill: str | None = None) -> dict[str, Category]:
        """The category of every skill that is in one, or of the one named, by the skill's id."""
        places = [self.index.resolve(skill)] if skill else self.index.all_places()
        folders = {place.id: os.path.dirname(place.folder) for place in places if place.category}
        if not folders:
            return {}
        from workbench.skills.category import read_category

        read = {folder: read_category(Path(folder)) for folder in set(folders.values())}
        return {skill_id: read[folder] for skill_id, folder in folders.items()}

    def compiled(self, skill: str, normalize: bool | None = None) -> Compiled:
        """A skill's whole SKILL.md as it applies on this machine. `normalize` defaults to `normalize_commands`."""
        from workbench.runtime.levels import compiled, heads

        return compiled(heads(self.index, skill)[0], self.index, normalize)

    def files(self, skill: str) -> dict[str, int]:
        """The size of each of a skill's bundled files, by its path in the skill's folder."""
        from workbench.runtime.bundle import bundled_files

        return bundled_files(self.index.resolve(skill).folder)

    def read_file(self, skill: str, name: str) -> bytes:
        """One file of a skill. A name that leads out of its folder, also through a link, is refused."""
        from workbench.runtime.bundle import read_file

        return read_file(self.index.resolve(skill).folder, name)
