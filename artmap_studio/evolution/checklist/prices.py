"""What a condition must gain, in summed log loss. Prices guard against luck on few rows and against clutter on many."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.evolution.checklist.bins import Layout

# The prior on each step of points: quadratic up to the knee, in log odds, then ever flatter, so strong effects stay.
RIDGE, KNEE, TAIL = 20.0, 0.3, 0.3
STEP_RIDGE = 8.0  # stands in for that prior while a step is only estimated

_CONDITION, _CONDITION_PER_ROW = 0.0, 0.0003
_TURN, _COLUMN, _LIST, _DIGIT = 3.0, 0.5, 2.0, 0.4
_THRESHOLD_LUCK, _VALUE_LUCK = 0.15, 0.4  # times the log of how many there were to choose from
_MANY_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Prices:
    condition: float
    turn: float  # each time that a column's points turn from rising to falling, or back
    column: float  # each one that someone has to look up
    extra_list: float
    bins: np.ndarray  # (columns, bins): of a threshold above each bin or, at bin 0, of each value of a category
    slight: float  # a change of the loss that is not worth any work

    @classmethod
    def of(cls, layout: Layout, rows: int) -> "Prices":
        scale = max(1, rows / _MANY_ROWS)
        choices = np.log(np.maximum(layout.counts - np.where(layout.is_number, 2, 1), 1))
        luck = choices * np.where(layout.is_number, _THRESHOLD_LUCK, _VALUE_LUCK)
        bins = scale * (luck[:, None] + _DIGIT * layout.digits)
        return cls(
            _CONDITION + _CONDITION_PER_ROW * rows, _TURN * scale, _COLUMN * scale, _LIST * scale, bins, 0.3 * scale
        )
