"""The estimator that trains one network, all at once or a piece at a time."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.learner import untrained
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.encoding.fitting import fit_encoder
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.suggestions import suggest_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, match_classes, quoted
from artmap_studio.estimators.base import Estimator
from artmap_studio.estimators.inputs import columns_of, plan_for, ranged_encoder, table_of, warn_of_codes
from artmap_studio.estimators.labels import label_texts, labels_of
from artmap_studio.estimators.parameters import settings_of, with_settings
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier, Provenance
from artmap_studio.model.decision import Calibration
from artmap_studio.model.training.online import Forecasts, learn_more


@with_settings(("complete", "one-epoch", "validated"))
class ARTMAP(Estimator):
    """Trains one Fuzzy, Ellipsoidal or Gaussian ARTMAP network, with `fit` or a piece at a time with `partial_fit`.

    It learns from every row, unless method="validated" or family="auto" needs a share of them to choose by.

    Parameters
    ----------
    class_weight : dict or "balanced", default=None
        What a row of each label counts for. It multiplies `sample_weight`.

    feature_range : (low, high), default=None
        The range that columns are scaled from, as two numbers or as two lists with a number for each column. By default
        it is that of the first rows learned. A value outside it counts as the nearer end.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    family_, n_categories_ : str, int
        The network's family and size.
    validation_score_ : float or None
        The accuracy on the rows that were held out, or None if none were.
    feature_importances_ : ndarray
        Each column's share of the harm done by shuffling it.
    history_, front_ : tuple
        A record of each check, and the most accurate network of each size.
    classifier_ : Classifier
        The encoding and the network.
    n_features_in_, feature_names_in_ : int, ndarray
        The columns that `fit` was given. There are names only if they had any.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = ARTMAP(vigilance=0.7, feature_range=(0, 8)).partial_fit(X[:100], y[:100])
    >>> model.partial_fit(X[100:], y[100:]).classes_
    array([0, 1, 2])
    """

    _forecasts: Forecasts

    def __init__(
        self,
        *,
        family: str = "fam",
        method: str = "complete",
        max_categories: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        vigilance: float = 0.0,
        check_interval: int = 100,
        epochs: int = 1,
        presentation_order: str = "random",
        error_tolerance: float = 0.0,
        learning_rate: float = 1.0,
        match_tracking_epsilon: float = 1e-06,
        choice_parameter: float = 0.01,
        axis_ratio: float = 0.8,
        initial_spread: float = 0.11,
        validation_fraction: float = 0.2,
        missing_codes: str = "auto",
        decide: str = "auto",
        positive: Any = None,
        sensitivity: float | None = None,
        precision: float | None = None,
        miss_cost: float | None = None,
        costs: str | ArrayLike | None = None,
        cutoff: float | None = None,
        certainty: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        feature_range: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.family = family
        self.method = method
        self.max_categories = max_categories
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.vigilance = vigilance
        self.check_interval = check_interval
        self.epochs = epochs
        self.presentation_order = presentation_order
        self.error_tolerance = error_tolerance
        self.learning_rate = learning_rate
        self.match_tracking_epsilon = match_tracking_epsilon
        self.choice_parameter = choice_parameter
        self.axis_ratio = axis_ratio
        self.initial_spread = initial_spread
        self.validation_fraction = validation_fraction
        self.missing_codes = missing_codes
        self.decide = decide
        self.positive = positive
        self.sensitivity = sensitivity
        self.precision = precision
        self.miss_cost = miss_cost
        self.costs = costs
        self.cutoff = cutoff
        self.certainty = certainty
        self.class_weight = class_weight
        self.feature_range = feature_range

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn these rows once, in their order, without the earlier ones. They may have classes that are new.

        Pieces give the same network as all their rows at once, if the scaling is the same. The first call fixes it,
        from `feature_range` or else from its rows. `classes` may name labels that are still to come.
        """
        settings = settings_of(self, self._declared)[0]
        if settings.aim not in ("auto", "winner") or self.class_weight is not None:
            raise UserError("partial_fit follows the winning category, so it takes no cut-off, costs or class_weight.")
        target, labels, codes = labels_of(y)
        names, columns = columns_of(X)
        check_consistent_length(*columns[:1], codes)
        named = labels if classes is None else np.union1d(labels, labels_of(classes)[1])
        if hasattr(self, "classifier_"):
            classifier, x, known = self.classifier_, self._encoded(X), self.classes_
            names, width = list(getattr(self, "feature_names_in_", ())) or None, self.n_features_in_
            labels, named = self._as_known(labels), self._as_known(named)
            known = known if np.isin(named, known).all() else np.union1d(known, named)
        else:
            table, known, width = table_of(names, columns, target, codes), named, len(columns)
            classifier = self._untrained(table, codes, label_texts(known), settings)
            x = classifier.encoder.encode(table)
        place_of = {label: place for place, label in enumerate(known.tolist())}
        places = np.array([place_of[label] for label in labels.tolist()], np.int32)
        earlier = getattr(self, "_forecasts", None)
        classifier, forecasts = learn_more(classifier, x, places[codes], label_texts(known), settings.rules, earlier)
        self._adopt(classifier, known, names, width)
        self._forecasts = forecasts
        return self

    def _own_encoder(self, table: Table) -> Encoder | None:
        return None if self.feature_range is None else ranged_encoder(table, self.feature_range)

    def _as_known(self, labels: np.ndarray) -> np.ndarray:
        """These labels in the type of `classes_`. Where those are text, the number 1 is the label "1"."""
        if self.classes_.dtype.kind in "OU":
            if labels.dtype.kind in "OU":
                return labels
            texts, known = label_texts(labels), self.classifier_.classes
            places = zip(texts, match_classes(texts, known), strict=True)
            return np.array([text if place < 0 else known[place] for text, place in places], object)
        widest = self.classes_.dtype if self.classes_.dtype.kind in "bf" else np.int64
        if labels.dtype.kind in "OU" or (labels.astype(widest) != labels).any():
            raise UserError(f"The classes so far are of the type {self.classes_.dtype}, and these labels are not.")
        return labels.astype(widest)

    def _untrained(self, table: Table, codes: np.ndarray, classes: tuple[str, ...], settings: Settings) -> Classifier:
        if settings.family not in FAMILY_TITLES:
            raise UserError(f"partial_fit needs one family: {listed(list(FAMILY_TITLES))}.")
        encoder = self._own_encoder(table)
        if encoder is None:
            if table.row_count == 1:
                raise UserError("One sample gives no range to scale by. Start with more rows, or set feature_range.")
            schema = Schema.of(plan_for(table, SplitSettings(), self.missing_codes), suggest_columns(table))
            encoder = fit_encoder(table, schema, np.arange(len(codes)), codes, "minmax", Job())
            if self.missing_codes == "auto":
                warn_of_codes(encoder)
            if fixed := [quoted(item.name) for item in schema.inputs if item.name not in encoder.by_column]:
                text = f"These columns do not vary in the first rows, so they will never be used: {listed(fixed, 20)}."
                warnings.warn(f"{text} Start with more rows, or set feature_range.", stacklevel=3)
        network = untrained(settings.family, len(encoder.features), settings.art)
        provenance = Provenance("one-epoch", settings.seed, "all", {"read": 0, "train": 0, "validation": 0, "test": 0})
        return Classifier(table.names[-1], classes, encoder, (network,), Calibration((1.0,)), -1e30, provenance)
