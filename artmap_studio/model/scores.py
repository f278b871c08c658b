"""How well a classifier did on some rows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from artmap_studio.base.stored import stored
from artmap_studio.evolution.sampling import z_value

_BINS = 10


@stored("Scores", "confusion unknown log_loss calibration_error reliability")
@dataclass(frozen=True, eq=False)
class Scores:
    confusion: np.ndarray  # rows of each true class (down) by predicted class (across)
    unknown: int  # rows whose label the classifier does not have; each is an error
    log_loss: float
    calibration_error: float  # the mean gap between stated probability and accuracy, over ten bins of probability
    reliability: np.ndarray  # for each of those bins: rows, mean stated probability, accuracy

    @classmethod
    def of(cls, y: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray, unknown: int = 0) -> Self:
        rows, classes = np.arange(len(y)), probabilities.shape[1]
        confusion = np.bincount(y.astype(np.intp) * classes + predicted, minlength=classes**2)
        stated = probabilities[rows, predicted]
        bins = np.minimum((stated * _BINS).astype(np.intp), _BINS - 1)
        counts, sure, right = (np.bincount(bins, weights, _BINS) for weights in (None, stated, y == predicted))
        return cls(
            confusion.reshape(classes, classes),
            unknown,
            -float(np.log(np.maximum(probabilities[rows, y], 1e-15)).sum()) / max(len(y), 1),
            float(np.abs(sure - right).sum()) / max(len(y), 1),
            np.column_stack([counts, sure / np.maximum(counts, 1), right / np.maximum(counts, 1)]),
        )

    @property
    def rows(self) -> int:
        return int(self.confusion.sum()) + self.unknown

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        share, extra = self.accuracy, z_value(0.95) ** 2 / self.rows
        middle, reach = share + extra / 2, math.sqrt(extra * share * (1 - share) + extra**2 / 4)
        return max((middle - reach) / (1 + extra), 0.0), min((middle + reach) / (1 + extra), 1.0)

    @property
    def recall(self) -> np.ndarray:
        """For each class; NaN where it has no rows."""
        return self._right_among(self.confusion.sum(axis=1))

    @property
    def precision(self) -> np.ndarray:
        """For each class; NaN where it was never predicted."""
        return self._right_among(self.confusion.sum(axis=0))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        return float(np.nanmean(self.recall)) if self.confusion.any() else 0.0

    def _right_among(self, counts: np.ndarray) -> np.ndarray:
        return self.confusion.diagonal() / np.where(counts > 0, counts, np.nan)
