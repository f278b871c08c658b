"""Which rows may judge a run. No figure called validation or test may come from rows that the network was fitted on."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.evaluate.parts import fitted_parts, judged_part
from artmap_studio.evolution.validation import class_weights
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.run import Run
from artmap_studio.model.training.finishing import with_cutoff_rows


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and a classifier that was not fitted on them."""

    classifier: Classifier
    name: str  # "test" or "validation"
    part: Part


def held_out(run: Run, dataset: Dataset, job: Job | None = None) -> HeldOut:
    """The test rows. Without any, the validation rows, with the network as it was before it learned from them."""
    name, classifier = judged_part(run), run.classifier
    part = getattr(dataset, name)
    if name in fitted_parts(classifier):
        classifier = with_cutoff_rows(run, dataset, job).forerunner or classifier
    return HeldOut(classifier, name, part)


def sample(y: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """The places of about `most` rows, rising: the same share of each class, and at least one of each."""
    if len(y) <= most:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order].astype(np.uint16), kind="stable")]  # small integers sort in linear time
    counts = np.bincount(y)
    starts, kept = np.cumsum(counts) - counts, np.maximum(counts * most // len(y), counts > 0)
    return np.sort(np.concatenate([order[start : start + count] for start, count in zip(starts, kept, strict=True)]))


def row_weights(y: np.ndarray, balanced: bool) -> np.ndarray:
    """Weights whose sum over the rows that are right is the accuracy, or the balanced accuracy."""
    return class_weights(y, 0, balanced)[y] if len(y) else np.zeros(0)
