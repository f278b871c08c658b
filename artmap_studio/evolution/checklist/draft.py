"""A checklist as it is bred: its points are real log odds, and its conditions are sets of bins."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

MOST_CONDITIONS = 64  # a row's ticks fit in one word


class Test(NamedTuple):
    """A condition without its points. Tests of one column in one list share no bin, so they are its bands."""

    owner: int  # the list
    column: int
    bins: int  # a bit for each


@dataclass(frozen=True, eq=False)
class Draft:
    """Every class has a list. With two classes, that of the first list has only this one, which is a constant."""

    labels: tuple[int, ...]  # of the lists
    tests: tuple[Test, ...]
    weights: np.ndarray  # the lists' start values, then the tests' points

    @property
    def size(self) -> int:
        return len(self.tests)

    @property
    def starts(self) -> np.ndarray:
        return self.weights[: len(self.labels)]

    @property
    def points(self) -> np.ndarray:
        return self.weights[len(self.labels) :]

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For the kernels: the labels, and the tests' owners, columns and bins."""
        owners, columns, bins = np.array(self.tests, np.uint64).reshape(-1, 3).T.copy()
        return np.array(self.labels), owners.view(np.int64), columns.view(np.int64), bins

    def with_weights(self, weights: np.ndarray) -> Self:
        return replace(self, weights=weights)

    def with_test(self, test: Test, points: float) -> Self:
        return replace(self, tests=(*self.tests, test), weights=np.append(self.weights, points))

    def with_bins(self, place: int, bins: int) -> Self:
        tests = list(self.tests)
        tests[place] = tests[place]._replace(bins=bins)
        return replace(self, tests=tuple(tests))

    def with_list(self, label: int, start: float, tests: Iterable[tuple[int, int, float]]) -> Self:
        """`tests` are each a column, its bins and their points."""
        owner = len(self.labels)
        grown = replace(self, labels=(*self.labels, label), weights=np.insert(self.weights, owner, start))
        for column, bins, points in tests:
            grown = grown.with_test(Test(owner, column, bins), points)
        return grown

    def of_list(self, owner: int) -> list[tuple[int, int, float]]:
        """As `with_list` takes them."""
        pairs = zip(self.tests, self.points.tolist(), strict=True)
        return [(test.column, test.bins, points) for test, points in pairs if test.owner == owner]

    def without(self, places: Iterable[int], classes: int) -> Self:
        """Without these tests, and without the lists that they leave empty and that their classes can spare."""
        kept = sorted(set(range(self.size)).difference(places))
        used = {self.tests[place].owner for place in kept} | ({0} if classes == 2 else set())
        for owner, label in enumerate(self.labels):
            if all(self.labels[other] != label for other in used):
                used.add(owner)
        owners = sorted(used)
        tests = [self.tests[place] for place in kept]
        if len(owners) < len(self.labels):
            tests = [test._replace(owner=owners.index(test.owner)) for test in tests]
        weights = np.concatenate([self.starts[owners], self.points[kept]])
        return replace(self, labels=tuple(self.labels[owner] for owner in owners), tests=tuple(tests), weights=weights)
