"""Each category as a rule: its class, the few columns that set it apart, and how it fared on some rows."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.base.job import Job
from artmap_studio.explain.conditions import Condition
from artmap_studio.explain.regions import Regions, made_up_rows
from artmap_studio.model.classifier import Classifier

_CELLS = 6_000_000  # rows times features that the wording is fitted to
_MADE_UP = 20_000


@dataclass(frozen=True)
class Rule:
    category: int  # an index into the network; users see `number`
    label: str
    conditions: tuple[Condition, ...]  # the most telling first
    fit: float | None  # the share of the rows that it wins that meet them all; None if it was not seen to win
    rows: int | None = None  # that it won, if rows were given to count
    right: int | None = None  # of those, the rows of its class

    @property
    def number(self) -> int:
        return self.category + 1

    @property
    def text(self) -> str:
        if self.fit is None:
            return "Hardly any: other categories are nearer"
        return "; ".join(map(str, self.conditions)) or "Any that no other category is nearer to"

    @property
    def share_right(self) -> float | None:
        return self.right / self.rows if self.rows and self.right is not None else None


def caveat(classifier: Classifier) -> str:
    """How to read the rules. Show it wherever they are shown."""
    return (
        "A rule sums up where its category wins; it is not how the network decides. A row always goes to the nearest "
        f"category, over all columns, even when it lies outside that {classifier.network.family.SHAPE} or misses a "
        "condition."
    )


def describe_categories(
    classifier: Classifier,
    x: np.ndarray | None = None,
    y: np.ndarray | None = None,
    most: int = 4,
    job: Job | None = None,
    seen: np.ndarray | None = None,
) -> tuple[Rule, ...]:
    """A rule for each category, in the network's order, with conditions on at most `most` columns.

    The wording is fitted to `seen`, the encoded training rows, or else to made-up rows across the training ranges.
    Encoded rows `x` and their classes `y` add the counts. `Wording` gives the categories' own shapes.
    """
    job, network = job or Job(), classifier.network
    won, right = (None, None) if x is None or y is None else tally(network, winners_of(network, x, job), y)
    regions, rules = _regions(classifier, seen, job), []
    for category, label in enumerate(network.labels.tolist()):
        job.report("Describing the categories", category / network.size)
        counts = (None, None) if won is None or right is None else (int(won[category]), int(right[category]))
        rules.append(Rule(category, classifier.classes[label], *regions.describe(category, most), *counts))
    return tuple(rules)


def winners_of(network: Network, x: np.ndarray, job: Job | None = None) -> np.ndarray:
    from artmap_studio.art.scoring import assign  # numba loads only when it is needed
    from artmap_studio.art.workers import WorkerPool

    with WorkerPool(None, job) as workers:
        return assign(network, x, workers=workers)[0]


def tally(network: Network, winners: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each category, the rows that it won and those of them that are of its class."""
    right = winners[network.labels[winners] == y]
    return np.bincount(winners, minlength=network.size), np.bincount(right, minlength=network.size)


def _regions(classifier: Classifier, seen: np.ndarray | None, job: Job) -> Regions:
    network, encoder = classifier.network, classifier.encoder
    centres, most = np.clip(network.extent()[1], 0, 1), _CELLS // network.features
    if seen is None:
        count = min(most, _MADE_UP)
        x = made_up_rows(encoder, centres[np.arange(count) % network.size], np.linspace(0, 1, count) ** 2)
    else:
        x = seen[:: len(seen) // most + 1]
    winners = winners_of(network, x, job)
    if seen is not None and len(x) == len(seen):
        return Regions(encoder, x, winners, network.labels)
    # A category that won none of these may still win a real row, so it is tried at its own centre.
    idle = np.flatnonzero(np.bincount(winners, minlength=network.size) == 0)
    extra = made_up_rows(encoder, centres[idle], np.ones(len(idle)))
    at_home = winners_of(network, extra, job) == idle
    return Regions(encoder, np.vstack([x, extra[at_home]]), np.append(winners, idle[at_home]), network.labels)
