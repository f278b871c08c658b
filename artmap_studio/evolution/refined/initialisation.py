"""Networks to start refinement from: a category for each cluster of each class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from artmap_studio.art.descent import LEAST_RELEVANCE, Batches
from artmap_studio.art.families.catalogue import refinable_family
from artmap_studio.art.families.contract import ArtParameters
from artmap_studio.art.lanes import WIDTH
from artmap_studio.art.network import Network, join_parts

_START = ArtParameters(choice_parameter=0.1, axis_ratio=0.8, initial_spread=0.3)
_BINS = 6
TELLING_Z = 3.0  # chance passes this once in 700 features
_FIRST_RELEVANCE = 0.6  # leaves room to grow


@dataclass(frozen=True, eq=False)
class ClassSample:
    """A few thousand of the batches as plain rows: enough to find clusters and to see which features matter."""

    x: np.ndarray
    y: np.ndarray
    by_class: tuple[np.ndarray, ...]
    sd: np.ndarray

    @classmethod
    def of(cls, batches: Batches) -> Self:
        y, real = batches.y.ravel().astype(np.intp), batches.weights.ravel() > 0
        each = max(min(8000, 1_000_000 // len(batches.sd)) // batches.classes, 40)
        own = [np.flatnonzero((y == label) & real)[:each] for label in range(batches.classes)]
        rows = np.concatenate(own)
        x = batches.x[rows // WIDTH, :, rows % WIDTH]
        return cls(x, y[rows], tuple(np.split(x, np.cumsum([len(part) for part in own])[:-1])), batches.sd)

    @cached_property
    def telling(self) -> np.ndarray:
        """Which features differ among the classes by more than chance, in a chi-squared test on a few quantile bins."""
        features, classes = self.x.shape[1], len(self.by_class)
        edges = np.sort(self.x[:: len(self.x) // 500 + 1], axis=0)
        bins = sum(self.x > edges[len(edges) * step // _BINS] for step in range(1, _BINS))
        cells = (np.arange(features) * _BINS + bins) * classes + self.y[:, None]
        seen = np.bincount(cells.ravel(), minlength=features * _BINS * classes).reshape(features, _BINS, classes)
        expected = seen.sum(axis=2, keepdims=True) * seen.sum(axis=1, keepdims=True) / len(self.y)
        statistic = ((seen - expected) ** 2 / np.maximum(expected, 1e-9)).sum(axis=(1, 2))
        freedom = np.maximum(seen.any(axis=2).sum(axis=1) - 1, 1) * (classes - 1)
        z = (np.cbrt(statistic / freedom) - 1) / np.sqrt(2 / (9 * freedom)) + np.sqrt(2 / (9 * freedom))
        return z > TELLING_Z  # Wilson and Hilferty's normal approximation

    def first_relevance(self, doubtful: float) -> np.ndarray:
        """Features that tell nothing alone may still matter together, so they get this share of the others'."""
        shares = np.where(self.telling | ~self.telling.any(), 1, doubtful)
        return np.maximum(_FIRST_RELEVANCE * shares, LEAST_RELEVANCE).astype(np.float32)


def initial_network(
    family_name: str, class_sample: ClassSample, counts: np.ndarray, relevance: np.ndarray, rng: np.random.Generator
) -> Network:
    """A network with `counts[c]` categories of class c."""
    clusters = [_clusters(x, count, relevance, rng) for x, count in zip(class_sample.by_class, counts, strict=True)]
    centres, variances, members = (np.concatenate(column) for column in zip(*clusters, strict=True))
    share = members / members.sum()
    # A small cluster's own spread is unreliable, so it is pulled towards that of all clusters.
    sd = np.sqrt(0.3 * variances + 0.7 * (share * variances).sum(axis=0) + (0.1 * class_sample.sd) ** 2)
    family = refinable_family(family_name)
    weights = join_parts(family, family.around(centres, sd, share, relevance))
    labels = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return Network(
        family_name, weights, labels, np.array(family.constants(_START, len(relevance)), np.float32), relevance
    )


def _clusters(
    x: np.ndarray, count: int, relevance: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A few rounds of k-means: each cluster's mean, variance and number of rows."""
    x = x[: 60 * count + 100]
    centres, metric = x[np.resize(rng.permutation(len(x)), count)], relevance**2
    for _ in range(1 if count == 1 else 4):
        # einsum, unlike a BLAS product, gives the same sums whatever the number of threads.
        nearness = np.einsum("ik,jk->ij", x, centres * metric) - 0.5 * (centres**2 * metric).sum(axis=1)
        inside = (nearness.argmax(axis=1) == np.arange(count)[:, None]).astype(np.float32)
        members = inside.sum(axis=1, keepdims=True) + 0.01  # an empty cluster stays where it is
        centres = (np.einsum("ji,ik->jk", inside, x) + 0.01 * centres) / members
    variances = np.einsum("ji,ik->jk", inside, (x - centres[nearness.argmax(axis=1)]) ** 2) / members
    return centres, variances, members + 1
