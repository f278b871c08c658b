"""Further splits of a problem's rows, for cross-validation inside a search and for voters.

The first fold is always the user's own split. Each other holds out some training rows, and learns from the rest and
from the validation rows.
"""

from dataclasses import dataclass

import numpy as np

from artmap_studio.data.splitting.folds import deal_folds
from artmap_studio.evolution.records import NO_ROWS, Problem

FEW_VALIDATION_ROWS = 200
FEW_POSITIVES = 30  # validation rows of the rarer of two classes: too few to choose a network or a cut-off by
_MOST_TRAINING_ROWS = 3000  # with more, a larger validation share is the better cure for few validation rows
_MOST_FOR_POSITIVES = 50_000
_EXTRA_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Fold:
    whole: Problem
    rows: np.ndarray  # the training rows that it holds out; none in the first fold

    def problem(self) -> Problem:
        """This copies the rows, so keep it no longer than it is needed."""
        whole = self.whole
        if not len(self.rows):
            return whole
        x, y = (np.delete(part, self.rows, axis=0) for part in (whole.train_x, whole.train_y))
        x, y = np.concatenate([x, whole.validation_x]), np.concatenate([y, whole.validation_y])
        return Problem(x, y, whole.train_x[self.rows], whole.train_y[self.rows], whole.classes)


def needs_folds(problem: Problem) -> bool:
    rows, held = len(problem.train_y), np.bincount(problem.validation_y, minlength=problem.classes)
    few_positives = problem.classes == 2 and held.min() < FEW_POSITIVES and rows <= _MOST_FOR_POSITIVES
    return few_positives or (held.sum() < FEW_VALIDATION_ROWS and rows <= _MOST_TRAINING_ROWS)


def folds_of(problem: Problem, seed: int, extra: int = _EXTRA_FOLDS) -> list[Fold]:
    """The user's split, and up to `extra` more that share the training rows out by their units."""
    y = problem.train_y
    units = np.arange(len(y)) if problem.train_units is None else problem.train_units
    dealt, folds = deal_folds(y, units, extra, seed, problem.ordered), [Fold(problem, NO_ROWS)]
    for held in (dealt == index for index in range(extra)):
        held &= (np.bincount(y[~held], minlength=problem.classes) > 0)[y]  # every class keeps a training row
        if held.any():
            folds.append(Fold(problem, np.flatnonzero(held)))
    return folds
