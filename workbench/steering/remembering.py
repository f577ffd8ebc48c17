"""A person adds, rewords, moves, pins or accepts a lesson. No model is called, and their word is final."""

from functools import partial
from typing import NamedTuple

from workbench.base.dates import utc_stamp
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.secrets import redact
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.finding import live_lesson
from workbench.steering.undoing import LessonChange, record
from workbench.steering.withdrawing import blank_rows, full_name
from workbench.store.editing import edit_wiki
from workbench.store.ledgers import SAID
from workbench.store.refs import first_id, ref_to
from workbench.store.runs import RunId, check_scope
from workbench.store.safety import SafetyCopy
from workbench.store.strays import local_mark
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import MAX_LESSON, Lesson, Tombstone, clean_text
from workbench.store.wiki.page import sense
from workbench.store.wiki.reteaching import settle_contests


class Wish(NamedTuple):
    """What is None or empty stays as the lesson to `replace` has it."""

    text: str = ""
    skill: str | None = None
    scope: str | None = None
    always: bool | None = None
    replace: str = ""


class Steered(NamedTuple):
    """A lesson as an `action` has left it. `undo` is the token that undoes that.

    The action is `added`, `known`, `reworded`, `moved`, `pinned`, `unpinned` or `accepted`.
    """

    id: str
    skill: str
    scope: str
    text: str
    reach: str
    action: str
    undo: str

    @property
    def ref(self) -> str:
        return ref_to(self.id, self.skill, self.scope)


def remember(index: Index, wish: Wish) -> Steered:
    check_scope(wish.scope)
    text = _checked(wish.text) if wish.text or not wish.replace else ""
    if wish.replace:
        return _replace(index, wish._replace(text=text))
    page, about = _home(index, wish.skill or "", wish.scope or ("skill" if wish.skill else "me"))
    lesson = Lesson("", text, skill=about if page.scope else "", reach=_reach(wish.always, about, ""))
    lesson = lesson._replace(local=local_mark(page, lesson, index.settings) if wish.scope == "project" else "")
    change = edit_wiki(page, index.settings, partial(_arrive, page, _vouched(lesson)))
    return _steered(index, "known" if change.before else "added", [change])


def accept(index: Index, name: str) -> Steered:
    """Serve a lesson that waits for review, or settle the doubt about one. Later evidence may still correct it."""
    page, found = live_lesson(index, name)

    def settle(draft: Draft) -> LessonChange:
        settle_contests(draft, found.id)
        lesson = draft.lessons.get(found.id, found)
        basis = "stated" if lesson.basis == "agent" else lesson.basis
        draft.put(accepted := lesson._replace(held=False, vouched=True, basis=basis, at=utc_stamp()))
        return LessonChange(page, lesson, accepted)

    return _steered(index, "accepted", [edit_wiki(page, index.settings, settle)])


def _checked(text: str) -> str:
    text = clean_text(redact(text))
    if not any(character.isalnum() for character in text):
        raise UsageError('say what to remember, as in: wb remember "Amounts are in cents."')
    if len(text) > MAX_LESSON:
        raise UsageError(f"a lesson has at most {MAX_LESSON:,} characters; `wb import FILE` takes longer notes")
    return text


def _home(index: Index, skill: str, scope: str) -> tuple[Place, str]:
    """The page, and the id of the skill that the lesson is about. A skill's own repository is its project already."""
    if skill.startswith("@"):
        return index.page(skill), ""
    place = index.resolve(skill) if skill else None
    if place and (scope == "skill" or (scope == "project" and index.owns(place))):
        return place, place.id
    if scope == "skill":
        raise UsageError("name the skill whose wiki it goes in, with --skill")
    return index.page(f"@{scope}"), place.id if place else ""


def _reach(always: bool | None, about: str, before: str) -> str:
    if always is False or not (always or before):
        return ""
    return "skill" if about and before != "all" else "all"


def _vouched(lesson: Lesson) -> Lesson:
    return lesson._replace(basis="user", vouched=True, held=False, at=utc_stamp())


def _replace(index: Index, wish: Wish) -> Steered:
    source, old = live_lesson(index, wish.replace, wish.skill or "")
    was_about = old.about(source)
    page, about = source, was_about
    if wish.scope:
        page, about = _home(index, was_about if wish.skill is None else wish.skill, wish.scope)
    elif wish.skill is not None:  # Naming a skill never makes a private lesson public.
        page, about = _home(index, wish.skill, source.scope or ("project" if old.project else "skill"))
        page = source if source.scope and not wish.skill.startswith("@") else page
    reach = _reach(wish.always, about, old.reach if about == was_about or old.reach != "all" else "skill")
    new = _vouched(_refiled(old, source, page, about))._replace(reach=reach)
    new = new._replace(retaught=old.retaught and wish.always is not False)
    is_reworded, is_moved = wish.text not in ("", old.text, old.shown), page.store != source.store
    if is_reworded:
        new = Lesson("", wish.text, (), new.project, old.id, skill=new.skill, reach=reach, cues=old.cues)
        new = _vouched(new)
    is_local = wish.scope == "project" if wish.scope else old.is_local
    new = new._replace(local=local_mark(page, old, index.settings) if is_local else "")
    if is_moved and source.scope and page.scope != "project":  # Nobody has seen them, and they may be private.
        new = new._replace(cues=())
    if is_moved:
        return _steered(index, "moved", _move(index, source, old, page, new))

    def rewrite(draft: Draft) -> list[LessonChange]:
        if not (current := draft.lessons.get(old.id)) or current.retired:
            raise WorkbenchError(f"{old.id} has just been changed; `wb lessons` shows what stands now")
        changed = current._replace(retired=True) if is_reworded else new
        draft.put(changed)
        return [*([_arrive(page, new, draft)] if is_reworded else []), LessonChange(page, current, changed)]

    pinning = {True: "pinned", False: "unpinned", None: "accepted"}[wish.always]
    action = "reworded" if is_reworded else "moved" if about != was_about else pinning
    return _steered(index, action, edit_wiki(page, index.settings, rewrite))


def _refiled(lesson: Lesson, source: Place, page: Place, about: str) -> Lesson:
    """The lesson as it is written on `page`, citing the same runs."""

    def cited(runs: tuple[str, ...]) -> tuple[str, ...]:
        named = (full_name(run, lesson, source.id) for run in runs)
        own = (about, "@me", "@project")
        return tuple(sorted(str(run.local if run.skill in own else run) for run in named))

    refiled = lesson._replace(skill=about if page.scope else "", runs=cited(lesson.runs))
    refiled = refiled._replace(retired_by=cited(lesson.retired_by))
    if page.store == source.store:
        return refiled
    if lesson.note:
        return refiled._replace(id="", text=redact(lesson.shown), note=False, heading="", promoted=False)
    return refiled.unmarked._replace(promoted=False)


def _arrive(page: Place, lesson: Lesson, draft: Draft) -> LessonChange:
    """It keeps its id where that is free. A live lesson with the same words is vouched for in its place."""
    same = (one for one in draft.repeats(lesson) if not one.retired and one.project == lesson.project)
    if not lesson.retired and (known := next(same, None)):
        dictated = known.dictated or not (lesson.runs or known.note)
        draft.put(joined := _vouched(known)._replace(reach=lesson.reach or known.reach, dictated=dictated))
        return LessonChange(page, known, joined)
    if not lesson.id or draft.has_had(lesson.id):
        lesson = lesson._replace(id=draft.free_id(lesson.text, lesson.project), salt="")
    draft.put(lesson)
    return LessonChange(page, None, lesson)


def _move(index: Index, source: Place, old: Lesson, page: Place, new: Lesson) -> list[LessonChange]:
    """Its earlier wordings go with it to a private page. To a skill's wiki goes only what the user has just seen."""
    forms = SafetyCopy(source, index.settings).wiki().forms(old)
    leaving = forms if page.scope else [old]
    history = [one for one in leaving[new.replaces != old.id :] if page.scope and not one.note]
    history = [_refiled(one, source, page, new.skill)._replace(retired=True) for one in history]

    def arrive(draft: Draft) -> list[LessonChange]:
        """An exception that comes to the page of its rule takes the rule's place."""
        rule = draft.lessons.get(forms[-1].replaces)
        if not rule or rule.retired:
            return [_arrive(page, one, draft) for one in (new, *history)]
        draft.put(retired := rule._replace(retired=True))
        arriving = (new, *history) if history else (new._replace(replaces=rule.id),)
        return [*(_arrive(page, one, draft) for one in arriving), LessonChange(page, rule, retired)]

    def leave(draft: Draft) -> None:
        with draft.with_its_rivals():
            for lesson in leaving:  # Its runs are sealed, or compiling them afresh would bring it back to this page.
                draft.drop(lesson.id)
                draft.bury(Tombstone("lesson", lesson.id, runs=tuple(RunId(run).key for run in lesson.runs)))
                blank_rows(draft, lesson.runs if page.scope else ())

    arrived = edit_wiki(page, index.settings, arrive)
    edit_wiki(source, index.settings, leave)
    if old.note:
        index.remark(f"{source.wiki}:{old.line}: your own line is served no more, but stays until you delete it")
    return [*arrived, *(LessonChange(source, lesson, None) for lesson in leaving)]


def _steered(index: Index, action: str, changes: list[LessonChange]) -> Steered:
    """The first of `changes` has the lesson that stands."""
    page, _, lesson = changes[0]
    assert lesson
    if any(change.before and change.before.promoted for change in changes[1:]):
        index.remark("the old wording was promoted into SKILL.md; `wb lint` shows the line to change")
    if action != "accepted":
        SAID.add(index.settings, [first_id(lesson.id)])
    undo = record(index.settings, action, changes)
    skill = lesson.about(page)
    return Steered(lesson.id, skill, page.scope, redact(sense(lesson)), lesson.reach, action, undo)
