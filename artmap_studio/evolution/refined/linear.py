"""Ridge regression as a Gaussian network, for tables with few rows to a feature.

There, gradient steps learn each feature's accidents, and a linear border that is fitted in closed form does better.
Gaussians that share their sigmas have such borders: one for each class gives any linear classifier.
"""

from collections.abc import Sequence

import numpy as np

from artmap_studio.art.descent import Descent
from artmap_studio.art.families.catalogue import family_named
from artmap_studio.art.network import Network, join_parts
from artmap_studio.evolution.refined.batches import Rows, class_importance

FAMILY = "gam"
_MOST_ROWS_A_FEATURE = 40
WIDE = 0.3  # features to a row, from which the best of many evolved networks is mostly the luckiest
_LARGEST = 3e9  # rows x features x the lesser of them, which is what a fit costs
_LEAST_SD = 0.15  # so that a rare value's feature is not blown up
CHANCES = (4.0, 7.0, 10.0)  # chi-squared values from which a feature stands out; their fits are averaged
_PENALTIES = np.geomspace(0.1, 100, 13)  # as multiples of a row's squared length


def suits(rows: int, features: int) -> bool:
    return rows <= _MOST_ROWS_A_FEATURE * features and rows * features * min(rows, features) <= _LARGEST


def linear_network(parts: Sequence[Rows], classes: int, balanced: bool, chances: Sequence[float] = CHANCES) -> Descent:
    x, y = (np.concatenate(column) for column in zip(*parts, strict=True))
    counts = np.bincount(y, minlength=classes)
    shares, mean = counts / len(y), x.mean(axis=0, dtype=float)
    targets = np.eye(classes)[y] - shares
    sd = np.maximum(x.std(axis=0, dtype=float), _LEAST_SD)
    z, slopes = (x - mean) / sd, np.zeros((classes, x.shape[1]))
    # A feature that stands out is penalised less, so that a few strong ones are not lost among many.
    strength = ((z.T @ targets) ** 2 / (targets**2).sum(axis=0).clip(1e-9)).mean(axis=1)
    strength /= max(np.quantile(strength, 0.9) / 2.7, 1)  # by chance alone, a tenth would pass 2.7
    penalty = _penalty(z, targets)  # chosen before that, as boosting by the labels flatters leave-one-out errors
    for chance in chances:
        boost = np.sqrt(1 + np.maximum(strength - chance, 0))
        slopes += _ridge(z * boost, targets, penalty).T * boost / len(chances)
    slopes *= 1.25 * (classes - 1) / (shares * (1 - shares)).sum()  # near its mean, a softmax is a line this steep
    intercepts = np.log(counts * class_importance(counts, balanced))
    return _as_gaussians(slopes, intercepts - intercepts.max(), mean, sd, np.eye(classes)[y].T @ z / counts[:, None])


def _ridge(z: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    penalty *= max((z**2).sum() / len(z), 1e-9)  # in a fold, no feature may vary
    if z.shape[1] > len(z):
        return z.T @ np.linalg.solve(z @ z.T + penalty * np.eye(len(z)), targets)
    return np.linalg.solve(z.T @ z + penalty * np.eye(z.shape[1]), z.T @ targets)


def _penalty(z: np.ndarray, targets: np.ndarray) -> float:
    """The largest whose leave-one-out error is within a hundredth of the least."""
    wide = z.shape[1] > len(z)
    squares, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    usual, kept = squares.sum() / len(z), squares > 1e-9 * squares[-1]
    squares = squares[kept]
    basis = vectors[:, kept] if wide else z @ (vectors[:, kept] / np.sqrt(squares))
    along, leverage = basis.T @ targets, basis**2

    def left_out_error(penalty: float) -> float:
        shrunk = squares / (squares + penalty)
        errors = (targets - basis @ (shrunk[:, None] * along)) / (1 - leverage @ shrunk - 1 / len(z))[:, None]
        return float((errors**2).sum())

    errors = np.array([left_out_error(usual * penalty) for penalty in _PENALTIES])
    return float(_PENALTIES[errors <= 1.01 * errors.min()][-1])


def _as_gaussians(
    slopes: np.ndarray, intercepts: np.ndarray, mean: np.ndarray, sd: np.ndarray, centres: np.ndarray
) -> Descent:
    """Each mean is `reach` times its class's slopes from the middle, which is as near its rows as a border allows."""
    lengths = (slopes**2).sum(axis=1)
    reach = max(float((centres * slopes).sum() / max(lengths.sum(), 1e-12)), 1e-3)
    while np.ptp(log_counts := reach * intercepts + reach**2 * lengths / 2) > 40:  # counts must fit a float32
        reach /= 2
    parts = {
        "mean": mean + sd * slopes * reach,
        "sigma": np.tile(sd, (len(slopes), 1)),
        "count": np.exp(log_counts - log_counts.max())[:, None],
    }
    labels, ones = np.arange(len(slopes), dtype=np.int32), np.ones(len(sd), np.float32)
    network = Network(FAMILY, join_parts(family_named(FAMILY), parts), labels, np.array([0.3], np.float32), ones)
    return Descent(network, 1 / reach, np.ones(len(slopes)))
