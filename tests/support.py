"""What many tests need: skills on disk, the installed `wb`, and a picture of a folder."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
BIN = Path(sys.executable).parent


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return path.read_bytes().decode()


def make_skill(root, name, description=None, body="Do the job.\n", header="", wiki=None, **meta):
    """A skill at `root/name`. Keyword arguments such as `topics=[…]` go into a meta.md."""
    folder = root / name
    description = json.dumps(description or f"Handles {folder.name} work.", ensure_ascii=False)
    write(folder / "SKILL.md", f"---\nname: {folder.name}\ndescription: {description}\n{header}---\n\n{body}")
    if meta:
        fields = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in meta.items())
        write(folder / "meta.md", f"---\nskill: {folder.name}\n{fields}---\n")
    if wiki is not None:
        write(folder / "wiki.md", wiki)
    return folder


def snapshot(folder):
    """Every file under `folder`, with its bytes."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}


def wait_until(is_so):
    deadline = time.monotonic() + 90
    while not is_so():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)


def git(folder, *args):
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, *map(str, args)], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Wb:
    """Runs the installed program and checks its exit code, unless `code` is None."""

    def __call__(self, *args, code=0, stdin="", **options):
        command = [BIN / "wb", *map(str, args)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=240, **options)
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


def learn(library, skill, *lessons, input="A task.", **details):
    """Archive a run that lists `lessons`, compile it offline, and return the run."""
    run = library.archive(skill, input, "".join(f"- {lesson}\n" for lesson in lessons), **details)
    library.compile_wiki(skill, "offline")
    return run


def reply_for(run, *edits):
    """A compile reply that indexes `run` and makes `edits` on its evidence."""
    row = {"run": run.id, "topic": "A topic", "conclusion": "A conclusion"}
    return {"runs": [row], "edits": [{"run": run.id, **edit} for edit in edits]}


def served(library, skill, task=""):
    """The text of the lessons in a skill's context."""
    return [lesson.text for lesson in library.context(skill, task).lessons]


def lesson_id(library, skill, words):
    """The id of the one live lesson that holds `words`."""
    (found,) = (lesson.id for lesson in library.lessons(skill) if words in lesson.text and lesson.state == "live")
    return found
