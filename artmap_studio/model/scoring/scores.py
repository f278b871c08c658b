"""How well a classifier did on some rows, and how sure each figure is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored
from artmap_studio.model.scoring.auc import areas_under_roc
from artmap_studio.model.scoring.intervals import (
    Estimate,
    effective_rows_by_class,
    effective_rows_of_mean,
    numbered,
    wilson,
)

MEASURES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "auc": "AUC"}
CLASS_MEASURES = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV", "npv": "NPV", "auc": "AUC"}
_BINS = 10


@stored("Scores", "confusion unknown log_loss calibration_error reliability areas units effective effective_by_class")
@dataclass(frozen=True, eq=False)
class Scores:
    confusion: np.ndarray  # rows of each true class (down) by predicted class (across)
    unknown: int  # rows whose label the classifier does not have; each is an error
    log_loss: float
    calibration_error: float  # the mean gap between stated probability and accuracy, over ten bins of probability
    reliability: np.ndarray  # for each of those bins: rows, mean stated probability, accuracy
    areas: np.ndarray | None = None  # each class's AUC against the others; a version 1 project has none
    units: int | None = None  # how many independent units the rows are, unless each is its own
    # The independent rows that each measure is worth, which sets its interval. One that is absent counts rows.
    effective: Mapping[str, float] = field(default_factory=dict)
    effective_by_class: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        y: np.ndarray,
        predicted: np.ndarray,
        probabilities: np.ndarray,
        unknown: int = 0,
        units: np.ndarray | None = None,
    ) -> Self:
        """`units` has a number for each row of `y` and then for each unknown row. Rows that share one are one case."""
        rows, classes, units = np.arange(len(y)), probabilities.shape[1], numbered(units)
        confusion = np.bincount(y.astype(np.intp) * classes + predicted, minlength=classes**2)
        stated, right = probabilities[rows, predicted], y == predicted
        bins = np.minimum((stated * _BINS).astype(np.intp), _BINS - 1)
        counts, sure, hits = (np.bincount(bins, weights, _BINS) for weights in (None, stated, right))
        known_units = None if units is None else units[: len(y)]
        areas = areas_under_roc(y, probabilities, known_units)
        effective, by_class = {"auc": areas.effective}, {"auc": areas.effective_by_class}
        if len(y):
            effective["balanced_accuracy"] = _effective_for_mean_recall(y, right, known_units)
        if units is not None:
            outcomes = np.append(right, np.zeros(unknown, bool))
            effective["accuracy"] = _effective_for_mean_recall(np.zeros(len(outcomes), int), outcomes, units)
            by_class |= effective_rows_by_class(y, predicted, classes, units[: len(y)])
        return cls(
            confusion.reshape(classes, classes),
            unknown,
            -float(np.log(np.maximum(probabilities[rows, y], 1e-15)).sum()) / max(len(y), 1),
            float(np.abs(sure - hits).sum()) / max(len(y), 1),
            np.column_stack([counts, sure / np.maximum(counts, 1), hits / np.maximum(counts, 1)]),
            areas.by_class,
            None if units is None else int(units.max()) + 1,
            effective,
            by_class,
        )

    @property
    def rows(self) -> int:
        return int(self.confusion.sum()) + self.unknown

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the accuracy."""
        return self.estimate("accuracy")[1:]

    @property
    def recall(self) -> np.ndarray:
        """Each class's sensitivity; NaN where it has no rows."""
        return self._rates("sensitivity")[0]

    @property
    def precision(self) -> np.ndarray:
        """Each class's PPV; NaN where it was never predicted."""
        return self._rates("ppv")[0]

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        return float(np.nanmean(self.recall)) if self.confusion.any() else 0.0

    @property
    def auc(self) -> float:
        """The mean of the classes' AUCs. It is NaN unless two classes have rows."""
        return np.nan if self.areas is None or np.isnan(self.areas).all() else float(np.nanmean(self.areas))

    def estimate(self, measure: str) -> Estimate:
        """One of MEASURES, with its interval."""
        return wilson(getattr(self, measure), self._effective(measure))

    def by_class(self, measure: str) -> list[Estimate]:
        """One of CLASS_MEASURES for each class, against all the others."""
        values, rows = self._rates(measure)
        return list(map(wilson, values.tolist(), self.effective_by_class.get(measure, rows).tolist()))

    def widened(self, factor: float) -> Self:
        """The same figures, with intervals for variances that are larger by this factor."""
        overall = {measure: self._effective(measure) / factor for measure in MEASURES}
        rows = {measure: self.effective_by_class.get(measure, self._rates(measure)[1]) for measure in CLASS_MEASURES}
        return replace(self, effective=overall, effective_by_class={key: rows[key] / factor for key in rows})

    def check(self) -> None:
        """For scores from a file: raise ValueError unless their parts fit each other."""
        counts, bins = self.confusion, self.reliability
        valid = counts.dtype.kind == "i" and counts.ndim == 2 and (counts >= 0).all() and self.unknown >= 0
        valid = valid and self.rows > 0 and bins.ndim == 2 and bins.shape[1] == 3
        arrays = [*self.effective_by_class.values(), *([] if self.areas is None else [self.areas])]
        valid = valid and all(each.shape == counts.shape[:1] for each in arrays)
        valid = valid and (self.areas is None or not ((self.areas < 0) | (self.areas > 1)).any())
        require(valid and not any(rows < 1e-3 for rows in self.effective.values()), "a run's scores are not valid")

    def _effective(self, measure: str) -> float:
        if measure in self.effective:
            return self.effective[measure]
        counts = self.confusion.sum(axis=1)
        if measure == "balanced_accuracy" and counts.any():
            return float(np.count_nonzero(counts) ** 2 / (1 / counts[counts > 0]).sum())
        return self.rows

    def _rates(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        """Each class's figure, and the rows that it is a share of."""
        right, actual, called = self.confusion.diagonal(), self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        if measure == "auc":
            return np.full(len(right), np.nan) if self.areas is None else self.areas, actual
        total = actual.sum()
        rejected = total - actual - called + right
        hits, rows = {
            "sensitivity": (right, actual),
            "specificity": (rejected, total - actual),
            "ppv": (right, called),
            "npv": (rejected, total - called),
        }[measure]
        return hits / np.where(rows > 0, rows, np.nan), rows


def _effective_for_mean_recall(y: np.ndarray, right: np.ndarray, units: np.ndarray | None) -> float:
    counts = np.bincount(y)
    recall, weights = np.bincount(y, right) / np.maximum(counts, 1), 1 / (np.count_nonzero(counts) * counts[y])
    return effective_rows_of_mean(float(recall[counts > 0].mean()), weights, weights * (right - recall[y]), units)
