"""Cross-validation inside the refined search, for when the validation rows are too few to choose among networks.

The first fold is always the user's own split, and only its networks are ever shown. The others only vote.
"""

import numpy as np

from artmap_studio.evolution.records import Problem

FEW_VALIDATION_ROWS = 200
_MOST_TRAINING_ROWS = 3000  # with more, a larger validation share is the better cure
_EXTRA_FOLDS = 3


def folds_of(problem: Problem) -> list[Problem]:
    x, y = problem.train_x, problem.train_y
    if len(problem.validation_y) >= FEW_VALIDATION_ROWS or len(y) > _MOST_TRAINING_ROWS:
        return [problem]
    fold = np.full(len(y), -1)
    for label in range(problem.classes):
        own = np.flatnonzero(y == label)
        if len(own) > 1:  # a class's only row is never held out; neighbours stay together, as they may be related
            fold[own] = np.arange(len(own)) * _EXTRA_FOLDS // len(own)
    others = []
    for held in (fold == index for index in range(_EXTRA_FOLDS)):
        if held.any():
            rest = np.concatenate([x[~held], problem.validation_x]), np.concatenate([y[~held], problem.validation_y])
            others.append(Problem(*rest, x[held], y[held], problem.classes))
    return [problem, *others]
