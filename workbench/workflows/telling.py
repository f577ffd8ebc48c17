"""The lessons for a run, when a person or a program asks for them and not a hook."""

from workbench import agents
from workbench.base.errors import not_negative
from workbench.context.choosing import Context, context
from workbench.index import Index
from workbench.index.unclaimed import remark_on_unclaimed
from workbench.steering.attending import place_named


def context_for(index: Index, skill: str, task: str, budget: int | None) -> Context:
    budget = not_negative("budget", index.settings.budget if budget is None else budget)
    found = context(index, place_named(index, skill).id, task, budget)
    remark_on_unclaimed(index)
    return found


def was_given_by_hook(index: Index, skill: str) -> bool:
    """Whether this runs inside an agent's conversation that has the skill's lessons already."""
    if not agents.conversations_here():
        return False
    from workbench.capture.by_hand import was_given

    return was_given(index, place_named(index, skill))
