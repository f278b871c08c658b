"""Settling the type and use of the columns that the user left to suggestion, without looking at test rows."""

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.schema.plan import ColumnPlan, Plan
from artmap_studio.data.schema.suggestions import suggest_columns
from artmap_studio.data.splitting.split import Sources, split_rows


def settled(sources: Sources, plan: Plan, seed: int = 0, job: Job | None = None) -> Plan:
    """The plan that a run uses. It depends on the user's choices in `plan`, and not on earlier suggestions."""
    return plan.with_suggestions(suggestions(sources, plan, seed, job)[-1])


def suggestions(sources: Sources, plan: Plan, seed: int = 0, job: Job | None = None) -> list[tuple[ColumnPlan, ...]]:
    """From all rows first, as a split needs to know the inputs, and then from those that it leaves, until it stands.

    The inputs decide which rows are copies and so stay together, which is why new suggestions can move the split.
    """
    table = sources.table
    found, seen = [suggest_columns(table, job)], np.ones(table.row_count, bool)
    if sources.test or sources.validation:  # no test row is in this table
        return found
    used = None
    while (tried := plan.with_suggestions(found[-1])).inputs != used:
        try:
            used, test = tried.inputs, split_rows(sources, tried, seed).test
        except UserError:  # training will say so; until the plan is mended there are no test rows
            break
        if seen[test].any():
            seen[test] = False
            found.append(suggest_columns(table, job, np.flatnonzero(seen)))
    return found
