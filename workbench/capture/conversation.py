"""Where runs begin and end in a conversation, and which later turns belong to them.

Hook events and transcript rows are both told to a `Conversation`, so a run is the same whichever way it is found.
It keeps a prompt only for as long as its turn lasts, and an answer only if a run wants it.
"""

from workbench.capture.open_run import OpenRun, joined, kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FOLLOW_UPS = 3
NOTIFICATION = "<task-notification>"
SENT_BACK = "(Not the user: a Stop hook sent the agent back to work.)"


class Conversation:
    """The client names each turn with a `prompt_id`; `turn` counts them. A subagent's lane is its id."""

    def __init__(self) -> None:
        self.drafts: list[OpenRun] = []
        self.turn, self.prompt_id = 0, ""
        self.prompt = self.answer = ""
        self.in_turn = self.submitted = self.answered = self.used_skill = False
        self.queued: list[str] = []
        # The turn in which each running subagent began, and what was asked then.
        self.agents: dict[str, tuple[int, str]] = {}

    def submit(self, prompt_id: str, text: str) -> None:
        """The user sent a prompt, or the client sent one to say that a background task has ended."""
        if text.lstrip().startswith(NOTIFICATION):
            self.prompt_id = prompt_id
            return
        text = kept(text)
        if not (self.in_turn and prompt_id == self.prompt_id and (prompt_id or not self.submitted)):
            self._begin_turn(prompt_id, text)
        elif not self.submitted:  # The expansion of a typed skill came first.
            self.prompt = text
        elif text not in (self.prompt, *self.queued):  # One sent during a turn bears that turn's id.
            self.queued.append(text)
        self.submitted = True

    def enter(self, prompt_id: str) -> None:
        """Something happened in the main lane. A new id with no prompt is the turn of one that was queued."""
        if prompt_id != self.prompt_id if prompt_id else not self.in_turn:
            self._begin_turn(prompt_id, self.queued.pop(0) if self.queued else "")

    def request(self, lane: str, arguments: str) -> str:
        """What a skill that starts now, in this lane, is being asked."""
        asked = self.agents[lane][1] if lane in self.agents else joined(self.prompt, *self.queued)
        return joined(asked, arguments if self.is_held(arguments) else kept(arguments))

    def is_held(self, text: str) -> bool:
        """Whether `text` has been through redaction before and come out the same. Redacting is slow to load."""
        return text == self.prompt

    def start(self, draft: OpenRun, arguments: str) -> OpenRun:
        """A skill begins. If its run has begun already, that one is returned."""
        draft.turn = self.agents[draft.lane][0] if draft.lane in self.agents else self.turn
        for other in self.drafts:
            again = not (draft.fork or other.outcome) and (other.turn, other.lane) == (draft.turn, draft.lane)
            is_same_skill = (other.skill_id or other.skill) == (draft.skill_id or draft.skill)
            if is_same_skill and (again or other.source == draft.source):
                self.used_skill |= not draft.lane
                return other
        draft.prompt_id = self.prompt_id
        draft.request = self.request(draft.lane, arguments) if draft.wanted else ""
        if draft.turn == self.turn:
            if not self.used_skill:
                self.prompt, self.queued = joined(self.prompt, *self.queued), []
            self.used_skill = True
        self.in_turn |= not draft.lane
        draft.listening = all(other.turn <= draft.turn for other in self.drafts)
        for other in self.drafts:
            other.listening &= other.turn >= draft.turn
        self.drafts.append(draft)
        return draft

    def start_agent(self, agent: str, brief: str = "", may_be_fork: bool = True) -> OpenRun | None:
        """A subagent begins. Returns the fork skill's run that it carries out, if that is known."""
        self.agents.setdefault(agent, (self.turn, self.request("", brief)))
        forks = [draft for draft in self.drafts if draft.fork and not draft.outcome]
        waiting = [draft for draft in forks if may_be_fork and not draft.lane and draft.turn == self.turn]
        for draft in [draft for draft in forks if draft.lane == agent] or waiting:
            draft.lane = agent
            return draft
        return None

    def working(self, lane: str) -> list[OpenRun]:
        """The runs that a step in this lane belongs to: the latest, and those that began together with it.

        A subagent with no skill of its own works for the main lane's.
        """
        drafts = self._open(lane) or self._open("")
        return [draft for draft in drafts if draft.wanted and draft.steps == drafts[-1].steps]

    def step(self, lane: str, tool: str, arguments: "dict[str, Any]", error: str | None, remark: str = "") -> None:
        for draft in self.working(lane):
            draft.step(tool, arguments, error, remark)

    def end_agent(self, agent: str, outcome: str, answer: str) -> None:
        self.agents.pop(agent, None)
        if drafts := self._open(agent) if agent else []:
            answer = kept(answer)
            for draft in drafts:
                draft.finish(outcome, answer)

    def reply(self, text: str, is_final: bool = True) -> None:
        """The main agent answered. It may do so again in this turn, when a background task ends."""
        self.answered = self.in_turn and is_final
        hears = self._open("") if self.used_skill else [draft for draft in self.drafts if draft.listening]
        if self.in_turn and any(draft.wanted for draft in hears):
            self.answer = joined(self.answer, kept(text))

    def send_back(self) -> None:
        """Another hook refused the answer that ended a run. The run may be archived, so the last one is a follow-up."""
        if self.used_skill and not self.in_turn:
            self.submit(self.prompt_id, SENT_BACK)
        if self.prompt == SENT_BACK:
            self.answer = ""

    def end_turn(self, outcome: str = "") -> None:
        """Without an `outcome`, a turn that got no answer was interrupted."""
        outcome = outcome or ("success" if self.answered else "interrupted")
        for draft in self._open(""):
            draft.finish(outcome, self.answer)
        if self.in_turn and not self.used_skill:
            self._follow_up(self.prompt, self.answer)
        # The call of a fork that did start is confirmed before the turn ends, unless that is cut short.
        self.drafts = [draft for draft in self.drafts if draft.certain or outcome != "success"]
        for draft in self.drafts:
            draft.certain = True
        self.prompt = self.answer = ""
        self.in_turn = self.answered = False

    def close(self) -> None:
        """The client has gone. If the conversation is resumed, its last runs still take follow-ups."""
        self._begin_turn("", "")
        self.in_turn, self.agents = False, {}
        for draft in self.drafts:
            draft.finish("interrupted", "")

    def _begin_turn(self, prompt_id: str, prompt: str) -> None:
        self.end_turn()
        # These never got a turn of their own: the agent read them while it worked.
        for text in self.queued:
            self._follow_up(text, "")
        self.turn, self.prompt_id, self.prompt, self.queued = self.turn + 1, prompt_id, prompt, []
        self.in_turn, self.submitted, self.used_skill = True, False, False

    def _follow_up(self, user: str, answer: str) -> None:
        for draft in self.drafts if user else ():
            if draft.listening and draft.wanted:
                draft.follow_ups.append([user, answer])
                draft.listening = draft.follow_ups_saved + len(draft.follow_ups) < MAX_FOLLOW_UPS

    def _open(self, lane: str) -> list[OpenRun]:
        return [draft for draft in self.drafts if draft.lane == lane and not draft.outcome]
