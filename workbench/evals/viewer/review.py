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
from workbench.evals.tasks.workspace import (
    CANDIDATES,
    Eval,
    Iteration,
    TrialResult,
    earlier_iterations,
    read_iteration,
    transcript_of,
)
from workbench.evals.viewer.feedback import Feedback
from workbench.evals.viewer.previews import not_shown, preview
from workbench.web.page import Page
from workbench.web.server import LocalServer, Request, Response, json_response, page_response

SCRIPTS = ("dom.js", "files.js", "feedback.js", "outputs.js", "benchmark.js", "app.js")
MAX_EMBEDDED = 100 * MIB
MAX_FILES_LISTED = 200


class Review:
    def __init__(
        self, workspace: Path, previous: Path | None, skill_name: str, candidate: str | None, baseline: str | None
    ) -> None:
        iteration = read_iteration(workspace)
        if candidate or baseline:
            choose_sides(iteration, candidate, baseline)
        self.path, self._named = iteration.path, (candidate, baseline)
        self.skill_name = skill_name or skill_name_of(self.path)
        self.feedback = Feedback(iteration, self._sides(iteration).candidate)
        self.feedback.read()
        earlier = previous or next(iter(earlier_iterations(self.path)), None)
        self._previous = earlier and read_iteration(earlier)
        if previous and self._previous and self._previous.path == self.path:
            before = earlier_iterations(self.path)
            self._previous = read_iteration(before[0]) if before else None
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

    def _serve_page(self, _: Request) -> Response:
        return page_response(self._page(self._data()))

    def _serve_preview(self, request: Request) -> Response:
        file = self._files.get(request.query.get("key", ""))
        if not file or file.is_symlink():
            raise WorkbenchError("that file is not among the outputs; reload the page")
        return json_response(preview(file))

    def _save(self, request: Request) -> Response:
        sent = fields(request.json())
        complete = sent.get("complete") is True
        self.feedback.save(sent.get("comments"), complete)
        return json_response({"saved": True}, last=complete)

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
        sides, saved = self._sides(iteration), self.feedback.read()
        earlier = self._earlier(iteration)
        if benchmark:
            del benchmark["runs"], benchmark["metadata"]["skill_path"]
        return {
            "id": digest(f"{self.path}{[run.path.stat().st_mtime for run in iteration.runs]}", 16),
            "iteration": self.path.name,
            "previous": self._previous and self._previous.path.name,
            **sides._asdict(),
            "configurations": [name for name in dict.fromkeys([*sides, *iteration.configurations]) if name],
            "evals": [self._eval(task) | {"previous": earlier.get(task.path, [])} for task in iteration.evals],
            "benchmark": benchmark,
            "problem": problem,
            "comments": saved.comments,
        }

    def _earlier(self, iteration: Iteration) -> dict[Path, list[dict[str, Any]]]:
        """The previous candidate's runs of each eval, with what was said of them. Evals may have been renumbered."""
        if not self._previous:
            return {}
        candidate = self._sides(self._previous).candidate
        comments = Feedback(self._previous, candidate).read().comments
        by_prompt = {(old.prompt, key): old for old in self._previous.evals if old.prompt for key in (old.name, "")}
        prompts = {task.prompt for task in iteration.evals} - {""}
        by_name = {old.name: old for old in self._previous.evals if old.prompt not in prompts}
        return {
            task.path: [self._run(run) | {"comment": comments.get(run.id, "")} for run in old.runs_of(candidate)]
            for task in iteration.evals
            if (
                old := by_prompt.get((task.prompt, task.name))
                or by_prompt.get((task.prompt, ""))
                or by_name.get(task.name)
            )
        }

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


def _comparisons(folder: Path) -> list[dict[str, str]]:
    """The winner is a configuration where the file says which side is which, and else a letter."""
    found = []
    for path in sorted(folder.glob("comparison*.json")):
        try:
            document = fields(read_json(path))
        except WorkbenchError as error:
            document = {"reasoning": str(error)}
        winner = text_of(document.get("winner")).upper()
        named = text_of(fields(document.get("sides")).get(winner.lower(), winner))
        found.append({"winner": named, "reasoning": text_of(document.get("reasoning"))})
    return found
