"""Finding the runs in a transcript, by playing its events to a conversation. Memory does not grow with its length."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.agents import DEFAULT
from workbench.agents.events import Answer, End, Event, Prompt, SkillStarted, Step, SubagentStarted
from workbench.agents.protocol import Agent
from workbench.agents.rows import LIVE_SECONDS
from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.capture.conversation import Conversation
from workbench.capture.open_run import OpenRun
from workbench.capture.own_skill import is_request, is_steering

Excludes = Callable[[SkillStarted], bool]


def runs_in(
    agent: Agent,
    transcript: Path,
    from_prompt: str = "",
    excludes: Excludes = lambda _: False,
) -> Iterator[OpenRun]:
    """Each run with its follow-ups, from the start or from the turn with this id. One under way has no outcome.

    The runs of a turn with a skill that it `excludes` have no text.
    """
    # A transcript does not say which endpoint was used. For another agent, it was at least not Claude Code's.
    provider = "" if agent.name == DEFAULT else f"{agent.name}@{UNKNOWN_PROVIDER}"
    for events in agent.conversations_in(transcript, from_prompt):
        yield from (run for run in _runs_of(events, provider, excludes) if run.wanted or run.excluded)


def _runs_of(events: Iterator[Event], provider: str, excludes: Excludes) -> Iterator[OpenRun]:
    conversation, latest = Conversation(), 0.0
    for event in events:
        _play(conversation, event, provider, excludes)
        latest = max(latest, event.time)
        done = [run for run in conversation.runs if run.outcome and not run.listening]
        conversation.runs = [run for run in conversation.runs if run not in done]
        yield from done
    if time.time() - latest > LIVE_SECONDS:
        conversation.close()
    elif conversation.answered:
        conversation.end_turn()
    yield from conversation.runs


def _play(conversation: Conversation, event: Event, provider: str, excludes: Excludes) -> None:
    match event:
        case Prompt():
            conversation.submit(event.prompt_id, event.text, event.by_user)
        case SkillStarted() if not is_steering(event):
            run = OpenRun(event.name.lstrip("/"), event.source, event.fork_lane or event.lane, time=event.time)
            run.cwd, run.fork, run.provider = event.cwd, event.fork, provider
            run.copy_id, run.by_reading, run.excluded = event.copy_id, event.by_reading, excludes(event)
            run = conversation.start(run, event.arguments)
            run.folder = run.folder or event.folder
        case Step() if not is_request(event):
            conversation.step(event)
        case SubagentStarted():
            if fork := conversation.start_subagent(event.lane, event.brief, event.may_be_fork):
                fork.folder = event.folder
        case Answer():
            conversation.hear_answer(event)
        case End():
            conversation.close()
