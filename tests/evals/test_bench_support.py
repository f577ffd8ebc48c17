"""What the task-eval tests share: workspaces on disk, and a scripted model that plays every role."""

import json
import zlib

from tests.scripted_api import strings, structured
from tests.support import write

RUBRIC = {
    "content": ("correctness", "completeness", "accuracy"),
    "structure": ("organization", "formatting", "usability"),
}


def write_json(path, value):
    return write(path, json.dumps(value, ensure_ascii=False))


def read_json(path):
    return json.loads(path.read_bytes())


def make_run(folder, verdicts=None, seconds=None, tokens=None, **outputs):
    """A run as an agent leaves it. `verdicts` is a letter for each expectation: y, n, or ? for undecided."""
    for name, content in (outputs or {"answer.md": "Done."}).items():
        write(folder / "outputs" / name, content)
    if verdicts is not None:
        listed = [
            {"text": f"Check {number}", "passed": {"y": True, "n": False, "?": None}[letter], "evidence": "Seen."}
            for number, letter in enumerate(verdicts, 1)
        ]
        write_json(folder / "grading.json", {"expectations": listed})
    if seconds is not None:
        write_json(folder / "timing.json", {"total_tokens": tokens, "total_duration_seconds": seconds})
    return folder


def make_iteration(folder, *evals, sides=("with_skill", "without_skill")):
    """Each eval is a pair of texts such as "yy yn": the verdicts of each side's runs. `!` is a failed trial."""
    for number, both in enumerate(evals, 1):
        write_json(folder / f"eval-{number}" / "eval_metadata.json", {"eval_id": number, "prompt": f"Task {number}"})
        for side, runs in zip(sides, both, strict=True):
            for attempt, verdicts in enumerate(runs.split(), 1):
                run = folder / f"eval-{number}" / side / f"run-{attempt}"
                if verdicts == "!":
                    write_json(run / "error.json", {"stage": "trial", "error": "timed out"})
                else:
                    make_run(run, verdicts)
    return folder


def role_of(body):
    """The role that a request asks for, and its material. A trial's request has neither."""
    for text in strings(body["messages"]):
        if text.startswith("You are the "):
            return text.split()[3].rstrip("."), json.JSONDecoder().raw_decode(text, text.index("\n{") + 1)[0]
    return None, None


def asked(api, role):
    """The requests for `role`, or with None those of trials."""
    return [body for body in api.requests if role_of(body)[0] == role]


def text_of(value):
    return "\n".join(strings(value))


def verdicts_on(files, expectations):
    """An expectation passes if its last word is in the files."""
    return [
        {"text": text, "evidence": f"Looked for {text.split()[-1]}.", "passed": text.split()[-1] in text_of(files)}
        for text in expectations
    ]


def grader(material):
    return {
        "expectations": verdicts_on(material["outputs"], material["expectations"]),
        "eval_feedback": {"suggestions": []},
    }


def comparator(material, winner=None):
    """Prefers the side that says GOOD, unless it is told the winner."""
    good = {side: "GOOD" in text_of(material[side]) for side in "AB"}
    reply = {
        side: {"expectations": verdicts_on(material[side], material["expectations"]), "weaknesses": []}
        | {"strengths": ["It is good."] * good[side]}
        | {part: dict.fromkeys(names, 5 if good[side] else 2) for part, names in RUBRIC.items()}
        for side in "AB"
    }
    best = "TIE" if good["A"] == good["B"] else max(good, key=good.get)
    return reply | {"reasoning": "One of them is good.", "winner": winner or best}


def play(agent=None, **roles):
    """Rules for the scripted API. `agent` answers a trial's request with a rule; a role answers its material."""
    roles = {"grader": grader, "comparator": comparator, "analyzer": lambda _: {"notes": ["A note."]}} | roles

    def rule(body):
        role, material = role_of(body)
        if not role:
            return agent(body)
        reply = roles[role](material)
        return reply if "status" in reply else structured(reply, body)

    return rule


def tiny_png(width=2, height=2):
    def chunk(kind, data):
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2, 0, 0, 0])
    pixels = zlib.compress((b"\0" + b"\x35\x56\xd4" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
