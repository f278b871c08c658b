"""A flat slice through the model's inputs, with the class that it gives at each point of it."""

import math
from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder
from artmap_studio.explain.shapes import value_phrase
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.reasons import Reasons

_BUDGET = 6e9  # (row x category x feature) steps for one map
_OVERHEAD = 300  # making a point's features costs about as much as this many categories
_LEAST_SIDE, _MOST_SIDE = 48, 320
_MARGIN = 0.04  # of the map's width, on each side
_PROJECTED_ROWS = 2000
_LEAST = 1e-9  # of a feature, as 0 is an empty cell to a checklist


@dataclass(frozen=True, eq=False)
class DecisionMap:
    labels: np.ndarray  # classes, (up, across), for the centres of the cells
    bounds: tuple[float, float, float, float]  # left, right, bottom and top, in encoded units or the projection's


@dataclass(frozen=True, eq=False)
class Projection:
    """The first two principal components of rows, as the network weighs their features."""

    mean: np.ndarray
    axes: np.ndarray  # orthonormal (2, features)
    relevance: np.ndarray
    share: float  # of the rows' variance that the plane holds

    def place(self, x: np.ndarray) -> np.ndarray:
        return ((x - self.mean) * self.relevance) @ self.axes.T

    def restore(self, points: np.ndarray) -> np.ndarray:
        return np.clip(self.mean + points.astype(np.float32) @ (self.axes / self.relevance), _LEAST, 1)


def typical_row(encoder: Encoder, x: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """The median of each number and the commonest value of each category, of encoded rows or of these among them."""
    rows = np.arange(len(x)) if rows is None else rows
    x = x[rows[:: len(rows) // _PROJECTED_ROWS + 1]]
    row = np.quantile(x, 0.5, axis=0, method="lower").astype(np.float32)
    for item, span in zip(encoder.inputs, encoder.spans, strict=True):
        if isinstance(item, CategoryEncoding):
            row[span] = np.arange(len(item.values)) == x[:, span].sum(axis=0).argmax()
    return row


def deciding_pair(classifier: Classifier, x: np.ndarray, job: Job | None = None) -> tuple[int, int] | None:
    """A feature of each of the two columns that move the scores most, or None if there are no two columns.

    Numbers are preferred, as they make the better picture.
    """
    encoder, x = classifier.encoder, x[:: len(x) // 500 + 1]
    if len(encoder.inputs) < 2:
        return None
    with WorkerPool(None, job) as workers:
        pushes = Reasons(classifier).pushes(x, classifier.answer(x, workers), workers)
    handicap = np.array([1.0 if encoder.features[span.start].kind == "number" else 0.5 for span in encoder.spans])
    columns = np.argsort(-np.abs(pushes).mean(axis=0) * handicap, kind="stable")[:2]
    work = x.std(axis=0) * _relevance(classifier)
    pair = [encoder.spans[column].start + int(work[encoder.spans[column]].argmax()) for column in columns]
    across, up = sorted(pair, key=lambda feature: (encoder.features[feature].kind != "number", feature))
    return across, up


def held_values(encoder: Encoder, held: np.ndarray, across: int, up: int) -> list[str]:
    """Such as "Age is 28", for each column that is on neither axis."""
    shown = {encoder.features[across].column, encoder.features[up].column}
    pairs = zip(encoder.inputs, encoder.spans, strict=True)
    return [f"{item.column} is {value_phrase(item, held[span])}" for item, span in pairs if item.column not in shown]


def feature_map(
    classifier: Classifier, across: int, up: int, held: np.ndarray, job: Job | None = None, side: int = 0
) -> DecisionMap:
    """Two features vary over their training ranges, and the others are as in the encoded row `held`.

    `side` is the number of cells each way; by default, as many as can be worked out quickly.
    """
    bounds = (-_MARGIN, 1 + _MARGIN, -_MARGIN, 1 + _MARGIN)
    side, encoder = side or _side(classifier), classifier.encoder
    points, x = np.clip(_grid(bounds, side), _LEAST, 1), np.empty((side * side, len(held)), np.float32)
    x[:] = held  # np.tile would hold the GIL meanwhile
    for feature, values in zip((across, up), points.T, strict=True):
        if encoder.features[feature].kind == "category":
            _choose_value(x, encoder, feature, values > 0.5, held)
    for feature, values in zip((across, up), points.T, strict=True):
        x[:, feature] = values if encoder.features[feature].kind == "number" else values > 0.5
    return DecisionMap(_classes(classifier, x, job).reshape(side, side), bounds)


def project(classifier: Classifier, x: np.ndarray) -> Projection:
    x, relevance = x[:: len(x) // _PROJECTED_ROWS + 1], _relevance(classifier)
    mean = x.mean(axis=0)
    centred = (x - mean) * relevance
    # Subspace iteration: a whole SVD of a thousand columns takes seconds, and cannot be cancelled.
    basis = np.random.default_rng(0).standard_normal((x.shape[1], min(12, x.shape[1])), np.float32)
    for _ in range(12):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    _, sizes, turn = np.linalg.svd(centred @ basis, full_matrices=False)
    axes = np.zeros((2, x.shape[1]), np.float32)
    axes[: len(turn)] = turn[:2] @ basis.T
    axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    return Projection(mean, axes, relevance, float((sizes[:2] ** 2).sum() / max((centred**2).sum(), 1e-30)))


def projected_map(classifier: Classifier, projection: Projection, x: np.ndarray, job: Job | None = None) -> DecisionMap:
    """The projection's plane, as far as the rows `x` reach. Every other direction is held at its mean."""
    places, side = projection.place(x), _side(classifier)
    margin = _MARGIN * np.maximum(np.ptp(places, axis=0), 1e-3)
    (left, bottom), (right, top) = (places.min(axis=0) - margin).tolist(), (places.max(axis=0) + margin).tolist()
    bounds = (left, right, bottom, top)
    labels = _classes(classifier, projection.restore(_grid(bounds, side)), job)
    return DecisionMap(labels.reshape(side, side), bounds)


def _classes(classifier: Classifier, x: np.ndarray, job: Job | None) -> np.ndarray:
    with WorkerPool(None, job) as workers:
        return classifier.predict(x, workers)


def _relevance(classifier: Classifier) -> np.ndarray:
    return np.mean([network.relevance for network in classifier.networks], axis=0)


def _side(classifier: Classifier) -> int:
    steps = (classifier.size + _OVERHEAD) * classifier.network.features
    return min(max(int(math.sqrt(_BUDGET / steps)), _LEAST_SIDE), _MOST_SIDE) // 2 * 2


def _grid(bounds: tuple[float, float, float, float], side: int) -> np.ndarray:
    (left, right, bottom, top), steps = bounds, (np.arange(side) + 0.5) / side
    return np.stack(np.meshgrid(left + steps * (right - left), bottom + steps * (top - bottom)), axis=-1).reshape(-1, 2)


def _choose_value(x: np.ndarray, encoder: Encoder, feature: int, chosen: np.ndarray, held: np.ndarray) -> None:
    """A cell has one value: where it is not this feature's, it is the held one, or else the commonest other."""
    span = next(span for span in encoder.spans if span.start <= feature < span.stop)
    x[:, span] = 0
    if others := [other for other in range(span.start, span.stop) if other != feature]:
        x[:, max(others, key=lambda other: held[other])] = ~chosen
