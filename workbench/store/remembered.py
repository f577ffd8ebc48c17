"""Every skill that wb's home holds anything for, whether or not the skill still exists."""

import os
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from workbench.base.files import text_or_nothing
from workbench.base.settings import Settings
from workbench.skills.locate import Place, home_key
from workbench.skills.roots import plugin_name
from workbench.store.runs import dated_folders
from workbench.store.sighting import Sighting, read_sighting

_MAX_SPELLINGS = 1_000


class Remembered(NamedTuple):
    """`folder` is its folder in safety/, and `source` is where the skill was last seen."""

    folder: Path
    source: str

    @property
    def seen(self) -> Sighting:
        """A copy made by 0.1.0 has only its source to go by."""
        name = os.path.basename(self.source)
        return read_sighting(self.folder / "seen.json", Sighting(id=name, rel=name))

    @property
    def knowledge(self) -> Path:
        """Where in the home its runs and pages are: a plugin's or a read-only skill's own, or else the safety copy."""
        own = self.folder.parent.parent / "knowledge" / self.folder.name
        return own if own.is_dir() else self.folder

    @property
    def has_knowledge(self) -> bool:
        pages = (text_or_nothing(self.knowledge / name).strip() for name in ("wiki.md", "meta.md"))
        return any(pages) or bool(dated_folders(str(self.knowledge / "raw")))

    @property
    def kept(self) -> Place:
        """What the home holds, as a page that can be read and edited like any other."""
        seen, store = self.seen, str(self.knowledge)
        return Place(seen.id, os.path.join(store, "no-skill"), store, store, seen.rel)

    @property
    def live(self) -> Place | None:
        """The skill's own folder, if its knowledge is still there. It may be in a project other than the user's now."""
        if self.knowledge != self.folder or not os.path.isdir(self.source):
            return None
        seen = self.seen
        root = self.source.removesuffix(seen.rel.replace("/", os.sep)).rstrip(os.sep)
        return Place(seen.id, self.source, self.source, root, seen.rel)


def remembered(settings: Settings) -> list[Remembered]:
    folders = sorted((settings.home / "safety").glob("*"))
    return [Remembered(folder, source) for folder in folders if (source := text_or_nothing(folder / "source"))]


def under_versions(place: Place, settings: Settings) -> list[Remembered]:
    """What 0.1.0 stored for a plugin whose SKILL.md is at its root. It named the skill after the version's folder.

    A store's name has the version as a slug and in a digest, so each way to punctuate the slug is tried.
    """
    if not place.plugin or place.rel:
        return []
    plugin, found = plugin_name(place.plugin), []
    cached = [folder.name for folder in place.path.parent.glob("*")]
    for store in sorted((settings.home / "knowledge").glob("*")):
        first, *rest = store.name.rpartition("-")[0].split("-")
        spelled = product([first], *([mark + word for mark in ".-+_"] for word in rest))
        for version in (*cached, *map("".join, islice(spelled, _MAX_SPELLINGS))):
            is_its_store = home_key(version, place.plugin, f"{plugin}:{version}") == store.name
            # A skill further down in the plugin has a store named in the same way.
            if is_its_store and str(store) != place.store and not any(place.path.glob(f"**/{version}/SKILL.md")):
                found.append(Remembered(settings.home / "safety" / store.name, f"{plugin}:{version}"))
                break
    return found
