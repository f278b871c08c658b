"""What a condition must gain, in summed log loss. Prices guard against luck on few rows and against clutter on many."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.evolution.checklist.bins import Layout

# The prior on each step of points: quadratic up to the knee, in log odds, then ever flatter, so strong effects stay.
_MOST_RIDGE, KNEE, TAIL = 20.0, 0.3, 0.3
# The more columns there are, the fewer of them matter, so the stronger it is.
_LEAST_RIDGE, _RIDGE_PER_COLUMN = 2.0, 0.45

_CONDITION_PER_ROW, _FREE_ROWS = 0.0004, 500
_EASY_SIZE, _CROWDING = 12, 0.1  # beyond this size, each condition costs this much more than the one before
_TURN, _COLUMN, _LIST, _DIGIT = 2.0, 0.25, 4.0, 0.4
_THRESHOLD_LUCK, _VALUE_LUCK = 0.15, 0.55  # times the log of how many there were to choose from
_MANY_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Prices:
    condition: float
    turn: float  # each time that a column's points turn from rising to falling, or back
    column: float  # each one that someone has to look up
    extra_list: float
    bins: np.ndarray  # (columns, bins): of a threshold above each bin or, at bin 0, of each value of a category
    ridge: float  # the prior's strength
    slight: float  # a change of the loss that is not worth any work

    @property
    def step_ridge(self) -> float:
        """Stands in for the prior while a step is only estimated."""
        return 0.4 * self.ridge

    @staticmethod
    def of_length(size: int) -> float:
        """What a long card costs its readers, over and above its conditions' own prices."""
        return _CROWDING * max(size - _EASY_SIZE, 0) ** 2 / 2

    @classmethod
    def of(cls, layout: Layout, rows: int) -> "Prices":
        scale = max(1, rows / _MANY_ROWS)
        choices = np.log(np.maximum(layout.counts - np.where(layout.is_number, 2, 1), 1))
        luck = choices * np.where(layout.is_number, _THRESHOLD_LUCK, _VALUE_LUCK)
        bins = scale * (luck[:, None] + _DIGIT * layout.digits)
        ridge = min(_MOST_RIDGE, _LEAST_RIDGE + _RIDGE_PER_COLUMN * len(layout.counts))
        return cls(
            _CONDITION_PER_ROW * max(rows - _FREE_ROWS, 0),
            _TURN * scale,
            _COLUMN * scale,
            _LIST * scale,
            bins,
            ridge,
            0.3 * scale,
        )
