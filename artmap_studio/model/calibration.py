"""Fitting the sharpness and the class offsets that make a softmax of scores into real risks.

The loss is log loss, bounded so that one wild row cannot decide the fit. As in Platt's method, one row's worth of
doubt is added, so that rows with no error do not give certainty.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmap_studio.model.decision import NUMPY, Calibration

_ENOUGH_ROWS, _ENOUGH_CELLS = 20_000, 40_000  # whichever is fewer, but some rows for each class
_OFFSET_PENALTY = 2.0  # holds an offset near what is expected of it, as a prior with a standard deviation of 0.7 would
_MOST_COUPLED = 40  # classes for which Newton's method weighs how their offsets affect each other
_SATURATIONS = {1 / 12: 0.0, 1 / 40: 0.5, 1 / 5: 0.7}  # those that are tried, with the summed loss that each must save
_NO_CHANCE = -30.0  # a logit


@dataclass(frozen=True, eq=False)
class _Rows:
    behind: np.ndarray  # (classes, rows): how far each class's score is below the best
    y: np.ndarray
    weights: np.ndarray  # 1 on average
    expected: np.ndarray
    penalty: float

    def loss(self, sharpness: float, offsets: np.ndarray) -> tuple[float, np.ndarray]:
        """The summed loss, and the probabilities."""
        shares = self.behind * np.float32(sharpness)
        shares += (offsets - offsets.max())[:, None].astype(np.float32)
        shares -= shares.max(axis=0)
        np.exp(np.maximum(shares, _NO_CHANCE, out=shares), out=shares)
        shares /= shares.sum(axis=0)
        right, unsure = self._bounded(shares)
        losses = (1 - self.doubt) * np.log(right) + self.doubt * np.log(unsure)
        away = offsets - self.expected
        return self.penalty / 2 * float((away**2).sum()) - float((self.weights * losses).sum()), shares

    def step(self, sharpness: float, offsets: np.ndarray, shares: np.ndarray, sharpen: bool) -> np.ndarray:
        """Newton's step for the offsets and, last, the log of the sharpness."""
        classes, rows = len(shares), np.arange(len(self.y))
        right, unsure = self._bounded(shares)
        pull = self.weights * (1 - self.doubt) * shares[self.y, rows] / right
        push = self.weights * self.doubt * shares.max(axis=0) / unsure
        by_logit = shares * (pull - push).astype(np.float32)
        by_logit[self.y, rows] -= pull
        by_logit[shares.argmax(axis=0), rows] += push
        logits = np.maximum(self.behind * np.float32(sharpness), 2 * _NO_CHANCE)
        centred, weighted = logits - (shares * logits).sum(axis=0), shares * pull.astype(np.float32)
        gradient = np.append(by_logit.sum(axis=1) + self.penalty * (offsets - self.expected), (by_logit * logits).sum())
        curvature = np.diag(np.append(weighted.sum(axis=1) + self.penalty, (weighted * centred**2).sum() + 0.1))
        if classes <= _MOST_COUPLED:  # einsum, unlike a BLAS product, gives the same sums on any number of threads
            curvature[:-1, :-1] -= np.einsum("ir,jr->ij", weighted, shares)
        if not sharpen:
            return np.append(np.linalg.solve(curvature[:-1, :-1], -gradient[:-1]), 0.0)
        curvature[-1, :-1] = curvature[:-1, -1] = (weighted * centred).sum(axis=1)
        return np.linalg.solve(curvature, -gradient)

    @property
    def doubt(self) -> float:
        return 1 / (len(self.y) + 2)

    def _bounded(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The right class's share, and that of all but the likeliest. Neither is ever quite 0."""
        least = self.doubt / 10
        return shares[self.y, np.arange(len(self.y))].astype(float) + least, 1 + least - shares.max(axis=0).astype(
            float
        )


def calibrate(
    folds: Sequence[Sequence[np.ndarray]], y: np.ndarray, expected: np.ndarray | None, saturates: bool = False
) -> tuple[Calibration, np.ndarray]:
    """The calibration of the mean of some networks' scores, and the logits that it gives these rows.

    For each fold and each of its networks, `folds` has the held-out rows' highest score in each class. Few rows leave
    the offsets near those `expected`; without any, there are none. Only scores that are roughly logits can saturate.
    """
    rows, weights = thinned(y, _enough(folds[0][0].shape[1]))
    fits = []
    for saturation, handicap in _SATURATIONS.items() if saturates else [(0.0, 0.0)]:
        mean = Calibration((1.0,), (), saturation)
        evidence = np.concatenate([mean.shared_out([1.0] * len(own)).evidence(NUMPY, own) for own in folds])
        loss, sharpness, offsets = _fit(evidence[rows], y[rows], weights, expected)
        fits.append((loss + handicap, Calibration((sharpness,), offsets, saturation / sharpness), evidence))
    _, calibration, evidence = min(fits, key=lambda fit: fit[0])
    return calibration, evidence * calibration.sharpness[0] + np.array(calibration.offsets or [0.0], np.float32)


def fit_offsets(evidence: np.ndarray, y: np.ndarray, weights: np.ndarray, expected: np.ndarray) -> tuple[float, ...]:
    rows, counts_for = thinned(y, _enough(len(expected)))
    return _fit(evidence[rows], y[rows], weights[rows] * counts_for, expected, 1.0)[2]


def _enough(classes: int) -> int:
    return max(min(_ENOUGH_ROWS, _ENOUGH_CELLS // classes), 10 * classes)


def _fit(
    evidence: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    expected: np.ndarray | None,
    sharpness: float | None = None,
) -> tuple[float, float, tuple[float, ...]]:
    """The least loss, with its sharpness, unless that is given, and its offsets."""
    behind = np.ascontiguousarray(evidence.T)
    behind = np.maximum(behind - behind.max(axis=0), -1e20).astype(np.float32)
    offsets = np.zeros(len(behind)) if expected is None else expected - expected.mean()
    rows = _Rows(behind, y, weights / weights.mean(), offsets, 1e9 if expected is None else _OFFSET_PENALTY)
    sharpen, sharpness = sharpness is None, sharpness or _rough_sharpness(rows)
    least, shares = rows.loss(sharpness, offsets)
    for _ in range(15):
        step = rows.step(sharpness, offsets, shares, sharpen)
        step /= max(1, abs(step[-1]), np.abs(step).max() / 3)
        for _ in range(4):
            trial = sharpness * math.exp(step[-1]), offsets + step[:-1]
            loss, shares = rows.loss(*trial)
            if loss < least:
                break
            step /= 3
        else:
            break
        gain, least, (sharpness, offsets) = least - loss, loss, trial
        if gain < 0.02:
            break
    return least, sharpness, () if expected is None else tuple((offsets - offsets.mean()).round(5).tolist())


def thinned(y: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """About `most` rows, thinned from the common classes first, and how many rows each stands for."""
    counts = np.bincount(y)
    strides = np.ones_like(counts) if len(y) <= most else -(-counts // (max(most // len(counts), 1)))
    chosen = np.concatenate([np.flatnonzero(y == label)[:: strides[label]] for label in np.flatnonzero(counts)])
    return chosen, (counts / np.maximum(np.bincount(y[chosen]), 1))[y[chosen]]


def _rough_sharpness(rows: _Rows) -> float:
    """A coarse scan finds the valley, as the loss levels off on both sides of it."""
    stride = len(rows.y) // 600 + 1
    few = _Rows(rows.behind[:, ::stride].copy(), rows.y[::stride], rows.weights[::stride], rows.expected, 0.0)
    gaps = -few.behind[(few.behind < 0) & (few.behind > -1e20)]
    if not len(gaps):
        return 1.0
    scale = float(np.median(gaps))
    return min((math.exp(step) / scale for step in range(-2, 9)), key=lambda each: few.loss(each, few.expected)[0])
