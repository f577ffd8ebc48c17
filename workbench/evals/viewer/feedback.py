"""feedback.json. Each change is merged into the file as it then is, so two tabs or an editor lose nothing."""

from typing import Any, NamedTuple

from workbench.base.dates import utc_stamp
from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, locked
from workbench.base.text import fold
from workbench.evals.documents import fields, read_json, text_of, write_json
from workbench.evals.tasks.workspace import Iteration


class Saved(NamedTuple):
    """`comments` are by run id. A run without one is fine."""

    comments: dict[str, str]
    complete: bool


class Feedback:
    """A comment that was filed under an eval's name belongs to the first run of that eval's `candidate`."""

    def __init__(self, iteration: Iteration, candidate: str) -> None:
        self.path = iteration.path / "feedback.json"
        self._runs = dict.fromkeys(run.id for run in iteration.runs)
        self._aliases = {
            name: (task.runs_of(candidate) or task.runs)[0].id
            for task in iteration.evals
            for name in (task.name, task.path.name)
            if name not in self._runs
        }

    def read(self) -> Saved:
        reviews, others = self._load()
        texts = {run: review["feedback"] for run, review in reviews.items()}
        complete = fold(text_of(others.get("status"))).startswith("complete")
        return Saved({run: text for run, text in texts.items() if text.strip()}, complete)

    def save(self, comments: Any, complete: bool = False, over: Any = None) -> dict[str, str]:
        """Set these runs' comments, each only if the file still has the one that it was written `over`.

        Returns the newer comments that stayed instead. With none, completing also lists every run without a comment.
        """
        over = over or {}
        if not (_is_texts(comments) and _is_texts(over)):
            raise WorkbenchError("feedback is a text for each run; reload the page")
        if unknown := comments.keys() - self._runs.keys():
            raise WorkbenchError(f"there is no run {min(unknown)!r} here; reload the page")
        with locked(self.path.with_name(".feedback.lock")):
            reviews, others = self._load()
            current = {run: reviews.get(run, {}).get("feedback", "") for run in comments}
            newer = {
                run: text
                for run, text in current.items()
                if text.strip() not in (over.get(run, "").strip(), comments[run].strip())
            }
            complete = complete and not newer
            silent = {run: "" for run in self._runs if complete and run not in reviews}
            changed = silent | {
                run: text for run, text in comments.items() if run not in newer and text != current[run]
            }
            for run, text in changed.items():
                reviews[run] = reviews.get(run, {}) | {"run_id": run, "feedback": text, "timestamp": utc_stamp()}
            if changed or complete:
                status = "complete" if complete else "in_progress"
                write_json(self.path, {"reviews": list(reviews.values()), **others, "status": status})
        return newer

    def _load(self) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
        """The reviews by run, and the file's other fields."""
        document = read_json(self.path)
        others = {"reviews": document} if isinstance(document, list) else fields(document)
        listed = others.pop("reviews", None)
        if listed is None and isinstance(document, dict | None):
            flat = {name: text for name, text in (document or {}).items() if name.lower() not in ("status", "reviews")}
            listed = [{"run_id": name, "feedback": text} for name, text in flat.items()]
            others = {"status": others.get("status")}
        if not isinstance(listed, list) or not all(fields(review).get("run_id") for review in listed):
            raise FileFault(self.path, "needs a list of `reviews`, each with a `run_id`; mend or remove the file")
        reviews: dict[str, dict[str, Any]] = {}
        for review in map(fields, listed):
            run, text = text_of(review["run_id"]), review.get("feedback")
            run, text = self._aliases.get(run, run), text if isinstance(text, str) else text_of(text)
            earlier = reviews.get(run, {}).get("feedback")
            reviews[run] = review | {"run_id": run, "feedback": "\n\n".join(filter(None, (earlier, text)))}
        return reviews, others


def _is_texts(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
