"""What a classifier said of each row of one part, kept so that a view can list and filter the rows."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Part
from artmap_studio.data.table import Table
from artmap_studio.model.classifier import Classifier

_BLOCK = 1 << 21  # probabilities at a time; a million rows of a hundred classes are never all held


@dataclass(frozen=True, eq=False)
class Answered:
    """The arrays have an entry for each row of the table. Rows outside the part have -1 for their class and winner."""

    classifier: Classifier
    table: Table
    actual: np.ndarray
    predicted: np.ndarray
    winners: np.ndarray
    probability: np.ndarray  # of the predicted class

    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.winners >= 0)

    def mistakes(self) -> np.ndarray:
        return np.flatnonzero(self.actual != self.predicted)

    def in_cell(self, actual: int, predicted: int) -> np.ndarray:
        """Those that one cell of the confusion matrix counts."""
        return np.flatnonzero((self.actual == actual) & (self.predicted == predicted))


def answer_part(classifier: Classifier, table: Table, part: Part, job: Job | None = None) -> Answered:
    actual, predicted, winners = np.full((3, table.row_count), -1, np.int32)
    probability, step = np.zeros(table.row_count), _BLOCK // len(classifier.classes)
    actual[part.rows] = part.y
    with WorkerPool(None, job) as workers:
        for start in range(0, len(part.rows), step):
            workers.job.report("Classifying the rows", start / len(part.rows))
            rows, answers = part.rows[start : start + step], classifier.answer(part.x[start : start + step], workers)
            predicted[rows], winners[rows] = answers.predicted, answers.winners
            probability[rows] = answers.probability
    return Answered(classifier, table, actual, predicted, winners, probability)
