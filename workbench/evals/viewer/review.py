"""One page for an iteration, served or written to a file. It is the same page, and it needs no network.

The benchmark on it is added up afresh from the runs, so it cannot disagree with the grades beside it.
"""

from pathlib import Path
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, StrPath, shipped, write_atomic
from workbench.base.text import digest
from workbench.evals.documents import fields, read_json, text_of
from workbench.evals.tasks.benchmark import Sides, add_up, choose_sides, skill_name_of
from workbench.evals.tasks.contents import files_in
from workbench.evals.tasks.versions import find_workspace
from workbench.evals.tasks.workspace import (
    CANDIDATES,
    Eval,
    Iteration,
    TrialResult,
    earlier_iterations,
    read_iteration,
    transcript_of,
)
from workbench.evals.viewer.earlier import Earlier, change_of, earlier_runs, overall
from workbench.evals.viewer.feedback import Feedback
from workbench.evals.viewer.previews import not_shown, preview
from workbench.index import Index
from workbench.web.page import Page
from workbench.web.server import HttpRequest, LocalServer, Response, json_response, page_response

SCRIPTS = ("dom.js", "files.js", "documents.js", "feedback.js", "outputs.js", "benchmark.js", "app.js")
MAX_EMBEDDED = 100 * MIB
MAX_FILES_LISTED = 200


class Review:
    def __init__(
        self, index: Index, workspace: StrPath, previous: StrPath | None, skill_name: str, *sides: str | None
    ) -> None:
        """`sides` are the candidate's and the baseline's names, where the user gave them."""
        iteration = read_iteration(find_workspace(index, workspace))
        if any(sides):
            choose_sides(iteration, *sides)
        self.path, self._named = iteration.path, sides
        self.skill_name = skill_name or skill_name_of(self.path)
        self.feedback = Feedback(iteration, self._sides(iteration).candidate)
        self.feedback.read()
        named = read_iteration(find_workspace(index, previous)).path if previous else None
        self._previous = named if named and named != self.path else next(iter(earlier_iterations(self.path)), None)
        self._runs = {run.id: run.path for run in iteration.runs}
        # The only files that the server gives out: those that a page has listed, by their key.
        self._files: dict[str, Path] = {}

    def server(self, port: int = 0) -> LocalServer:
        """Each load of the page reads the iteration again. The server stops when the review is finished."""
        routes = {"GET /": self._serve_page, "GET /preview": self._serve_preview, "POST /feedback": self._save}
        return LocalServer(routes, port)

    def write_static(self, path: StrPath) -> None:
        """One file with the outputs inside it, the smallest first, as far as the limit allows."""
        data, room = self._data(), MAX_EMBEDDED
        previews = {}
        for size, key, file in sorted((file.stat().st_size, key, file) for key, file in self._files.items()):
            room -= size
            previews[key] = preview(file) if room >= 0 else not_shown(file, "did not fit in this page")
        write_atomic(path, self._page(data | {"previews": previews}))

    def _serve_page(self, _: HttpRequest) -> Response:
        return page_response(self._page(self._data()))

    def _serve_preview(self, request: HttpRequest) -> Response:
        file = self._files.get(request.query.get("key", ""))
        if not file or file.is_symlink():
            raise WorkbenchError("that file is not among the outputs; reload the page")
        return json_response(preview(file))

    def _save(self, request: HttpRequest) -> Response:
        sent = request.json()
        if not isinstance(sent, dict) or not isinstance(stamps := sent.get("stamps", {}), dict):
            raise WorkbenchError("the request is not feedback; reload the page")
        if redone := [run for run, stamp in stamps.items() if run in self._runs and _stamp(self._runs[run]) != stamp]:
            raise WorkbenchError(f"{redone[0]} has changed since this page was loaded; reload the page")
        complete = sent.get("complete") is True
        conflicts = self.feedback.save(sent.get("comments"), complete, sent.get("over"))
        return json_response({"conflicts": conflicts}, last=complete and not conflicts)

    def _page(self, data: dict[str, Any]) -> str:
        page = Page(shipped("eval-viewer"), "viewer.html", "words.toml", "viewer.css", SCRIPTS)
        return page.html(
            ("title", self.skill_name, self.path.name), data, skill=self.skill_name, iteration=self.path.name
        )

    def _sides(self, iteration: Iteration) -> Sides:
        """Outputs can be reviewed even where it is not clear which side is which."""
        try:
            return choose_sides(iteration, *(self._named if iteration.path == self.path else ()))
        except WorkbenchError:
            names = sorted(iteration.configurations, key=lambda name: name not in CANDIDATES)
            return Sides(names[0], None)

    def _data(self) -> dict[str, Any]:
        iteration = read_iteration(self.path)
        benchmark, problem = None, ""
        try:
            benchmark = add_up(iteration, choose_sides(iteration, *self._named)).document
        except WorkbenchError as error:
            problem = str(error).removeprefix(f"{self.path}: ")
        sides = self._sides(iteration)
        self.feedback = Feedback(iteration, sides.candidate)
        self._runs = {run.id: run.path for run in iteration.runs}
        saved, earlier = self.feedback.read(), self._earlier(iteration)
        if benchmark:
            del benchmark["runs"], benchmark["metadata"]["skill_path"]
        evals, changes = [], []
        for task in iteration.evals:
            before = earlier.runs.get(task.path, [])
            if change := change_of(before, task.runs_of(sides.candidate)):
                changes.append(change)
            previous = [self._run(run) | {"comment": earlier.comments.get(run.id, "")} for run in before]
            evals.append(self._eval(task) | {"previous": previous, "since": change and change._asdict()})
        since = overall(changes)
        return {
            "id": digest(str(self.path.resolve()), 16),
            "iteration": self.path.name,
            "previous": self._previous and self._previous.name,
            "previousFault": earlier.fault,
            "since": since and since._asdict(),
            **sides._asdict(),
            "configurations": [name for name in dict.fromkeys([*sides, *iteration.configurations]) if name],
            "evals": evals,
            "benchmark": benchmark,
            "problem": problem,
            **saved._asdict(),
        }

    def _earlier(self, iteration: Iteration) -> Earlier:
        """What is damaged in the previous iteration is left out and named, and never stops this review."""
        runs = {}
        try:
            if not self._previous:
                return Earlier({}, {})
            previous = read_iteration(self._previous)
            candidate = self._sides(previous).candidate
            runs = earlier_runs(iteration, previous, candidate)
            return Earlier(runs, Feedback(previous, candidate).read().comments)
        except WorkbenchError as error:
            return Earlier(runs, {}, str(error))

    def _eval(self, task: Eval) -> dict[str, Any]:
        return {
            "name": task.name,
            "prompt": task.prompt,
            "expected": task.expected_output,
            "inputs": self._listed(files_in(task.path / "inputs")),
            "comparisons": _comparisons(task.path),
            "runs": [self._run(run) for run in task.runs],
        }

    def _run(self, run: TrialResult) -> dict[str, Any]:
        outputs, transcript = files_in(run.path / "outputs"), transcript_of(run.path)
        outputs = {name: path for name, path in outputs.items() if path != transcript}
        return {
            **{name: getattr(run, name) for name in ("id", "configuration", "number", "seconds", "tokens")},
            **{name: getattr(run, name) for name in ("error", "denied", "notes")},
            "grades": run.grades and run.grades.summary() | {"expectations": run.grades.listed()},
            "stamp": _stamp(run.path),
            "files": self._listed(outputs),
            "unlisted": max(len(outputs) - MAX_FILES_LISTED, 0),
            "transcript": transcript and self._listed({transcript.name: transcript})[0],
        }

    def _listed(self, files: dict[str, Path]) -> list[dict[str, Any]]:
        listed = []
        for name, path in list(files.items())[:MAX_FILES_LISTED]:
            key = digest(str(path), 16)
            self._files[key] = path
            listed.append({"name": name, "size": path.stat().st_size, "key": key})
        return listed


def _stamp(run: Path) -> str:
    """Differs once the run has been made again under the same name."""
    return str(min((path.stat().st_mtime_ns for path in files_in(run / "outputs").values()), default=0))


def _comparisons(folder: Path) -> list[dict[str, Any]]:
    """`sides` gives the configurations that the judge knew as A and B, where the file says."""
    found = []
    for path in sorted(folder.glob("comparison*.json")):
        try:
            document = fields(read_json(path))
        except WorkbenchError as error:
            document = {"reasoning": str(error)}
        winner = text_of(document.get("winner")).upper()
        named = fields(document.get("sides"))
        sides = {letter: text_of(named[letter.lower()]) for letter in "AB" if letter.lower() in named}
        found.append({"winner": winner, "sides": sides, "reasoning": text_of(document.get("reasoning"))})
    return found
