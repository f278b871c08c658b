"""What someone can change on a card. The points are fitted again afterwards."""

import math
from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.encoding.encoder import NumberEncoding

_ALIKE = 0.5  # the correlation of two conditions' ticks from which one stands in for the other


@dataclass(frozen=True)
class Removal:
    place: int  # of the list
    condition: Condition

    def applied(self, checklist: Checklist) -> Checklist:
        conditions = tuple(each for each in checklist.lists[self.place].conditions if each != self.condition)
        return _with_conditions(checklist, self.place, conditions)

    def counterpart(self, checklist: Checklist, other: Checklist, x: np.ndarray) -> "Removal | None":
        """The nearest thing to do to another checklist: to remove the condition that much the same rows tick."""
        ticks, best, most = self.condition.met(checklist.encoder, x), None, _ALIKE
        for place, condition in _of_class(other, checklist.lists[self.place].label):
            theirs = condition.met(other.encoder, x)
            spread = ticks.std() * theirs.std()
            if spread and (likeness := abs((ticks & theirs).mean() - ticks.mean() * theirs.mean()) / spread) > most:
                best, most = Removal(place, condition), likeness
        return best


@dataclass(frozen=True)
class Move:
    """One of a list's thresholds goes elsewhere, with the bands on both sides of it."""

    place: int
    column: str
    old: float
    new: float

    def applied(self, checklist: Checklist) -> Checklist:
        item = checklist.encoder.by_column[self.column][0]
        assert isinstance(item, NumberEncoding)
        low, high = self._room(checklist)
        if not (low < self.new < high and item.knots[0] <= self.new < item.knots[-1]):
            low, high = max(low, item.knots[0]), min(high, item.knots[-1])
            raise UserError(f"This threshold has to stay between {item.shown(low)} and {item.shown(high)}.")
        conditions = tuple(map(self._moved, checklist.lists[self.place].conditions))
        cut = replace(item, cuts=tuple(sorted({*(item.cuts or ()), self.new})))
        inputs = tuple(cut if each is item else each for each in checklist.encoder.inputs)
        checklist = replace(checklist, encoder=replace(checklist.encoder, inputs=inputs))
        return _with_conditions(checklist, self.place, conditions)

    def counterpart(self, checklist: Checklist, other: Checklist, x: np.ndarray) -> "Move | None":
        """The nearest thing to do to another checklist: to move its nearest threshold in this column, if it can."""
        moves = [
            Move(place, self.column, threshold, self.new)
            for place, condition in _of_class(other, checklist.lists[self.place].label)
            for threshold in condition.thresholds * (condition.column == self.column)
        ]
        nearest = min(moves, key=lambda move: abs(move.old - self.old), default=None)
        low, high = nearest._room(other) if nearest else (0, 0)
        return nearest if low < self.new < high else None

    def _room(self, checklist: Checklist) -> tuple[float, float]:
        """The thresholds on either side."""
        conditions = checklist.lists[self.place].conditions
        ends = {
            -math.inf,
            math.inf,
            *(end for one in conditions if one.column == self.column for end in one.thresholds),
        }
        return max(end for end in ends if end < self.old), min(end for end in ends if end > self.old)

    def _moved(self, condition: Condition) -> Condition:
        if condition.column != self.column:
            return condition
        above, at_most = (self.new if end == self.old else end for end in (condition.above, condition.at_most))
        return replace(condition, above=above, at_most=at_most)


Edit = Removal | Move


def _of_class(checklist: Checklist, label: int) -> list[tuple[int, Condition]]:
    return [
        (place, one) for place, each in enumerate(checklist.lists) if each.label == label for one in each.conditions
    ]


def _with_conditions(checklist: Checklist, place: int, conditions: tuple[Condition, ...]) -> Checklist:
    lists = list(checklist.lists)
    lists[place] = replace(lists[place], conditions=conditions)
    return replace(checklist, lists=tuple(lists))
