"""Whether stated risks are real: rows in groups of similar risk, beside the share of each that has the class."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Part
from artmap_studio.evaluate.held_out import sample
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scoring.intervals import wilson

_MOST_GROUPS, _LEAST_GROUP, _MOST_CELLS = 10, 20, 4_000_000


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Each array has an entry for each group, from the lowest risk up."""

    rows: np.ndarray
    stated: np.ndarray
    observed: np.ndarray

    @property
    def intervals(self) -> np.ndarray:
        """(groups, 2), for `observed`."""
        return np.array([wilson(*pair)[1:] for pair in zip(self.observed, self.rows, strict=True)])

    @property
    def summary(self) -> str:
        stated, observed = (np.average(each, weights=self.rows) for each in (self.stated, self.observed))
        return f"Mean risk {stated:.1%}, against an observed {observed:.1%}"


def risk_groups(classifier: Classifier, part: Part, positive: int, job: Job | None = None) -> RiskGroups | None:
    """Tenths of the rows, or fewer groups of few rows. Rows of equal risk stay together. None without rows."""
    chosen = sample(part.y, max(_MOST_CELLS // part.x.shape[1], 20_000))
    if not len(chosen):
        return None
    with WorkerPool(None, job) as workers:
        risks = classifier.answer(part.x[chosen], workers).probabilities[:, positive]
    count = min(max(len(risks) // _LEAST_GROUP, 2), _MOST_GROUPS)
    edges = np.quantile(risks, np.arange(1, count) / count)
    groups = np.unique(np.searchsorted(edges, risks), return_inverse=True)[1]
    rows = np.bincount(groups)
    return RiskGroups(rows, np.bincount(groups, risks) / rows, np.bincount(groups, part.y[chosen] == positive) / rows)
