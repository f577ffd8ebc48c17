"""Applying checked edits to the pages. These rules hold whoever proposed the edits."""

from collections import defaultdict
from functools import cache

from workbench.base.dates import utc_stamp
from workbench.compiler.evidence import is_refinement, quotes
from workbench.compiler.nearest import given_to
from workbench.compiler.pages import Located, Pages
from workbench.compiler.rebuilding import sealed_runs
from workbench.compiler.reply import Edit
from workbench.compiler.rows import Rows
from workbench.compiler.timing import last_taught, latest_moment, stamp_of
from workbench.skills.locate import Place
from workbench.store.refs import id_of, page_of
from workbench.store.runs import RunId, find_run, run_folder
from workbench.store.strays import local_mark
from workbench.store.verdicts import Teaching
from workbench.store.wiki.lines import Lesson, lesson_id, strongest
from workbench.store.wiki.wording import wording_key

# A summary that was stated on purpose may pass on what the user said, and is believed as they are.
_DELIBERATE = ("user", "stated")


def pages_of(edit: Edit, pages: Pages) -> list[Place]:
    """Every page that applying `edit` could change, but for the skill's own."""
    target = pages.locate(edit.lesson, edit.run) if edit.lesson else None
    skills = (pages.named(name, edit.run) for name in (edit.skill, target.skill if target else "") if name)
    private = (page for scope, page in pages.private(edit.run).items() if scope == edit.scope or page.wiki.exists())
    return [*filter(None, skills), *private]


class Editor:
    """`taught` gathers what each run has done to which lesson, and `learned` the refs of the new lessons."""

    def __init__(self, pages: Pages, rows: Rows) -> None:
        self.pages, self.rows = pages, rows
        self.taught: dict[str, list[Teaching]] = defaultdict(list)
        self.learned: list[str] = []
        self._sealed = cache(lambda page: sealed_runs(pages.draft(page)))

    def apply(self, edit: Edit) -> str:
        """Says whether it `added`, `confirmed`, `revised` or `retired` a lesson, or was `skipped`."""
        if edit.op == "add":
            about = edit.skill if edit.skill and edit.basis != "agent" else self.pages.own.id
            return self._add(edit, self._home(about, edit.scope, edit), about)
        target = self.pages.locate(edit.lesson, edit.run)
        if not (target and self.pages.may_change(target.page)):
            return "skipped"
        if edit.op == "confirm":
            return self._confirm(target, edit)
        target = self._current_form(target, edit)
        if edit.op == "revise" and edit.text == target.lesson.text:
            return self._repeat(target, edit)
        if not self._may_overrule(target, edit):
            return "skipped"
        if edit.op == "revise":
            return self._revise(target, edit)
        self._retire(target, edit)
        return "retired"

    def _home(self, about: str, scope: str, edit: Edit) -> Place:
        """The page for a lesson. Where its skill lives in the project's repository, that is the scope already."""
        skill = self.pages.named(about, edit.run) or self.pages.own
        if scope == "me" or (scope == "project" and (edit.unshared or not self.pages.index.owns(skill, edit.run))):
            return self.pages.private(edit.run)[scope]
        return skill

    def _add(self, edit: Edit, home: Place, about: str, old: Located | None = None) -> str:
        """`old` is the lesson that the new one takes the place of."""
        if not self.pages.may_change(home):
            return "skipped"
        near = self._near(edit, home, about)
        is_banned = self._is_banned(edit, home, near)
        if is_banned and not self._was_vouched_for(edit, near):
            return "skipped"
        same = [one for one in self._repeats(edit, home, about) if not old or one.ref != old.ref]
        if live := next((one for one in same if not one.lesson.retired), None):
            outcome = self._repeat(live, edit)
            return "confirmed" if old else outcome
        if reworded := self.pages.draft(home).lessons.get(lesson_id(edit.text)):
            same.append(Located(home, reworded))
        is_stale = any(self._was_put_away_since(one, edit) for one in same)
        was_turned_down = (is_stale or self._is_sealed(edit, near)) and not self._is_news(edit)
        if was_turned_down or (not old and self._is_echo(edit, edit.text)):
            return "skipped"
        new = self._new_lesson(edit, home, about, old)
        self._put_new(new._replace(lesson=new.lesson._replace(vouched=is_banned)), edit)
        return "added"

    def _near(self, edit: Edit, home: Place, about: str) -> list[Place]:
        skill = self.pages.named(about, edit.run) or self.pages.own
        return list(dict.fromkeys([home, skill, self.pages.own, *self.pages.private(edit.run).values()]))

    def _is_banned(self, edit: Edit, home: Place, near: list[Place]) -> bool:
        """The run may only repeat what it was told from another page, where that has been retracted since."""
        heard = (self.pages.named(name, edit.run) for name in {page_of(ref) for ref in edit.run.injected})
        drafts = map(self.pages.draft, {*near, *filter(self.pages.is_sound, heard)})
        return any(draft.forbids(edit.text, edit.run.project if home.scope else "") for draft in drafts)

    def _was_vouched_for(self, edit: Edit, near: list[Place]) -> bool:
        """The user says again a wording whose retraction they have undone, or that they have remembered since."""
        same = (lesson for page in near for lesson in self.pages.draft(page).repeats(edit.text))
        return edit.basis == "user" and any(lesson.vouched for lesson in same)

    def _is_sealed(self, edit: Edit, near: list[Place]) -> bool:
        return any(RunId(edit.run.id).key in self._sealed(page) for page in near)

    def _repeats(self, edit: Edit, home: Place, about: str) -> list[Located]:
        """The lessons with the same words that this run would be served in place of a new one."""
        skill = self.pages.named(about, edit.run) or self.pages.own
        pages = dict.fromkeys([home, *([skill] if home.scope else []), self.pages.private(edit.run)["me"]])
        found = (Located(page, lesson) for page in pages for lesson in self.pages.draft(page).repeats(edit.text))
        return [one for one in found if self.pages.applies(one, edit.run)]

    def _new_lesson(self, edit: Edit, home: Place, about: str, old: Located | None) -> Located:
        """What the edit leaves unsaid is as it was in the `old` lesson. A refinement keeps its evidence too."""
        before = old.lesson if old else Lesson("", "")
        refines = bool(old) and (edit.refines or edit.text == before.text or is_refinement(before.text, edit.text))
        runs = {self.pages.cited(run, about) for run in (edit.run.id, *edit.earlier)}
        # What only the agent says cannot borrow the standing of the lesson that it adds to.
        inherits = refines and (edit.basis != "agent" or edit.text == before.text)
        inherited = set(before.runs if inherits else ()) - runs
        # Cues are out of the reader's sight, and may hold a project's names although the text no longer does.
        is_widened = bool(old and _breadth(home) > _breadth(old.page))
        is_local, settings = edit.scope == "project" if edit.scope else before.is_local, self.pages.index.settings
        lesson = Lesson(
            id=self.pages.draft(home).free_id(edit.text, ""),
            text=edit.text,
            runs=tuple(sorted(runs | inherited)),
            inherited=tuple(sorted(RunId(run).local.key for run in inherited)),
            local=local_mark(home, before, settings) if is_local else "",
            replaces=before.id,
            skill=about if home.scope else "",
            reach=_reach(edit, before.reach),
            cues=edit.cues or (() if is_widened else before.cues),
            basis=strongest([edit.basis, before.basis]) if inherits and before.basis else edit.basis,
            retaught=inherits and before.retaught,
            held=settings.review,
            at=stamp_of(edit.run),
        )
        return Located(home, lesson)

    def _put_new(self, new: Located, edit: Edit) -> None:
        self._put(new, edit)
        self.learned.append(new.ref)

    def _put(self, changed: Located, edit: Edit, again: bool = False) -> None:
        self.pages.draft(changed.page).put(changed.lesson)
        self.taught[edit.run.id].append(Teaching(changed.ref, edit.basis, again))

    def _revise(self, target: Located, edit: Edit) -> str:
        home = self._home_after(target, edit)
        # An exception for one project or person leaves the rule to the others, and is told here in its place.
        is_exception = self._narrows(target, home) and not self._is_local(target, home)
        if self._add(edit, home, target.skill, target) == "skipped":
            near = self._near(edit, home, target.skill)
            is_new_word = edit.basis == "user" and not (is_exception or self._is_sealed(edit, near))
            if not (is_new_word and self._is_banned(edit, home, near)):
                return "skipped"
            self._retire(target, edit)  # The new wording stays out, but the user has still said that the old is wrong.
            return "retired"
        if is_exception:
            return "added"
        self._retire(target, edit)
        self._retire_rule_behind(target, home, edit)
        return "revised"

    def _home_after(self, target: Located, edit: Edit) -> Place:
        """A revision stays where the lesson was, unless it names a scope. The agent's word widens nothing."""
        scope = edit.scope or ("project" if target.lesson.project else "")
        if scope in ("", target.page.scope):
            return target.page
        home = self._home(target.skill, scope, edit)
        widens = _breadth(home) > _breadth(target.page)
        return target.page if widens and edit.basis == "agent" else home

    def _narrows(self, target: Located, home: Place) -> bool:
        return _breadth(home) < _breadth(target.page) and not target.lesson.project

    def _is_local(self, target: Located, home: Place) -> bool:
        """Whether all of a lesson's evidence is this user's, and for a project's `home` from that project."""
        lesson, own = target.lesson, self.pages.own
        ids = self.pages.own_runs(lesson.runs, target.skill)
        is_for_all = lesson.note or lesson.promoted or lesson.dictated  # A person put it where it is.
        if is_for_all or not ids or len(ids) < len(lesson.runs) or not all(run_folder(own, one) for one in ids):
            return False
        return all(self.pages.private(find_run(own, one)).get(home.scope) == home for one in ids)

    def _repeat(self, target: Located, edit: Edit) -> str:
        """The same words again confirm a lesson, or move it to the scope that it turns out to have."""
        home = self._home_after(target, edit)
        may_narrow = self._narrows(target, home) and self._is_local(target, home)
        may_widen = edit.op == "revise" and _breadth(home) > _breadth(target.page)
        if target.lesson.retired or not (may_narrow or may_widen):
            return self._confirm(target, edit)
        self._retire(target, edit)
        self._retire_rule_behind(target, home, edit)
        self._put_new(self._new_lesson(edit._replace(text=target.lesson.text), home, target.skill, target), edit)
        return "revised"

    def _retire(self, target: Located, edit: Edit) -> None:
        lesson = target.lesson
        if not lesson.retired or lesson.retired_by:  # Else a person struck it out, and no run can bring it back.
            retired_by = tuple(sorted({*lesson.retired_by, self.pages.cited(edit.run.id, target.skill)}))
            with self.pages.draft(target.page).with_its_rivals():
                self._put(target._replace(lesson=lesson._replace(retired=True, retired_by=retired_by)), edit)

    def _retire_rule_behind(self, exception: Located, home: Place, edit: Edit) -> None:
        """An exception that comes to the page of its rule takes the rule's place."""
        rule = self.pages.draft(home).lessons.get(self.pages.draft(exception.page).forms(exception.lesson)[-1].replaces)
        if rule and not rule.retired and home != exception.page and self._may_overrule(Located(home, rule), edit):
            self._retire(Located(home, rule), edit)

    def _confirm(self, target: Located, edit: Edit) -> str:
        lesson, run = target.lesson, self.pages.cited(edit.run.id, target.skill)
        if lesson.retired or self._is_echo(edit, lesson.text):
            return "skipped"
        is_new = run not in lesson.runs
        again = is_new and edit.again and lesson.basis != "agent"
        # Where the basis was never recorded, the agent's word would be a step down.
        basis = lesson.basis if edit.basis == "agent" else strongest(filter(None, [lesson.basis, edit.basis]))
        confirmed = lesson.borne_out_by([run])._replace(
            basis=basis,
            retaught=lesson.retaught or again,
            cues=lesson.cues or edit.cues,
            reach=lesson.reach or _reach(edit, ""),
        )
        if confirmed == lesson:
            return "skipped"
        known = utc_stamp(last_taught(lesson.at, lesson.runs, target.skill, self.pages))
        at = lesson.at if edit.basis == "agent" else max(stamp_of(edit.run), known)
        self._put(target._replace(lesson=confirmed._replace(at=at)), edit, again)
        return "confirmed"

    def _current_form(self, target: Located, edit: Edit) -> Located:
        """A lesson may have been revised since the model saw it. Then a later correction is one of its heir."""
        seen = {target.lesson.id}
        run = self.pages.cited(edit.run.id, target.skill)
        while target.lesson.retired and run not in target.lesson.retired_by:
            lessons = self.pages.draft(target.page).lessons.values()
            heirs = [one for one in lessons if one.replaces == target.lesson.id and one.id not in seen]
            if not heirs:
                break
            target = target._replace(lesson=min(heirs, key=lambda heir: heir.retired))
            seen.add(target.lesson.id)
        return target

    def _may_overrule(self, target: Located, edit: Edit) -> bool:
        lesson = target.lesson
        is_anothers = target.skill != self.pages.own.id
        if (lesson.is_users and edit.basis not in _DELIBERATE) or (is_anothers and edit.basis == "agent"):
            return False
        corrects_the_agent = edit.basis == "user" and lesson.basis == "agent"
        was_given = any(id_of(ref) == lesson.id for ref in edit.run.injected)
        # An older run, imported late, does not overrule a newer one. A follow-up that it has gained since may.
        is_later = latest_moment(edit.run) >= last_taught(lesson.at, lesson.runs, target.skill, self.pages)
        has_later_turn = bool(self.rows.of(edit.run)) and self._is_news(edit)
        return corrects_the_agent or was_given or is_later or has_later_turn

    def _was_put_away_since(self, old: Located, edit: Edit) -> bool:
        """A lesson that was retired, or reworded by a person, returns only on the word of a newer run."""
        taught_it = self.pages.cited(edit.run.id, old.skill) in old.lesson.runs
        return taught_it or latest_moment(edit.run) < last_taught("", old.lesson.retired_by, old.skill, self.pages)

    def _is_echo(self, edit: Edit, text: str) -> bool:
        """The run was given this lesson, and only the agent's own words, not the user's or a tool's, repeat it."""
        if edit.basis in ("user", "tool"):
            return False
        return any(wording_key(one.lesson.text) == wording_key(text) for one in given_to(edit.run, self.pages))

    def _is_news(self, edit: Edit) -> bool:
        """Whether the evidence is in a part of the run that has not been compiled."""
        row = self.rows.of(edit.run)
        unread = edit.run.follow_ups[row.follow_ups if row else 0 :]
        return self.rows.was_edited(edit.run) or quotes(edit.quote, *(side for turn in unread for side in turn))


def _reach(edit: Edit, before: str) -> str:
    """Only deliberate words make a rule for every skill, or keep one so."""
    reach = "" if edit.reach == "none" else edit.reach or before
    return "skill" if reach == "all" and edit.basis not in _DELIBERATE else reach


def _breadth(page: Place) -> int:
    return ("project", "me", "").index(page.scope)
