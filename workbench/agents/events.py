"""What happens in a conversation, in words that belong to no agent. Hook payloads and transcripts both become these."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda record: record


@dataclass_transform(kw_only_default=True)
class KeywordRecord:
    """Made like a dataclass with keywords. Importing `dataclasses` or `typing` would double a hook's time."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Event(KeywordRecord):
    """`prompt_id` names the turn, if the agent has ids for turns. `lane` is a subagent's id, or empty for the main one.

    Only transcripts need to give `time` and `cwd`.
    """

    prompt_id: str = ""
    lane: str = ""
    time: float = 0
    cwd: str = ""


class Start(Event):
    """The conversation begins, or is resumed. A `forked` one begins as a copy of another.

    If it `may_follow_prompt`, a turn that is open is the new conversation's own, and is left open.
    """

    forked: bool = False
    may_follow_prompt: bool = False


class Prompt(Event):
    """The user sent `text`. A notice that the agent sends itself is not `by_user`, and only gives the turn a new id."""

    text: str = ""
    by_user: bool = True


class SkillCalled(Event):
    """The model asks for a skill, which may yet be refused. Only an agent that has fork skills needs to say so."""

    name: str
    call: str
    arguments: str = ""


class SkillStarted(Event):
    """A skill's text has been loaded.

    `source` identifies this use of it, the same from a hook as from a transcript, such as the id of the call; leave it
    empty if payloads have none. If the user `typed` it, `prompt` is the whole of what they sent. A `fork` runs in a
    subagent of its own, whose id is `fork_lane` once that is known. `folder` is the skill's, if the agent tells.
    If a copy of the transcript would give it another `source`, `copy_id` is what stays the same. One that started
    `by_reading` its SKILL.md may turn out to have been read for editing.
    """

    name: str
    source: str = ""
    arguments: str = ""
    folder: str = ""
    typed: bool = False
    by_reading: bool = False
    prompt: str = ""
    fork: bool = False
    fork_lane: str = ""
    copy_id: str = ""


class Step(Event):
    """A tool call ended, with an `error` if it failed.

    `target` is what it was pointed at, never what it wrote. `command` is for a shell. `read` and `wrote` are paths,
    and `remark` is what the agent said just before. If it asked the user, `answers` has each question and its answer.
    """

    tool: str
    call: str = ""
    target: str = ""
    command: str = ""
    read: tuple[str, ...] = ()
    wrote: tuple[str, ...] = ()
    error: str | None = None
    interrupted: bool = False
    remark: str = ""
    answers: tuple[tuple[str, str], ...] = ()


class SubagentStarted(Event):
    """The subagent `lane` begins, on a `brief` if that is known. For a fork skill, `folder` may be the skill's."""

    brief: str = ""
    may_be_fork: bool = True
    folder: str = ""


class Answer(Event):
    """The agent in `lane` has stopped. With no `outcome`, `text` is only the last thing that it said.

    While it `waits_for` work in the background it may answer again in this turn. It was `sent_back` if another hook
    refused its last answer.
    """

    text: str = ""
    outcome: "Literal['success', 'failure', 'interrupted', '']" = "success"
    waits_for: "Literal['subagent', 'command', '']" = ""
    sent_back: bool = False


class Compacted(Event):
    """The agent's context was summarised, and has lost the lessons that it was told."""


class End(Event):
    """The agent has left the conversation. One that is called for a turn at a time `may_continue` at once."""

    may_continue: bool = False


class Heard(KeywordRecord):
    """What one hook payload says.

    `project` is the folder where the conversation began, and `cwd` where the agent is now. `pid` is the agent's
    process, if known. `hook` is the agent's own name for the event, which its reply may need. `room` is the most
    context that the reply can carry, as `Agent.size` counts. With none, lessons wait for the next event that has some.
    """

    conversation: str
    events: list[Event]
    hook: str = ""
    project: str = ""
    cwd: str = ""
    transcript: str = ""
    model: str = ""  # As the agent names it, if its provider depends on that.
    pid: int = 0
    room: int = 0
    # Whether the user may have taken turns back, with their lessons, and no hook have been told.
    can_rewind: bool = False
