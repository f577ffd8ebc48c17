"""Short names for skills whose ids are long paths."""

from collections import Counter

from workbench.base.text import fold
from workbench.skills.locate import Place
from workbench.skills.roots import plugin_name


def short_labels(places: list[Place]) -> list[str]:
    """The folder's name. Where several have it, the nearest folder or plugin that is one's alone is added."""
    names = [place.path.name for place in places]
    above = [list(filter(None, _above(place))) for place in places]
    uses = Counter(map(fold, names))
    shared = Counter((fold(name), part) for name, parts in zip(names, above, strict=True) for part in set(parts))
    labels = []
    for name, parts in zip(names, above, strict=True):
        own = [part for part in parts if shared[fold(name), part] == 1] or parts
        labels.append(f"{name} ({own[-1]})" if own and uses[fold(name)] > 1 else name)
    return labels


def _above(place: Place) -> list[str]:
    """Its plugin and the folders that it is in. An id may add the label of its library."""
    return [
        plugin_name(place.plugin),
        *place.category.split("/"),
        *([] if place.plugin else place.id.split("/")[:-1]),
    ]
