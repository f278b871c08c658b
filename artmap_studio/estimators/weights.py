"""Sample and class weights, for an engine that knows only rows.

Rows are repeated in proportion to their weights. That is done after the split, so that no row is on both sides of it.
The refined method gives real risks, so there what a class weighs as a whole multiplies its odds, which costs no rows.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.run import Run
from artmap_studio.model.training.finishing import redecided

_MOST_COPIES = 4  # of the average row. Rows too light for one copy are kept at random, in proportion to their weight


def row_weights(sample_weight: Any, class_weight: Any, classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    weights = np.ones(len(codes))
    if sample_weight is not None:
        given = np.full(len(codes), sample_weight) if np.isscalar(sample_weight) else sample_weight
        weights = check_array(given, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight")
        if weights.shape != codes.shape:
            raise UserError(f"sample_weight has the shape {weights.shape}, but there are {len(codes):,} rows.")
    if class_weight is not None:
        if class_weight != "balanced" and not isinstance(class_weight, dict):
            raise UserError(
                f'class_weight must be "balanced", a dict from label to weight or None, not {class_weight!r}.'
            )
        with np.errstate(divide="ignore", invalid="ignore"):  # a class may weigh nothing at all
            by_class = compute_class_weight(class_weight, classes=classes, y=classes[codes], sample_weight=weights)
        weights[weights > 0] *= by_class[codes[weights > 0]]
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise UserError("A weight cannot be negative, infinite or missing.")
    if not weights.any():
        raise UserError("Every row's weight is zero, so there is nothing to learn from.")
    return weights


@dataclass(frozen=True, eq=False)
class Weights:
    by_class: np.ndarray  # the log of each class's mean weight, 0 on average
    copies: np.ndarray  # of each row of the table, on average

    @classmethod
    def of(cls, weights: np.ndarray, codes: np.ndarray, settings: Settings) -> Self:
        """Every weight is above 0."""
        weights = weights / weights.max()
        means = np.bincount(codes, weights) / np.bincount(codes)
        means = means if settings.method == "refined" else np.full(len(means), weights.mean())
        within = np.maximum(weights / means[codes], 1e-12)
        one_copy = max(within.min(), 1 / _MOST_COPIES)
        if not settings.evolves and settings.family != "gam":
            # A box or an ellipsoid learns nothing from a second copy, so rows are thinned to their effective number.
            one_copy = (within**2).mean()
        return cls((np.log(means) - np.log(means).mean()).round(9), (within / one_copy).round(9))

    def repeated(self, dataset: Dataset, seed: int) -> Dataset:
        if (self.copies == 1).all():
            return dataset
        rng = np.random.default_rng(seed)
        train = self._repeated(dataset.train, rng)
        validation = train if dataset.validation is dataset.train else self._repeated(dataset.validation, rng)
        return replace(dataset, train=train, validation=validation)

    def shifted(self, run: Run, dataset: Dataset) -> Run:
        """The run with each class's odds multiplied by its weight, and its decision made again."""
        if not self.by_class.any():
            return run
        rows = run.cutoff_rows
        assert rows and run.forerunner
        shares = rows.shares * np.exp(self.by_class)
        rows = replace(rows, logits=rows.logits + self.by_class.astype(np.float32), shares=shares / shares.sum())
        classifier, forerunner = self._with_offsets(run.classifier), self._with_offsets(run.forerunner)
        run = replace(run, classifier=classifier, forerunner=forerunner, cutoff_rows=rows)
        return redecided(run, run.settings, dataset)

    def _with_offsets(self, classifier: Classifier) -> Classifier:
        offsets = np.array(classifier.calibration.offsets or 0.0) + self.by_class
        return replace(classifier, calibration=replace(classifier.calibration, offsets=tuple(offsets.tolist())))

    def _repeated(self, part: Part, rng: np.random.Generator) -> Part:
        """Rounding runs along each class, so that it keeps its share, and at least one row."""
        counts = np.zeros(len(part.y), np.int64)
        for label in np.unique(part.y):
            own = np.flatnonzero(part.y == label)
            copies = self.copies[part.rows[own]]
            counts[own] = np.diff(np.floor(copies.cumsum() + rng.random()), prepend=0)
            counts[own[copies.argmax()]] += not counts[own].any()
        return part.take(np.repeat(np.arange(len(counts)), counts))
