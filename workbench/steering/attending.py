"""What happens whenever a skill is named. Every hook that injects comes through here, so it loads little."""

from workbench.index import Index
from workbench.index.updates import may_have_changed, note_looked_after
from workbench.skills.locate import Place


def place_named(index: Index, name: str) -> Place:
    """The skill with this id, declared name or folder, once it has been attended to."""
    place = index.resolve(name)
    for doubt in attend(index, place):
        if doubt not in index.doubts_told:
            index.doubts_told.add(doubt)
            index.remark(doubt)
    return place


def page_named(index: Index, name: str) -> Place:
    """The same, or the private page `@me` or `@project`."""
    page = index.page(name)
    return page if page.scope else place_named(index, page.id)


def attend(index: Index, place: Place) -> list[str]:
    """Bring the skill's knowledge back if it has been updated or moved. Returns what only the user can settle."""
    has_changed = not place.scope and may_have_changed(index, place)
    if has_changed:
        if any((index.settings.home / name).exists() for name in ("safety", "knowledge")):
            from workbench.steering.upkeep import bring_back

            bring_back(index, place.in_main_checkout)
        note_looked_after(index, [place])
    return _doubts(index, place) if has_changed or not index.hurried else []


def _doubts(index: Index, place: Place) -> list[str]:
    from workbench.store.conflicts import conflict_notices
    from workbench.store.safety import SafetyCopy

    copy = SafetyCopy(place, index.settings)
    found = [copy.notice(lost)] if (lost := copy.vanished()) else []
    if not (place.scope or place.wiki.exists() or copy.seen().id) and copy.folder.parent.exists():
        from workbench.steering.orphans import notices, orphans, resembles

        found += notices([one for one in orphans(index) if resembles(one, place)], [place])
    if copy.folder.name in index.team.offers and not place.in_team:
        found.append(f"this repository keeps lessons for {place.id}; `wb sync --team {place.id}` has it use them")
    return found + conflict_notices(place)
