"""The validation rows as the searches use them: tiled once, sampled without copying, and weighted by class."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.lanes import WIDTH, blocks
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import predict
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.sampling import bounded_error, sample_size
from artmap_studio.evolution.settings import Settings


@dataclass(frozen=True, eq=False)
class Sample:
    """The first `rows` rows of some tiles."""

    tiles: np.ndarray
    rows: int


def class_weights(y: np.ndarray, classes: int, balanced: bool) -> np.ndarray:
    """What a row of each class counts for, so that the rows y sum to 1."""
    counts = np.bincount(y, minlength=classes)
    weights = 1 / np.maximum(counts, 1) if balanced else np.ones(len(counts))
    return weights / (weights @ counts)


class Validation:
    """The rows are shuffled as they are tiled, so a random choice of tiles is a random sample of rows."""

    def __init__(self, problem: Problem, settings: Settings, rng: np.random.Generator) -> None:
        order = rng.permutation(len(problem.validation_y))
        self.tiles = Tiles.of(problem.validation_x, order)
        self.y, self.classes = problem.validation_y[order].astype(np.int32), problem.classes
        self.whole = Sample(np.arange(blocks(len(order))), len(order))
        self.row_weights = class_weights(self.y, self.classes, settings.balances)[self.y]
        self._settings, self._rng = settings, rng

    def draw(self, error: float | None, seen_on: int = 0) -> Sample:
        """A fresh sample for an error rate that was measured on `seen_on` rows, or is not known yet."""
        settings = self._settings
        error = 0.5 if error is None else bounded_error(error, seen_on, settings.confidence)
        rows = sample_size(error, settings.half_width, settings.confidence)
        if not settings.sampling or rows >= self.whole.rows:
            return self.whole
        full = self.whole.rows // WIDTH
        if blocks(rows) > full:  # it reaches into the last, partly filled tile
            return Sample(np.append(self._rng.permutation(full), full), rows)
        return Sample(self._rng.choice(full, blocks(rows), replace=False), rows)

    def rows(self, sample: Sample) -> tuple[Tiles, np.ndarray]:
        """The sample's rows and their labels."""
        if sample is self.whole:
            return self.tiles, self.y
        places = (sample.tiles[:, None] * WIDTH + np.arange(WIDTH)).ravel()[: sample.rows]
        return Tiles(self.tiles.x[sample.tiles], sample.rows), self.y[places]

    def hits(self, network: Network, workers: WorkerPool) -> np.ndarray:
        return predict(network, self.tiles, workers) == self.y

    def accuracy(self, network: Network, workers: WorkerPool) -> float:
        """On all the rows."""
        return min(float(self.row_weights[self.hits(network, workers)].sum()), 1.0)
