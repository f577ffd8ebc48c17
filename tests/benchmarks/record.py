"""Recording a model's replies to a planted history, one request at a time.

    python -m tests.benchmarks.record NAME FOLDER              prints the request that waits
    python -m tests.benchmarks.record NAME FOLDER REPLY.json   applies the reply, and prints the next request

FOLDER holds the work between calls, and gains `replies.json`. This never opens the history's key.
"""

import json
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.harness import environment
from tests.benchmarks.planted import Planted
from tests.support import BIN, write


def compile_wiki(planted, skill, project, *options):
    variables = environment(planted.scratch / "user") | {"WB_HOME": str(planted.scratch / "home")}
    command = [BIN / "wb", "compile-wiki", skill, *options, "--library", planted.scratch / "skills"]
    return subprocess.run(command, env=variables, cwd=planted.scratch / project, capture_output=True, text=True)


def waiting(planted, replies):
    """The next step, and its prompt. Every run is compiled, and then every skill that has old lessons is tidied."""
    if (done := sum("run" in reply for reply in replies)) < len(planted.runs):
        run = planted.runs[done]
        planted.live_through(run)
        step = {"run": run["id"], "skill": run["skill"], "project": run["project"]}
        return step, compile_wiki(planted, run["skill"], run["project"], "--prompt").stdout
    for skill, project in planted.to_tidy():
        if 'cues="missing">' in (prompt := compile_wiki(planted, skill, project, "--tidy", "--prompt").stdout):
            return {"skill": skill, "project": project}, prompt
    return None, ""


def main(name, folder, reply_file=None):
    planted, file = Planted(name, Path(folder).absolute()), Path(folder, "replies.json")
    if not file.exists():
        planted.begin()
        write(file, "[]")
    replies = json.loads(file.read_bytes())
    step, prompt = waiting(planted, replies)
    if reply_file and step:
        options = [*([] if "run" in step else ["--tidy"]), "--apply", Path(reply_file).absolute()]
        done = compile_wiki(planted, step["skill"], step["project"], *options)
        if done.returncode:
            with Path(folder, "rejected.log").open("a", encoding="utf-8") as log:
                log.write(done.stderr)
            sys.exit(done.stderr)
        replies.append(step | {"reply": json.loads(Path(reply_file).read_bytes())})
        write(file, "[\n" + ",\n".join(json.dumps(reply, ensure_ascii=False) for reply in replies) + "\n]\n")
        step, prompt = waiting(planted, replies)
    print(f"Request {len(replies) + 1}\n\n{prompt}" if step else "Nothing is left.")


if __name__ == "__main__":
    main(*sys.argv[1:])
