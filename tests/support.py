"""What many tests need: skills on disk, the installed `wb`, and a picture of a folder."""

import json
import subprocess
import sys
from pathlib import Path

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


def git(folder, *args):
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
