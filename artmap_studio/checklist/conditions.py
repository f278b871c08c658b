"""A condition: one yes/no test of one column, and the points that meeting it is worth."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.words import is_text, quoted

MOST_POINTS = 20  # either way
_TESTS = ({"above"}, {"at_most"}, {"above", "at_most"}, {"in"}, {"not_in"}, {"missing"})


@stored("Condition", "column points above at_most values negated missing")
@dataclass(frozen=True)
class Condition:
    """A column of numbers has `above`, `at_most` or both, which an empty cell never meets, or else `missing`.

    A column of categories has `values`, in which "" is the empty cell.
    """

    column: str
    points: int
    above: float | None = None
    at_most: float | None = None
    values: tuple[str, ...] = ()
    negated: bool = False  # the cell is none of `values`
    missing: bool | None = None

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(each for each in (self.above, self.at_most) if each is not None)

    def met(self, encoder: Encoder, x: np.ndarray) -> np.ndarray:
        """Which of these encoded rows meet it."""
        item, span = encoder.by_column[self.column]
        if isinstance(item, CategoryEncoding):
            own = x[:, [span.start + item.values.index(value) for value in self.values]]
            return (own > 0.5).any(axis=1) != self.negated
        feature = x[:, span.start]
        if self.missing is not None:
            return (feature == 0) == self.missing
        met = feature > (0 if self.above is None else item.level_of(self.above))
        return met if self.at_most is None else met & (feature <= item.level_of(self.at_most))

    def check(self, encoder: Encoder) -> None:
        """For a condition from a file: raise ValueError unless it is one test that suits its column."""
        name = quoted(self.column)
        require(self.column in encoder.by_column, f"a condition uses {name}, which is not among its inputs")
        require(0 < abs(self.points) <= MOST_POINTS, f"points must be whole numbers from -20 to 20 but not 0 ({name})")
        item, ends = encoder.by_column[self.column][0], self.thresholds
        if isinstance(item, NumberEncoding):
            valid = item.cuts is not None and not self.values and bool(ends) == (self.missing is None)
            valid = valid and all(map(math.isfinite, ends)) and (len(ends) < 2 or ends[0] < ends[1])
        else:
            valid = bool(self.values) and set(self.values) <= set(item.values) and not ends and self.missing is None
        require(valid, f"a condition does not suit its column, {name}")

    def to_json(self) -> dict[str, Any]:
        tests = {
            "above": _plain(self.above),
            "at_most": _plain(self.at_most),
            "not_in" if self.negated else "in": list(self.values) or None,
            "missing": self.missing,
        }
        given = {name: test for name, test in tests.items() if test is not None}
        return {"column": self.column, **given, "points": self.points}

    @classmethod
    def from_json(cls, data: Any) -> Self:
        column, points, values = data["column"], data["points"], data.get("in", data.get("not_in", []))
        ends = [data.get("above"), data.get("at_most")]
        valid = set(data) - {"column", "points"} in _TESTS and is_text(column) and type(points) is int
        valid = valid and isinstance(values, list) and all(map(is_text, values))
        valid = valid and all(end is None or type(end) in (int, float) for end in ends)
        require(valid and type(data.get("missing", True)) is bool, "a condition needs a column, points and one test")
        above, at_most = (None if end is None else float(end) for end in ends)
        return cls(column, points, above, at_most, tuple(values), "not_in" in data, data.get("missing"))


def _plain(number: float | None) -> float | None:
    """200, not 200.0."""
    return int(number) if number is not None and number.is_integer() and abs(number) < 1e15 else number
