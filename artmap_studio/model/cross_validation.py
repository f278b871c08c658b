"""The record of a run's cross-validation. `evaluate.folds` makes it."""

from dataclasses import dataclass

from artmap_studio.base.stored import stored
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scoring.scores import Scores


@stored("Fold", "classifier rows accuracy")
@dataclass(frozen=True, eq=False)
class Fold:
    classifier: Classifier  # kept so that other classifiers can be set against it, row by row
    rows: int  # that it was tested on
    accuracy: float


@stored("CrossValidation", "classes scores folds separate_test")
@dataclass(frozen=True, eq=False)
class CrossValidation:
    classes: tuple[str, ...]  # of all folds, which can be more than the run's
    scores: Scores  # of all folds' test rows together
    folds: tuple[Fold, ...]
    separate_test: bool = False  # the run has a test file, whose rows were pooled with the others
