"""Judging drafts on validation rows, as the whole points that they would be printed with."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.evolution.checklist import loss
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.fitting import Patterns

_LEVELS = 255  # of log odds, a point apart, by which rows are ranked for the AUC


@dataclass(frozen=True)
class Quality:
    loss: float  # for a row, on average
    accuracy: float
    auc: float  # the mean over the classes, of each against the rest


def quality_of(
    draft: Draft, whole: Draft, unit: float, bins: np.ndarray, y: np.ndarray, classes: int, balanced: bool
) -> Quality:
    """The loss is that of the draft before rounding, which would only add noise to the choice of size."""
    labels, owners, _, _ = whole.arrays
    hits, ranks, work = np.zeros(classes), np.zeros((classes, 2, _LEVELS)), (np.empty(len(labels)), np.empty(classes))
    patterns = Patterns.of(whole, bins, y).table
    loss.judge(patterns, (labels, owners), whole.weights, unit, work, hits, ranks)
    summed = loss.judge(patterns, (labels, owners), draft.weights, 1.0, work, hits.copy(), ranks.copy())
    others, own = ranks[:, 0], ranks[:, 1]
    rows, in_order = own.sum(axis=1), (own * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    pairs = rows * (len(y) - rows)
    auc = (in_order[pairs > 0] / pairs[pairs > 0]).mean() if pairs.any() else 0.5
    accuracy = (hits[rows > 0] / rows[rows > 0]).mean() if balanced else hits.sum() / len(y)
    return Quality(summed / len(y), float(accuracy), float(auc))
