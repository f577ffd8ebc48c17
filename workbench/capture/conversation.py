"""Where runs begin and end in a conversation, and which later turns belong to them.

Hook events and transcript rows are both told to a `Conversation`, so a run is the same whichever way it is found.
It keeps a prompt only for as long as its turn lasts, and an answer only if a run wants it.
"""

from workbench.agents.events import Answer, Event, Step
from workbench.base.voices import NOT_THE_USER
from workbench.capture.open_run import OpenRun, joined, kept

MAX_FOLLOW_UPS = 20
SENT_BACK = f"{NOT_THE_USER}a Stop hook sent the agent back to work.)"


class Conversation:
    """The agent may name each turn with a `prompt_id`; `turn` counts them. A subagent's lane is its id."""

    def __init__(self) -> None:
        self.runs: list[OpenRun] = []
        self.turn, self.prompt_id = 0, ""
        self.prompt = self.answer = ""
        self.in_turn = self.submitted = self.answered = self.used_skill = False
        self.excluded_turn = -1
        self.queued: list[str] = []
        # The turn in which each running subagent began, and what was asked then.
        self.subagents: dict[str, tuple[int, str]] = {}

    def submit(self, prompt_id: str, text: str, by_user: bool = True) -> None:
        """The user sent a prompt, or the agent sent itself one to say that a background task has ended."""
        if not by_user:
            self.prompt_id = prompt_id
            return
        text = kept(text)
        if not (self.in_turn and prompt_id == self.prompt_id and (prompt_id or not self.submitted)):
            self._begin_turn(prompt_id, text)
        elif not self.submitted:  # The expansion of a typed skill came first.
            self.prompt = text
            for run in self._open(""):
                run.request = run.request or (text if run.wanted else "")
        elif text not in (self.prompt, *self.queued):  # One sent during a turn bears that turn's id.
            self.queued.append(text)
        self.submitted = True

    def enter(self, event: Event) -> None:
        """A hook heard this event. In the main lane, a new id with no prompt is the turn of one that was queued."""
        is_new_turn = event.prompt_id != self.prompt_id if event.prompt_id else not self.in_turn
        if is_new_turn and not event.lane:
            self._begin_turn(event.prompt_id, self.queued.pop(0) if self.queued else "")

    def request(self, lane: str, arguments: str) -> str:
        """What a skill that starts now, in this lane, is being asked."""
        asked = self.subagents[lane][1] if lane in self.subagents else joined(self.prompt, *self.queued)
        return joined(asked, arguments if self.is_held(arguments) else kept(arguments))

    def is_held(self, text: str) -> bool:
        """Whether `text` has been through redaction before and come out the same. Redacting is slow to load."""
        return text == self.prompt

    def start(self, run: OpenRun, arguments: str) -> OpenRun:
        """A skill begins. If its run has begun already, that one is returned."""
        run.turn = self.subagents[run.lane][0] if run.lane in self.subagents else self.turn
        for other in self.runs:
            again = not (run.fork or other.outcome) and (other.turn, other.lane) == (run.turn, run.lane)
            is_same_skill = (other.skill_id or other.skill) == (run.skill_id or run.skill)
            if is_same_skill and (again or other.source == run.source):
                self.used_skill |= not run.lane
                return other
        run.prompt_id = self.prompt_id
        run.request = self.request(run.lane, arguments) if run.wanted else ""
        if run.turn == self.turn:
            if not self.used_skill:
                self.prompt, self.queued = joined(self.prompt, *self.queued), []
            self.used_skill = True
        self.in_turn |= not run.lane
        run.listening = all(other.turn <= run.turn for other in self.runs)
        for other in self.runs:
            other.listening &= other.turn >= run.turn
        self.runs.append(run)
        if run.excluded or run.turn == self.excluded_turn:
            self._exclude(run.turn)
        return run

    def start_subagent(self, lane: str, brief: str = "", may_be_fork: bool = True) -> OpenRun | None:
        """A subagent begins. Returns the fork skill's run that it carries out, if that is known."""
        self.subagents.setdefault(lane, (self.turn, self.request("", brief)))
        forks = [run for run in self.runs if run.fork and not run.outcome]
        waiting = [run for run in forks if may_be_fork and not run.lane and run.turn == self.turn]
        for run in [run for run in forks if run.lane == lane] or waiting:
            run.lane = lane
            return run
        return None

    def working(self, lane: str) -> list[OpenRun]:
        """The runs that a step in this lane belongs to: the latest, and those that began together with it.

        A subagent with no skill of its own works for the main lane's.
        """
        runs = self._open(lane) or self._open("")
        return [run for run in runs if run.wanted and run.steps == runs[-1].steps]

    def step(self, step: Step) -> None:
        for run in self.runs:
            if not run.outcome and run.is_edited_by(step):
                run.drop()
        for run in self.working(step.lane):
            run.step(step)
        for question, answer in step.answers:
            asked = f"(The user was answering my question: {kept(question, 500)})"
            self._follow_up(kept(answer), asked, self.working(step.lane))

    def hear_answer(self, answer: Answer) -> None:
        """The main agent's answer ends the turn, unless it may answer again."""
        if answer.lane:
            self._end_subagent(answer)
            return
        self.answered = self.in_turn and answer.outcome == "success"
        hearing = self._open("") if self.used_skill else [run for run in self.runs if run.listening]
        if self.in_turn and any(run.wanted for run in hearing):
            self.answer = joined(self.answer, kept(answer.text))
        # It may only have said that it is waiting. A command may never end, so it holds only a run's turn.
        is_waiting = answer.waits_for == "subagent" or (answer.waits_for == "command" and self.working(""))
        if answer.outcome in ("failure", "interrupted"):
            self.end_turn(answer.outcome)
        elif not is_waiting and self.prompt != SENT_BACK:
            self.end_turn()

    def send_back(self) -> None:
        """Another hook refused the answer that ended a run. The run may be archived, so the last one is a follow-up."""
        if self.used_skill and not self.in_turn:
            self.submit(self.prompt_id, SENT_BACK)
        if self.prompt == SENT_BACK:
            self.answer = ""

    def end_turn(self, outcome: str = "") -> None:
        """Without an `outcome`, a turn that got no answer was interrupted."""
        outcome = outcome or ("success" if self.answered else "interrupted")
        for run in self._open(""):
            run.finish(outcome, self.answer)
        if self.in_turn and not self.used_skill:
            self._follow_up(self.prompt, self.answer)
        # The call of a fork that did start is confirmed before the turn ends, unless that is cut short.
        self.runs = [run for run in self.runs if run.certain or outcome != "success"]
        for run in self.runs:
            run.certain = True
        self.prompt = self.answer = ""
        self.in_turn = self.answered = False

    def close(self) -> None:
        """The agent has gone. If the conversation is resumed, its last runs still take follow-ups."""
        self._begin_turn("", "")
        self.in_turn, self.subagents = False, {}
        for run in self.runs:
            run.finish("interrupted", "")

    def _begin_turn(self, prompt_id: str, prompt: str) -> None:
        self.end_turn()
        # These never got a turn of their own: the agent read them while it worked.
        for text in self.queued:
            self._follow_up(text, "")
        self.turn, self.prompt_id, self.prompt, self.queued = self.turn + 1, prompt_id, prompt, []
        self.in_turn, self.submitted, self.used_skill = True, False, False

    def _exclude(self, turn: int) -> None:
        """The runs of one turn share its request and its answer."""
        self.excluded_turn = max(self.excluded_turn, turn)
        for run in self.runs:
            if run.turn == turn and not run.saved:
                run.excluded = True
                run.drop()

    def _end_subagent(self, answer: Answer) -> None:
        self.subagents.pop(answer.lane, None)
        if runs := self._open(answer.lane):
            text = kept(answer.text)
            for run in runs:
                run.finish(answer.outcome, text)

    def _follow_up(self, user: str, answer: str, runs: list[OpenRun] | None = None) -> None:
        """For these `runs`, or else for all that still listen."""
        for run in (runs or self.runs) if user else ():
            if run.listening and run.wanted:
                run.follow_ups.append([user, answer, self.prompt_id])
                run.listening = len(run.archived) + len(run.follow_ups) < MAX_FOLLOW_UPS

    def _open(self, lane: str) -> list[OpenRun]:
        return [run for run in self.runs if run.lane == lane and not run.outcome]
