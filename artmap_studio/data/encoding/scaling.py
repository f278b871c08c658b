"""Choosing a column's map onto [0, 1] from its training values."""

from typing import Literal

import numpy as np

Scaling = Literal["minmax", "robust", "cuts"]  # the last is robust, with thresholds for a checklist

RANK_KNOTS = 33
RANK_SHARE = 0.8  # the rest is min-max, which keeps the map strictly rising and far values apart
CROWDED = 0.2  # ranks are used when the middle 80% of the values fill less than this share of the range
LOPSIDED = 0.25  # or when the median is this near an end of the range, as a share of it
_ENOUGH = 50_000  # values for the quantiles


def fit_knots(values: np.ndarray, scaling: Scaling) -> tuple[np.ndarray, np.ndarray]:
    """Rising knots in the column's units, and their levels from 0 to 1. `values` are finite and not all equal."""
    ends = np.array([values.min(), values.max()], np.float64)
    if scaling != "minmax":
        ordered = np.sort(values[:: len(values) // _ENOUGH + 1].astype(np.float64))
        ordered[[0, -1]] = ends
        if _is_uneven(ordered):
            return _rank_knots(ordered)
    return ends, np.array([0.0, 1.0])


def _is_uneven(ordered: np.ndarray) -> bool:
    """Whether min-max would squeeze most values into a small part of [0, 1]."""
    places = (np.array([0.1, 0.5, 0.9]) * (len(ordered) - 1)).round().astype(int)
    low, middle, high = (ordered[places] - ordered[0]) / (ordered[-1] - ordered[0])
    return bool(high - low < CROWDED or min(middle, 1 - middle) < LOPSIDED)


def _rank_knots(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    knots = np.unique(ordered[np.linspace(0, len(ordered) - 1, RANK_KNOTS).round().astype(int)])
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")  # ties share a rank
    levels = RANK_SHARE * _unit(ranks) + (1 - RANK_SHARE) * _unit(knots)
    return knots, _unit(levels)


def _unit(rising: np.ndarray) -> np.ndarray:
    return (rising - rising[0]) / (rising[-1] - rising[0])
