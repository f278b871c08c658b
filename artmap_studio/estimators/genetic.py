"""The estimator that evolves a network or a checklist."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from artmap_studio.estimators.base import Estimator
from artmap_studio.estimators.parameters import with_settings


@with_settings(("refined", "paper"))
class GeneticARTMAP(Estimator):
    """Evolves a small Fuzzy, Ellipsoidal or Gaussian ARTMAP network, a vote of several, or a checklist.

    A share of the rows guides the search. The refined method then learns from those too.

    Parameters
    ----------
    class_weight : dict or "balanced", default=None
        What a row of each label counts for. It multiplies `sample_weight`.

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
        A record of each generation, and the most accurate network of each size.
    classifier_ : Classifier
        The encoding and the network.
    n_features_in_, feature_names_in_ : int, ndarray
        The columns that `fit` was given. There are names only if they had any.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = GeneticARTMAP(family="fam", effort="quick").fit(X, y)
    >>> model.predict(X[:2])
    array([0, 0])
    """

    def __init__(
        self,
        *,
        family: str = "auto",
        method: str = "refined",
        effort: str = "standard",
        balanced: bool = False,
        voters: int = 1,
        max_categories: int | None = None,
        max_conditions: int | None = None,
        rising: str | list[str] | None = None,
        falling: str | list[str] | None = None,
        sampling: bool = True,
        half_width: float = 0.01,
        confidence: float = 0.99,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        last_fit: bool = True,
        population: int = 20,
        elites: int = 3,
        tournament: int = 2,
        generations: int = 500,
        patience: int = 50,
        tolerance: float = 0.0001,
        size_weight: float = 0.01,
        accuracy_weight: float = 0.5,
        mutation: float = 0.05,
        lowest_vigilance: float | None = None,
        highest_vigilance: float | None = None,
        epochs: int | None = None,
        learning_rate: float = 1.0,
        match_tracking_epsilon: float = 1e-06,
        choice_parameter: float | None = None,
        axis_ratio: float | None = None,
        initial_spread: float | None = None,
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
    ) -> None:
        self.family = family
        self.method = method
        self.effort = effort
        self.balanced = balanced
        self.voters = voters
        self.max_categories = max_categories
        self.max_conditions = max_conditions
        self.rising = rising
        self.falling = falling
        self.sampling = sampling
        self.half_width = half_width
        self.confidence = confidence
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.last_fit = last_fit
        self.population = population
        self.elites = elites
        self.tournament = tournament
        self.generations = generations
        self.patience = patience
        self.tolerance = tolerance
        self.size_weight = size_weight
        self.accuracy_weight = accuracy_weight
        self.mutation = mutation
        self.lowest_vigilance = lowest_vigilance
        self.highest_vigilance = highest_vigilance
        self.epochs = epochs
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
