"""What the benchmarks share: a scratch user, and Markdown tables."""

import os


def environment(scratch):
    """For a process that must find none of this machine's keys, agents or settings."""
    for name in ("home", "bin"):
        (scratch / name).mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(scratch / "home"))
    return kept | home | {"PATH": str(scratch / "bin"), "LANG": "C.UTF-8"}


def table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
