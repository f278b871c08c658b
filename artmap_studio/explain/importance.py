"""Permutation importance: the accuracy that is lost when one of the user's columns is shuffled."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Part
from artmap_studio.evaluate.held_out import row_weights, sample
from artmap_studio.model.classifier import Classifier

_BUDGET = 4e10  # (row x category x feature) steps in all
_OVERHEAD = 60  # laying a row out costs about as much as this many categories
_LEAST_ROWS, _MOST_ROWS, _MOST_SHUFFLES = 128, 20_000, 10


@dataclass(frozen=True, eq=False)
class Importance:
    columns: tuple[str, ...]  # the most important first
    loss: np.ndarray  # the mean fall in accuracy, as a fraction
    spread: np.ndarray  # its standard deviation over the shuffles
    rows: int
    shuffles: int


def permutation_importance(
    classifier: Classifier, part: Part, balanced: bool = False, seed: int = 0, job: Job | None = None
) -> Importance:
    """All the features of a column are shuffled together. Large jobs use fewer rows and fewer shuffles."""
    job, encoder, network = job or Job(), classifier.encoder, classifier.network
    affordable = int(_BUDGET / (len(encoder.spans) * (network.size + _OVERHEAD) * network.features))
    chosen = sample(part.y, min(max(affordable, _LEAST_ROWS), _MOST_ROWS), seed)
    x, y, rng = part.x[chosen], part.y[chosen], np.random.default_rng(seed)
    weights = row_weights(y, balanced)
    losses = np.empty((len(encoder.spans), min(max(affordable // max(len(y), 1), 1), _MOST_SHUFFLES)))
    with WorkerPool(None, job) as workers:
        right = (classifier.predict(x, workers) == y).astype(float)
        for column, span in enumerate(encoder.spans):
            job.report("Shuffling each column", column / len(encoder.spans))
            original = x[:, span].copy()
            for shuffle in range(losses.shape[1]):
                x[:, span] = rng.permutation(original)
                losses[column, shuffle] = (weights * (right - (classifier.predict(x, workers) == y))).sum()
            x[:, span] = original
    order = np.argsort(-losses.mean(axis=1), kind="stable")
    columns = tuple(encoder.columns[column] for column in order)
    return Importance(columns, losses.mean(axis=1)[order], losses.std(axis=1)[order], len(y), losses.shape[1])
