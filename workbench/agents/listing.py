"""The listing of skills that a model is shown, which views and lint fit a library into.

Only the default agent's is known to have a budget, so that one stands for all.
"""

from workbench.agents.claude_code.listing import (
    BUNDLED_COST,
    counted_uses,
    described,
    listed_as,
    listed_folders,
    listing_budget_in,
    listing_cost,
)

__all__ = [
    "BUNDLED_COST",
    "counted_uses",
    "described",
    "listed_as",
    "listed_folders",
    "listing_budget_in",
    "listing_cost",
]
