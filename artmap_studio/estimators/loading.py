"""A model file as a fitted estimator."""

from os import PathLike
from pathlib import Path

from artmap_studio.estimators.artmap import ARTMAP
from artmap_studio.estimators.genetic import GeneticARTMAP
from artmap_studio.estimators.labels import typed_classes
from artmap_studio.evolution.settings import RULE_SETTINGS
from artmap_studio.model.modelfile import read_model


def load_model(path: str | PathLike[str]) -> GeneticARTMAP | ARTMAP:
    """A fitted estimator from a model file. An array's columns are its `feature_names_in_`.

    Its labels have the type that `fit` was given. Those of a model from the window, the command or 0.1 are text.
    """
    classifier = read_model(Path(path))
    method, names = classifier.provenance.method, list(classifier.encoder.columns)
    kind = ARTMAP if method in (ARTMAP._declared["method"].choices or ()) else GeneticARTMAP
    estimator = kind(family=classifier.network.family_name, random_state=classifier.provenance.seed)
    estimator.set_params(method=method or estimator.method)
    if isinstance(estimator, ARTMAP) and classifier.learning:
        rules = classifier.learning.rules
        estimator.set_params(**{name: getattr(rules, field) for name, field in RULE_SETTINGS.items()})
    width = classifier.provenance.array_width
    estimator._adopt(classifier, typed_classes(classifier), None if width else names, width or len(names))
    return estimator
