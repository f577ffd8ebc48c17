"""`Library`, the front door that the command line, the hooks, the MCP server and Python programs share.

Each method makes one call to a lower layer, which it imports when called, because every command pays for what is
imported here. What takes several steps is in `workflows/`.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from workbench import agents
from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import not_negative
from workbench.base.files import StrPath, absolute
from workbench.index import Index
from workbench.index.opening import open_index
from workbench.skills.locate import Place
from workbench.skills.roots import Root, named_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import date
    from threading import Event
    from typing import Any, Literal, Self

    import networkx as nx

    from workbench.agents.hook_file import Scope
    from workbench.authoring.adopt import Adopted
    from workbench.authoring.lint import Report
    from workbench.authoring.pack import Packed
    from workbench.authoring.promote import Promotion, Proposal
    from workbench.authoring.scaffold import Created
    from workbench.background.watching import Change
    from workbench.base.checks import Check
    from workbench.capture.importing import Imported
    from workbench.compiler.compile import Compiled
    from workbench.compiler.notes import NotesPlan
    from workbench.compiler.tidy import Tidied
    from workbench.connecting import Connection
    from workbench.context.choosing import Context
    from workbench.evals.tasks.benchmark import Benchmark
    from workbench.evals.tasks.comparison import Comparisons
    from workbench.evals.tasks.eval_set import TaskEval
    from workbench.evals.viewer.review import Review
    from workbench.graph.related import Related
    from workbench.graph.structure import Hop, Overview, Stage
    from workbench.index.learned import Learned
    from workbench.index.listing import Entry, RunFacts
    from workbench.index.match import Match
    from workbench.index.served import Served
    from workbench.models import Model
    from workbench.obsidian import Vault
    from workbench.runner.plan import Plan
    from workbench.runner.running import Ran
    from workbench.skills.conditions import Resolved
    from workbench.skills.records import Skill
    from workbench.steering.history import History, LessonRecord
    from workbench.steering.importing import ImportedNotes
    from workbench.steering.migration import Move
    from workbench.steering.projects import ProjectFacts, Split, Waiting
    from workbench.steering.remembering import Steered
    from workbench.steering.restore import Restored
    from workbench.steering.retraction import Retraction
    from workbench.steering.sharing import Shared
    from workbench.steering.stats import Stats
    from workbench.steering.sync import LessonsSynced
    from workbench.steering.undoing import Undone
    from workbench.store.runs import FollowUp, Run
    from workbench.views.arrange import Arrangement, Classification
    from workbench.views.levels import Style
    from workbench.views.sync import Synced
    from workbench.web.server import LocalServer

RUN_TIMEOUT = 1800.0
SETTLE = 10.0


class Library:
    """One or more folders of skills, and what those skills have learned.

    >>> library = Library("path/to/skills")
    >>> library.archive("user-behavior", input="Retention for May", summary="- The export is in UTC.")
    >>> library.compile_wiki("user-behavior", backend="offline")
    >>> library.context("competitor-analysis", task="Compare daily retention").text

    Every call sees the files as they are at that moment. A failure raises `WorkbenchError`.
    """

    def __init__(
        self,
        *paths: StrPath | Root,
        home: StrPath | None = None,
        cwd: StrPath | None = None,
        remark: Callable[[str], None] | None = None,
        hurry: float | None = None,
    ) -> None:
        """Open the libraries at `paths`; without any, those in `WB_LIBRARY`, or else the ones that agents read.

        `home` stands in for `WB_HOME`. `cwd` decides the project and defaults to the working folder. `remark` is
        called with what the user should know but what stops nothing, such as a file that cannot be read. `hurry`
        is for hooks: the seconds after which an answer is given from as much as has been indexed.
        """
        self.named = paths or named_in_environment()
        self.index = index = open_index(self.named, home, cwd, remark, hurry)
        self.settings, self.cwd, self.roots, self.remark = index.settings, index.cwd, list(index.roots), index.remark

    def place(self, skill: str) -> Place:
        """Where a skill is, given its id, declared name or folder. What an update or a move took is brought back."""
        from workbench.steering.attending import place_named

        return place_named(self.index, skill)

    def close(self) -> None:
        """Release the index. The library can still be used, and opens it again."""
        self.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def archive(
        self,
        skill: str,
        input: str = "",
        summary: str = "",
        *,
        topic: str = "",
        attach: Sequence[StrPath] = (),
        outcome: str = "success",
        date: date | str | None = None,
        project: str | None = None,
        origin: str = "archive",
        errors: str = "",
        follow_ups: Sequence[FollowUp] = (),
        files_read: Sequence[StrPath] = (),
        files_written: Sequence[StrPath] = (),
        injected: Sequence[str] = (),
        source: str = "",
        provider: str | None = None,
        scope: str = "",
    ) -> Run:
        """Record one run under the skill's raw/, without secrets. No model is called.

        `outcome` is success, partial, failure or interrupted. `date` is a date or a time, by default now. An
        `origin` other than `archive` says that `summary` is an agent's captured answer. `injected` lists the `ref`
        of each lesson that the run was given. `source` is any text that identifies where the run was captured;
        archiving it again returns the first run, or raises `Retracted` if that was taken back. `scope` says
        whose lessons it teaches: the `skill`'s, the `project`'s, or `me`. `provider` has seen the run already, and
        is by default that of the conversation that this runs inside.
        """
        from workbench.workflows.archiving import archive

        return archive(
            self.index,
            skill,
            input=input,
            summary=summary,
            topic=topic,
            attach=attach,
            outcome=outcome,
            date=date,
            project=project,
            origin=origin,
            errors=errors,
            follow_ups=tuple(follow_ups),
            files_read=tuple(map(str, files_read)),
            files_written=tuple(map(str, files_written)),
            injected=tuple(injected),
            source=source,
            provider=provider,
            scope=scope,
        )

    def follow_up(self, skill: str, run: str, user: str, answer: str = "", number: int | None = None) -> bool:
        """Add a later turn to a run, which makes it pending again. Says whether anything was written.

        `number` counts from 1 and defaults to the next; a turn that is already there is left as it is.
        """
        from workbench.store.recording import record_follow_up
        from workbench.store.runs import FollowUp

        return record_follow_up(self.place(skill), self.settings, run, FollowUp(user, answer), number)

    def compile_wiki(
        self,
        skill: str,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        rebuild: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
        only: Collection[str] | None = None,
    ) -> Compiled:
        """Compile a skill's pending runs into its wiki. With nothing pending, nothing is written or called.

        `backend` is as for `--backend`, or a `Model`; it and `model` default to the settings. `rebuild` compiles the
        runs in raw/ afresh and keeps what people wrote. `approve` is told the number of model calls first, and may
        decline. `only` limits the work to those runs. If a call fails, its runs stay pending and the error is raised.
        """
        from workbench.compiler.job import Job
        from workbench.workflows.compiling import compile_here

        job = Job(self.place(skill).id, only, rebuild, dry_run, progress, approve)
        return compile_here(self.index, job, backend, model)[0]

    def compile_all(
        self,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        rebuild: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> builtins.list[Compiled]:
        """Like `compile_wiki` for every skill that has runs waiting. A skill that fails has its `error` set.

        Unless libraries were named, that includes the skills that other projects have of their own.
        """
        from workbench.compiler.job import Job
        from workbench.workflows.compiling import compile_everywhere

        job = Job(None, None, rebuild, dry_run, progress, approve)
        return compile_everywhere(self.index, bool(self.named), job, backend, model)

    def compile_prompt(self, skill: str, tidy: bool = False, provider: str = "") -> str:
        """The request for the next batch of runs, or of lessons to `tidy`, for any model. Empty when none waits.

        Inside a conversation, or for a `provider`, it has only this project's runs, and none of another provider.
        """
        from workbench.workflows.compiling import next_prompt

        return next_prompt(self.index, self.place(skill), tidy, provider)

    def tidy(
        self,
        skill: str,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        reply: str | dict[str, Any] | None = None,
        undo: bool = False,
        dry_run: bool = False,
        approve: Approve | None = None,
    ) -> Tidied:
        """Merge a skill's repeated lessons, settle contradictions and add cues, or `undo` the latest tidying.

        With a `reply` to `compile_prompt(skill, tidy=True)`, no model is called.
        """
        from workbench.workflows.compiling import tidy

        return tidy(self.index, self.place(skill), backend, model, reply, undo, dry_run, approve)

    def apply(self, skill: str, reply: str | dict[str, Any]) -> Compiled:
        """Check a reply to `compile_prompt` and apply it. A bad one raises, and changes nothing."""
        from workbench.workflows.compiling import apply_reply

        return apply_reply(self.index, self.place(skill), reply)

    def context(self, skill: str, task: str = "", budget: int | None = None) -> Context:
        """The lessons to read before running `skill` on `task`: its own and its neighbours'.

        The block never exceeds `budget`, in UTF-16 units, which defaults to the `budget` setting.
        """
        from workbench.workflows.telling import context_for

        return context_for(self.index, skill, task, budget)

    def recall(
        self, skill: str, prompt: str = "", *, command: str = "", error: str = "", told: Collection[str] = ()
    ) -> Context:
        """The few lessons that answer a later `prompt`, a `command` or its `error` in a run of `skill`, if any do.

        `told` has the `ref` of each lesson that the run has been given, and those are left out.
        """
        from workbench.context.reserve import recalled

        return recalled(self.index, self.place(skill).id, set(told), prompt, command, error)

    def discover(self, skill: str, limit: int | None = 10) -> Related:
        """Related skills, strongest first, with the reasons. A `limit` of None gives all."""
        from workbench.graph.related import discover

        return discover(self.index, self.place(skill).id, limit and not_negative("limit", limit))

    def search(self, words: str, limit: int = 10) -> builtins.list[Served]:
        """Lessons from every wiki, best first. The words are plain text, never search syntax."""
        from workbench.context.search import search

        return search(self.index, words, not_negative("limit", limit))

    def match(self, request: str, limit: int = 5) -> builtins.list[Match]:
        """The skills that fit a request, best first."""
        from workbench.index.match import match

        return match(self.index, request, not_negative("limit", limit))

    def list(self) -> builtins.list[Entry]:
        """Every skill, by id, with its status and counts."""
        from workbench.index.listing import entries

        return entries(self.index)

    def entry(self, skill: str) -> Entry:
        """One row of `list`."""
        from workbench.index.listing import entries

        return entries(self.index, self.place(skill).id)[0]

    def skill(self, skill: str) -> Skill:
        """A skill's SKILL.md, parsed."""
        from workbench.skills.parse import parse_place

        return parse_place(self.place(skill), self.settings)

    def runs(self, skill: str | None = None) -> builtins.list[RunFacts]:
        """The runs of one skill or of all, oldest first."""
        from workbench.index.listing import run_facts

        return run_facts(self.index, skill and self.place(skill).id)

    def lessons(self, skill: str) -> builtins.list[LessonRecord]:
        """What a skill has learned, retired lessons included: its wiki's, then the private ones that apply here.

        `skill` may also be a private page, `@me` or `@project`.
        """
        from workbench.steering.attending import page_named
        from workbench.steering.history import learned_with

        return learned_with(self.index, page_named(self.index, skill))

    def learned(
        self,
        *,
        since: date | str | None = None,
        skill: str | None = None,
        scope: str | None = None,
        doubtful: bool = False,
        held: bool = False,
        limit: int | None = None,
    ) -> builtins.list[Learned]:
        """Every lesson that applies here, newest first; or only the `doubtful`, or those `held` for review."""
        from workbench.index.learned import Wanted
        from workbench.steering.listing import first_day, list_lessons

        limit = limit and not_negative("limit", limit)
        return list_lessons(self.index, Wanted(first_day(since), skill or None, scope, doubtful, held, limit))

    def stats(self, skill: str | None = None, since: date | str | None = None) -> Stats:
        """Whether lessons help and what they cost, by skill and by week."""
        from workbench.steering.listing import first_day
        from workbench.steering.stats import stats

        return stats(self.index, skill, first_day(since))

    def remember(
        self,
        text: str = "",
        *,
        skill: str | None = None,
        scope: str | None = None,
        always: bool | None = None,
        replace: str = "",
    ) -> Steered:
        """Add a lesson in the user's words; or reword, move, pin or unpin the one whose id is `replace`.

        `scope` is `skill`, `project` or `me`. A new lesson is by default its skill's, and without a skill the user's.
        """
        from workbench.steering.remembering import Wish
        from workbench.workflows.lessons import remember

        return remember(self.index, Wish(text, skill, scope, always, replace))

    def accept(self, id: str) -> Steered:
        """Serve a lesson that is held for review, or settle the doubt about one. `retract` rejects it."""
        from workbench.workflows.lessons import accept

        return accept(self.index, id)

    def undo(self, token: str = "") -> Undone:
        """Undo a `remember`, an `accept` or a lesson's `retract`, given its result's `undo`; by default the latest."""
        from workbench.workflows.lessons import undo

        return undo(self.index, token)

    def lesson(self, skill: str, id: str | None = None) -> History:
        """A lesson's evidence and history. The id alone will do, in place of `skill`."""
        from workbench.workflows.looking_up import history_of

        return history_of(self.index, skill, id)

    def retract(self, skill: str, id: str | None = None, erase: bool = False) -> Retraction:
        """Withdraw a lesson, or a run and the lessons that rest only on it. No run or merge brings them back.

        The id alone will do, in place of `skill`. `erase` also deletes the run from raw/, the safety copies and the
        index, or a note's own lines from the wiki.
        """
        from workbench.workflows.retracting import retract_anywhere

        return retract_anywhere(self.index, skill, id, erase)

    def project(self) -> ProjectFacts:
        """The project that `cwd` belongs to: what identifies it, its folders and its private page."""
        from workbench.steering.projects import describe

        return describe(self.index)

    def projects(self) -> builtins.list[ProjectFacts]:
        """This project, and every other that has a private page or a name."""
        from workbench.steering.projects import all_projects

        return all_projects(self.index)

    def name_project(self, name: str) -> ProjectFacts:
        """Name this project, in every clone and worktree of it."""
        from workbench.steering.projects import name_project

        return name_project(self.index, name)

    def join_project(self, other: StrPath) -> ProjectFacts:
        """Make this project one with `other`, given by its folder, name or key. Both have the lessons of both."""
        from workbench.steering.projects import join

        return join(self.index, os.fspath(other))

    def split_project(self) -> Split:
        """Make this folder a project of its own, with the lessons that were learned only here."""
        from workbench.steering.projects import split

        return split(self.index)

    def claim(self, ids: Sequence[str] = (), source: str | None = None) -> builtins.list[Waiting]:
        """Take for this project the lessons in `project().waiting` that have these `ids`, or all of them.

        With `source` they come instead from another folder name in format 1, or from another project.
        """
        from workbench.steering.projects import claim

        return claim(self.index, ids, source)

    def migrate(self, dry_run: bool = False) -> builtins.list[Move]:
        """Move the lessons that format 1 marked `project=NAME` in wiki.md to their projects' private pages."""
        from workbench.workflows.upkeep import migrate_all

        return migrate_all(self.index, dry_run)

    def sync(self, remote: str | None = None, runs: bool = False) -> LessonsSynced:
        """Bring private pages and plugins' wikis in step with a git `remote`, by default the one used last.

        With `runs`, the runs of plugins' skills travel too.
        """
        from workbench.workflows.upkeep import sync_lessons

        return sync_lessons(self.index, remote, runs)

    def share_with_team(self, skill: str) -> Shared:
        """In this project, keep the lessons of a plugin's skill in the repository."""
        from workbench.workflows.upkeep import share_and_reopen

        shared, self.index = share_and_reopen(self.index, self.index.resolve(skill))
        return shared

    def losses(self) -> dict[str, builtins.list[str]]:
        """Bring every safety copy up to date, and say what has vanished from which skill and not come back."""
        from workbench.steering.upkeep import keep_all

        return keep_all(self.index)

    def restore(
        self, skill: str | None = None, discard: bool = False, source: str | None = None
    ) -> builtins.list[Restored]:
        """Bring back the runs, wiki and meta that vanished from one skill or from any, merged with anything newer.

        With `discard`, they were deleted on purpose, and the safety copy lets them go too. `source` names a skill
        that is gone, whose knowledge `skill` gets or is let go.
        """
        from workbench.workflows.upkeep import restore_lost

        return restore_lost(self.index, skill, discard, source)

    def connect(
        self, scope: Scope = "user", backend: str | None = None, model: str | None = None, agent: str = agents.DEFAULT
    ) -> Connection:
        """Install the hooks in an agent's settings: the `user`'s, the `project`'s, or its uncommitted `local` ones.

        The hooks will see this home and these libraries. The back end and model for background work are pinned:
        those given, else those pinned before, else a logged-in `claude`, else an API key.
        """
        from workbench.connecting import connect

        return connect(self.index, self._named_libraries(), scope, backend, model, agent)

    def disconnect(self, scope: Scope = "user", agent: str = agents.DEFAULT) -> builtins.list[Path]:
        """Take the hooks out again, and name the files that had them. Runs and lessons stay."""
        from workbench.connecting import disconnect

        return disconnect(self.index, scope, agent)

    def import_transcripts(
        self,
        paths: Sequence[StrPath] = (),
        *,
        since: date | str | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Archive the runs in agents' transcripts that are not archived yet. No model is called.

        `paths` are transcripts or folders of them, by default all that they keep. `since` is the first day wanted.
        """
        from workbench.capture.importing import Importer, transcripts_under

        return Importer(self.index_at, since, dry_run).run(transcripts_under(paths), progress)

    def plan_notes(
        self,
        paths: Sequence[StrPath],
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        skill: str | None = None,
        scope: str | None = None,
        approve: Approve | None = None,
    ) -> NotesPlan:
        """What `import_notes` would learn from these notes files or folders, and where each lesson would go.

        `skill` and `scope` file them all alike. Entries that were imported before are passed over.
        """
        from workbench.compiler.notes import Filing, plan
        from workbench.models import choose_model

        files, chosen = [absolute(path, self.cwd) for path in paths], choose_model(self.settings, backend, model)
        return plan(self.index, self.index_at, files, Filing(skill, scope), chosen, approve)

    def import_notes(self, plan: NotesPlan) -> ImportedNotes:
        """Save the planned lessons. The notes files are never changed, and `undo` takes it all back."""
        from workbench.workflows.upkeep import save_notes

        return save_notes(self.index, plan)

    def doctor(self) -> builtins.list[Check]:
        """Check the libraries, the hooks, the back end, recent activity and the machine. No model is called."""
        from workbench.doctor.examining import examine

        return examine(self.index, self._named_libraries())

    def seen_from(self, cwd: StrPath, remark: Callable[[str], None] | None = None) -> Self:
        """This library as a conversation in another folder has it: with that project, and that project's skills."""
        return type(self)(*self.named, home=self.settings.home, cwd=cwd or self.cwd, remark=remark)

    def index_at(self, cwd: StrPath) -> Index:
        """The index of `seen_from(cwd)`."""
        return self.seen_from(cwd).index

    def _named_libraries(self) -> builtins.list[str]:
        return [root.path for root in self.roots] if self.named else []

    def graph(self) -> nx.Graph[str]:
        """Every skill and every pair that `discover` relates.

        An edge has `weight`, which is the declared score, and `basis`, `reasons` and `flows`. Only in a very large
        library are weak edges dropped, and then `graph.graph["left_out"]` says which.
        """
        from workbench.workflows.graphs import whole_graph

        return whole_graph(self.index)

    def export_graph(self, format: Literal["json", "graphml", "mermaid"]) -> Iterator[str]:
        """The graph as a file's text, piece by piece. Remarks on whatever the file leaves out."""
        from workbench.graph.formats import export

        return export(self.index, format)

    def overview(self) -> Overview:
        """The clusters, the central skills and the stages of the data flow."""
        from workbench.workflows.graphs import overview_of

        return overview_of(self.index)

    def path(self, start: str, end: str) -> builtins.list[Hop]:
        """The shortest chain of neighbours from one skill to another, or nothing if there is none."""
        from workbench.workflows.graphs import path_between

        return path_between(self.index, self.place(start).id, self.place(end).id)

    def flow(self, skill: str, side: Literal["upstream", "downstream"]) -> builtins.list[Stage]:
        """The skill and all that feed it, or that it feeds, in the order in which to run them."""
        from workbench.workflows.graphs import flow_of

        return flow_of(self.index, self.place(skill).id, side)

    def obsidian(self) -> Vault:
        """Write `_graph/` in the first writable library, which makes that folder a vault to open in Obsidian."""
        from workbench.obsidian import make_vault

        return make_vault(self.index)

    def dashboard(self, output: StrPath | None = None) -> Path:
        """Write one self-contained HTML page, by default under `WB_HOME`, and say where.

        A page written to `output` may be passed on, so it lacks private lessons.
        """
        from workbench.dashboard.page import write_dashboard

        file = None if output is None else self.cwd / os.path.expanduser(output)
        return write_dashboard(self.index, bool(self.named), file)

    def live_dashboard(self, port: int = 0) -> LocalServer:
        """A server for the page on which lessons can be changed. It listens at `url`, and answers during `run`."""
        from workbench.dashboard.live import LiveDashboard

        return LiveDashboard(self, bool(self.named)).server(port)

    def new(self, name: str, description: str, *, triggers: Sequence[str] = (), chinese: bool | None = None) -> Created:
        """Scaffold a skill in the first writable library, or in ~/.claude/skills if there is no library yet.

        `triggers` are phrases that should start it. The text is in the description's language, unless `chinese` says.
        """
        from workbench.authoring.scaffold import create

        return create(self.index, name, description, triggers, chinese)

    def propose(
        self,
        skill: str,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        min_runs: int = 3,
        lessons: Sequence[str] = (),
        approve: Approve | None = None,
    ) -> Proposal:
        """A patch that writes up to five lessons into SKILL.md, for `promote` or `reject`. The skill is not changed.

        It takes the lessons that `min_runs` runs bear out and that were never rejected, or else those in `lessons`.
        A lesson that belongs to one project is never taken.
        """
        from workbench.authoring.promote import Promoter

        return Promoter(self.index, self.place(skill)).propose(min_runs, lessons, backend, model, approve)

    def reject(self, proposal: Proposal) -> Promotion:
        """Turn a proposal down. Its lessons are still served, and are not proposed again."""
        from workbench.authoring.promote import Promoter

        return Promoter(self.index, self.place(proposal.skill)).reject(proposal)

    def promote(
        self,
        proposal: Proposal,
        consent: Callable[[Promotion], bool | None] | None = None,
        *,
        bench: bool = True,
        runs_per_query: int = 3,
        allowed_tools: Sequence[str] = (),
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Promotion:
        """Apply a proposal, so that its lessons stand in SKILL.md and are no longer injected.

        Where the skill has evals and Claude Code is logged in, it is benchmarked first, and a lower pass rate rejects
        it. Then `consent` is asked, if given: False rejects it too, and None leaves it open.
        """
        from workbench.evals.tasks.execution import Trials
        from workbench.workflows.authoring import promote

        trials = Trials(runs_per_query, allowed_tools=allowed_tools) if bench else None
        return promote(self.index, proposal, consent, trials, progress, approve)

    def pack(
        self,
        skill: str,
        output: StrPath = ".",
        *,
        with_wiki: bool = False,
        exclude: Sequence[str] = (),
        allow: Sequence[str] = (),
        github: bool = False,
        repo: str | None = None,
        consent: Callable[[str, int], bool] | None = None,
    ) -> Packed:
        """Validate a skill (or any folder with a SKILL.md), check it for secrets, and write its `.skill` package.

        `output` is a folder or a `.skill` file. `exclude` has patterns of paths to leave out, and `allow` the files
        to pack although they seem to hold a secret. `github` also creates the private repository `repo`, by default
        named after the skill, unless `consent`, told that name and the number of files, declines.
        """
        from workbench.authoring.pack import Selection, pack

        selection = Selection(with_wiki, exclude, allow)
        return pack(self.index, skill, absolute(output, self.cwd), selection, github, repo, consent)

    def lint(self, *skills: str, rules: Sequence[str] = (), ignore: Sequence[str] = (), fix: bool = False) -> Report:
        """Every problem of the skills named, or of the whole library. One skill may be a folder outside it.

        `rules` keeps only those rules, and `ignore` drops some. `fix` first mends the findings marked `fixable`.
        """
        from workbench.authoring.lint import lint

        return lint(self.index, skills, rules, ignore, fix)

    def init(
        self,
        skill: str | None = None,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        steps: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> builtins.list[Adopted]:
        """Draft the empty fields of a skill's meta.md or, with no skill, a meta.md for each that declares nothing.

        `steps` adds the opening `wb context` and closing `wb archive` steps to SKILL.md. `dry_run` drafts but writes
        nothing. `approve` is told the number of model calls first. Among all skills, one that fails has `error` set.
        """
        from workbench.workflows.authoring import adopt

        return adopt(self.index, skill, backend, model, steps, dry_run, progress, approve)

    def plan_run(self, request: str, skill: str | None = None, *, budget: int | None = None) -> Plan:
        """Choose the skill for a request, unless it is named, and build the prompt. No model is called.

        `budget` bounds the lessons, as in `context`. If no skill clearly fits, it raises `NoSkill`.
        """
        from workbench.workflows.running import plan_run

        return plan_run(self.index, request, skill, budget)

    def run(
        self,
        request: str | Plan,
        backend: str | Model | None = None,
        model: str | None = None,
        *,
        archive: bool = True,
        max_tokens: int | None = None,
        timeout: float = RUN_TIMEOUT,
        show: Callable[[str], None] = lambda _: None,
    ) -> Ran:
        """Run a request, or a plan from `plan_run`; then archive the run and compile it.

        `show` is given the answer as it comes, in whole lines by the end. A run that fails or is interrupted after
        the model has begun is archived as that, and the error is raised. If only compiling fails, it is a remark.
        """
        from workbench.runner.running import Limits
        from workbench.workflows.running import run

        return run(self.index, request, backend, model, Limits(max_tokens, timeout), archive, show)

    def watch(
        self, backend: str | None = None, model: str | None = None, *, settle: float = SETTLE, stop: Event | None = None
    ) -> Iterator[Change]:
        """Keep the index, the synced folders and the Obsidian notes fresh until `stop` is set, saying what happens.

        Runs written by hand are compiled once they have been still for `settle` seconds, with the back end and
        model of background work by default, and within its daily cap. A failure is a `problem`, and stops nothing.
        """
        from workbench.background.watching import watch

        return watch(self.index, backend, model, settle, stop)

    def catalogue(self, style: Style = "xml", view: str | None = None) -> str:
        """The skills that a model may start here, for a system prompt; with `view`, only that view's.

        `style` is xml, for `<available_skills>`, or markdown. With no such skill the text is empty.
        """
        from workbench.views.levels import catalogue_of

        return catalogue_of(self.index, style, None if view is None else self.view(view))

    def compiled(self, skill: str, normalize: bool | None = None) -> Resolved:
        """A skill's whole SKILL.md as it applies on this machine. `normalize` defaults to `normalize_commands`."""
        from workbench.views.levels import compiled, heads

        return compiled(heads(self.index, skill)[0], self.index, normalize)

    def read_file(self, skill: str, name: str) -> bytes:
        """One file of a skill. A name that leads out of its folder, also through a link, is refused."""
        from workbench.views.bundle import read_file

        return read_file(self.index.resolve(skill).folder, name)

    def views(self) -> Arrangement:
        """The views of the first library that has a views file, or else of the first that has skills."""
        from workbench.views.managing import arranged

        return arranged(self.index)

    def view(self, name: str) -> builtins.list[str]:
        """The skills in one view."""
        from workbench.views.managing import members

        return members(self.index, name)

    def add_view(self, name: str, skills: Sequence[str] = (), *, description: str = "", default: bool = False) -> Path:
        """Add a view, move `skills` into it, and return the views file. A new default view takes over from the old."""
        from workbench.views.managing import add

        return add(self.index, name, skills, description, default)

    def move_to_view(self, skills: Sequence[str], view: str) -> Path:
        """List `skills` in `view` and in no other, and return the views file."""
        from workbench.views.managing import move

        return move(self.index, skills, view)

    def classify_views(
        self,
        *,
        primary_count: int | None = None,
        budget: int | None = None,
        dry_run: bool = False,
        approve: Callable[[Classification], None] | None = None,
    ) -> Classification:
        """Make the default view the most used skills that all keep their description in Claude Code's listing.

        `primary_count` is the most to take. `budget` is the whole listing's size in columns, by default what the
        client's settings make it. `approve` sees the result before it is saved, and may raise.
        """
        from workbench.views.managing import classify_by_use

        return classify_by_use(self.index, primary_count, budget, dry_run, approve)

    def sync_view(self, target: StrPath, *, dry_run: bool = False) -> Synced:
        """Fill `target`, a folder that an agent reads, with the default view and the skill-discover skill.

        The sources are the libraries that were named, or else those that `target` was last filled from. One that an
        agent already reads is refused. Nothing that sync did not write is changed or deleted.
        """
        from workbench.views.managing import fill

        return fill(self.index, target, bool(self.named), dry_run)

    def unsync_view(self, target: StrPath, *, dry_run: bool = False) -> Synced:
        """Take out of `target` all that `sync_view` put there."""
        from workbench.views.managing import empty

        return empty(self.index, target, dry_run)

    def task_evals(self, skill: str) -> builtins.list[TaskEval]:
        """The evals in the skill's evals/evals.json that can be graded. Empty if there is nothing to benchmark."""
        from workbench.evals.tasks.bench import gradable_evals

        return gradable_evals(self.place(skill))

    def eval_bench(
        self,
        skill: str | None = None,
        baseline: StrPath | None = None,
        *,
        skill_path: StrPath | None = None,
        candidate: StrPath | None = None,
        candidate_text: str | None = None,
        eval_set: StrPath | None = None,
        workspace: StrPath | None = None,
        runs_per_query: int = 3,
        num_workers: int = 4,
        timeout: float = 600,
        allowed_tools: Sequence[str] = (),
        model: str | None = None,
        backend: str | Model | None = None,
        grader_model: str | None = None,
        analyze: bool = True,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Benchmark:
        """Run the task evals of `skill` (or of the folder `skill_path`) through Claude Code, and grade them.

        The candidate is the skill as it is, unless `candidate` (a folder or a SKILL.md) or `candidate_text` (the text
        of a SKILL.md) stands in for it. `baseline` is `none`, `no-lessons`, `current`, `previous`, `git:REVISION`, or
        a folder or SKILL.md; by default `current` if there is a stand-in, else `none`. Except under `none` and
        `no-lessons`, both sides get the lessons that `context` gives for each prompt. The skill is never changed.

        `model` does the tasks, by default the client's own. `backend` and `grader_model` choose the grader, and the
        analyst if `analyze` is on. `approve` is told the number of calls first, and may decline. The runs and
        benchmark.json go into a new iteration of `workspace`, by default `SKILL-workspace` beside the skill.

        A trial or grader that fails is counted in `errors`, and is neither a pass nor a fail. If no eval was graded
        on both sides, WorkbenchError is raised. To gate a change, require `complete and not regression`.
        """
        from workbench.evals.tasks.bench import benchmark
        from workbench.evals.tasks.execution import Trials
        from workbench.evals.tasks.roles import Judging
        from workbench.evals.tasks.versions import Versions

        versions = Versions(skill, skill_path, baseline, candidate, candidate_text, eval_set, workspace)
        judging = Judging(backend, grader_model, analyze, num_workers, progress, approve)
        return benchmark(self.index, versions, Trials(runs_per_query, timeout, allowed_tools, model), judging)

    def eval_aggregate(
        self,
        workspace: StrPath,
        baseline: str | None = None,
        *,
        candidate: str | None = None,
        grade: bool = False,
        analyze: bool = True,
        num_workers: int = 4,
        backend: str | Model | None = None,
        grader_model: str | None = None,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Benchmark:
        """Add up an iteration that an agent filled in, or a workspace's newest, and write its benchmark.json.

        `candidate` and `baseline` name configuration folders, where their names do not tell. No model is called,
        unless `grade` asks for the runs without grades to be graded first (and, with `analyze`, for fresh notes).
        """
        from workbench.evals.tasks.bench import add_up_workspace
        from workbench.evals.tasks.roles import Judging

        judging = Judging(backend, grader_model, analyze, num_workers, progress, approve) if grade else None
        return add_up_workspace(self.index, workspace, candidate, baseline, judging)

    def eval_compare(
        self,
        first: StrPath,
        second: StrPath | None = None,
        *,
        task: str = "",
        expectations: Sequence[str] = (),
        candidate: str | None = None,
        baseline: str | None = None,
        num_workers: int = 4,
        backend: str | Model | None = None,
        model: str | None = None,
        progress: Progress | None = None,
        approve: Approve | None = None,
    ) -> Comparisons:
        """Judge outputs blind, in both orders. A side wins only if it wins in both.

        With `second`, the two files or folders are A and B, and `task` is what was asked; run folders know it.
        Alone, `first` is a workspace or iteration: A is the candidate, and each eval gets a comparison.json.
        """
        from workbench.evals.tasks.comparison import compare
        from workbench.evals.tasks.roles import Judging

        judging = Judging(backend, model, workers=num_workers, progress=progress, approve=approve)
        return compare(self.index, first, second, task, expectations, candidate, baseline, judging)

    def eval_view(
        self,
        workspace: StrPath,
        previous_workspace: StrPath | None = None,
        *,
        skill_name: str = "",
        candidate: str | None = None,
        baseline: str | None = None,
    ) -> Review:
        """The review of an iteration, or of a workspace's newest: call its `server()` or `write_static(path)`.

        `previous_workspace` is shown beside it, and defaults to the iteration before.
        """
        from workbench.evals.viewer.review import Review

        return Review(self.index, workspace, previous_workspace, skill_name, candidate, baseline)
