"""The area under each class's ROC curve, against all other classes, with DeLong's account of its error."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.evolution.ranking import share_below
from artmap_studio.model.scoring.intervals import effective_rows_of_mean

_MOST_CELLS = 4_000_000  # rows times classes; past this, a class's rows are ranked among a sample of the others
# Scores that say nothing give an AUC the variance of three quarters as many rows as a balanced accuracy has.
_WORTH = 0.75


@dataclass(frozen=True, eq=False)
class Areas:
    by_class: np.ndarray  # NaN for a class with none of the rows, or all
    effective_by_class: np.ndarray  # see intervals.effective_rows
    effective: float  # for their mean
    residuals: np.ndarray  # each row's part in the error of their mean


def areas_under_roc(y: np.ndarray, probabilities: np.ndarray, units: np.ndarray | None) -> Areas:
    count, classes = probabilities.shape
    sampled = np.arange(count)
    if count > (most := _MOST_CELLS // classes):
        sampled = np.sort(np.random.default_rng(0).choice(count, most, replace=False))
    members = np.split(np.argsort(y, kind="stable"), np.cumsum(np.bincount(y, minlength=classes))[:-1])
    areas, effective = np.full((2, classes), np.nan)
    all_weights, all_residuals = np.zeros((2, count))
    for label in [1] if classes == 2 else range(classes):
        own, others = members[label], sampled[y[sampled] != label]
        if not (len(own) and len(others)):
            continue
        beaten, beating = _placements(probabilities[own, label], probabilities[others, label])
        area, rows = float(beaten.mean()), np.concatenate([own, others])
        weights = np.repeat([0.5 / len(own), 0.5 / len(others)], [len(own), len(others)])
        residuals = 2 * weights * (np.concatenate([beaten, beating]) - area)
        areas[label] = area
        effective[label] = _effective(area, weights, residuals, None if units is None else units[rows])
        all_weights[rows] += weights
        all_residuals[rows] += residuals
    if classes == 2:
        return Areas(areas[[1, 1]], effective[[1, 1]], float(effective[1]), all_residuals)
    if not (known := np.count_nonzero(areas == areas)):
        return Areas(areas, effective, np.nan, all_residuals)
    all_residuals /= known
    overall = _effective(float(np.nanmean(areas)), all_weights / known, all_residuals, units)
    return Areas(areas, effective, overall, all_residuals)


def _placements(own: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the others that each own score beats, and of its own that beat each other. A tie counts half."""
    return share_below(others, own), 1 - share_below(own, others)


def _effective(area: float, weights: np.ndarray, residuals: np.ndarray, units: np.ndarray | None) -> float:
    return effective_rows_of_mean(area, weights / _WORTH**0.5, residuals, units, capped=False)
