"""Planning what to learn from notes files, such as a LEARNINGS.md or a MEMORY.md. Nothing is written.

Without a model nobody has judged whether a note is fit to publish, so it stays private unless the user says otherwise.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from workbench.base.callbacks import Approve, get_approval
from workbench.base.secrets import find_personal_data
from workbench.base.text import clip, digest, fold, shown, without_folders
from workbench.compiler.batching import in_batches
from workbench.compiler.notes.reading import NoteEntry, entries_in, project_folder_of
from workbench.compiler.reply import clean_cues
from workbench.index import Index
from workbench.index.match import Match, best_matches
from workbench.index.skills import skill_facts
from workbench.models import Model
from workbench.skills.locate import Place
from workbench.store.imported import Filed, imported_keys
from workbench.store.privacy import marks_of
from workbench.store.runs import check_scope
from workbench.store.wiki.lines import MAX_LESSON, clean_text
from workbench.store.wiki.notes import is_lesson_heading

NOTES_A_CALL, SKILLS_A_NOTE = 30, 3


class Filing(NamedTuple):
    """The `skill` and `scope` that the user gave for every note, if any."""

    skill: str | None = None
    scope: str | None = None


class NotesPlan(NamedTuple):
    """`known` entries were imported before. `left_out` names each other that gives no lesson, as `file:line`.

    `keys` stand for all the new entries, so that none is looked at twice.
    """

    lessons: list[Filed]
    known: int
    left_out: list[str]
    keys: list[str]


def plan(
    index: Index,
    index_at: Callable[[Path], Index],
    paths: Sequence[Path],
    filing: Filing,
    model: Model | None,
    approve: Approve | None,
) -> NotesPlan:
    """`index_at` gives the libraries as they are seen from a project's folder."""
    check_scope(filing.scope)
    entries, seen = entries_in(paths), imported_keys(index.settings)
    filers: dict[Path | None, _Filer] = {}
    new: dict[str, tuple[_Filer, NoteEntry]] = {}
    for file, of_file in groupby(entries, key=lambda entry: entry.file):
        folder = project_folder_of(file, index.cwd)
        if folder not in filers:
            filers[folder] = _Filer(index_at(folder) if folder else index, bool(folder), filing)
        keyed = ((filers[folder].key_of(entry), entry) for entry in of_file)
        new |= {key: (filers[folder], entry) for key, entry in keyed if key not in seen}
    by_filer = ((filer, [entry for _, entry in own]) for filer, own in groupby(new.values(), key=lambda pair: pair[0]))
    batches = [(filer, batch) for filer, own in by_filer for batch in in_batches(own, NOTES_A_CALL)]
    if model and batches:
        index.remark(f"Using {model}; `--backend offline` takes the notes word for word.")
        get_approval(approve, len(batches))
    lessons = [one for filer, batch in batches for one in (filer.ask(model, batch) if model else filer.take(batch))]
    used = {lesson.source for lesson in lessons}
    left_out = [source for _, entry in new.values() if (source := _source(entry)) not in used]
    return NotesPlan(lessons, len(entries) - len(new), left_out, list(new))


def _source(entry: NoteEntry) -> str:
    return f"{entry.file}:{entry.line}"


class _Filer:
    """For the notes of one project, whose libraries `index` has; or, if not `in_project`, for the user's own."""

    def __init__(self, index: Index, in_project: bool, filing: Filing) -> None:
        self.index, self.in_project, self.scope = index, in_project, filing.scope
        self.skill = index.resolve(filing.skill) if filing.skill else None

    @cached_property
    def skills(self) -> dict[str, Place]:
        self.index.refresh("tree", "meta", "text", "runs")
        return {fold(place.id): place for place in self.index.places()}

    def key_of(self, entry: NoteEntry) -> str:
        """The same wherever in its file the entry moves."""
        return digest(f"{self.index.project_key if self.in_project else ''}\n{entry.heading}\n{entry.text}", 16)

    def take(self, entries: list[NoteEntry]) -> Iterator[Filed]:
        """Word for word, with the headings that say more than where it is filed."""
        for entry in entries:
            skill = self.skill or self._named_in(entry) or self._sure_match(entry)
            titles = [title for title in entry.heading.split(" › ") if not is_lesson_heading(title)]
            heading = " › ".join(title for title in titles if not skill or fold(title) != fold(skill.id))
            if len(text := shown(heading, entry.text)) <= MAX_LESSON:
                yield self._filed(entry, text, skill, "")

    def ask(self, model: Model, entries: list[NoteEntry]) -> Iterator[Filed]:
        from workbench.compiler.notes.asking import ask

        near = [self.skill or self._named_in(entry) for entry in entries]
        near += [self.skills.get(fold(match.skill)) for entry in entries for match in self._matches(entry)]
        # Words alone miss a skill in the other language, so a small library is offered whole.
        offered = {place.id: place for place in [*near, *list(self.skills.values())[:NOTES_A_CALL]] if place}
        facts = skill_facts(self.index, [place.number for place in offered.values()])
        skills = {name: clip(facts[place.number].description, 300) for name, place in offered.items()}
        for choice in ask(model, entries, skills, self.index.project if self.in_project else ""):
            skill = self.skill or offered.get(choice.skill)
            filed = self._filed(entries[choice.note - 1], clean_text(choice.text), skill, choice.scope)
            cues = clean_cues(choice.cues)
            yield filed._replace(cues=tuple(cue for cue in cues if filed.scope or not self._is_private(cue)))

    def _filed(self, entry: NoteEntry, text: str, skill: Place | None, proposed: str) -> Filed:
        """The user's scope stands. A model's holds only where code finds nothing narrower in the text."""
        narrowest = "project" if self.in_project or self._names_project(text) else "me"
        is_too_wide = self._is_private(text) if proposed == "skill" else self._names_project(text)
        scope = self.scope or (proposed if proposed and not is_too_wide else narrowest)
        page = skill if skill and scope == "skill" else self.index.page(f"@{narrowest if scope == 'skill' else scope}")
        project = self.index.project if page.scope == "project" else ""
        return Filed(text, skill.id if skill else "", page.scope, project, _source(entry), page)

    def _is_private(self, text: str) -> bool:
        return self._names_project(text) or bool(find_personal_data(text)) or without_folders(text) != text

    def _names_project(self, text: str) -> bool:
        marks = marks_of(self.index.project, self.index.project_key, self.index.settings)
        return not marks.is_home and bool(marks.found_in(text))

    def _named_in(self, entry: NoteEntry) -> Place | None:
        """By the folder that the file is in, by a heading, or by words that can only mean a skill."""
        if (entry.file.parent / "SKILL.md").exists() and (own := self.index.find(str(entry.file.parent))):
            return own[0]
        text = fold(entry.text)
        titles = [
            re.sub(r" ?(?:skill|技能)$", "", fold(title).strip("`*/:： ")) for title in entry.heading.split(" › ")
        ]
        marked = re.findall(
            r"`/?([\w:-]+)`|(?<!\S)/([\w:-]+)(?!/)|([a-z0-9:-]+) ?(?:skill|技能)|^\W*([\w-]+)\W*:", text
        )
        hyphenated = re.findall(r"[a-z0-9]+(?:-[a-z0-9]+)+", text)
        names = (*reversed(titles), *map("".join, marked), *hyphenated)
        return next((self.skills[name] for name in names if name in self.skills), None)

    def _matches(self, entry: NoteEntry) -> list[Match]:
        return best_matches(self.index, f"{entry.heading} {entry.text}", SKILLS_A_NOTE) if self.skills else []

    def _sure_match(self, entry: NoteEntry) -> Place | None:
        return next((self.skills[fold(match.skill)] for match in self._matches(entry) if match.confident), None)
