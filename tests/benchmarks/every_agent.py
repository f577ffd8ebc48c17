"""How long each agent's hook takes on the same four events."""

import json
from functools import partial

from tests.benchmarks.harness import table
from tests.hooks.players import PLAYERS

EVENTS = ("Injecting", "On a tool", "On an answer", "On a prompt")


def seconds_for(bench, player, event, skill, task):
    """A conversation is played up to that event."""
    agent = player(bench.scratch)
    events = [agent.prompt(task), agent.skill(bench.root / skill), agent.command("ls"), agent.answer("Done.")[-1]]
    events.append(agent.prompt("No, use the net figure."))
    for name, (words, payload) in zip(("", *EVENTS[: EVENTS.index(event) + 1]), events, strict=False):
        seconds, output = bench.run(words, json.dumps(payload))
        assert name != "Injecting" or "skill-notes" in output, output
        if name == "On an answer":
            bench.settle()
    return seconds


def report(bench):
    rows = [
        (f"`{name}`", *(bench.ratio(partial(seconds_for, bench, player, event), 11) for event in EVENTS))
        for name, player in PLAYERS.items()
    ]
    table((f"The hook, {bench.size:,} skills", *EVENTS), rows)
