"""A checklist: the list with the most points gives the class, and the first wins a tie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored
from artmap_studio.checklist.conditions import Condition
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.words import counted

_BLOCK = 1 << 18  # numbers of x that are tested at a time, so that they stay in the cache
_MOST_START = 1_000_000


@stored("PointList", "label start conditions rows hits")
@dataclass(frozen=True)
class PointList:
    """A checklist's category. With no conditions it is a constant, which the other lists have to beat."""

    label: int
    start: int
    conditions: tuple[Condition, ...] = ()
    rows: int = 0  # how many training rows it wins; only descriptions use it
    hits: int = 0  # and how many of them are of its class


@stored("Checklist", "lists encoder")
@dataclass(frozen=True, eq=False)
class Checklist:
    """It stands where a Network does. Its conditions are in the columns' own units, and `encoder` says how rows come.

    The encoder's numbers have `cuts`, which keep each cell on its own side of every threshold.
    """

    lists: tuple[PointList, ...]
    encoder: Encoder

    @property
    def family_name(self) -> str:
        return "checklist"

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([each.label for each in self.lists], np.int32)

    @property
    def size(self) -> int:
        """Lists, as a network's size is its categories. What users pay for is `condition_count`."""
        return len(self.lists)

    @property
    def condition_count(self) -> int:
        return sum(len(each.conditions) for each in self.lists)

    @property
    def has_bar(self) -> bool:
        """Whether it has the usual form for two classes: a constant, and then lists of the other class to beat it."""
        return not self.lists[0].conditions and set(self.labels[1:].tolist()) == {1 - self.lists[0].label}

    @property
    def features(self) -> int:
        return len(self.encoder.features)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that a condition uses, in the encoder's order."""
        used = {condition.column for condition in self.conditions()}
        return tuple(column for column in self.encoder.columns if column in used)

    @property
    def relevance(self) -> np.ndarray:
        """For each feature, the points that its column can move, as a share of the most that any can."""
        points = np.full(self.features, 0.01, np.float32)
        for condition in self.conditions():
            points[self.encoder.by_column[condition.column][1]] += abs(condition.points)
        return points / points.max()

    def conditions(self) -> Iterator[Condition]:
        return (condition for each in self.lists for condition in each.conditions)

    def subset(self, categories: np.ndarray) -> Self:
        """The checklist of only these lists, given as indices or a mask."""
        return replace(self, lists=tuple(self.lists[index] for index in np.arange(self.size)[categories]))

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Each list's total for each encoded row, in whole numbers: (rows, lists)."""
        totals = np.empty((self.size, len(x)), np.int32)
        step = _BLOCK // self.features + 2048
        for start in range(0, len(x), step):
            rows = x[start : start + step]
            for total, each in zip(totals[:, start : start + step], self.lists, strict=True):
                total[:] = each.start
                for condition in each.conditions:
                    total += condition.met(self.encoder, rows) * np.int32(condition.points)
        return totals.T

    def assign(self, x: np.ndarray, classes: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """As `scoring.assign`: each row's winning list, and the highest total of each class, or of all."""
        totals = self.scores(x).T
        winners, best = np.zeros(len(x), np.int32), totals[0]
        peaks = np.full((classes, len(x)), -np.inf, np.float32)
        for index, total in enumerate(totals):
            winners[total > best] = index
            best = np.maximum(best, total)
            peak = peaks[self.labels[index] if classes > 1 else 0]
            np.maximum(peak, total, out=peak)
        return winners, peaks.T

    def shifted(self, points: Sequence[int]) -> Self:
        """With these points, one number for each class, added to the start values."""
        return replace(self, lists=tuple(replace(each, start=each.start + points[each.label]) for each in self.lists))

    def counted_as(self, card: Self, x: np.ndarray, y: np.ndarray) -> Self:
        """With each list's rows and hits among these rows, as `card` shares them out: these lists with a cut-off."""
        winners = card.assign(x)[0]
        rows = np.bincount(winners, minlength=self.size)
        hits = np.bincount(winners[self.labels[winners] == y], minlength=self.size)
        counts = zip(self.lists, rows.tolist(), hits.tolist(), strict=True)
        return replace(self, lists=tuple(replace(each, rows=won, hits=right) for each, won, right in counts))

    def trimmed(self) -> Self:
        """The same checklist with an encoder of only its own columns and thresholds."""
        columns = self.columns or self.encoder.columns[:1]
        inputs = tuple(self.encoder.by_column[column][0] for column in columns)
        return self._cut(self.lists, replace(self.encoder, inputs=inputs))

    def check(self) -> None:
        """For a checklist from a file: raise ValueError unless it is sound."""
        valid = all(each.label >= 0 and abs(each.start) <= _MOST_START for each in self.lists)
        require(self.lists and valid, "it needs lists, each with a class and a start value")
        require(all(0 <= each.hits <= each.rows for each in self.lists), "a list's rows and hits are not valid")
        for condition in self.conditions():
            condition.check(self.encoder)

    def to_json(self) -> dict[str, Any]:
        categories = [
            {"class": each.label, "start": each.start, "rows": each.rows, "hits": each.hits}
            | {"conditions": [condition.to_json() for condition in each.conditions]}
            for each in self.lists
        ]
        return {"family": self.family_name, "categories": categories}

    @classmethod
    def from_json(cls, data: Any, encoder: Encoder) -> Self:
        """The result's encoder is cut at the file's thresholds, so a card that was edited by hand is exact too."""
        lists = []
        for each in data["categories"]:
            label, start, rows, hits = numbers = each["class"], each["start"], each.get("rows", 0), each.get("hits", 0)
            require(all(type(number) is int for number in numbers), "a list's class and start must be whole numbers")
            lists.append(PointList(label, start, tuple(map(Condition.from_json, each["conditions"])), rows, hits))
        checklist = cls._cut(tuple(lists), encoder)
        checklist.check()
        return checklist

    @classmethod
    def _cut(cls, lists: tuple[PointList, ...], encoder: Encoder) -> Self:
        cuts: dict[str, set[float]] = {column: set() for column in encoder.columns}
        for condition in cls(lists, encoder).conditions():
            cuts.setdefault(condition.column, set()).update(condition.thresholds)
        inputs = tuple(
            replace(item, cuts=tuple(sorted(cuts[item.column]))) if isinstance(item, NumberEncoding) else item
            for item in encoder.inputs
        )
        return cls(lists, replace(encoder, inputs=inputs))


AnyNetwork = Network | Checklist


def length(network: AnyNetwork) -> int:
    """The size that users weigh against quality: a checklist's conditions, or a network's categories."""
    return network.condition_count if isinstance(network, Checklist) else network.size


def length_text(network: AnyNetwork) -> str:
    """Such as "17 conditions" or "12 categories"."""
    if isinstance(network, Checklist):
        return counted(network.condition_count, "condition")
    return f"{network.size:,} {'category' if network.size == 1 else 'categories'}"
