"""What Quick, Standard and Thorough mean to the refined method."""

import math
from dataclasses import dataclass, replace

from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.settings import Settings


@dataclass(frozen=True)
class Effort:
    """Limits on a family's search. They count work, not time, so that a slow computer finds the same network."""

    steps: int  # for a child on small data; large data gets up to three times as many
    children: int
    generations: int
    patience: int
    work: float  # in all, as refinement.work_of counts it
    first_size: int  # the most categories for each class in the first generation
    size_price: float  # the fall in error that doubling a network's size must buy,
    luck: float  # and this many standard errors more
    first_networks: int | None = None  # the most in the first generation


EFFORTS = {
    "quick": Effort(150, children=4, generations=5, patience=2, work=1.5e9, first_size=4, size_price=0.0025, luck=0.25),
    "standard": Effort(
        320, children=8, generations=12, patience=4, work=2.4e10, first_size=4, size_price=0.0015, luck=0.2
    ),
    "thorough": Effort(
        550, children=10, generations=16, patience=6, work=1.2e11, first_size=16, size_price=0.0, luck=0.0
    ),
}
_PLENTY = 20_000  # validation rows
FEW_ROWS_TO_VOTE = 150  # of training and validation; below this, voters share their luck rather than average it out


def effort_of(settings: Settings, cross_validated: bool, problem: Problem) -> Effort:
    """Small networks get the most children, and so the most luck on the validation rows.

    Choosing among several families adds to that luck, so the pricing of size must then not favour them as well.
    """
    effort = EFFORTS[settings.effort]
    rows, features = problem.train_x.shape
    if features > 2 * rows and settings.effort != "thorough":  # the rows can pin down little more than a linear border
        if len(settings.families) == 1:
            return replace(effort, first_size=1, generations=effort.generations // 2)
        return replace(effort, first_size=1, generations=1, first_networks=1 if features > 20 * rows else None)
    if settings.votes > 1:  # a vote averages out each network's luck, so size is cheap and the search can be short
        return replace(
            effort,
            steps=round(1.9 * effort.steps),
            generations=math.ceil(effort.generations / 4),
            children=effort.children // 2,
            patience=2,
            first_size=2 * effort.first_size,
            size_price=effort.size_price / 4,
            luck=effort.luck / 3,
        )
    if len(problem.validation_y) >= _PLENTY:  # small gains are then real, and worth a few more categories
        effort = replace(effort, size_price=effort.size_price / 3, luck=0.0)
    if len(settings.families) == 1 or cross_validated or settings.effort == "quick":
        return effort
    return replace(effort, first_size=2 * effort.first_size, size_price=effort.size_price / 3, luck=0.0)
