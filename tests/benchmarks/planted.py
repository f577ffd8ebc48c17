"""A planted history, lived through: a year of background lessons, then each run as a conversation would leave it."""

import json
from datetime import datetime, timedelta

from tests.support import DATA, make_skill
from workbench import Library
from workbench.store.runs import FollowUp

HISTORIES = DATA / "history"
META = ("topics", "product_scope", "data_produces", "data_consumes")
BACKGROUND_DAYS = 270


def load(name, part):
    return json.loads((HISTORIES / name / f"{part}.json").read_bytes())


class Planted:
    """One history's library, home and project folders under `scratch`."""

    def __init__(self, name, scratch):
        self.name, self.scratch = name, scratch
        history = load(name, "histories")
        self.skills, self.runs = history["skills"], history["runs"]
        self.background = load(name, "background")

    def library(self, project):
        (self.scratch / project).mkdir(parents=True, exist_ok=True)
        return Library(self.scratch / "skills", home=self.scratch / "home", cwd=self.scratch / project)

    def begin(self):
        """Each background lesson is a correction by the user, as the planted ones are, so that none ranks lower."""
        for skill in self.skills:
            meta = {key: skill[key] for key in META}
            make_skill(self.scratch / "skills", skill["name"], skill["description"], skill["body"] + "\n", **meta)
        first = datetime.fromisoformat(self.runs[0]["time"]) - timedelta(days=BACKGROUND_DAYS + 1)
        with self.library("earlier-work") as library:
            for skill in self.skills:
                own = [row for row in self.background if row["skill"] == skill["name"]]
                rows, edits = [], []
                for number, row in enumerate(own):
                    when = first + timedelta(days=BACKGROUND_DAYS * number / len(own))
                    told = {"follow_ups": [FollowUp(row["text"], "Done.")], "origin": "hook", "source": row["text"]}
                    run = library.archive(skill["name"], row["request"], "Done.", date=when, **told).id
                    rows.append({"run": run, "corrected": True})
                    edits.append({"op": "add", "run": run, "quote": row["text"], "text": row["text"]})
                library.apply(skill["name"], {"runs": rows, "edits": edits})

    def live_through(self, run):
        """Archive it with the lessons that it would have been given, and return those."""
        with self.library(run["project"]) as library:
            given = library.context(run["skill"], run["request"]).lessons
            library.archive(
                run["skill"],
                run["request"],
                run["answer"],
                date=run["time"],
                origin="hook",
                source=run["id"],
                errors="\n".join(map(_error_lines, run["errors"])),
                follow_ups=[FollowUp(turn["user"], turn["answer"]) for turn in run["follow_ups"]],
                injected=[lesson.ref for lesson in given],
            )
        return given

    def to_tidy(self):
        """Each skill in each project, since a project's page is tidied only there."""
        projects = dict.fromkeys(run["project"] for run in self.runs)
        return [(skill["name"], project) for project in projects for skill in self.skills]


def _error_lines(error):
    worked = f"\n  - then {error['tool']} `{error['then']}` worked" if error.get("then") else ""
    return f"- {error['tool']} `{error['input']}` failed: {error['error']}{worked}"
