"""ROC curves: each class against all the others."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Part
from artmap_studio.evaluate.held_out import sample
from artmap_studio.model.classifier import Classifier

_MOST_CELLS = 4_000_000  # rows times classes, or times features
_POINTS = 400  # of a curve that are kept for drawing


@dataclass(frozen=True, eq=False)
class Roc:
    label: int  # an index into the classes
    false_alarms: np.ndarray  # the false positive rate, rising from 0 to 1
    found: np.ndarray  # the true positive rate
    area: float  # under the whole curve, before it was thinned
    rows: int  # behind it
    gaps: np.ndarray  # for each point, the lowest score that is an alarm there and the highest that is not


def roc_curves(classifier: Classifier, part: Part, job: Job | None = None) -> tuple[Roc, ...]:
    """One for each class that has some of the rows, but not all."""
    job = job or Job()
    chosen = sample(part.y, max(_MOST_CELLS // max(len(classifier.classes), part.x.shape[1]), 20_000))
    y, curves = part.y[chosen], []
    with WorkerPool(None, job) as workers:
        probabilities = classifier.answer(part.x[chosen], workers).probabilities
    for label in np.flatnonzero(np.bincount(y) % max(len(y), 1)).tolist():
        job.check()
        curves.append(roc(label, y == label, probabilities[:, label]))
    return tuple(curves)


def roc(label: int, positive: np.ndarray, score: np.ndarray) -> Roc:
    order = np.argsort(-score)
    ends = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)  # rows that tie are passed together
    hits = np.cumsum(positive[order])[ends]
    false_alarms, found = (np.append(0, count / count[-1]) for count in (ends + 1 - hits, hits))
    kept = np.arange(len(found))
    if len(kept) > _POINTS:  # evenly along the curve, with both ends of each long stride
        kept = np.searchsorted(false_alarms + found, np.linspace(0, 2, _POINTS // 2)[1:])
        kept = np.unique([0, *(kept - 1), *kept])
    levels = np.concatenate([[np.inf], score[order[ends]], [-np.inf]])
    area, gaps = float(np.trapezoid(found, false_alarms)), np.column_stack([levels[kept], levels[kept + 1]])
    return Roc(label, false_alarms[kept], found[kept], area, len(score), gaps)
