"""How much scoring fits in the moment between Stop and its result. It counts work, so it is the same everywhere."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from artmap_studio.checklist.lists import AnyNetwork, Checklist
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.evolution.records import Candidate, Generation

_MOMENT = 25e6  # nanoseconds of one core, roughly, for each part of the rows
_FEWEST_ROWS, _LARGEST_SAMPLE = 100, 20_000  # picking rows out costs more than scoring a small network on them
_FINALISTS = 4  # about how many networks like its best a population scores to conclude


def _cost(network: AnyNetwork, classes: int) -> float:
    """Of scoring one row, in those nanoseconds."""
    if isinstance(network, Checklist):
        return 10 * network.condition_count + 12 * classes + 50
    return network.size * (network.features + 4) / 10 + 2 * network.features + 12 * classes + 50


def slow_to_conclude(history: Sequence[Generation], dataset: Dataset) -> bool:
    """Whether the finalists cannot be scored on every validation row in a moment."""
    latest = {record.track: record for record in history}.values()
    finalists = [each.network for record in latest for each in (*[record.best] * _FINALISTS, *record.front)]
    return len(dataset.validation.y) * sum(_cost(network, len(dataset.classes)) for network in finalists) > 2 * _MOMENT


def quick_to_score(dataset: Dataset, candidate: Candidate, seed: int) -> Dataset:
    """The dataset itself or, if this network needs more than a moment for a part, one with random samples for parts."""
    cost = sum(_cost(peer.network, len(dataset.classes)) for peer in candidate.with_peers)
    most, rng = max(int(_MOMENT / cost), _FEWEST_ROWS), np.random.default_rng(seed)

    def sample(part: Part) -> Part:
        if len(part.y) <= most:
            return part
        rows = np.sort(rng.choice(len(part.y), min(most, _LARGEST_SAMPLE), replace=False))
        unknown = round(len(part.unknown_rows) * len(rows) / len(part.y))
        return part.take(rows, unknown)

    if all(len(part.y) <= most for part in (dataset.train, dataset.validation, dataset.test)):
        return dataset
    return replace(
        dataset, train=sample(dataset.train), validation=sample(dataset.validation), test=sample(dataset.test)
    )
