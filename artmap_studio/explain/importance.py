"""Permutation importance: how much worse the model does when one of the user's columns is shuffled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Part
from artmap_studio.evaluate.held_out import sample
from artmap_studio.evolution.ranking import area_under_roc
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import NUMPY
from artmap_studio.model.reasons import Reasons

_BUDGET = 2e10  # (row x category x feature) steps in all
_OVERHEAD = 60  # laying a row out costs about as much as this many categories
_PER_CLASS = 600  # steps, for a row's probability of one class
_LEAST_ROWS, _MOST_ROWS, _MOST_SHUFFLES = 256, 20_000, 10
_LEAST_COLUMNS = 32
_RARE = 0.5  # of an equal share
_TITLES = {"auc": "Points of AUC lost", "log loss": "Rise in log loss", "accuracy": "Points of accuracy lost"}


@dataclass(frozen=True, eq=False)
class Importance:
    measure: str  # "auc", "log loss" or "accuracy"
    columns: tuple[str, ...]  # the most important first
    loss: np.ndarray  # the mean fall in AUC or accuracy, as a fraction, or the mean rise in log loss
    spread: np.ndarray  # its standard deviation over the shuffles
    rows: int
    shuffles: int
    shuffled: int  # how many of the columns; the others move the scores least, come last and have a loss of 0

    @property
    def title(self) -> str:
        return _TITLES[self.measure]

    @property
    def scale(self) -> int:
        """From `loss` to what `title` names."""
        return 1 if self.measure == "log loss" else 100

    def written(self, place: int) -> str:
        return f"{self.scale * self.loss[place]:z.{3 if self.scale == 1 else 1}f}" if place < self.shuffled else "–"


def permutation_importance(classifier: Classifier, part: Part, seed: int = 0, job: Job | None = None) -> Importance:
    """All the features of a column are shuffled together. Large jobs use fewer shuffles, rows and then columns.

    Accuracy hardly moves when a rare class is lost, so two classes go by AUC, and more with a rare one by log loss.
    """
    job, encoder = job or Job(), classifier.encoder
    steps = (classifier.size + _OVERHEAD * len(classifier.networks)) * len(encoder.features)
    affordable = int(_BUDGET / (steps + _PER_CLASS * len(classifier.classes)))  # rows to be scored in all
    chosen = sample(part.y, min(max(affordable // len(encoder.spans), _LEAST_ROWS), _MOST_ROWS), seed)
    x, y, rng = part.x[chosen], part.y[chosen], np.random.default_rng(seed)
    measure, rounds = _measure_for(part.y), affordable // max(len(y), 1)
    with WorkerPool(None, job) as workers:
        tried = _worth_shuffling(classifier, x, max(rounds, _LEAST_COLUMNS), workers)
        losses = np.zeros((len(encoder.spans), min(max(rounds // len(tried), 1), _MOST_SHUFFLES)))
        score = _scorer(classifier, measure, y, workers)
        before = score(x)
        for done, column in enumerate(tried):
            job.report("Shuffling each column", done / len(tried))
            span = encoder.spans[column]
            original = x[:, span].copy()
            for shuffle in range(losses.shape[1]):
                x[:, span] = rng.permutation(original)
                losses[column, shuffle] = before - score(x)
            x[:, span] = original
    means, untried = losses.mean(axis=1), np.setdiff1d(np.arange(len(losses)), tried)
    order = np.append(tried[np.argsort(-means[tried], kind="stable")], untried)
    columns = tuple(encoder.columns[column] for column in order)
    return Importance(measure, columns, means[order], losses.std(axis=1)[order], len(y), losses.shape[1], len(tried))


def _measure_for(y: np.ndarray) -> str:
    counts = np.bincount(y)
    present = counts[counts > 0]
    if len(present) == 2:
        return "auc"
    return "log loss" if len(present) > 2 and present.min() < _RARE * present.mean() else "accuracy"


def _worth_shuffling(classifier: Classifier, x: np.ndarray, most: int, workers: WorkerPool) -> np.ndarray:
    """Each shuffle scores whole rows, so shuffling all of very many columns would take time by their square."""
    if len(classifier.encoder.spans) <= most or not len(x):
        return np.arange(len(classifier.encoder.spans))
    pushes = Reasons(classifier).pushes(x, classifier.answer(x, workers), workers)
    return np.sort(np.argsort(-np.abs(pushes).mean(axis=0), kind="stable")[:most])


def _scorer(classifier: Classifier, measure: str, y: np.ndarray, workers: WorkerPool) -> Callable[[np.ndarray], float]:
    """Higher is better."""

    def accuracy(x: np.ndarray) -> float:
        return np.count_nonzero(classifier.predict(x, workers) == y) / max(len(y), 1)

    def likelihood(x: np.ndarray) -> float:
        shares = classifier.calibration.probabilities(NUMPY, classifier.evidence(x, workers)[0])
        return float(np.log(np.maximum(shares[np.arange(len(y)), y], 1e-15)).mean())

    def auc(x: np.ndarray) -> float:
        evidence, positive = np.maximum(classifier.evidence(x, workers)[0], -1e30), y == y.max()
        odds = evidence[:, y.max()] - evidence[:, y.min()]
        return area_under_roc(odds[positive], odds[~positive])

    return {"auc": auc, "log loss": likelihood, "accuracy": accuracy}[measure]
