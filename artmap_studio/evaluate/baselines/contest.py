"""What a baseline may see and must aim at: the same as the model that it is set against."""

import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.evaluate.held_out import row_weights, sample
from artmap_studio.model.scoring.auc import areas_under_roc

Result = TypeVar("Result")
Rows = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Fitted:
    logits: np.ndarray  # of the rows that were asked about; their softmax is the probabilities
    size: str  # in its own terms, such as "12 leaves"
    numbers: int  # that it stores, which compares across kinds


@dataclass(frozen=True, eq=False)
class Tuned:
    """A baseline whose settings have been chosen."""

    settings: str  # in words
    most_rows: float  # to learn from, which bounds its time
    fit: Callable[[Rows, np.ndarray], Fitted]  # learn from these rows, and answer those


@dataclass(frozen=True, eq=False)
class Contest:
    dataset: Dataset  # a baseline never reads its test part
    learned_from: tuple[Part, ...]
    measure: str
    seed: int
    job: Job

    @property
    def classes(self) -> int:
        return len(self.dataset.classes)

    @property
    def features(self) -> int:
        return int(self.dataset.train.x.shape[1])

    @cached_property
    def shares(self) -> np.ndarray:
        counts = np.bincount(np.concatenate([part.y for part in self.learned_from]), minlength=self.classes)
        return counts / counts.sum()

    def rows(self, most: float, *parts: Part) -> Rows:
        """A sample of these parts, or of those that the model learned from. No class is lost."""
        parts = parts or self.learned_from
        total = sum(len(part.y) for part in parts)
        chosen = [(part, sample(part.y, int(most) * len(part.y) // total, self.seed)) for part in parts]
        return np.concatenate([p.x[rows] for p, rows in chosen]), np.concatenate([p.y[rows] for p, rows in chosen])

    def tuning_rows(self, most: float) -> tuple[Rows, Rows]:
        """Rows to learn from, and others to choose settings by."""
        return self.rows(most, self.dataset.train), self.rows(most, self.dataset.validation)

    def merit(self, y: np.ndarray, scores: np.ndarray) -> float:
        """The measure, if each row's answer is the class of its highest score."""
        if self.measure == "auc" and len(np.unique(y)) > 1:
            return round(float(np.nanmean(areas_under_roc(y, scores, None).by_class)), 9)
        return round(float(row_weights(y, self.measure != "accuracy")[scores.argmax(axis=1) == y].sum()), 9)

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return unless_cancelled(lambda: work(*arguments), self.job)


def unless_cancelled(work: Callable[[], Result], job: Job) -> Result:
    """scikit-learn cannot be interrupted, so each of its short steps runs on a thread that can be left to end alone."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            # A solver that ran out of steps is judged as it stands, and many small classes are no mistake here.
            with warnings.catch_warnings(record=True):
                result = work()
            future.set_result(result)
        except Exception as error:
            future.set_exception(error)

    job.check()
    thread = threading.Thread(target=run, name="artmap-baseline", daemon=True)
    thread.start()
    while not wait([future], 0.05).done:
        job.check()
    thread.join()
    return future.result()
