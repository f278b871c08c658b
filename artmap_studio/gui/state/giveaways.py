"""The question that is asked before training on a column that gives the answer away."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import quoted
from artmap_studio.gui import dialogs

if TYPE_CHECKING:
    from artmap_studio.data.arrangement import Arrangement


def answered_plan(arranged: Arrangement) -> Plan | None:
    """The plan with the user's answer for each such column that has none yet, or None if they cancel."""
    plan = arranged.plan
    for caveat in arranged.caveats:
        if caveat.kind != "giveaway" or not caveat.column or plan.choice(caveat.column).used:
            continue
        name = quoted(caveat.column)
        known = dialogs.ask(
            None,
            f"Will {name} be known beforehand, when you want to predict {quoted(plan.target)}?",
            {False: "No, set it aside", True: "Yes, use it"},
            f"{name} alone tells the class of nearly every row, and the other columns do much worse. If it is filled "
            "in only once the outcome is known, a model that uses it will score well here and fail on new cases.",
        )
        if known is None:
            return None
        plan = plan.with_columns([caveat.column], used=known)
    return plan
