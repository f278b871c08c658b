"""The estimators, and `load_model`."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Setting
from artmap_studio.data.column import number_text
from artmap_studio.data.dataset import class_indices
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, name_key, quoted
from artmap_studio.estimators.inputs import (
    as_trained,
    columns_of,
    dataset_of,
    numbered,
    plan_for,
    trial_run,
    warn_of_codes,
)
from artmap_studio.estimators.parameters import settings_of, threads_for, with_parameters
from artmap_studio.explain.card import card_of
from artmap_studio.explain.rules import Rule, describe_categories
from artmap_studio.export.card import card_text
from artmap_studio.export.formats import export_model
from artmap_studio.model.classifier import Answers, Classifier
from artmap_studio.model.cutoffs import without_offsets
from artmap_studio.model.modelfile import read_model
from artmap_studio.model.training import train


class _Estimator(ClassifierMixin, BaseEstimator):
    _declared: ClassVar[Mapping[str, Setting]]
    n_jobs: int | None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from an array or DataFrame, which may hold text categories and missing cells. It needs no scaling."""
        settings, split = settings_of(self, self._declared)
        names, columns = columns_of(X)
        target, classes, codes = _classes(y)
        order = numbered(len(columns)) if names is None else names
        while name_key(target) in set(map(name_key, order)):
            target += " (class)"
        check_consistent_length(*columns[:1], codes)
        # The engine sees each class's number, so that no label is tidied into another or taken for a missing one.
        table = table_from_columns("X", {**dict(zip(order, columns, strict=True)), target: codes})
        plan = plan_for(table, split, asked := self.get_params()["missing_codes"])
        dataset = dataset_of(table, plan, settings)
        if asked == "auto":
            warn_of_codes(dataset)
        run = train(dataset, plan, settings)
        classifier, calibrated = run.classifier, run
        if dataset.validation is dataset.train:
            provenance = replace(classifier.provenance, validation_accuracy=None, fitted_on="all")
            calibrated = trial_run(dataset, plan, settings) or run
            calibration, decision = calibrated.classifier.calibration, calibrated.classifier.decision
            classifier = replace(classifier, provenance=provenance, calibration=calibration, decision=decision)
        if classifier.decision.rule == "winner" and calibrated.cutoff_rows:  # scikit-learn wants it the most probable
            classifier = replace(
                classifier, calibration=without_offsets(calibrated.cutoff_rows, classifier.calibration)
            )
        labels = tuple(number_text(label) if classes.dtype.kind == "f" else str(label) for label in classes)
        provenance = replace(classifier.provenance, array_width=None if names else len(columns))
        self._adopt(replace(classifier, classes=labels, provenance=provenance), classes, names, len(columns))
        self.history_, self.front_ = run.history, run.outcome.front
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label. Named columns are matched by name, in any order; others by position."""
        x = self._encoded(X)
        with WorkerPool(threads_for(self.n_jobs)) as workers:
            return self.classes_[self.classifier_.predict(x, workers)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`. The most probable class is always the predicted one."""
        return self._answers(X).probabilities

    def apply(self, X: Any) -> np.ndarray:
        """Each row's winning category, as a place in `rules()`. The app shows this number plus one."""
        return self._answers(X).winners

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. A model file's labels are text, so for a loaded model the number 1 in y is the label "1"."""
        if hasattr(self, "history_"):
            return super().score(X, y, sample_weight)
        predicted, classes = self.predict(X), self.classifier_.classes
        actual = class_indices(table_from_columns("y", {"y": column_or_1d(y, dtype=None)}), "y", classes)
        check_consistent_length(predicted, actual, sample_weight)
        return float(np.average((actual >= 0) & (self.classes_[actual] == predicted), weights=sample_weight))

    def rules(self) -> tuple[Rule, ...]:
        """Each category's `label` and `text`. For a network that is a profile of its rows, not what it decides by."""
        check_is_fitted(self)
        return describe_categories(self.classifier_)

    def card(self) -> str:
        """A checklist as text to print. Adding it up by hand gives what `predict` does."""
        check_is_fitted(self)
        if not self.classifier_.checklist:
            raise UserError('Only a checklist has a card. Fit one with family="checklist", or see rules().')
        return card_text(card_of(self.classifier_))

    def save(self, path: str | PathLike[str], format: str = "json") -> None:
        """Write a model file, which `load_model`, the window and `artmap` open; or "python", "c", "onnx" or "rules"."""
        check_is_fitted(self)
        export_model(self.classifier_, format, Path(path))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _adopt(self, classifier: Classifier, classes: np.ndarray, names: list[str] | None, width: int) -> None:
        self.classifier_, self.classes_, self.n_features_in_ = classifier, classes, width
        self.family_, self.n_categories_ = classifier.network.family_name, classifier.network.size
        self.validation_score_ = classifier.provenance.validation_accuracy
        self.__dict__.pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, object)

    def _answers(self, X: Any) -> Answers:
        x = self._encoded(X)
        with WorkerPool(threads_for(self.n_jobs)) as workers:
            return self.classifier_.answer(x, workers)

    def _encoded(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        encoder, table = self.classifier_.encoder, self._table(X)
        encoder.check_numbers(table)
        return encoder.encode(table)

    def _table(self, X: Any) -> Table:
        (names, columns), encoder = columns_of(X), self.classifier_.encoder
        known = list(getattr(self, "feature_names_in_", ()))
        if names is None or not (known or set(encoder.columns) <= set(names)):
            if len(columns) != (width := self.n_features_in_):
                raise UserError(
                    f"X has {len(columns)} features, but {type(self).__name__} is expecting {width} features as input"
                    + (f": {listed(list(map(quoted, known)), 20)}." if known else ".")
                )
            names = known or numbered(width)
        given, wanted = dict(zip(names, columns, strict=True)), {name_key(item.column): item for item in encoder.inputs}
        needed = {
            name: as_trained(column, item) for name, column in given.items() if (item := wanted.get(name_key(name)))
        }
        # Columns that are not needed are converted only to be named in the message about those that are lacking.
        return table_from_columns("X", needed if len(needed) >= len(wanted) else given, decimal=encoder.decimal)


@with_parameters(("refined", "paper"))
class GeneticARTMAP(_Estimator):
    """Evolves a small Fuzzy, Ellipsoidal or Gaussian ARTMAP network.

    A share of the rows guides the search. The refined method then learns from those too.
    """


@with_parameters(("complete", "one-epoch", "validated"), method="complete", family="fam")
class ARTMAP(_Estimator):
    """Trains one Fuzzy, Ellipsoidal or Gaussian ARTMAP network, on the rows in an order that `random_state` fixes.

    It learns from every row, unless method="validated" or family="auto" needs a share of them to choose by.
    """


def load_model(path: str | PathLike[str]) -> GeneticARTMAP | ARTMAP:
    """A fitted estimator from a model file. Its labels are text, and an array's columns are `feature_names_in_`."""
    classifier = read_model(Path(path))
    method, names = classifier.provenance.method, list(classifier.encoder.columns)
    kind = ARTMAP if method in (ARTMAP._declared["method"].choices or ()) else GeneticARTMAP
    estimator = kind(family=classifier.network.family_name, random_state=classifier.provenance.seed)
    estimator.set_params(method=method or estimator.get_params()["method"])
    width = classifier.provenance.array_width
    estimator._adopt(classifier, np.array(classifier.classes, object), None if width else names, width or len(names))
    return estimator


def _classes(y: Any) -> tuple[str, np.ndarray, np.ndarray]:
    """The target's name, its classes and each row's place among them."""
    if y is None:
        raise UserError("This classifier requires y to be passed, but the target y is None.")
    name, labels = getattr(y, "name", None), column_or_1d(y, warn=True)
    if labels.dtype.kind in "fO" and any(_is_missing(label) for label in set(labels.tolist())):
        raise UserError("Input y contains NaN, infinity or another missing label. Leave those rows out.")
    check_classification_targets(labels)
    return name if name and isinstance(name, str) else "class", *np.unique(labels, return_inverse=True)


def _is_missing(label: object) -> bool:
    return not np.isfinite(label) if isinstance(label, float) else label is None or type(label).__name__ == "NAType"
