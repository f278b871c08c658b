"""Each category as a rule: its class, the few columns that set it apart, and how it fared on some rows."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.base.job import Job
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.insight.conditions import ANY, Condition, Wording, by_column

_RIVALS = 8  # categories of other classes that each is compared with
_CANDIDATES = 2000  # among which those are sought
_BLOCK = 1 << 18  # numbers worked on at a time
_MINOR = 0.15  # a column that does less than this share of the first one's work is left out


@dataclass(frozen=True)
class Rule:
    category: int  # an index into the network; users see `number`
    label: str
    conditions: tuple[Condition, ...]  # the most telling first; none for a category that reaches everywhere
    rows: int | None = None  # that it won, if rows were given
    right: int | None = None  # of those, the rows of its class

    @property
    def number(self) -> int:
        return self.category + 1

    @property
    def text(self) -> str:
        return "; ".join(map(str, self.conditions)) or "Whatever no nearer category takes"

    @property
    def share_right(self) -> float | None:
        return self.right / self.rows if self.rows and self.right is not None else None


def caveat(classifier: Classifier) -> str:
    """How to read the rules. Show it wherever they are shown."""
    family = classifier.network.family
    return (
        f"A row gets the class of the nearest category, even when it lies outside that {family.SHAPE}, so a row need "
        f"not meet every condition. Ranges are {family.EXTENT}. Each rule names the columns that most set it apart; "
        "the others count too."
    )


def describe_categories(
    classifier: Classifier,
    x: np.ndarray | None = None,
    y: np.ndarray | None = None,
    most: int = 4,
    job: Job | None = None,
) -> tuple[Rule, ...]:
    """A rule for each category, in the network's order, with at most `most` conditions.

    Encoded rows `x` and their classes `y` add the counts; they change no wording. `Wording` gives every column.
    """
    job, network, wording = job or Job(), classifier.network, Wording(classifier)
    won, right = (None, None) if x is None or y is None else tally(network, winners_of(network, x, job), y)
    centres, rules = np.clip(wording.centres, 0, 1), []
    step = max(1, _BLOCK // max(_CANDIDATES, _RIVALS * network.features))
    for start in range(0, network.size, step):
        job.report("Describing the categories", start / network.size)
        block = np.arange(start, min(start + step, network.size))
        for category, shares in zip(block.tolist(), _separation(classifier, centres, block), strict=True):
            label = classifier.classes[network.labels[category]]
            counts = (None, None) if won is None or right is None else (int(won[category]), int(right[category]))
            rules.append(Rule(category, label, _leading(wording, category, shares, most), *counts))
    return tuple(rules)


def winners_of(network: Network, x: np.ndarray, job: Job | None = None) -> np.ndarray:
    from artmap_studio.art.scoring import assign  # numba loads only when it is needed
    from artmap_studio.art.threads import Crew

    with Crew(None, job) as crew:
        return assign(network, x, crew=crew)[0]


def tally(network: Network, winners: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each category, the rows that it won and those of them that are of its class."""
    right = winners[network.labels[winners] == y]
    return np.bincount(winners, minlength=network.size), np.bincount(right, minlength=network.size)


def _separation(classifier: Classifier, centres: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Each column's share in keeping the nearest rivals' centres out of a category: (block, rivals, columns)."""
    network = classifier.network
    stride = -(-network.size // _CANDIDATES)
    own, others = centres[block] * network.relevance, centres[::stride] * network.relevance
    distances = (others**2).sum(axis=1) - 2 * own @ others.T
    distances[network.labels[block, None] == network.labels[::stride]] = np.inf
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :_RIVALS]
    categories = network.subset(block)
    at_home = categories.costs(centres[block])  # with a row for each category, they are taken in pairs
    lost = np.stack([categories.costs(centres[rivals * stride]) - at_home for rivals in nearest.T], axis=1)
    lost = by_column(classifier, np.maximum(lost, 0))
    lost[np.isinf(np.take_along_axis(distances, nearest, axis=1))] = 0
    return lost / np.maximum(lost.sum(axis=-1, keepdims=True), 1e-30)


def _leading(wording: Wording, category: int, shares: np.ndarray, most: int) -> tuple[Condition, ...]:
    """Greedily, so that a later condition speaks to the rivals that the earlier ones did not keep out."""
    open_share = 1 / np.sqrt(1 + np.arange(len(shares)))  # nearer rivals matter more
    shares, chosen, first = shares.copy(), list[Condition](), 0.0
    for _ in range(3 * most):
        gains = open_share @ shares
        column = int(gains.argmax())
        if len(chosen) == most or gains[column] <= _MINOR * first:
            break
        condition = wording.condition(category, column)
        if condition.phrase != ANY:
            chosen.append(condition)
            first = first or float(gains[column])
            open_share *= 1 - shares[:, column]
        shares[:, column] = 0
    return tuple(chosen)
