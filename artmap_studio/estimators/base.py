"""What both estimators do."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Setting
from artmap_studio.data.dataset import class_indices
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, name_key, quoted
from artmap_studio.estimators.fitting import dataset_of, fit_classifier
from artmap_studio.estimators.inputs import (
    as_trained,
    columns_of,
    group_numbers,
    numbered,
    only_rows,
    plan_for,
    table_of,
    warn_of_codes,
)
from artmap_studio.estimators.labels import label_texts, label_type, labels_of
from artmap_studio.estimators.parameters import settings_of, threads_for
from artmap_studio.estimators.weights import Weights, row_weights
from artmap_studio.evolution.records import Candidate, Generation
from artmap_studio.explain.card import card_of
from artmap_studio.explain.importance import permutation_importance
from artmap_studio.explain.rules import Rule, describe_categories
from artmap_studio.export.card import card_text
from artmap_studio.export.formats import export_model, format_for
from artmap_studio.model.classifier import Answers, Classifier


class Estimator(ClassifierMixin, BaseEstimator):
    _declared: ClassVar[Mapping[str, Setting]]
    n_jobs: int | None
    positive: Any
    class_weight: Mapping[Any, float] | str | None
    missing_codes: str

    classes_: np.ndarray
    classifier_: Classifier
    family_: str
    n_categories_: int
    n_features_in_: int
    validation_score_: float | None
    history_: tuple[Generation, ...]
    front_: tuple[Candidate, ...]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from an array, sparse matrix or DataFrame. It may hold text and missing cells, and needs no scaling.

        A row's `sample_weight` is how much it counts beside the others, and a row that weighs 0 is left out. Rows with
        the same value in `groups`, such as one patient's, are never both learned from and validated on.
        """
        settings, split = settings_of(self, self._declared)
        names, columns = columns_of(X)
        target, classes, codes = labels_of(y)
        check_consistent_length(*columns[:1], codes)
        weights = row_weights(sample_weight, self.class_weight, classes, codes)
        groups = None if groups is None else group_numbers(groups, len(codes))
        if not weights.all():
            rows = np.flatnonzero(weights)
            columns, weights = [only_rows(column, rows) for column in columns], weights[rows]
            classes, codes = np.unique(classes[codes[rows]], return_inverse=True)
            groups = None if groups is None else groups[rows]
        table = table_of(names, columns, target, codes)
        plan = plan_for(table, split, self.missing_codes)
        dataset = dataset_of(table, plan, settings, groups, self._own_encoder(table))
        if self.missing_codes == "auto":
            warn_of_codes(dataset.encoder)
        settings = replace(settings, positive=self._positive_among(classes))
        fitted = fit_classifier(dataset, settings, Weights.of(weights, codes, settings))
        self._adopt(fitted.classifier, classes, names, len(columns))
        self.history_, self.front_, self._probe = fitted.run.history, fitted.run.outcome.front, fitted.probe
        return self

    @cached_property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the harm done by shuffling it. It is worked out when it is first asked for."""
        check_is_fitted(self)
        if not hasattr(self, "_probe"):
            raise AttributeError("feature_importances_ needs the rows of fit, which this model no longer has.")
        found = permutation_importance(self._probe.classifier, self._probe.rows)
        harm = dict(zip(map(name_key, found.columns), np.maximum(found.loss, 0), strict=True))
        names = getattr(self, "feature_names_in_", numbered(self.n_features_in_))
        shares = np.array([harm.get(name_key(name), 0.0) for name in names])
        return shares / (shares.sum() or 1)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label. Named columns are matched by name, in any order; others by position."""
        x = self._encoded(X)
        with WorkerPool(threads_for(self.n_jobs)) as workers:
            return self.classes_[self.classifier_.predict(x, workers)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`. Unless a cut-off is set, `predict` gives the likeliest."""
        return self._answers(X).probabilities

    def apply(self, X: Any) -> np.ndarray:
        """Each row's winning category, as a place in `rules()`. The app shows this number plus one."""
        return self._answers(X).winners

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. For a loaded model whose labels are text, the number 1 in y is the label "1"."""
        check_is_fitted(self)
        if hasattr(self, "history_") or self.classes_.dtype != object:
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

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write the model as "json", "excel", "python", "c", "onnx" or "rules". By default the suffix chooses.

        A suffix that means none of them gives a JSON model file, which `load_model`, the window and `artmap` open.
        """
        check_is_fitted(self)
        if len(self.classes_) < 2:
            raise UserError("This model has learned only one class so far, and a saved model needs two.")
        suggested = format_for(Path(path))
        export_model(self.classifier_, format or (suggested.name if suggested else "json"), Path(path))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _adopt(self, classifier: Classifier, classes: np.ndarray, names: list[str] | None, width: int) -> None:
        provenance = replace(
            classifier.provenance, array_width=None if names else width, label_type=label_type(classes)
        )
        classifier = replace(classifier, classes=label_texts(classes), provenance=provenance)
        self.classifier_, self.classes_, self.n_features_in_ = classifier, classes, width
        self.family_, self.n_categories_ = classifier.network.family_name, classifier.size
        self.validation_score_ = classifier.provenance.validation_accuracy
        for stale in ("feature_names_in_", "feature_importances_", "history_", "front_", "_probe", "_forecasts"):
            self.__dict__.pop(stale, None)
        if names is not None:
            self.feature_names_in_ = np.array(names, object)

    def _own_encoder(self, table: Table) -> Encoder | None:
        """One that the parameters fix, rather than the rows."""
        return None

    def _positive_among(self, classes: np.ndarray) -> str | None:
        if self.positive is None:
            return None
        for place, (label, text) in enumerate(zip(classes.tolist(), label_texts(classes), strict=True)):
            if self.positive in (label, text):
                return str(place)
        raise UserError(
            f"positive is {self.positive!r}, but the classes are {listed(list(map(repr, classes.tolist())))}."
        )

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
