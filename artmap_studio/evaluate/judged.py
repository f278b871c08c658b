"""A model's answers on rows that it did not learn from: pooling those of folds, and testing two against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.data.dataset import Part
from artmap_studio.evaluate.held_out import row_weights
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scoring.auc import areas_under_roc
from artmap_studio.model.scoring.intervals import Z, critical_value, numbered
from artmap_studio.model.scoring.scores import Scores

# Each fold's model learned from the other folds' test rows, so their errors are not independent, and an interval
# that took them to be would be too narrow (Bates, Hastie and Tibshirani, 2024). benchmarks/intervals.py checks this.
FOLD_VARIANCE = 2.0


@dataclass(frozen=True, eq=False)
class Judged:
    classes: tuple[str, ...]
    y: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    units: np.ndarray
    unknown_units: np.ndarray  # of the rows whose class the model did not have
    fold_rows: tuple[int, ...] = ()  # if these are several folds' rows end to end, how many each has

    @classmethod
    def of(cls, classifier: Classifier, part: Part, workers: WorkerPool | None = None) -> Self:
        answers = classifier.answer(part.x, workers)
        return cls(classifier.classes, part.y, answers.predicted, answers.probabilities, part.units, part.unknown_units)

    @classmethod
    def pooled(cls, folds: Sequence[Self], classes: tuple[str, ...]) -> Self:
        """`classes` has those of every fold. One that a fold's model lacks has no probability there."""
        if len(folds) == 1:
            return folds[0]
        places = {name: place for place, name in enumerate(classes)}
        maps = [np.array([places[name] for name in fold.classes], np.int32) for fold in folds]
        probabilities, start = np.zeros((sum(len(fold.y) for fold in folds), len(classes))), 0
        for fold, own in zip(folds, maps, strict=True):
            probabilities[start : start + len(fold.y), own] = fold.probabilities
            start += len(fold.y)
        return cls(
            classes,
            np.concatenate([own[fold.y] for fold, own in zip(folds, maps, strict=True)]),
            np.concatenate([own[fold.predicted] for fold, own in zip(folds, maps, strict=True)]),
            probabilities,
            np.concatenate([fold.units for fold in folds]),
            np.concatenate([fold.unknown_units for fold in folds]),
            tuple(len(fold.y) for fold in folds),
        )

    @property
    def widening(self) -> float:
        return FOLD_VARIANCE if self.fold_rows else 1.0

    def scores(self) -> Scores:
        units = np.concatenate([self.units, self.unknown_units])
        scores = Scores.of(self.y, self.predicted, self.probabilities, len(self.unknown_units), units)
        if not self.fold_rows:
            return scores
        scores, folds = scores.widened(self.widening), len(self.fold_rows)
        effective = dict(scores.effective_by_class)
        for measure, between in self._variances_between_folds().items():
            # Where the folds disagree by more than their rows explain, their cut-offs fell in different places, and
            # that of the model at hand may be as far off. Accuracy and AUC hardly depend on that.
            shares = np.array([estimate.value for estimate in scores.by_class(measure)])
            with np.errstate(divide="ignore", invalid="ignore"):
                variance = shares * (1 - shares) / effective[measure]
                excess = np.fmax(between - folds * variance, 0) * (1 + 1 / folds)
                effective[measure] = effective[measure] / np.fmax(1 + excess / variance, 1)
        return replace(scores, effective_by_class=effective)

    def _variances_between_folds(self) -> dict[str, np.ndarray]:
        """Of each class's sensitivity and specificity, with a fold counting by its rows."""
        folds, classes = len(self.fold_rows), len(self.classes)
        starts, wrong = np.repeat(np.arange(folds) * classes, self.fold_rows), self.y != self.predicted

        def counts(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(starts + labels, weights, folds * classes).reshape(folds, classes)

        def variance(errors: np.ndarray, rows: np.ndarray) -> np.ndarray:
            total = np.maximum(rows.sum(axis=0), 1)
            gaps = errors / np.maximum(rows, 1) - errors.sum(axis=0) / total
            return (rows * gaps**2).sum(axis=0) / total * folds / (folds - 1)

        actual = counts(self.y)
        return {
            "sensitivity": variance(counts(self.y, wrong), actual),
            "specificity": variance(counts(self.predicted, wrong), np.array(self.fold_rows)[:, None] - actual),
        }


def lead(one: Judged, other: Judged, measure: str) -> int:
    """1 if the first is better on the same rows than chance explains at 5%, -1 if it is worse, and otherwise 0.

    The tests are McNemar's and, for the AUC, DeLong's. A unit's rows are summed first, so that each unit counts once.
    """
    y, units = one.y, numbered(one.units)
    if measure == "auc":
        first, second = (areas_under_roc(y, each.probabilities, units) for each in (one, other))
        if np.isnan(first.by_class).all():
            return 0
        gap, errors = np.nanmean(first.by_class - second.by_class), first.residuals - second.residuals
        weights = row_weights(y, balanced=True)
        # Its variance is estimated mostly from the rare class, whose units may be few.
        critical = critical_value(0.25 / np.square(weights if units is None else np.bincount(units, weights)).sum())
    else:
        gains = (one.predicted == y).astype(int) - (other.predicted == y)
        errors = row_weights(y, measure == "balanced_accuracy") * gains
        gap, critical = errors.sum(), Z
    variance = one.widening * np.square(errors if units is None else np.bincount(units, errors)).sum()
    return int(np.sign(gap)) if abs(gap) > critical * np.sqrt(variance) + 1e-12 else 0
