"""Adopting skills: drafting what their meta.md leaves empty, and on request adding the loop's steps."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from workbench.authoring.adopt.asking import ask
from workbench.authoring.adopt.flow import Flow
from workbench.authoring.adopt.source import Source, read_source
from workbench.authoring.adopt.subjects import Subjects
from workbench.authoring.instructions import MarkdownFile, is_editable, open_instructions
from workbench.authoring.meta_page import Terms, filled_meta
from workbench.authoring.steps import with_steps
from workbench.authoring.terms import Vocabulary
from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, is_inside, read_exact, write_atomic
from workbench.base.secrets import REDACTED, find_personal_data, find_secrets
from workbench.base.text import one_line
from workbench.index import Index, healing
from workbench.index.skills import skill_facts
from workbench.index.ties import declared_terms
from workbench.models import Model
from workbench.models.model import is_out_of_reach
from workbench.ranking.everyday import is_generic
from workbench.skills.locate import Place, page_in
from workbench.skills.meta import CUES, FIELDS, read_meta
from workbench.skills.parse import skill_file
from workbench.skills.sections import fallback_description


class Adopted(NamedTuple):
    """`added` has the fields that were filled in the meta.md at `path`. `steps` says whether SKILL.md gained any."""

    skill: str
    path: Path
    added: Terms
    steps: bool = False
    error: str = ""


class Adoption:
    """One call of `init`, for the skill named or for all.

    Among all, a skill that declares anything is given only its cues, which take a model.
    """

    def __init__(self, index: Index, skill: str | None, model: Model | None, steps: bool, dry_run: bool) -> None:
        self.index, self.skill, self.model, self.steps, self.dry_run = index, skill, model, steps, dry_run
        self.everyone = _refreshed(index)
        self.places = [index.resolve(skill)] if skill else self.everyone
        self.declared = declared_terms(index)
        self.vocabulary = Vocabulary(self.declared)
        self.facts = skill_facts(index)

    def run(self, progress: Progress | None, approve: Approve | None) -> list[Adopted]:
        """A named skill's failure is raised. Among all it is recorded, unless the model cannot be reached at all."""
        drafted = {place.id for place in self.places if self._wanted(read_meta(place.meta).terms)}
        if drafted:
            self.index.remark(
                f"Using {self.model}." if self.model else "Using the offline back end: no model is called."
            )
        if drafted and self.model and approve and not approve(len(drafted)):
            raise WorkbenchError("nothing was drafted")
        results = []
        for place in self.places:
            try:
                results.append(self._adopt(place, place.id in drafted))
            except WorkbenchError as error:
                if self.skill or is_out_of_reach(error):
                    raise
                results.append(Adopted(place.id, place.meta, {}, error=f"{place.id}: {error}"))
            if progress:
                progress(len(results), len(self.places))
        return results

    def _wanted(self, declared: Terms) -> list[str]:
        """The fields to fill."""
        fields = FIELDS if self.skill or not any(declared[field] for field in FIELDS) else ()
        return [field for field in (*fields, *([CUES] if self.model else [])) if not declared.get(field)]

    def _adopt(self, place: Place, draft: bool) -> Adopted:
        facts = self.facts[place.number]
        if not facts.description:
            raise FileFault(skill_file(place.path), "gives nothing to draft from; `wb lint` says what is wrong with it")
        instructions = self._with_steps(place, facts.chinese) if self.steps else None
        added = self._fill_meta(place, facts.chinese) if draft else {}
        if instructions and not self.dry_run:
            write_atomic(skill_file(place.path), self._with_steps(place, facts.chinese) or instructions)
        return Adopted(place.id, page_in(place.desk, "meta.md") if added else place.meta, added, bool(instructions))

    def _with_steps(self, place: Place, chinese: bool) -> str | None:
        """The new SKILL.md, if there is to be one."""
        path = skill_file(place.path)
        if not is_editable(place):
            self.index.remark(f"{path}: is a plugin's or read-only, so it gets no steps")
            return None
        page = open_instructions(place, self.index.settings.max_skill_bytes)
        text = with_steps(page.exact, place.id, chinese)
        described = page.header.data.get("description")
        if not described and fallback_description(page.body) != fallback_description(MarkdownFile(text).body):
            self.index.remark(f"{path}: gets no steps until it has a `description`, or they would be taken for one")
            return None
        return text if text != page.exact else None

    def _fill_meta(self, place: Place, chinese: bool) -> Terms:
        path = page_in(place.desk, "meta.md")
        if path.is_symlink() and not is_inside(path, place.desk):
            raise FileFault(path, "links out of the skill, so wb does not write to it; fill it in by hand")
        source = read_source(self.index, place, self.model)
        found = ask(self.model, source, _declared(place), self.vocabulary) if self.model else self._offline(source)
        # A model takes a while, and the page may have been edited meanwhile.
        declared, exact = _declared(place), ""
        with suppress(FileNotFoundError):
            exact = read_exact(place.meta)
        added = {f: terms for f in self._wanted(declared) if (terms := self._accepted(f, found[f]))}
        text = filled_meta(exact, path, place.path.name, added, chinese)
        if text != exact and not self.dry_run:
            self.index.settings.folder()
            write_atomic(path, text, durable=bool(exact))
        return added

    def _offline(self, source: Source) -> Terms:
        topics, products = self._subjects.of(source)
        return {"topics": topics, "product_scope": products} | self._flow.of(source.place.number)

    def _accepted(self, field: str, proposed: list[str]) -> list[str]:
        """In the library's spelling, and without what is generic or private."""
        terms = [one_line(term).strip("“”‘’\"' ") for item in proposed for term in re.split("[，、]", item)]
        public = [t for t in terms if not (REDACTED in t or find_secrets(t) or find_personal_data(t) or "[[" in t)]
        specific = [term for term in public if not is_generic(term)]
        return list(dict.fromkeys(term if field == CUES else self.vocabulary.add(field, term) for term in specific))

    @cached_property
    def _subjects(self) -> Subjects:
        return Subjects(
            [(place.path.name, self.facts[place.number].description) for place in self.everyone], self.vocabulary
        )

    @cached_property
    def _flow(self) -> Flow:
        return Flow([read_source(self.index, place) for place in self.everyone], self.declared, self.vocabulary)


@healing
def _refreshed(index: Index) -> list[Place]:
    index.refresh("tree", "text", "meta", "runs")
    return index.places()


def _declared(place: Place) -> Terms:
    meta = read_meta(place.meta)
    if errors := [problem for problem in meta.diagnostics if problem.severity == "error"]:
        raise WorkbenchError(f"{errors[0]}; until then it is left as it is")
    return meta.terms
